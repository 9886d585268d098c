"""Times every page of the web app, on a large project and on a tenth of it. It needs Go."""

import argparse
import itertools
import json
import statistics
import tempfile
import time
from pathlib import Path

from product import print_table, run
from serving import Server, serving

BANDS = 5
DOCUMENTS = 3
FUNCTIONS_IN_A_PACKAGE = 50
SYLLABLES = ["ba", "do", "fi", "ka", "lu", "mo", "ne", "pi", "ru", "so", "ta", "vo"]
PLAIN_SCREENS = (
    "inbox documents functionalities requirements requirements?q=parcel&state=proposed rules glossary questions "
    "duplicates cases scenarios scenarios?q=agrees bindings oracles runs findings coverage matrix "
    "matrix?status=failing releases releases/2 releases/2?only=changed history members search?q=parcel"
)


def section(number: int, name: str, bands: int = BANDS) -> tuple[str, str, str]:
    """A tariff as a part of a PRD, as a sheet and as code. One in twenty has a bug."""
    prose, rows, code = [], [], []
    for band in range(bands):
        low, high, price, cite = band * 10, band * 10 + 10, number % 90 + band + 1, f"FR-{number * bands + band + 1}"
        prose.append(f"{cite}: Each {name} parcel over {low} kg and up to {high} kg must cost ${price}.")
        rows.append(
            f"  r{band}: when weight > {low} kg and weight <= {high} kg and parcels >= 1 and parcels <= 50"
            f" and distance >= 5 and distance <= 900 and width >= 2 and width <= 80"
            f" then price = ${price} * parcels  # {cite}"
        )
        edge = "<" if number % 20 == 0 and band == 0 else "<="
        code.append(f"\tif weight {edge} {high} {{\n\t\treturn {price} * parcels\n\t}}")
    function = name.capitalize()
    sheet = [
        f"rule {function} price",
        "  inputs  weight: number of kg, parcels: number, distance: number, width: number",
        "  output  price: money in $",
        *rows,
        f"bind {function} price to {function}",
        *[f"  {word} -> {word}" for word in ("weight", "parcels", "distance", "width")],
        "  output -> result",
        "  driver(weight: int, parcels: int, distance: int, width: int) observes int",
        f"  observe {function}(weight, parcels, distance, width)",
    ]
    source = [f"func {function}(weight, parcels, distance, width int) int {{", *code, "\treturn 0", "}"]
    return (
        "\n\n".join([f"## {function} tariff", "It was agreed last spring.", *prose]),
        "\n".join(sheet),
        "\n".join(source),
    )


def write_project(binary: str, folder: Path, requirements: int) -> None:
    names = itertools.islice(map("".join, itertools.product(SYLLABLES, repeat=4)), requirements // BANDS)
    prose, sheets, code = zip(*itertools.starmap(section, enumerate(names)), strict=True)
    files = {
        "repo/go.mod": "module example.com/tariffs\n\ngo 1.22\n",
        "all.sheet": "\n".join(["reject engine rules", *sheets]),
    }
    for number in range(DOCUMENTS):
        files[f"docs/prd-{number}.md"] = "\n\n".join([f"# Tariffs, volume {number}", *prose[number::DOCUMENTS]])
    for first in range(0, len(code), FUNCTIONS_IN_A_PACKAGE):
        files[f"repo/p{first}/tariffs.go"] = "\n\n".join(
            [f"package p{first}", *code[first : first + FUNCTIONS_IN_A_PACKAGE]]
        )
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text + "\n", encoding="utf-8")
    sources = ["--docs", str(folder / "docs"), "--repo", str(folder / "repo")]
    run(binary, "write", *sources, "--knowledge", folder / "knowledge.json", folder / "all.sheet")


