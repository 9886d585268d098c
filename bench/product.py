"""Runs the `proviso` binary for the benchmarks."""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

Json = dict[str, Any]
NO_CASES = 3


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of public data that README.md describes")
    parser.add_argument("--proviso", default="proviso", help="the binary to measure (default: the one on PATH)")
    return parser


def run(binary: str, *words: str | Path) -> str:
    try:
        done = subprocess.run([binary, *words], capture_output=True, encoding="utf-8", check=False)
    except OSError as error:
        raise SystemExit(f"cannot run {binary}: {error}") from error
    if done.returncode not in (0, NO_CASES):
        raise SystemExit(f"proviso {words[0]} failed: {done.stderr.strip()}")
    return done.stdout


def cases(binary: str, document: Path, *options: str | Path) -> list[Json]:
    found: list[Json] = json.loads(run(binary, "cases", "--docs", document, "--format", "json", *options) or "[]")
    return found


def rules(binary: str, document: Path, *options: str | Path) -> dict[str, list[str]]:
    """The lines of each rule, by its id."""
    knowledge = json.loads(run(binary, "extract", "--docs", document, *options))
    return {rule["id"]: rule["text"] for rule in knowledge["rules"]}


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SystemExit(f"cannot read {path}: {error.strerror}") from error


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(row)} |")
