"""The same requests through Python, `rulewright run` and the real server, with a token and recorded.

Each figure is the least CPU time for one request: of `Ruleset.run`, of the whole process, or of the server.
"""

import json
import subprocess
from collections.abc import Sequence
from contextlib import closing
from decimal import Decimal
from functools import partial
from http.client import HTTPConnection
from time import perf_counter
from typing import Any
from urllib.parse import urlsplit

from bench.contest import US, Contest
from bench.report import Table, duration
from bench.service import cpu_seconds
from bench.targets.command import Command, installed
from bench.workloads.catalogue import CHAIN, WIDE, WORKLOADS, name_of
from engine.facts.json_text import dump_json
from engine.ruleset import Ruleset
from tests.serving import FROM_CHECKOUT, Server, environment, serving

TITLES = [CHAIN, *WIDE]
# The system counts a server's CPU time in hundredths of a second.
SHORTEST_ROUND = 0.7


class Client:
    def __init__(self, server: Server, token: str) -> None:
        self._server = server
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def post(self, path: str, body: str) -> bytes:
        with closing(HTTPConnection(urlsplit(self._server.url).netloc)) as connection:
            return self._post(connection, path, body)

    def time(self, path: str, bodies: Sequence[str]) -> float:
        with closing(HTTPConnection(urlsplit(self._server.url).netloc)) as connection:
            used, end = cpu_seconds(self._server), perf_counter() + SHORTEST_ROUND
            count = 0
            while perf_counter() < end:
                self._post(connection, path, bodies[count % len(bodies)])
                count += 1
            return (cpu_seconds(self._server) - used) / count

    def _post(self, connection: HTTPConnection, path: str, body: str) -> bytes:
        connection.request("POST", f"/api/rulesets/{path}", body.encode(), self._headers)
        response = connection.getresponse()
        if response.status >= 300:
            raise SystemExit(f"{path}: the server answered {response.status}, {response.read()!r:.300}")
        return response.read()


def measure(name: str, contest: Contest, command: Command, client: Client, rounds: int) -> list[float]:
    """Python's answers are checked as in any contest, and the others' must be the same."""
    contest.engines = {US: contest.engines[US]}
    contest.check()
    run, bodies = Ruleset.parse(contest.rules).run, list(map(json.dumps, contest.requests))
    read = partial(json.loads, parse_float=Decimal)

    def check(interface: str, request: Any, answer: bytes) -> None:
        if not read(dump_json(run(request).as_dict())).items() <= read(answer).items():
            raise SystemExit(f"{name}: {interface} answered {answer!r:.300}")

    rules, facts = command.folder / f"{name}.rules", command.folder / f"{name}.json"
    rules.write_text(contest.rules, encoding="utf-8")
    facts.write_text(bodies[0], encoding="utf-8")
    process = command.time("run", rules, facts, rounds=rounds)
    check("the command line", contest.requests[0], process.output)

    client.post("", json.dumps({"name": name, "slug": name, "source": contest.rules}))
    client.post(f"{name}/publish/", "{}")
    for request, body in zip(contest.requests[:50], bodies, strict=False):
        check("the server", request, client.post(f"{name}/runs/", body))
    served = min(client.time(f"{name}/runs/", bodies) for _ in range(rounds))
    return [contest.time(rounds)[US], process.cpu, served]


def compare_interfaces(rounds: int) -> None:
    with installed() as command:
        data = command.folder / "data"
        issue = [*FROM_CHECKOUT, "token", "bench", "--role", "publisher"]
        token = subprocess.check_output(issue, env=environment(data), text=True).strip()
        with serving(data, log=subprocess.DEVNULL) as server:
            times = dict.fromkeys(["Python", "command line", "HTTP"], 12)
            table = Table({"workload": -30} | times | {"command / Python": 16, "HTTP / Python": 13})
            for title in TITLES:
                taken = measure(name_of(title), WORKLOADS[title](), command, Client(server, token), rounds)
                ratios = [f"{each / taken[0]:,.1f}x" for each in taken[1:]]
                table.row(title, *map(duration, taken), *ratios)
    print("\nEvery interface gave the same answers.\n")