def load_project(server: Server, folder: Path) -> None:
    project = "/projects/" + server.api("/projects", {"name": "Tariffs"})["id"]
    for document in sorted((folder / "docs").iterdir()):
        server.submit(project, action="paste", name=document.name, text=document.read_text(encoding="utf-8"))
    server.api(f"{project}/knowledge", json.loads((folder / "knowledge.json").read_bytes()), "PUT")
    server.api(f"{project}/repositories", {"location": str(folder / "repo")})
    while not (state := server.api(f"{project}/runs/1"))["ended_at"]:
        time.sleep(2)
    if state["error"]:
        raise SystemExit(f"the run failed: {state['error']}")
    for name in ("1.0", "1.1"):
        server.submit(project, action="sign-off", name=name, note="For the benchmark")


def milliseconds(server: Server, path: str) -> float:
    start = time.perf_counter()
    server.send(path)
    return (time.perf_counter() - start) * 1000


def measure(server: Server, repeats: int) -> tuple[int, dict[str, float]]:
    """How many cases ran, and each page's 95th percentile."""
    overview = server.api("/projects")[0]
    project, document = f"/projects/{overview['id']}", overview["documents"][0]["id"]
    screens = {"project": ""} | {screen: screen for screen in PLAIN_SCREENS.split()}
    screens |= {
        "a requirement": "requirements/FR-3",
        "a document": f"documents/{document}",
        "a document, side by side": f"documents/{document}/beside",
        "a document's coverage": f"coverage/{document}",
        "a revision": f"documents/{document}/revisions/1",
        "a test file": "runs/1/tests?path=p0/tariffs_prd_test.go",
    }
    figures = {}
    for name, screen in screens.items():
        # The first request after a change works out what later ones reuse, so it is timed by itself.
        server.send(f"{project}/{screen}")
        times = [milliseconds(server, f"{project}/{screen}") for _ in range(repeats)]
        figures[name] = statistics.quantiles(times, n=20)[-1]
    return overview["latest_run"]["summary"]["cases"], figures


def time_the_first_page(server: Server) -> float:
    """Seconds, with nothing kept from an earlier request."""
    return milliseconds(server, f"/projects/{server.api('/projects')[0]['id']}/inbox") / 1000


def time_an_edit(server: Server) -> float:
    """Seconds from approving a requirement to having the page back."""
    page = f"/projects/{server.api('/projects')[0]['id']}/requirements/FR-3"
    server.submit(page, action="decide", kind="requirement", id="FR-3", state="proposed")
    start = time.perf_counter()
    server.submit(page, action="decide", kind="requirement", id="FR-3", state="approved")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--proviso", default="proviso", help="the binary to measure (default: the one on PATH)")
    parser.add_argument("--requirements", type=int, default=5000, help="in the large project")
    parser.add_argument("--repeats", type=int, default=40, help="requests for each page")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the projects for the next time")
    options = parser.parse_args()
    columns, header, edits = [], ["Page"], ["Approving a requirement, in seconds"]
    firsts = ["The first page after a start, in seconds"]
    with tempfile.TemporaryDirectory() as temporary:
        for size in (options.requirements // 10, options.requirements):
            folder = (options.keep or Path(temporary)).resolve() / str(size)
            if not (folder / "knowledge.json").exists():
                write_project(options.proviso, folder, size)
            with serving(options.proviso, folder) as server:
                if not server.api("/projects"):
                    load_project(server, folder)
            with serving(options.proviso, folder) as server:
                firsts.append(f"{time_the_first_page(server):.2f}")
                cases, figures = measure(server, options.repeats)
                edits.append(f"{time_an_edit(server):.2f}")
            header.append(f"{size:,} requirements, {cases:,} cases")
            columns.append(figures)
    small, large = columns
    rows = [[name, f"{small[name]:.0f}", f"{large[name]:.0f}"] for name in sorted(large, key=lambda it: -large[it])]
    print_table(header, [*rows, edits, firsts])
    print(f"\nThe slowest page takes {max(large.values()) / max(small.values()):.2f} times as long.")


if __name__ == "__main__":
    main()
