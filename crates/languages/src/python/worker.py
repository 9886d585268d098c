"""The other half of a worker: loads probes and unittest files, and calls them."""

from __future__ import annotations

import base64
import datetime
import decimal
import enum
import os
import runpy
import sys
import traceback
import unittest
from typing import Any


def spelled(value: object) -> str:
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.datetime):
        in_utc = value.astimezone(datetime.timezone.utc) if value.tzinfo else value
        return in_utc.replace(tzinfo=None).isoformat()
    if isinstance(value, datetime.time):
        return str(value.hour * 3600 + value.minute * 60 + value.second)
    if isinstance(value, datetime.timedelta):
        return str(value.total_seconds())
    if isinstance(value, decimal.Decimal):
        return f"{value:f}"
    return str(value)


def run_test(module: dict[str, Any], name: str) -> list[str]:
    case = next(it for it in module.values() if isinstance(it, type) and name in vars(it))
    result = unittest.TestResult()
    case(name).run(result)
    failures = [text.strip().splitlines()[-1] for _, text in result.failures + result.errors]
    return ["failed", failures[0]] if failures else ["passed"]


def answer(modules: dict[str, dict[str, Any]], request: list[str]) -> list[str]:
    verb, path, *given = request
    try:
        if verb == "load":
            modules[path] = runpy.run_path(path, run_name="proviso_probe")
            return ["ready"]
        if verb == "test":
            return run_test(modules[path], given[0])
        kind, value = modules[path]["probe"](iter(given))
        return [kind, spelled(value)]
    except (Exception, SystemExit) as error:  # noqa: BLE001 - whatever the code raises is the answer
        message = "".join(traceback.format_exception_only(type(error), error))
        return ["crashed", message, "".join(traceback.format_tb(error.__traceback__))]


def serve(mailbox: str) -> None:
    modules: dict[str, dict[str, Any]] = {}
    with open(f"{mailbox}/requests", "rb") as requests, open(f"{mailbox}/replies", "wb") as replies:
        for line in requests:
            reply = answer(modules, [base64.b64decode(text).decode() for text in line.rstrip(b"\n").split(b" ")])
            replies.write(
                b" ".join(base64.b64encode(text.encode(errors="replace")[:600_000]) for text in reply) + b"\n"
            )
            replies.flush()


if __name__ == "__main__":
    sys.path.pop(0)
    serve(os.environ["PROVISO_MAILBOX"])
