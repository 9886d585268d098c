"""Counts the runs that one worker finishes in a minute, and two. It needs Go."""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from product import print_table
from serving import ENVIRONMENT, Server, serving

EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "bike-share"


@contextmanager
def working(binary: str, database: str, folder: Path, core: int | None) -> Iterator[None]:
    command = [binary, "worker", "--database-url", database, "--data-dir", str(folder)]
    confined = [] if core is None else ["taskset", "--cpu-list", str(core)]
    with subprocess.Popen([*confined, *command], env=ENVIRONMENT) as process:
        try:
            yield
        finally:
            process.terminate()


def add_project(server: Server) -> str:
    project = f"/projects/{server.api('/projects', {'name': 'Throughput'})['id']}"
    server.submit(project, action="paste", name="prd.md", text=(EXAMPLE / "docs/prd.md").read_text(encoding="utf-8"))
    server.api(f"{project}/repositories", {"location": str(EXAMPLE / "repo")})
    return project


def runs_a_minute(server: Server, projects: list[str]) -> float:
    start = time.perf_counter()
    queued = [f"{project}/runs/{server.api(f'{project}/runs', {})['number']}" for project in projects]
    for address in queued:
        while not (run := server.api(address))["ended_at"]:
            time.sleep(0.1)
        if run["state"] != "finished":
            raise SystemExit(f"a run did not finish: {run['error']}")
    return len(queued) * 60 / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--proviso", default="proviso", help="the binary to measure (default: the one on PATH)")
    parser.add_argument("--database-url", help="an empty PostgreSQL database (default: a temporary SQLite file)")
    parser.add_argument("--projects", type=int, default=12, help="each has one run in a round")
    parser.add_argument("--rounds", type=int, default=3, help="after one that fills the caches")
    parser.add_argument("--share-cores", action="store_true", help="do not give each worker one core of its own")
    options = parser.parse_args()
    rows = []
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        database = options.database_url or f"sqlite:{folder}/proviso.db?mode=rwc"
        server = stack.enter_context(serving(options.proviso, folder, "--runs", "0", "--database-url", database))
        projects = [add_project(server) for _ in range(options.projects)]
        for workers in (1, 2):
            core = None if options.share_cores else workers - 1
            stack.enter_context(working(options.proviso, database, folder / f"worker-{workers}", core))
            _, *rates = [runs_a_minute(server, projects) for _ in range(options.rounds + 1)]
            rows.append([str(workers), f"{statistics.median(rates):.0f}", f"{min(rates):.0f} to {max(rates):.0f}"])
    print_table(["Workers", "Runs a minute", "Range"], rows)


if __name__ == "__main__":
    main()
