"""Business Scenario Coverage, as the authors of LLM4Fin (Xue et al., ISSTA 2024) define it."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from functools import cache

Fields = list[tuple[str, str]]
Spans = list[tuple[int, int]]

RESULT = "结果"
DAY = 24 * 60
SIMILAR = 0.8
NUMBER = re.compile(r"\d+(?:\.\d+)?")
CLOCK = re.compile(r"(\d{1,2}):(\d\d)(?::\d\d)?")
SIGNS: dict[str, Callable[[Decimal, Decimal], bool]] = {
    "不超过": operator.le,
    "不高于": operator.le,
    "不低于": operator.ge,
    "超过": operator.gt,
    "高于": operator.gt,
    "低于": operator.lt,
}


class Kind(Enum):
    TIME = 1
    QUANTITY = 2
    PRICE = 3
    PLAIN = 4


@dataclass
class Coverage:
    together: float
    best_single: float
    wholly_met: int
    missed: list[list[str]]
    """For each scenario, the fields that no test covers."""


def parse(line: str) -> Fields:
    return [(key, value) for key, _, value in (field.partition(":") for field in line.split(";"))]


@cache
def kind(key: str) -> Kind:
    if key.endswith(("日", "时间")) or "期" in key:
        return Kind.TIME
    if "量" in key or "数" in key:
        return Kind.QUANTITY
    priced = "价" in key or "金额" in key or key == "基准"
    return Kind.PRICE if priced and not re.search("要素|指令|类型|方式", key) else Kind.PLAIN


@cache
def similar(a: str, b: str) -> bool:
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (x != y)))
    return 1 - row[-1] / max(len(a), len(b), 1) >= SIMILAR


def spans(text: str) -> Spans:
    """The clock times of a text, in pairs, as minutes of the day."""
    minutes = [int(hour) * 60 + int(minute) for hour, minute in CLOCK.findall(text)]
    return list(zip(minutes[::2], minutes[1::2], strict=False))


def rest_of_day(taken: Spans) -> Spans:
    edges = [0, *(edge for span in sorted(taken) for edge in span), DAY]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]


def meets(amount: Decimal, constraint: str, test: Fields) -> bool:
    """A constraint that names a price takes it from the same test, and is not met without it."""
    sign = next((sign for sign in SIGNS if constraint.startswith(sign)), "")
    name = constraint.removeprefix(sign).partition("的上下")[0]
    other = next((Decimal(value) for key, value in test if key == name and NUMBER.fullmatch(value)), None)
    figure = NUMBER.search(constraint)
    if "的上下" in constraint:
        return other is not None and figure is not None and abs(amount - other) <= other * Decimal(figure[0]) / 100
    if figure and "整数倍" in constraint:
        return amount % Decimal(figure[0]) == 0
    limit = Decimal(figure[0]) * (10_000 if "万" in constraint else 1) if figure else other
    return sign != "" and limit is not None and SIGNS[sign](amount, limit)


def covers(test: Fields, key: str, wanted: str) -> bool:
    negated = wanted.startswith("非")
    parts = wanted.removeprefix("非").split(",")
    for own_key, value in test:
        amounts = [Decimal(amount) for amount in value.split(" 或 ") if NUMBER.fullmatch(amount)]
        if own_key == RESULT or kind(own_key) != kind(key):
            continue
        if kind(key) == Kind.TIME and ":" in wanted:
            met = spans(value) == (rest_of_day(spans(wanted)) if negated else spans(wanted))
        elif kind(key) in (Kind.TIME, Kind.PLAIN):
            met = any(similar(value, part) for part in wanted.split(","))
        elif "一次性" in wanted:
            # The authors' own tests mark this one scenario value with a suffix.
            met = "(余额" in value
        elif amounts:
            is_the_yardstick = own_key in wanted
            verdicts = (all(meets(amount, part, test) for part in parts) for amount in amounts)
            met = not is_the_yardstick and (not negated) in verdicts
        else:
            met = all(similar(value, part) for part in parts)
        if met:
            return True
    return False


def coverage(scenarios: list[Fields], tests: list[Fields]) -> Coverage:
    together, best, missed = [], [], []
    for scenario in scenarios:
        result = (RESULT, dict(scenario)[RESULT])
        wanted = [field for field in scenario if field != result]
        covered = [{result, *(field for field in wanted if covers(test, *field))} for test in tests if result in test]
        by_any = set().union(*covered)
        together.append(len(by_any) / len(scenario))
        best.append(max(map(len, covered), default=0) / len(scenario))
        missed.append([f"{key}:{value}" for key, value in scenario if (key, value) not in by_any])
    return Coverage(100 * sum(together) / len(together), 100 * sum(best) / len(best), best.count(1), missed)
