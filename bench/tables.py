"""Times a small and a large decision table, and reference data: in Python, at the command line, and in pages.

Each figure is a median, in wall-clock time. The grid's figures need Chromium on the PATH.
"""

import json
import os
import platform
import shutil
import statistics
import subprocess
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from itertools import count, pairwise
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from bench.composer import Analyst
from engine.ruleset import Ruleset
from tests.serving import FROM_CHECKOUT, serving

FACTS = """FACT Parcel
  Zone: text
  Service: text
  Weight: decimal
  Price: decimal
  Days: integer
"""
HEADER = ["IF Parcel.Zone", "IF Parcel.Service", "IF Parcel.Weight", "THEN Parcel.Price", "THEN Parcel.Days"]
BANDS = 25
RUNS = 1000

type Figures = Iterator[tuple[str, float]]


def rows_of(size: int) -> list[list[str]]:
    """A tariff in which each zone has bands of its own, so that few cells repeat."""
    random = Random(size)
    rows: list[list[str]] = []
    for zone in range(size // (2 * BANDS)):
        for service in ("standard", "express, same day"):
            edges = [0, *sorted(random.sample(range(1, 5000), BANDS - 1)), 5000]
            for low, high in pairwise(edges):
                price, days = random.randrange(100, 99_999) / 100, random.randrange(1, 9)
                rows.append([f"Z{zone}", service, f"[{low / 10}..{high / 10})", f"{price:.2f}", str(days)])
    return rows


def text_of(heading: str, rows: list[list[str]]) -> str:
    return "\n".join([heading, *(f"  | {' | '.join(row)} |" for row in rows), ""])


def tariff(size: int) -> str:
    return FACTS + text_of('TABLE "Tariff"', [HEADER, *rows_of(size)])


def rates(size: int) -> str:
    data = text_of("DATA Rate", [["Zone", "Price"], *([f"Z{row}", f"{row}.50"] for row in range(size))])
    rule = 'RULE "Look up" IF Rate.Zone = Parcel.Zone THEN Parcel.Price = Rate.Price\n'
    return f"{FACTS}FACT Rate\n  Zone: text\n  Price: decimal\n{data}{rule}"


def parcels(size: int) -> list[dict[str, dict[str, object]]]:
    random, zones = Random(0), size // (2 * BANDS)
    return [
        {
            "Parcel": {
                "Zone": f"Z{random.randrange(zones)}",
                "Service": "express",
                "Weight": random.randrange(500),
            }
        }
        for _ in range(RUNS)
    ]


def median(task: Callable[[], object], rounds: int = 3) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        task()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


def in_python(size: int, name: str, text: str) -> Figures:
    inputs, fresh = parcels(size), count()

    def run(ruleset: Ruleset, how_many: int) -> None:
        if not all(len(ruleset.run(each).fired) == 1 for each in inputs[:how_many]):
            raise SystemExit("A parcel has no price.")

    # The same text would come from a cache.
    yield (
        f"Python, {name}: load and run once",
        median(lambda: run(Ruleset.parse(f"{text}# {next(fresh)}"), 1)),
    )
    run(loaded := Ruleset.parse(text), RUNS)
    yield f"Python, {name}: each further run", median(lambda: run(loaded, RUNS)) / RUNS


def at_the_command_line(size: int, folder: Path) -> Figures:
    (rules := folder / "tariff.rules").write_text(tariff(size))
    (facts := folder / "parcel.json").write_text(
        '{"Parcel": {"Zone": "Z0", "Service": "express", "Weight": 900}}'
    )

    def timed(*arguments: object) -> float:
        command = [*FROM_CHECKOUT, *map(str, arguments)]
        return median(lambda: subprocess.run(command, check=True, capture_output=True))

    yield "`rulewright run`", timed("run", rules, facts)
    yield "`rulewright run --why-not`", timed("run", rules, facts, "--why-not", "Tariff")
    yield "`rulewright check`", timed("check", "--strict", rules)


def in_pages(size: int, analyst: Analyst, page: Page) -> Figures:
    analyst.post("/new/", name=f"Size {size}")
    home, fresh, facts = f"/rulesets/size-{size}/", count(1), json.dumps(parcels(size)[0])
    analyst.post(f"{home}text/", text=tariff(size), revision=1)
    page.goto(f"{analyst.url}{home}tables/")
    page.get_by_role("link", name="Tariff").click()
    address = page.url

    def shown(selector: str) -> None:
        page.wait_for_function("selector => document.querySelector(selector)", arg=selector)

    def opened() -> None:
        page.goto(address, wait_until="commit")
        shown("#cell-1-0")

    def checked() -> None:
        shown("#analysis [data-marks]")
        page.evaluate("document.querySelector('#analysis [data-marks]').remove()")

    def typed() -> None:
        page.keyboard.type(f"{next(fresh)}\n")
        page.evaluate("new Promise(requestAnimationFrame)")

    def saved() -> None:
        with page.expect_response(address):
            page.keyboard.press("Control+s")

    def tried() -> None:
        if "Tariff, row" not in analyst.post(f"{home}try/panel/", run="draft", mode="paste", paste=facts):
            raise SystemExit("The trial names no row.")

    steps: dict[str, Callable[[], object]] = {
        "Grid: open": opened,
        "Grid: then gaps and overlaps are shown": checked,
        "": lambda: page.locator("#cell-1-3").click(),
        "Grid: type in a cell": typed,
        "Grid: then they are shown again": checked,
        "Grid: save": saved,
        " ": lambda: page.wait_for_function("!document.querySelector('.htmx-request')"),
        "Page: try the changed draft": tried,
        "Page: try it again": tried,
        "Page: the list of rules": lambda: analyst.get(home),
    }
    rounds = [[median(step, 1) for step in steps.values()] for _ in range(3)]
    for name, times in zip(steps, zip(*rounds, strict=True), strict=True):
        if name.strip():
            yield name, statistics.median(times)
    base = address.removeprefix(analyst.url)
    yield "Page: export to CSV", median(lambda: analyst.get(f"{base}csv/"))


def main() -> None:
    parser = ArgumentParser(prog="python -m bench.tables", description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000, help="in the large table (default: 10000)")
    sizes = 2 * BANDS, parser.parse_args().rows
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores, SQLite\n")
    print(f"| | {sizes[0]} rows | {sizes[1]:,} rows |\n| --- | ---: | ---: |")

    def report(measure: Callable[[int], Figures]) -> None:
        for (name, few), (_, many) in zip(*[list(measure(size)) for size in sizes], strict=True):
            cells = [f"{each:,.{3 if each < 1 else 0}f} ms" for each in (few, many)]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)

    report(lambda size: in_python(size, "table", tariff(size)))
    report(lambda size: in_python(size, "reference data", rates(size)))
    with TemporaryDirectory() as data:
        report(lambda size: at_the_command_line(size, Path(data)))
        with serving(data) as server, sync_playwright() as playwright:
            analyst = Analyst(server)
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
                bypass_csp=True
            )
            page.context.add_cookies(
                [
                    {"name": each.name, "value": each.value or "", "url": server.url}
                    for each in analyst.cookies
                ]
            )
            report(lambda size: in_pages(size, analyst, page))


if __name__ == "__main__":
    main()
