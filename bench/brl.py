"""Times importing and exporting a policy with its vocabulary, through each interface."""

import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from urllib.request import Request

from bench.composer import Analyst
from engine.brl.exporting import export_brl
from engine.brl.importing import import_brl, read_brl
from engine.language.parser import parse
from tests.brl import markup as b
from tests.serving import serving


def policy(rules: int) -> bytes:
    """Each rule has two tests and two actions, and there is a field for every five rules."""
    order, words, helper = b.Nodes("/Order"), b.Words(f"Words {rules}"), b.Objects("Helper")
    fields = [f"Field{number}" for number in range(rules // 5 + 1)]
    written = [
        b.rule(
            f"Rule {number}",
            b.el(
                "and",
                b.compare(order(name := fields[number // 5], link=words.link(name)), "greater than", number),
                b.compare(helper("Find", "region"), "equal", f"R{number}"),
            ),
            order("Total", "int", b.arithmetic(order("Total"), "add", 1)),
            helper("Log", f"Rule {number}"),
        )
        for number in range(rules)
    ]
    vocabulary = words.of(*(b.field(name, f"the order's {name}", order, name, "int") for name in fields))
    return str(b.brl(vocabulary, b.ruleset([order, helper], *written))).encode()


def converted(xml: bytes) -> str:
    return import_brl(read_brl(xml))[-1].text


def upload(analyst: Analyst, xml: bytes) -> None:
    token = next(cookie.value or "" for cookie in analyst.cookies if "csrf" in cookie.name)
    headers = {"X-CSRFToken": token, "Content-Type": "application/xml"}
    analyst.opener.open(Request(f"{analyst.url}/api/imports/", xml, headers)).close()


def seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def main() -> None:
    parser = ArgumentParser(prog="python -m bench.brl", description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[10, 400, 4000], metavar="RULES")
    counts = parser.parse_args().counts
    print("| Rules | File | Import in Python | `rulewright convert` | Upload | Export in Python |")
    print("| ---: " * 6 + "|")
    with TemporaryDirectory() as folder, serving(folder) as server:
        analyst, file = Analyst(server), Path(folder, "policy.xml")
        upload(analyst, policy(1))
        for count in counts:
            file.write_bytes(xml := policy(count))
            command = [sys.executable, "-m", "rulewright", "convert", str(file)]
            works: list[Callable[[], object]] = [
                partial(converted, xml),
                partial(subprocess.run, command, check=True, capture_output=True),
                partial(upload, analyst, xml),
                partial(export_brl, parse(converted(xml)), "Policy"),
            ]
            times = " | ".join(f"{seconds(work):.2f} s" for work in works)
            print(f"| {count:,} | {len(xml) / 1000:,.0f} kB | {times} |", flush=True)


if __name__ == "__main__":
    main()
