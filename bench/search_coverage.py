"""Branch coverage of the tests that `proviso evolve` exports for the 35 files of the LSET thesis, by Istanbul."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

from product import print_table, run

# Table 5.7, by the shortest ending that names each file.
FILES = {
    "javascript-algorithms": """bfTravellingSalesman graph/depth-first-search/depthFirstSearch floatAsBinaryString
        hillCipher Knapsack KnapsackItem liuHui nQueens railFenceCipher resizeImageWidth stronglyConnectedComponents
        AvlTree BinarySearchTreeNode DisjointSet DoublyLinkedList FenwickTree GraphEdge HashTable LinkedList Queue
        RedBlackTree Stack TrieNode""",
    "express": "layer view",
    "moment": """moment/add-subtract bubble moment/compare duration/create from-anything is-moment-input lists min-max
        parse/token week-calendar-utils""",
}
TOOLS = {
    "mocha": "10.8.2",
    "nyc": "17.1.0",
    "@babel/core": "7.26.0",
    "@babel/preset-env": "7.26.0",
    "@babel/register": "7.25.9",
}
BABEL = {"presets": [["@babel/preset-env", {"targets": {"node": "current"}}]]}


@dataclass
class Result:
    coverage: float
    tests: int
    rate: float
    seconds: float


def prepare(source: Path, project: Path) -> None:
    """A copy without its tests, run by Mocha as in the thesis."""
    ignored = shutil.ignore_patterns("test", "_*test*_", "*.md")
    folder = "lib" if (source / "lib").is_dir() else "src"
    shutil.copytree(source / folder, project / folder, ignore=ignored)
    own = json.loads((source / "package.json").read_text())
    package = {"name": own["name"], "scripts": {"test": "mocha"}, "dependencies": own.get("dependencies", {})}
    package |= {"devDependencies": TOOLS, "babel": BABEL, "mocha": {"require": ["@babel/register"]}}
    (project / "package.json").write_text(json.dumps(package))
    subprocess.run(["npm", "install", "--silent"], cwd=project, check=True)


def measure(binary: str, project: Path, file: Path, options: list[str]) -> Result:
    with tempfile.TemporaryDirectory() as name:
        out, start = Path(name), time.monotonic()
        run(binary, "evolve", "--repo", project, "--out", out, "--file", file, "--without-own-tests", *options)
        seconds = time.monotonic() - start
        searched = json.loads((out / "report.json").read_text()).get("evolved", [])
        if not searched or not searched[0]["tests"]:
            return Result(0, 0, 0, seconds)
        tests = searched[0]["tests"]
        placed = project / tests[0]["file"]
        placed.parent.mkdir(exist_ok=True)
        shutil.copy(out / "tests" / tests[0]["file"], placed)
        istanbul = [
            "npx",
            "nyc",
            "--include",
            file,
            "--reporter",
            "json-summary",
            "--report-dir",
            out,
            "--temp-dir",
            out / "raw",
        ]
        # Istanbul sees only what goes through Babel, so Node must not load the modules itself.
        loading = os.environ | {"NODE_OPTIONS": "--no-experimental-detect-module --no-experimental-require-module"}
        ran = subprocess.run(
            [*map(str, istanbul), "mocha", placed],
            cwd=project,
            env=loading,
            capture_output=True,
            text=True,
            check=False,
        )
        placed.unlink()
        if ran.returncode:
            raise SystemExit(f"the tests of {file} fail:\n{ran.stdout}{ran.stderr}")
        branches = json.loads((out / "coverage-summary.json").read_text())[str(project / file)]["branches"]
        return Result(
            branches["pct"],
            len(tests),
            1000 * searched[0]["evaluations"] / max(searched[0]["milliseconds"], 1),
            seconds,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", type=Path, help="the benchmark/ folder of syntest-javascript-benchmark")
    parser.add_argument("work", type=Path, help="where the projects are set up; it can be used again")
    parser.add_argument("--proviso", default="proviso")
    parser.add_argument("--seconds", default="20")
    parser.add_argument("--seeds", nargs="+", default=["1", "2", "3"])
    parser.add_argument("--only", nargs="+", metavar="NAME", help="a sample, by file name without .js")
    given = parser.parse_args()

    medians: dict[str, Result] = {}
    for name, stems in FILES.items():
        project = given.work.resolve() / name
        if not project.exists():
            prepare(given.benchmark / name, project)
        for stem in stems.split():
            if given.only and Path(stem).name not in given.only:
                continue
            [file] = [it.relative_to(project) for top in ("src", "lib") for it in (project / top).rglob(f"{stem}.js")]
            runs = [
                measure(given.proviso, project, file, ["--seconds", given.seconds, "--seed", it]) for it in given.seeds
            ]
            print(file.name, *(it.coverage for it in runs), flush=True)
            medians[file.name] = Result(*(median(vars(it)[field] for it in runs) for field in vars(runs[0])))

    rows = [
        [file, f"{it.coverage:.2f}", f"{it.tests:.0f}", f"{it.rate:.0f}", f"{it.seconds:.1f}"]
        for file, it in medians.items()
    ]
    averages = [
        f"{mean(vars(it)[field] for it in medians.values()):.2f}" for field in ("coverage", "tests", "rate", "seconds")
    ]
    print_table(
        ["File", "Branches, %", "Tests", "Candidates a second", "Seconds in all"], [*rows, ["Average", *averages]]
    )


if __name__ == "__main__":
    main()
