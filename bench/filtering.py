"""Accuracy of rule filtering against the labels of LLM4Fin's authors."""

import json
import re
import tempfile
from collections import Counter
from pathlib import Path

import product

KINDS = {"0": "neither", "1": "testable", "2": "knowledge"}
HELD_OUT = ["szse-margin-trading", "agreed-repurchase", "szse-asset-securitisation"]
DEVELOPMENT = [
    "h-share-full-circulation",
    "szse-bond-trading",
    "szse-fund-trading",
    "szse-gem-trading",
    "szse-hong-kong-connect",
    "szse-infrastructure-funds",
]


def labelled(binary: str, path: Path) -> list[tuple[str, str]]:
    """Each sentence's label beside Proviso's. The sentences go in as the paragraphs of one Markdown file."""
    sentences = json.loads(product.read_text(path))
    escaped = (re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(sentence["text"].split())) for sentence in sentences)
    with tempfile.TemporaryDirectory() as folder:
        document = Path(folder) / "document.md"
        document.write_text("\n\n".join(escaped), encoding="utf-8")
        output = product.run(binary, "read", "--sentences", document)
    # Where Proviso cuts one of them in two, the first part speaks for it.
    found = {int(line): kind for line, kind, _ in (row.split("\t", 2) for row in reversed(output.splitlines()))}
    return [(KINDS[str(sentence["type"])], found.get(2 * at + 1, "neither")) for at, sentence in enumerate(sentences)]


def row(name: str, pairs: list[tuple[str, str]]) -> list[str]:
    truth, said = Counter(label for label, _ in pairs), Counter(label for _, label in pairs)
    right = Counter(label for label, own in pairs if label == own)
    shares = [right.total() / len(pairs), max(truth.values()) / len(pairs)]
    shares += [2 * right[kind] / max(truth[kind] + said[kind], 1) for kind in ("testable", "knowledge", "neither")]
    return [name, str(len(pairs)), *(f"{100 * share:.1f}" for share in shares)]


def main() -> None:
    parser = product.arguments(__doc__)
    parser.add_argument("--held-out", action="store_true", help="score the three documents that are not for tuning")
    args = parser.parse_args()
    names = HELD_OUT if args.held_out else DEVELOPMENT
    documents = {name: labelled(args.proviso, args.data / f"llm4fin/rule-filtering/{name}.json") for name in names}
    documents["All"] = [pair for pairs in documents.values() for pair in pairs]
    header = ["Document", "Sentences", "Accuracy", "Majority baseline", "F1 testable", "F1 knowledge", "F1 neither"]
    product.print_table(header, [row(name, pairs) for name, pairs in documents.items()])


if __name__ == "__main__":
    main()
