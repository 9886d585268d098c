"""What the built-in engine makes of English specifications that others wrote."""

import csv
import json
import re
import tempfile
from pathlib import Path

import product
from product import Json

CRITERION = re.compile(r'<a name="(\d{4}-[A-Z]{4}-\d{3})"')


def extracted(binary: str, document: Path) -> tuple[list[Json], set[str]]:
    """Its requirements, and the ids of those that a rule cites."""
    knowledge = json.loads(product.run(binary, "extract", "--docs", document))
    cites = " ".join(line.partition("#")[2] for rule in knowledge["rules"] for line in rule["text"])
    return knowledge["requirements"], set(re.split(r"[,\s]+", cites))


def flight_software(binary: str, folder: Path) -> list[str]:
    """Each row of the table is a requirement."""
    document = folder / "cf_FunctionalRequirements.csv"
    with document.open(encoding="utf-8-sig", newline="") as file:
        ids = {row["Custom field (Requirement ID)"] for row in csv.DictReader(file)}
    requirements, cited = extracted(binary, document)
    found = ids & {it["id"] for it in requirements}
    return ["NASA CF: rows of its table", str(len(ids)), str(len(found)), str(len(found & cited))]


def trading_rules(binary: str, folder: Path) -> list[str]:
    """Each line with an anchor is an acceptance criterion. It is found if a requirement starts on that line."""
    labelled = found = ruled = 0
    for document in sorted(folder.rglob("*.md")):
        lines = {at for at, line in enumerate(product.read_text(document).splitlines(), 1) if CRITERION.search(line)}
        requirements, cited = extracted(binary, document)
        labelled += len(lines)
        found += len(lines & {it["place"]["line"] for it in requirements})
        ruled += len(lines & {it["place"]["line"] for it in requirements if it["id"] in cited})
    return ["Vega: acceptance criteria", str(labelled), str(found), str(ruled)]


def causal_sentences(binary: str, folder: Path) -> list[list[str]]:
    """Each sentence is a paragraph under a heading of its own, so that none is read with another."""
    with (folder / "sentences.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    plain = (re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(row["Sentence"].split())) for row in rows)
    with tempfile.TemporaryDirectory() as scratch:
        document = Path(scratch) / "sentences.md"
        document.write_text("".join(f"# Part {at}\n\n{text}\n\n" for at, text in enumerate(plain)), encoding="utf-8")
        requirements, cited = extracted(binary, document)
    found = {it["place"]["line"] // 4 for it in requirements}
    ruled = {it["place"]["line"] // 4 for it in requirements if it["id"] in cited}
    table = []
    for label, name in (("1", "causal"), ("0", "other")):
        own = {at for at, row in enumerate(rows) if row["Causal"] == label}
        table.append([f"CiRA: {name} sentences", str(len(own)), str(len(own & found)), str(len(own & ruled))])
    return table


def main() -> None:
    options = product.arguments(__doc__).parse_args()
    rows = [
        flight_software(options.proviso, options.data / "nasa-cf"),
        trading_rules(options.proviso, options.data / "vega-specs"),
        *causal_sentences(options.proviso, options.data / "cira-causality"),
    ]
    product.print_table(["Set", "Labelled", "Found as requirements", "With a rule"], rows)


if __name__ == "__main__":
    main()
