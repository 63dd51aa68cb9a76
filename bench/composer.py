"""Times the composer's pages on a small and a large ruleset, through the real server over HTTP.

Each figure is the median of several requests, in wall-clock time.
"""

import os
import platform
import statistics
import time
from argparse import ArgumentParser
from collections.abc import Callable
from http.cookiejar import CookieJar
from itertools import count
from tempfile import TemporaryDirectory
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, Request, build_opener

from lxml import html

from tests.serving import Server, serving

PASSWORD = "only for this benchmark"
FACTS = "FACT Order\n  Region: text\n  Total: decimal\n  Discount: decimal\n"


def rule(number: int, threshold: int = 100) -> str:
    return (
        f'RULE "Rule {number}" PRIORITY {number % 10}\n'
        f'IF Order.Region = "R{number}" AND Order.Total >= {threshold}\nTHEN Order.Discount = 5%\n'
    )


class Analyst:
    def __init__(self, server: Server) -> None:
        self.url, self.cookies = server.url, CookieJar()
        self.opener = build_opener(HTTPCookieProcessor(self.cookies))
        link = (server.setup_link or "").removeprefix(server.url)
        self.get(link)
        self.post(link, username="ada", password1=PASSWORD, password2=PASSWORD)

    def get(self, path: str) -> str:
        return self._send(Request(self.url + path))

    def post(self, path: str, **fields: object) -> str:
        token = next(cookie.value or "" for cookie in self.cookies if "csrf" in cookie.name)
        headers = {"X-CSRFToken": token, "HX-Request": "true", "HX-Request-Type": "partial"}
        return self._send(Request(self.url + path, urlencode(fields).encode(), headers))

    def _send(self, request: Request) -> str:
        with self.opener.open(request) as response:
            return str(response.read(), "utf-8")


def tasks(analyst: Analyst, size: int) -> dict[str, tuple[Callable[[], str], str]]:
    """Each with words that its answer must hold."""
    analyst.post("/new/", name=f"Size {size}")
    home = f"/rulesets/size-{size}/"
    rest = "\n".join(rule(number) for number in range(1, size))
    analyst.post(f"{home}text/", text=f"{FACTS}\n{rule(0)}\n{rest}", revision=1)
    key = html.fromstring(analyst.get(f"{home}?q=R0")).xpath("//li/@data-key")[0]
    revision, fresh = count(1), count(200)

    def save_rule() -> str:
        text = rule(0, next(fresh))
        return analyst.post(f"{home}rules/{key}/", text=text, revision=next(revision))

    def act(action: str) -> str:
        return analyst.post(
            f"{home}rules/{key}/act/", action=action, priority=next(fresh), revision=next(revision)
        )

    def after_a_change(task: Callable[[], str]) -> Callable[[], str]:
        return lambda: act("priority") and task()

    return {
        "ruleset page": (lambda: analyst.get(home), f"{size:,} rules"),
        "its last page": (lambda: analyst.get(f"{home}?page=9999"), "Rule "),
        "search": (lambda: analyst.get(f"{home}?q=R7"), "Rule 7"),
        "open one rule": (lambda: analyst.get(f"{home}rules/{key}/"), "Rule 0"),
        "save one rule": (save_rule, "Saved"),
        "change a priority": (lambda: act("priority"), "now has priority"),
        "change, then check the whole draft": (after_a_change(lambda: analyst.get(f"{home}problems/")), ""),
        "change, then publish": (after_a_change(lambda: analyst.post(f"{home}publish/")), "is live"),
        "compare two versions": (lambda: analyst.get(f"{home}compare/"), "1 change"),
        "open the whole text": (lambda: analyst.get(f"{home}text/"), f"Rule {size - 1}"),
    }


def milliseconds(task: Callable[[], str], expected: str, rounds: int) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        answer = task()
        times.append(time.perf_counter() - start)
        if expected not in answer:
            raise SystemExit(f"An answer lacks {expected!r}.")
    return statistics.median(times) * 1000


def main() -> None:
    parser = ArgumentParser(prog="python -m bench.composer", description=__doc__)
    parser.add_argument("--rules", type=int, default=5000, help="in the large ruleset (default: 5000)")
    parser.add_argument("--rounds", type=int, default=7, help="requests for each figure (default: 7)")
    options = parser.parse_args()
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores, SQLite\n")
    with TemporaryDirectory() as data, serving(data) as server:
        analyst = Analyst(server)
        small, large = tasks(analyst, 10), tasks(analyst, options.rules)
        print(f"| {'':<36} | 10 rules | {options.rules:,} rules |\n| --- | ---: | ---: |")
        for name in small:
            few, many = (milliseconds(*each[name], options.rounds) for each in (small, large))
            print(f"| {name:<36} | {few:5,.0f} ms | {many:8,.0f} ms |", flush=True)


if __name__ == "__main__":
    main()
