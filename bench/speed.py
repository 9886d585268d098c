"""Proviso's times, each as a ratio to something else that is timed in the same run."""

import argparse
import itertools
import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from pages import SYLLABLES, section
from product import print_table
from score import Subject

SUBJECTS = sorted((Path(__file__).resolve().parent / "subjects/tuned").iterdir())
ROUNDS = 5
COMMENT_MARKS = {".go": "//", ".java": "//", ".ts": "//", ".py": "#"}
CHARACTERS_IN_A_TOKEN = 4
LINES = 1_000_000
FUNCTIONS_IN_A_PACKAGE = 50


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(command: Sequence[str | Path], folder: Path) -> Cost:
    """The memory is that of its largest process. It may exit with 1, as a failing test does."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            output.seek(0)
            raise SystemExit(f"{command[0]} failed: {output.read().decode(errors='replace')[-1000:]}")
    return Cost(seconds, usage.ru_maxrss / 1024)


def median(measure: Callable[[], Cost]) -> Cost:
    """After one round that fills the caches."""
    _, *costs = [measure() for _ in range(ROUNDS + 1)]
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def after_a_commit(command: Sequence[str | Path], repo: Path, sources: list[Path]) -> Cost:
    """Every source file is changed first, so that no build of the repository's own code can be reused."""
    for source in sources:
        with (repo / source).open("a", encoding="utf-8") as file:
            file.write(f"\n{COMMENT_MARKS[source.suffix]} {uuid.uuid4()}\n")
    return cost(command, repo)


def runner_command(runner: str, report: Path) -> list[str]:
    """It runs the exported tests and no others."""
    tests = [case["test"] for it in json.loads(report.read_bytes())["scenarios"] for case in it["cases"]]
    files, names = sorted({it["file"] for it in tests}), sorted({it["name"].split("/")[0] for it in tests})
    packages = sorted({f"./{Path(file).parent}" for file in files})
    return {
        "go": ["go", "test", "-count=1", "-run", f"^({'|'.join(names)})$", *packages],
        "pytest": ["python3", "-m", "pytest", "-q", *files],
        "vitest": ["npx", "--no-install", "vitest", "run", *files],
        "maven": ["mvn", "-q", "-B", "test", f"-Dtest={','.join(Path(file).stem for file in files)}"],
    }[runner]


def checking(binary: str, source: Path, scratch: Path) -> list[str]:
    ours, theirs = (Subject(source, scratch / name) for name in ("ours", "theirs"))
    for subject in (ours, theirs):
        subject.switch_on(subject.bugs)
    first = scratch / "first"
    start = cost([binary, "check", "--docs", ours.docs, "--repo", ours.repo, "--out", first], scratch)
    theirs.add_tests(first / "tests")
    sources = [it.relative_to(source / "repo") for it in (source / "repo").rglob("*") if it.suffix in COMMENT_MARKS]
    check = [binary, "check", "--knowledge", f"{first}/knowledge.json", "--repo", ".", "--out", f"{scratch}/out"]
    run = runner_command(ours.spec["runner"], first / "report.json")
    own = median(lambda: after_a_commit(check, ours.repo, sources)).seconds
    base = median(lambda: after_a_commit(run, theirs.repo, sources)).seconds
    return [source.name, f"{start.seconds:.0f}", f"{own:.2f}", f"{base:.2f}", f"{own / base:.2f}"]


def go_source(folder: Path) -> int:
    """Copies a million lines of the toolchain's own code, without what is generated, as one module."""
    root, lines = Path(subprocess.check_output(["go", "env", "GOROOT"], text=True).strip()) / "src", 0
    template = "{{$dir := .Dir}}{{range .GoFiles}}{{$dir}}/{{.}}\n{{end}}"
    for name in subprocess.check_output(["go", "list", "-f", template, "std", "cmd"], cwd=root, text=True).splitlines():
        text = Path(name).read_text(encoding="utf-8") if name else ""
        if text and "DO NOT EDIT" not in text[:2000] and lines < LINES:
            # Proviso passes over a folder called vendor.
            copy = folder / str(Path(name).relative_to(root)).replace("vendor", "third")
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(text, encoding="utf-8")
            lines += text.count("\n")
    (folder / "go.mod").write_text("module std\n\ngo 1.22\n", encoding="utf-8")
    return lines


