"""Branch coverage of `proviso evolve` and of Pynguin on each module of a Python package, by coverage.py."""

import argparse
import ast
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

from product import print_table, run


def has_branches(module: Path) -> bool:
    return any(isinstance(it, ast.If) for it in ast.walk(ast.parse(module.read_text())))


def branches(project: Path, module: Path, tests: list[Path]) -> float:
    """Of these tests alone."""
    environment = os.environ | {"PYTHONPATH": str(project / "src")}
    for words in (["run", "--branch", "--source", "src", "-m", "pytest", "-q", *map(str, tests)], ["json", "-q"]):
        command = [sys.executable, "-m", "coverage", *words]
        done = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True, check=False)
        # A test that fails still covers what it ran.
        if done.returncode > 1 or not tests:
            raise SystemExit(f"the tests of {module} did not run:\n{done.stdout}{done.stderr}")
    summary = json.loads((project / "coverage.json").read_text())["files"][str(module)]["summary"]
    return float(100 * summary["covered_branches"] / max(summary["num_branches"], 1))


def by_proviso(binary: str, project: Path, module: Path, options: list[str]) -> float:
    out = project.parent / "out"
    run(binary, "evolve", "--repo", project, "--out", out, "--file", module, *options)
    tests = [it.relative_to(out / "tests") for it in (out / "tests").rglob("*.py")]
    shutil.copytree(out / "tests", project, dirs_exist_ok=True)
    coverage = branches(project, module, tests)
    for test in tests:
        (project / test).unlink()
    return coverage


def by_pynguin(project: Path, module: Path, seed: str) -> float:
    out, name = project.parent / "pynguin" / module.stem, ".".join(module.with_suffix("").parts[1:])
    command = [
        sys.executable,
        "-m",
        "pynguin",
        "--project-path",
        "src",
        "--module-name",
        name,
        "--output-path",
        str(out),
    ]
    # Pynguin asks for this, because it runs the module outside any sandbox.
    environment = os.environ | {"PYNGUIN_DANGER_AWARE": "1"}
    options = ["--maximum-search-time", "60", "--seed", seed, "--assertion-generation", "SIMPLE"]
    subprocess.run([*command, *options], cwd=project, env=environment, capture_output=True, check=True)
    return branches(project, module, list(out.glob("test_*.py")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Run it with a Python that has pynguin and coverage.")
    parser.add_argument("repository", type=Path, help="one that you trust, with its package under src/")
    parser.add_argument("--proviso", default="proviso")
    parser.add_argument("--seed", default="1")
    given = parser.parse_args()

    scores, options = {}, ["--seconds", "12", "--seed", given.seed]
    with tempfile.TemporaryDirectory() as folder:
        project = Path(shutil.copytree(given.repository, Path(folder) / "project", copy_function=shutil.copyfile))
        for path in sorted(it for it in (project / "src").rglob("*.py") if has_branches(it)):
            module = path.relative_to(project)
            ours = [by_proviso(given.proviso, project, module, options + it) for it in (["--without-own-tests"], [])]
            scores[module.name] = [by_pynguin(project, module, given.seed), *ours]
    scores["Average"] = [mean(column) for column in zip(*scores.values(), strict=True)]
    header = ["Module", "Pynguin, 60 s", "Proviso, 12 s", "With the repository's tests as seeds"]
    print_table(header, [[name, *(f"{it:.1f}" for it in row)] for name, row in scores.items()])


if __name__ == "__main__":
    main()
