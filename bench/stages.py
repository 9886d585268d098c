"""Where the built-in engine loses what a subject's labels say is there, stage by stage."""

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from product import Json, print_table
from score import Subject

TOP = 3
RAN = ("agrees", "disagrees", "crashed", "timed_out")
STAGES = [
    ("Requirements found", "found", "requirements"),
    ("Noise kept out", "kept out", "noise"),
    ("Requirements with a rule", "ruled", "requirements"),
    ("Of those, with a right function in the top three", "linked", "ruled"),
    ("Of those, bound to a right function", "bound", "linked"),
    ("Bindings whose driver runs", "running", "bindings"),
]


def squeezed(text: str) -> str:
    return re.sub(r"\W", "", text.lower())


def matching(label: str, requirements: list[Json]) -> set[str]:
    """A label may be part of a sentence, or several sentences."""
    own = squeezed(label)
    quotes = ((it["id"], squeezed(it["quote"])) for it in requirements)
    return {found for found, quote in quotes if quote and (own in quote or quote in own)}


def is_among(function: str, labels: Iterable[str]) -> bool:
    """Labels are `path:Name`, and Proviso's ids end in the same name."""
    return any(function.endswith(f".{label.split(':')[1]}") for label in labels)


def count(labels: Json, knowledge: Json, report: Json) -> Counter[str]:
    counts = Counter(requirements=len(labels["requirements"]), noise=len(labels["not_requirements"]))
    counts["kept out"] = sum(not matching(text, knowledge["requirements"]) for text in labels["not_requirements"])
    for label in labels["requirements"]:
        found = matching(label["quote"], knowledge["requirements"])
        rules = [it["id"] for it in knowledge["rules"] if any(cite in "".join(it["text"]) for cite in found)]
        leads = [[it["function"] for it in report["links"] if it["rule"] == rule][:TOP] for rule in rules]
        bound = [it["driver"]["function"] for it in knowledge["bindings"] if it["rule"] in rules]
        is_linked = any(is_among(function, label["functions"]) for own in leads for function in own)
        is_bound = is_linked and any(is_among(function, label["functions"]) for function in bound)
        counts.update(found=bool(found), ruled=bool(rules), linked=is_linked, bound=is_bound)
    ran = {it["scenario"] for it in report["scenarios"] if any(case["verdict"] in RAN for case in it["cases"])}
    counts["bindings"] = len(knowledge["bindings"])
    counts["running"] = len({it["binding"] for it in knowledge["scenarios"] if it["id"] in ran})
    return counts


def measure(binary: str, source: Path) -> Counter[str]:
    """On the correct code, so that every finding is a false one."""
    with tempfile.TemporaryDirectory() as scratch:
        subject, out = Subject(source, Path(scratch)), Path(scratch) / "out"
        command = [binary, "check", "--docs", str(subject.docs), "--repo", str(subject.repo), "--out", str(out)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if not (out / "report.json").exists():
            raise SystemExit(f"{source.name}: {done.stderr.strip()}")
        knowledge, report = (json.loads((out / name).read_bytes()) for name in ("knowledge.json", "report.json"))
    return count(subject.spec, knowledge, report) + Counter(findings=len(report["findings"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", nargs="+", type=Path)
    parser.add_argument("--proviso", default="proviso", help="the binary to measure (default: the one on PATH)")
    options = parser.parse_args()
    total = sum((measure(options.proviso, source.resolve()) for source in options.subjects), Counter[str]())
    rows = [[name, f"{total[part]} of {total[whole]}"] for name, part, whole in STAGES]
    print_table(["Stage", "Count"], [*rows, ["Findings on the correct code", str(total["findings"])]])


if __name__ == "__main__":
    main()
