"""Runs the scripts of a search, and is what the probes in the instrumented file report to."""

import asyncio
import builtins
import copy
import datetime
import decimal
import enum
import functools
import importlib
import inspect
import io
import json
import logging
import operator
import os
import random
import re
import signal
import sys
import types
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from scout import proviso_facts, proviso_refusal

# A script ends after this many probes, so that most endless loops are stopped in the same place on every run.
FUEL = 20_000
# Or else after this long on the processor, or in all.
TIMERS = {signal.ITIMER_PROF: 0.08, signal.ITIMER_REAL: 0.5}
REPEATS = 5
FAR = 1e300
DANGERS = re.compile(
    r"os\.(remove|rename|rmdir|mkdir|chmod|chown|chdir|link|symlink|truncate|system|exec|fork|kill|posix_spawn)"
    r"|shutil\.|subprocess\.|socket\.(connect|bind)"
)
SIGNS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "is": operator.is_,
    "is not": operator.is_not,
    "in": lambda a, b: a in b,
    "not in": lambda a, b: a not in b,
}
NAMING: dict[object, str] = {inspect.Parameter.KEYWORD_ONLY: "always", inspect.Parameter.POSITIONAL_OR_KEYWORD: "maybe"}
PLAIN = {
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    type(None): "nothing",
    types.FunctionType: "function",
}


class Stopped(BaseException):
    """No `except Exception` catches it."""


def set_timers(are_on: bool) -> None:
    for timer, seconds in TIMERS.items():
        signal.setitimer(timer, seconds * are_on)


def magnitude(value: object) -> "float | None":
    if isinstance(value, (int, float, decimal.Decimal)):
        return float(value) if value == value and -FAR < value < FAR else None  # noqa: PLR0124 - NaN has none
    if isinstance(value, datetime.date):
        return value.toordinal() + (
            value.hour / 24 + value.minute / 1440 if isinstance(value, datetime.datetime) else 0
        )
    return value.total_seconds() / 86_400 if isinstance(value, datetime.timedelta) else None


def gap(a: object, b: object) -> float:
    if isinstance(a, str) and isinstance(b, str):
        return abs(len(a) - len(b)) + sum(x != y for x, y in zip(a[:40], b)) / 2
    first, second = magnitude(a), magnitude(b)
    return FAR if first is None or second is None else abs(first - second)


class Probes:
    def __init__(self) -> None:
        self.nearest: dict[int, tuple[float, object, object]] = {}
        self.fuel = float("inf")
        self.is_running = self.is_spoilt = False

    def stop(self, *_: object) -> None:
        self.is_spoilt = True
        raise Stopped

    def note(self, goal: int, distance: float, a: object = None, b: object = None) -> None:
        if goal not in self.nearest or distance < self.nearest[goal][0]:
            self.nearest[goal] = (distance, a, b)

    def reach(self, goal: int) -> bool:
        self.fuel -= 1
        if self.fuel < 0:
            self.stop()
        self.nearest[goal] = (0, None, None)
        return True

    def went(self, goal: int, result: object, distance: float, a: object = None, b: object = None) -> None:
        self.reach(goal if result else goal + 1)
        self.note(goal + 1 if result else goal, distance or 0.5, a, b)

    def test(self, goal: int, value: object) -> object:
        self.went(goal, value, abs(magnitude(value) or 1), value, 0)
        return value

    def compare(self, goal: int, a: object, sign: str, b: object) -> object:
        result = SIGNS[sign](a, b)
        if sign.endswith("in") and isinstance(b, (list, tuple, set, frozenset, dict)):
            b = min(islice(b, 20), key=lambda it: gap(a, it), default=None)
        distance = gap(a, b)
        # An array's comparison is no yes or no.
        self.went(goal, result is True, distance, a, b)
        if sign[0] in "<>":
            self.note(goal + 2, distance, a, b)
        return result

    def each(self, goal: int, items: "Iterable[object]") -> "Iterator[object]":
        self.note(goal, 1)
        for item in items:
            self.reach(goal)
            yield item
        self.reach(goal + 1)

    def sides(self, goal: int, a: Any, b: Any) -> tuple[object, object]:
        if 0 < gap(a, b) < FAR:
            self.went(goal, a < b, gap(a, b), a, b)
        return a, b


