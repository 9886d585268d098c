"""Mutation-based scenario coverage of `proviso generalize` on cron-utils, after TestGeneralizer."""

import argparse
import json
from pathlib import Path
from statistics import mean

from product import print_table, read_text, run

MEASURES = ("initial", "grown", "together")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="jmrozanec/cron-utils at d31697ec4c")
    parser.add_argument("out", type=Path, help="where the run writes its tests and reports")
    parser.add_argument("--proviso", default="proviso")
    parser.add_argument("--mutants", default="24")
    given = parser.parse_args()

    listed = dict(line.split("\t") for line in read_text(Path(__file__).with_name("focal_methods.tsv")).splitlines())
    tests = [word for test in listed.values() for word in ("--test", test)]
    run(given.proviso, "generalize", "--repo", given.repository, "--out", given.out, "--mutants", given.mutants, *tests)
    templates = json.loads(read_text(given.out / "report.json"))["templates"]

    rows, scores = [], []
    for method in listed:
        result = next((it for it in templates if it["function"].endswith(f".{method}")), None)
        if result and not result["coverage"]:
            rows.append([method, "0", str(result["kept"]), *["undefined"] * len(MEASURES)])
            continue
        # A test that could not be grown covers nothing.
        score = [100 * result["coverage"][it] if result else 0 for it in MEASURES]
        counts = [result["coverage"]["others"], result["kept"]] if result else ["skipped", 0]
        rows.append([method, *map(str, counts), *(f"{it:.2f}" for it in score)])
        scores.append(score)
    averages = [f"{mean(column):.2f}" for column in zip(*scores, strict=True)]
    header = ["Focal method", "Other tests", "Grown tests", "Initial test", "Grown", "Both"]
    print_table(header, [*rows, [f"Average of {len(scores)}", "", "", *averages]])


if __name__ == "__main__":
    main()
