"""Business Scenario Coverage of `proviso cases` on datasets 1 and 3 of LLM4Fin."""

import json
import random
import re
import statistics
import time
from pathlib import Path

import product
from product import Json
from scenarios import CLOCK, NUMBER, RESULT, Fields, Spans, coverage, parse, rest_of_day, spans

# What the reference tests are known to score: together, by the best single test, and scenarios wholly met.
REFERENCE = {1: (96.06, 81.88, 2), 3: (98.72, 86.99, 2)}
BOOKKEEPING = ("rule", "测试关注点", "testid")
VERDICTS = {"accepted": "成功", "rejected": "不成功"}
AMOUNT = re.compile(rf"¥?({NUMBER.pattern})(?: \S+)?")
TIMED_RUNS = 5


def reference_tests(path: Path) -> list[Fields]:
    tests = (test for group in json.loads(product.read_text(path)) for test in group)
    return [[(key, str(value)) for key, value in test.items() if key not in BOOKKEEPING] for test in tests]


def time_class(clock: str, rule: list[str]) -> str:
    """The period that the rule names and that holds this time, or else the rest of the day."""
    periods: list[Spans] = [spans(line.partition("#")[0]) for line in rule if line.strip().startswith("let ")]
    minute, _ = spans(f"{clock} {clock}")[0]
    inside = (period for period in periods if any(start <= minute <= end for start, end in period))
    found = next(inside, None) or rest_of_day([span for period in periods for span in period])
    return " 或 ".join("-".join(f"{edge // 60:02}:{edge % 60:02}:00" for edge in span) for span in found)


def as_test(case: Json, rule: list[str]) -> Fields:
    """The case in the scenarios' notation. docs/figures.md lists these translations."""
    fields = [(RESULT, VERDICTS[value]) for value in case["expected"].values() if value in VERDICTS]
    for key, value in case["inputs"].items():
        if value == "yes":
            fields += [(key, key), ("状态", key)]
        elif CLOCK.fullmatch(value):
            fields.append((key, time_class(value, rule)))
        elif value != "no":
            amount = AMOUNT.fullmatch(value)
            fields.append((key, amount[1] if amount else value))
    return fields


def seconds(binary: str, document: Path, options: list[str | Path]) -> float:
    start = time.perf_counter()
    product.cases(binary, document, *options)
    return time.perf_counter() - start


def print_sample(cases: list[Json], size: int) -> None:
    for case in random.Random(1).sample(cases, min(size, len(cases))):
        cited = ", ".join(requirement["id"] for requirement in case["requirements"])
        print(json.dumps([case["id"], case["rule"], case["inputs"], case["expected"], cited], ensure_ascii=False))


def main() -> None:
    parser = product.arguments(__doc__)
    parser.add_argument("--sample", type=int, metavar="N", help="print a seeded sample of N cases of each dataset")
    parser.add_argument("--missed", action="store_true", help="list the scenario fields that no case covers")
    args = parser.parse_args()
    data: Path = args.data / "llm4fin"
    base: list[str | Path] = ["--glossary", data / "knowledge/classification_knowledge.json"]
    base += ["--glossary", data / "knowledge/knowledge.json"]

    rows = []
    for number, expected in REFERENCE.items():
        document = data / f"rules/data{number}.txt"
        if args.sample:
            print_sample(product.cases(args.proviso, document, *base), args.sample)
            continue
        scenarios = [parse(line) for line in product.read_text(data / f"scenarios/data{number}_scenario.txt").split()]
        tests = reference_tests(data / f"reference-tests/data{number}_testcases_mengzi.json")
        score = coverage(scenarios, tests)
        if (round(score.together, 2), round(score.best_single, 2), score.wholly_met) != expected:
            raise SystemExit(f"the scorer does not give the reference tests of dataset {number} their known score")
        runs = [("LLM4Fin's reference tests", tests, "")]
        for name, options in (("Proviso, with the knowledge base", base), ("Proviso, document alone", [])):
            rules = product.rules(args.proviso, document, *options)
            cases = product.cases(args.proviso, document, *options)
            took = statistics.median(seconds(args.proviso, document, options) for _ in range(TIMED_RUNS))
            runs.append((name, [as_test(case, rules[case["rule_id"]]) for case in cases], f"{took:.2f}"))
        for name, tests, took_text in runs:
            score = coverage(scenarios, tests)
            figures = [f"{score.together:.2f}", f"{score.best_single:.2f}", f"{score.wholly_met} of {len(scenarios)}"]
            rows.append([str(number), name, str(len(tests)), *figures, took_text])
            if args.missed:
                print(number, name, {line: fields for line, fields in enumerate(score.missed, 1) if fields})
    if rows:
        product.print_table(["Dataset", "Tests by", "Cases", "Together", "Best single", "Wholly met", "Seconds"], rows)


if __name__ == "__main__":
    main()