class Arena:
    def __init__(self, root: str, file: str) -> None:
        self.root, self.file = root, file
        self.probes = Probes()
        self.scope: dict[str, Any] = {}
        self.shapes: dict[str, bool] = {}
        self.new_shapes: dict[str, object] = {}
        self.kept: dict[int, tuple[Any, Any]] = {}
        self.caches: list[Any] = []
        # Nothing that a script does may outlast it: no file, no process and no end of this one.
        vars(builtins)["_proviso_"] = self.probes
        sys.addaudithook(self.audit)
        signal.signal(signal.SIGALRM, self.probes.stop)
        signal.signal(signal.SIGPROF, self.probes.stop)
        vars(os)["_exit"] = self.probes.stop
        sys.stdout = sys.stderr = io.TextIOWrapper(io.FileIO(os.devnull, "w"))
        sys.stdin = io.StringIO()
        logging.disable()
        warnings.simplefilter("ignore")

    def audit(self, event: str, given: tuple[Any, ...]) -> None:
        if self.probes.is_running and (
            given[2] & (os.O_WRONLY | os.O_RDWR) if event == "open" else DANGERS.match(event)
        ):
            self.probes.stop()

    def is_own(self, value: object) -> bool:
        module = value if isinstance(value, types.ModuleType) else sys.modules.get(getattr(value, "__module__", ""))
        file = getattr(module, "__file__", None) or ""
        return file.startswith(self.root) and "site-packages" not in file and ".proviso" not in file

    def keep(self, value: object, depth: int = 0) -> None:
        """Remembers what modules hold, so that what a script does to it can be undone."""
        if hasattr(value, "cache_clear") and value not in self.caches:
            self.caches.append(value)
        if depth > 3 or id(value) in self.kept or isinstance(value, (enum.Enum, enum.EnumMeta)):
            return
        if type(value) in (list, dict, set):
            self.kept[id(value)] = (value, copy.copy(value))
        if isinstance(value, dict):
            parts = [part for name, part in value.items() if not str(name).startswith("__")]
        elif isinstance(value, type) and self.is_own(value):
            parts = [part for name, part in vars(value).items() if not name.startswith("_")]
        else:
            parts = [vars(value)] if self.is_own(type(value)) and hasattr(value, "__dict__") else []
        for part in parts[:200]:
            self.keep(part, depth + 1)

    def begin(self, seed: int) -> None:
        for value, saved in self.kept.values():
            own, earlier = (value.values(), saved.values()) if isinstance(value, dict) else (value, saved)
            if len(value) != len(saved) or any(map(operator.is_not, own, earlier)):
                value.clear()
                (value.extend if isinstance(value, list) else value.update)(saved)
        for cache in self.caches:
            cache.cache_clear()
        random.seed(seed)
        self.probes.nearest, self.probes.fuel, self.probes.is_spoilt = {}, FUEL, False

    def end(self) -> object:
        def plain(value: object) -> object:
            if isinstance(value, enum.Enum):
                return value.name
            return value if isinstance(value, str) and len(value) <= 40 and value.isprintable() else magnitude(value)

        self.probes.fuel, nearest = float("inf"), self.probes.nearest.items()
        misses = [[goal, distance, plain(a), plain(b)] for goal, (distance, a, b) in nearest if distance]
        return None if self.probes.is_spoilt else [[goal for goal, near in nearest if not near[0]], misses]

    def reflect(self, name: str, routine: Any, owner: str = "", skipped: int = 0) -> dict[str, object]:
        try:
            all_parameters = list(inspect.signature(routine).parameters.values())[skipped:]
        except (TypeError, ValueError):
            all_parameters = []
        parameters = [it for it in all_parameters if it.kind is not it.VAR_KEYWORD]
        is_class = isinstance(routine, type)
        parts = [vars(routine).get(it) for it in ("__init__", "__post_init__", "__new__")] if is_class else [routine]
        is_inside = any(
            getattr(getattr(inspect.unwrap(it), "__code__", None), "co_filename", "") == self.file for it in parts if it
        )
        return {
            "name": name,
            "owner": owner,
            "parameters": [
                [
                    it.name,
                    it.default is not it.empty or it.kind is it.VAR_POSITIONAL,
                    NAMING.get(it.kind, "never"),
                ]
                for it in parameters
            ],
            "marks": "i" * is_inside + "v" * any(it.kind is it.VAR_POSITIONAL for it in parameters[-1:]),
            "makes": self.describe(routine) if is_class else None,
        }

    def describe(self, kind: type, value: object = None, depth: int = 0) -> str:
        """The name of a class's shape, which is described when it is first seen, and again with its first instance."""
        name = kind.__name__
        if self.shapes.get(name) or name in self.shapes and value is None or depth > 3 or not self.is_own(kind):
            return name
        self.shapes[name] = value is not None
        methods: dict[str, dict[str, object]] = {}
        for level in filter(self.is_own, reversed(kind.__mro__)):
            for key, member in vars(level).items():
                if key.startswith("_") and (not key.endswith("__") or key in ("__init__", "__post_init__", "__new__")):
                    continue
                if isinstance(member, property):
                    method = self.reflect(key, member.fget, level.__name__, 1)
                    methods[key] = {**method, "marks": f"{method['marks']}p"}
                elif inspect.isfunction(member) and (
                    not key.startswith("_") or member.__code__.co_filename == self.file
                ):
                    methods[key] = self.reflect(key, member, level.__name__, 1)
        fields = {} if isinstance(value, enum.Enum) else getattr(value, "__dict__", {})
        members = [[key, self.shape_of(member, depth + 1)] for key, member in fields.items() if not key.startswith("_")]
        self.new_shapes[name] = {
            "bases": [it.__name__ for it in kind.__mro__],
            "members": members[:24],
            "methods": list(methods.values()),
        }
        return name

    def shape_of(self, value: object, depth: int = 0) -> str:
        if type(value) in (list, tuple) and isinstance(value, (list, tuple)) and value and self.is_own(type(value[0])):
            item = self.shape_of(value[0], depth + 1)
            if self.shapes.setdefault(f"[{item}]", False) is False:
                self.shapes[f"[{item}]"] = True
                self.new_shapes[f"[{item}]"] = {"bases": ["list"], "members": [["0", item]], "methods": []}
            return f"[{item}]"
        return PLAIN.get(type(value)) or self.describe(type(value), value, depth)

    def execute(self, steps: list[Any], seed: int, watch: "Callable[[int, bool, Any, bool], None]") -> object:
        """Calls `watch` after each step that ran, with whether it was awaited, its value, and whether it threw that."""
        scope = dict(self.scope)
        done: set[int] = set()
        self.begin(seed)
        try:
            set_timers(True)
            self.probes.is_running = True
            for at, (names, text, is_statement, needs) in enumerate(steps):
                is_awaited = False
                if not done.issuperset(needs):
                    continue
                try:
                    value = eval(compiled(text, is_statement), scope)  # noqa: S307 - running scripts is the job
                    is_awaited = inspect.iscoroutine(value)
                    value = asyncio.run(value) if is_awaited else value
                except MemoryError:
                    raise
                except Exception as error:  # noqa: BLE001 - whatever the code raises is the answer
                    watch(at, is_awaited, error, True)
                    continue
                scope.update(dict.fromkeys([] if is_statement else names, value))
                done.add(at)
                watch(at, is_awaited, value, False)
            set_timers(False)
        except BaseException:  # noqa: BLE001 - an exit, a stop or a lack of memory ends only this script
            set_timers(False)
            self.probes.is_spoilt = True
        self.probes.is_running = False
        return self.end()

    def run(self, program: str) -> object:
        steps = json.loads(program)[1]
        endings: list[object] = [["s", False, ""]] * len(steps)
        fuels = [float(FUEL)]

        def watch(at: int, _: bool, value: Any, threw: bool) -> None:
            fuels.append(self.probes.fuel)
            if threw:
                missing = re.search(r"no attribute '(\w+)'|^'(\w+)'$", str(value))
                member = missing and (missing[1] or missing[2])
                endings[at] = ["r" if proviso_refusal(value)[0] else "c", fuels[-1] < fuels[-2], member or ""]
            else:
                endings[at] = ["g", fuels[-1] < fuels[-2], self.shape_of(value)]

        trace = self.execute(steps, 1, watch)
        return trace and [trace, endings]

    def facts(self, name: str, value: object) -> list[tuple[str, str]]:
        """Without those that name a class which the test could not import."""
        try:
            facts = list(islice(proviso_facts(name, value), 96)) if name else []
        except Exception:  # noqa: BLE001 - what cannot be looked at is not asserted
            return []
        return [it for it in facts if not re.match(r"[A-Za-z_]\w*\.", it[1]) or it[1].split(".")[0] in self.scope]

    def sighting(self, program: str) -> object:
        steps, seen, values = json.loads(program)[1], [], []

        def watch(at: int, is_awaited: bool, value: Any, threw: bool) -> None:
            refusal = None
            if threw:
                named = next(
                    it.__name__
                    for it in type(value).__mro__
                    if it in (self.scope.get(it.__name__), vars(builtins).get(it.__name__))
                )
                is_meant, _, message = proviso_refusal(value)
                refusal = [named, message if is_meant else ""]
            values.append(("" if threw or steps[at][2] else "".join(steps[at][0]), value))
            seen.append((is_awaited, refusal, self.facts(*values[-1])))

        if not self.execute(steps, int.from_bytes(os.urandom(4), "big"), watch) or len(seen) < len(steps):
            return None
        return [seen, [fact for value, step in zip(values, seen) for fact in self.facts(*value) if fact not in step[2]]]

    def observe(self, program: str) -> object:
        sightings = [self.sighting(program) for _ in range(REPEATS)]
        return sightings if all(sightings) else None

    def exports(self, address: str) -> object:
        module = importlib.import_module(address)
        public = [(name, value) for name, value in vars(module).items() if not name.startswith("_")]
        is_defined = [(name, getattr(value, "__module__", None) == address or name.isupper()) for name, value in public]
        return [[name, name] for name, is_wanted in is_defined if is_wanted and not name.lower().startswith("test")]

    def bind(self, local: str, address: str, member: "str | None") -> object:
        try:
            module = importlib.import_module(address)
            value = self.scope[local] = getattr(module, member) if member else module
        except Exception:  # noqa: BLE001 - a name that does not load is only missing
            return None
        if isinstance(value, enum.EnumMeta) or not callable(value) or getattr(value, "_is_protocol", False):
            return [[], self.shape_of(value)]
        statics = vars(value).items() if isinstance(value, type) else {}.items()
        names = [
            name for name, it in statics if isinstance(it, (staticmethod, classmethod)) and not name.startswith("_")
        ]
        return [
            [self.reflect(member or local, value), *(self.reflect(it, getattr(value, it)) for it in names)],
            "function",
        ]

    def answer(self, verb: str, given: Any = None) -> object:
        if verb == "bind":
            bound = [self.bind(*it) for it in given]
            for module in filter(self.is_own, list(sys.modules.values())):
                self.keep(vars(module))
            return bound
        if verb == "begin":
            self.begin(1)
            return None
        if verb in ("run", "observe"):
            return [getattr(self, verb)(program) for program in given]
        return self.exports(given) if verb == "exports" else self.end()


@functools.lru_cache(maxsize=20_000)
def compiled(text: str, is_statement: bool) -> types.CodeType:
    return compile(text if is_statement else f"({text})", "<script>", "exec" if is_statement else "eval")


ARENAS: list[Arena] = []


def probe(given: "Iterator[str]") -> tuple[str, str]:
    verb, *rest = json.loads(next(given))
    if verb == "open":
        ARENAS.append(Arena(*rest[1:]))
    arena = ARENAS[0]
    answer = None if verb == "open" else arena.answer(verb, *rest)
    shapes, arena.new_shapes = arena.new_shapes, {}
    return "returned", json.dumps({"answer": answer, "shapes": shapes})
