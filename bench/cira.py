"""Agreement with the test tables of CiRA (Frattini and contributors), one sentence at a time."""

import json
import re
import tempfile
from collections import Counter
from pathlib import Path

import product
from product import Json

Case = tuple[dict[str, bool | None], bool]

IDLE = {"a", "an", "the", "is", "are", "be", "been", "has", "have", "will", "shall", "must", "not", "does", "do", "it"}
SAME_WORDS = 0.5
THRESHOLD = re.compile(r"(?:over|older than|more than) (\d+)")
HOLDS = {"yes": True, "accepted": True, "no": False, "rejected": False}


def words(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z0-9]+", text.lower()) if word not in IDLE}


def paired(nodes: list[Json], names: set[str]) -> dict[str, str]:
    """For each node's id, the name that shares most of its words. No name serves two."""

    def likeness(node: Json, name: str) -> float:
        # A condition with a figure is a comparison of ours, whose input is named for the variable alone.
        condition = "" if THRESHOLD.search(node["condition"]) else node["condition"]
        theirs, ours = words(f"{node['variable']} {condition}"), words(name)
        return len(theirs & ours) / max(len(theirs | ours), 1)

    pairs: dict[str, str] = {}
    for score, node_id, name in sorted(((likeness(n, x), n["id"], x) for n in nodes for x in names), reverse=True):
        if score >= SAME_WORDS and node_id not in pairs and name not in pairs.values():
            pairs[node_id] = name
    return pairs


def truth(node: Json, value: str) -> bool | None:
    """Whether a value of ours meets their condition. An amount is compared with the condition's own figure."""
    threshold, amount = THRESHOLD.search(node["condition"]), re.match(r"\d+", value)
    return int(amount[0]) > int(threshold[1]) if threshold and amount else HOLDS.get(value)


def in_their_terms(cases: list[Json], rule: str, nodes: dict[str, Json]) -> list[Case]:
    """A case with an input that is none of their conditions cannot be compared."""
    found = []
    for case in cases:
        if case["rule"] == rule and case["inputs"].keys() <= nodes.keys():
            inputs = {nodes[name]["id"]: truth(nodes[name], value) for name, value in case["inputs"].items()}
            found += [(inputs, HOLDS[result]) for result in case["expected"].values() if result in HOLDS]
    return found


def outcome(cases: list[Case], row: Json) -> bool | None:
    return next((holds for inputs, holds in cases if inputs.items() <= row.items()), None)


def score(binary: str, path: Path) -> Counter[str]:
    sample = json.loads(product.read_text(path))
    suite = sample["testsuite"]
    with tempfile.TemporaryDirectory() as folder:
        document = Path(folder) / "sentence.md"
        document.write_text(sample["sentence"], encoding="utf-8")
        default, full = product.cases(binary, document), product.cases(binary, document, "--combine", "full")
    inputs = paired(suite["conditions"], {name for case in full for name in case["inputs"]})
    nodes = {inputs[node["id"]]: node for node in suite["conditions"] if node["id"] in inputs}
    effects = paired(suite["expected"], {case["rule"] for case in full})
    counts = Counter(conditions=len(suite["conditions"]), effects=len(suite["expected"]), rows=len(suite["cases"]))
    counts.update(conditions_found=len(inputs), effects_found=len(effects))
    for row in suite["cases"]:
        theirs = [row[node["id"]] for node in suite["expected"]]
        rules = [effects.get(node["id"], "") for node in suite["expected"]]
        tables = [in_their_terms(full, rule, nodes) for rule in rules]
        ours = [outcome(table, row) for table in tables]
        # CiRA reads "if" as "if and only if". A rule that states one outcome then has the other everywhere else.
        closed = [not table[0][1] if own is None and table else own for own, table in zip(ours, tables, strict=True)]
        differs = any(own is not None and own != their for own, their in zip(ours, theirs, strict=True))
        counts["same" if ours == theirs else "different" if differs else "open" if all(tables) else "unread"] += 1
        counts["same_if_closed"] += closed == theirs
        counts["included"] += [outcome(in_their_terms(default, rule, nodes), row) for rule in rules] == theirs
    return counts


def main() -> None:
    parser = product.arguments(__doc__)
    parser.add_argument("--each", action="store_true", help="also print the counts of each sentence")
    args = parser.parse_args()
    files = sorted((args.data / "cira-test-tables").glob("*.json"))
    if not files:
        raise SystemExit(f"{args.data} holds no cira-test-tables/*.json")
    total: Counter[str] = Counter()
    for path in files:
        counts = score(args.proviso, path)
        total += counts
        if args.each:
            print(path.stem, dict(counts))
    measures = [
        ("Conditions found", "conditions_found", "conditions"),
        ("Effects found", "effects_found", "effects"),
        ("Rows with the same outcome", "same", "rows"),
        ("Rows that the rule leaves open", "open", "rows"),
        ("Rows with another outcome", "different", "rows"),
        ("Rows of a sentence that was not fully read", "unread", "rows"),
        ('Rows with the same outcome if "if" is read as "only if" too', "same_if_closed", "rows"),
        ("Rows among the default cases", "included", "rows"),
    ]
    product.print_table(["Measure", "Count"], [[name, f"{total[part]} of {total[of]}"] for name, part, of in measures])


if __name__ == "__main__":
    main()