def indexing(program: Path, scratch: Path) -> list[list[str]]:
    module, cache = scratch / "module", scratch / "cache"
    lines = go_source(module)
    edited = module / "strings/strings.go"

    def afresh() -> Cost:
        shutil.rmtree(cache, ignore_errors=True)
        return cost([program, "index", module, cache], scratch)

    def after_an_edit() -> Cost:
        text = edited.read_text(encoding="utf-8")
        edited.write_text(text.replace("\treturn ", "\t_ = 1\n\treturn ", 1), encoding="utf-8")
        return cost([program, "index", module, cache], scratch)

    parsed, indexed = median(lambda: cost([program, "parse", module], scratch)), median(afresh)
    again = median(after_an_edit)
    return [
        [f"Parsing {lines:,} lines", *shown(parsed), ""],
        ["Indexing them", *shown(indexed), f"{indexed.seconds / parsed.seconds:.1f} times the parsing"],
        ["Again, after one file has changed", *shown(again), f"1/{indexed.seconds / again.seconds:.0f} of that"],
    ]


def long_prd(tokens: int) -> str:
    """The subjects' PRDs over and over, with other figures each time."""
    texts = [file.read_text(encoding="utf-8") for subject in SUBJECTS for file in sorted(subject.glob("*/prd.md"))]
    whole = ""
    for copy, text in enumerate(itertools.cycle(texts)):
        if len(whole) >= tokens * CHARACTERS_IN_A_TOKEN:
            break
        pieces = re.split(r"(?<=[ $£])(\d+)(?![:\d])", text)
        whole += "".join(str(int(it) + copy // len(texts)) if at % 2 else it for at, it in enumerate(pieces))
    return whole[: tokens * CHARACTERS_IN_A_TOKEN]


def analysing(binary: str, tokens: int, scratch: Path) -> Cost:
    (scratch / "prd.md").write_text(long_prd(tokens), encoding="utf-8")
    return median(lambda: cost([binary, "extract", "--docs", "prd.md"], scratch))


def first_check(binary: str, functions: int, scratch: Path) -> Cost:
    """Each function has a requirement of its own, which the engine reads, binds and tests."""
    folder, names = scratch / str(functions), map("".join, itertools.product(SYLLABLES, repeat=4))
    sections = (section(number, name, bands=1) for number, name in zip(range(functions), names, strict=False))
    prose, _, code = zip(*sections, strict=True)
    files = {"prd.md": "\n\n".join(["# Tariffs", *prose]), "repo/go.mod": "module example.com/tariffs\n\ngo 1.22"}
    for first in range(0, functions, FUNCTIONS_IN_A_PACKAGE):
        own = code[first : first + FUNCTIONS_IN_A_PACKAGE]
        files[f"repo/p{first}/tariffs.go"] = "\n\n".join([f"package p{first}", *own])
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text + "\n", encoding="utf-8")
    check = [binary, "check", "--docs", "../prd.md", "--repo", ".", "--out", "../out"]
    sources = [Path(path).relative_to("repo") for path in files if path.endswith(".go")]
    # It takes minutes, so it is timed once, and a cheaper command fills the caches.
    cost([binary, "doctor", "--repo", "."], folder / "repo")
    return after_a_commit(check, folder / "repo", sources)


def shown(own: Cost) -> list[str]:
    return [f"{own.seconds:.2f}", f"{own.megabytes:.0f}"]


def growth(what: str, sizes: tuple[int, int], measure: Callable[[int], Cost]) -> list[list[str]]:
    small, large = map(measure, sizes)
    ratios = f"{large.seconds / small.seconds:.1f} times the time, {large.megabytes / small.megabytes:.1f} the memory"
    return [[what.format(sizes[0]), *shown(small), ""], [what.format(sizes[1]), *shown(large), ratios]]


def main() -> None:
    parts = ["check", "index", "growth"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--proviso", type=Path, required=True, help="a release build, with examples/indexing beside it")
    parser.add_argument("--only", choices=parts, action="append", help="may repeat")
    options = parser.parse_args()
    binary, wanted = str(options.proviso.resolve()), options.only or parts
    with tempfile.TemporaryDirectory() as name:
        scratch, header = Path(name), ["Work", "Seconds", "MB", "Ratio"]
        if "check" in wanted:
            rows = [checking(binary, source, scratch / source.name) for source in SUBJECTS]
            print_table(["Subject", "First check, s", "From knowledge, s", "Its runner, s", "Ratio"], rows)
        if "index" in wanted:
            print_table(header, indexing(Path(binary).parent / "examples/indexing", scratch))
        if "growth" in wanted:
            rows = growth("Analysing {:,} tokens", (12_000, 120_000), lambda size: analysing(binary, size, scratch))
            rows += growth("Checking {:,} functions", (100, 1000), lambda size: first_check(binary, size, scratch))
            print_table(header, rows)


if __name__ == "__main__":
    main()
