"""Notes what a test observes, as expressions and the literals that they equal."""

import dataclasses as _dataclasses
import datetime as _datetime
import decimal as _decimal
import enum as _enum
import json as _json
import math as _math
import os as _os
import signal as _signal
from collections.abc import Callable as _Callable
from collections.abc import Iterator as _Iterator
from itertools import islice as _islice

_CRASHES = (TypeError, AttributeError, NameError, IndexError, KeyError, ArithmeticError, AssertionError, RecursionError)


def _literal(value: object) -> "str | None":
    if isinstance(value, _enum.Enum):
        return f"{type(value).__qualname__}.{value.name}" if str(value.name).isidentifier() else None
    if (
        value is None
        or isinstance(value, int)
        and abs(value) < 10**30
        or isinstance(value, float)
        and _math.isfinite(value)
    ):
        return repr(value)
    if isinstance(value, str) and len(value) <= 200:
        return _json.dumps(value) if value.isascii() else ascii(value)
    if isinstance(value, _decimal.Decimal) and value.is_finite():
        return f'Decimal("{value:f}")'
    return None


def proviso_facts(subject: str, value: object, depth: int = 0) -> "_Iterator[tuple[str, str]]":
    literal = _literal(value)
    if literal is not None:
        yield subject, literal
    elif isinstance(value, (_datetime.date, _datetime.time)):
        yield f"{subject}.isoformat()", _json.dumps(value.isoformat())
    elif isinstance(value, _datetime.timedelta):
        yield f"{subject}.total_seconds()", repr(value.total_seconds())
    elif depth > 3 or callable(value) or type(value).__module__.startswith("unittest.mock"):
        return
    elif isinstance(value, (list, tuple, set, frozenset, dict)):
        yield f"len({subject})", str(len(value))
        if isinstance(value, dict):
            keys = [key for key in value if type(key) in (str, int) and _literal(key)][:6]
            for key in keys:
                yield from proviso_facts(f"{subject}[{_literal(key)}]", value[key], depth + 1)
        elif isinstance(value, (list, tuple)):
            for at in sorted({0, 1, len(value) - 1} & set(range(len(value)))):
                yield from proviso_facts(f"{subject}[{at}]", value[at], depth + 1)
    else:
        names = [it.name for it in _dataclasses.fields(value)] if _dataclasses.is_dataclass(value) else []
        for name in names or list(getattr(value, "__dict__", {})):
            if not name.startswith("_"):
                yield from proviso_facts(f"{subject}.{name}", getattr(value, name, None), depth + 1)


def proviso_refusal(error: BaseException) -> "tuple[bool, str, str]":
    """Whether the code refused on purpose, the error's class, and its message."""
    innermost = error.__traceback__
    while innermost and innermost.tb_next:
        innermost = innermost.tb_next
    code = innermost.tb_frame.f_code if innermost else None
    # The standard library raises these on purpose too, but for a caller's mistake.
    is_own = code is not None and not code.co_filename.startswith(_os.path.dirname(_os.__file__))
    is_raised = is_own and code is not None and innermost is not None and code.co_code[innermost.tb_lasti] == _RAISE
    is_meant = not isinstance(error, _CRASHES) or is_raised and not isinstance(error, AssertionError)
    return is_meant, type(error).__name__, _literal(str(error)[:100].split("\n")[0]) or ""


_RAISE = __import__("dis").opmap["RAISE_VARARGS"]


class ProvisoScout:
    def __init__(self, name: str) -> None:
        self.name = name
        self.notes: list[str] = []

    def __enter__(self) -> "ProvisoScout":  # noqa: PYI034 - `Self` needs Python 3.11
        _signal.signal(_signal.SIGALRM, _signal.default_int_handler)
        _signal.alarm(2)
        return self

    def __exit__(self, kind: object, *_: object) -> bool:
        _signal.alarm(0)
        if kind is None:
            self.note("done")
            with open(_os.environ["PROVISO_NOTES"], "a", encoding="utf-8") as notes:
                notes.writelines(self.notes)
        return True

    def note(self, kind: str, first: str = "", second: str = "") -> None:
        self.notes.append(f"{self.name}\t{kind}\t{first}\t{second}\n")

    def thrown(self, error: Exception) -> None:
        is_meant, kind, message = proviso_refusal(error)
        self.note("refused" if is_meant else "crashed", kind, message)

    def watch(self, subject: str, value: "_Callable[[], object]") -> None:
        try:
            for fact in _islice(proviso_facts(subject, value()), 48):
                self.note("fact", *fact)
        except Exception:  # noqa: BLE001 - what cannot be looked at is not asserted
            return
