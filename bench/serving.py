"""Starts `proviso serve` for the benchmarks, and calls it."""

import json
import os
import subprocess
import urllib.parse
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ENVIRONMENT = os.environ | {"PROVISO_EMBEDDINGS": "off", "PROVISO_MODEL": "", "PROVISO_LOG_LEVEL": "warn"}


class Server:
    def __init__(self, link: str) -> None:
        self.origin, self.token = link.split("/?token=")

    def send(self, path: str, body: bytes | None = None, kind: str = "", method: str | None = None) -> bytes:
        headers = {"Authorization": f"Bearer {self.token}"} | ({"Content-Type": kind} if kind else {})
        with urllib.request.urlopen(urllib.request.Request(self.origin + path, body, headers, method=method)) as reply:
            content: bytes = reply.read()
        return content

    def api(self, path: str, body: object = None, method: str | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        return json.loads(self.send(f"/api/v1{path}", data, "application/json", method))

    def submit(self, path: str, **fields: str) -> None:
        self.send(path, urllib.parse.urlencode(fields).encode(), "application/x-www-form-urlencoded")


@contextmanager
def serving(binary: str, folder: Path, *flags: str) -> Iterator[Server]:
    command = [binary, "serve", "--port", "0", "--data-dir", str(folder / "data"), *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=ENVIRONMENT) as process:
        try:
            yield Server(next(line.strip() for line in process.stdout or [] if "http://" in line))
        finally:
            process.terminate()
