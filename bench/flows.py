"""Times flows on the command line and on a real server, and weighs the server while executions wait."""

import json
import secrets
import socket
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from http.client import HTTPConnection
from os import environ
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from typing import Any

import psutil

COMMAND = [sys.executable, "-m", "rulewright"]
CHAIN = 1000
ITEMS = 1000

type Json = dict[str, Any]


def machine(*states: Json) -> Json:
    """The states, each leading to the next."""
    linked = [{"Name": f"S{n}", "Next": f"S{n + 1}", **state} for n, state in enumerate(states)]
    linked[-1] |= {"Next": None, "End": True}
    return {"StartAt": "S0", "States": linked}


def flow(*states: Json) -> str:
    return json.dumps({"Type": "StateMachine", "SpecVersion": "v1", "Name": "Bench", **machine(*states)})


def for_each(state: Json, mode: str = "Inline") -> Json:
    return {"Type": "Map", "ProcessorConfig": {"Mode": mode}, "Processor": machine(state)}


PASS = {"Type": "Pass"}
COUNT = {"Type": "Pass", "GlobalConstructor": {"n.$": 'intAdd(get($Global, "n", 0), 1)'}}
LOG = {"Type": "Task", "Action": "Log:Write", "Parameters": {"message": "Hello"}}
ASK = {"Type": "Task", "Action": "Person:Ask", "Parameters": {"question": "Well?"}}
SLEEP = {"Type": "Wait", "Seconds": 86_400}

# Each hands its input on, or counts its steps in a global. With how many steps it takes.
WORKLOADS = {
    "Pass steps in a row": (flow(*[PASS] * CHAIN), CHAIN),
    "Pass steps that read and write a global": (flow(*[COUNT] * CHAIN), CHAIN),
    "Iterations of an inline Map": (flow(for_each(PASS)), ITEMS),
    "Children of a distributed Map": (flow(for_each(PASS, "Distributed")), ITEMS),
    "Tasks in a row": (flow(*[LOG] * 200), 200),
    "Tasks in an inline Map": (flow(for_each(LOG)), ITEMS),
}


class Server:
    def __init__(self, port: int, token: str) -> None:
        self.port = port
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def call(self, path: str, body: Json | None = None) -> Any:
        connection = HTTPConnection("127.0.0.1", self.port)
        sent = None if body is None else json.dumps(body)
        connection.request("POST" if sent else "GET", f"/api/{path}", sent, self.headers)
        answer = connection.getresponse()
        if answer.status >= 400:
            sys.exit(f"{path}: {answer.read().decode()}")
        return json.load(answer)

    def publish(self, text: str) -> Callable[[Json], Any]:
        """Gives the way to start it."""
        slug = f"bench-{secrets.token_hex(4)}"
        self.call("flows/", {"slug": slug, "source": text})
        self.call(f"flows/{slug}/publish/", {})
        return partial(self.call, f"flows/{slug}/executions/")

    def total(self, measure: Callable[[psutil.Process], float]) -> float:
        return sum(map(measure, psutil.Process().children(recursive=True)))

    def cpu(self) -> float:
        return self.total(lambda each: sum(each.cpu_times()[:2]))


@contextmanager
def serving(folder: Path) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    variables = {**environ, "RULEWRIGHT_DATA": str(folder), "RULEWRIGHT_WORKERS": "1"}
    account = f"bench-{secrets.token_hex(4)}"
    token = subprocess.check_output([*COMMAND, "token", account, "--role", "admin"], env=variables, text=True)
    with ExitStack() as stack:

        def start(*arguments: str) -> None:
            process = stack.enter_context(
                subprocess.Popen(
                    [*COMMAND, *arguments], env=variables, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
                )
            )
            stack.callback(process.terminate)
            if not any(b"Ctrl+C" in line for line in process.stdout or ()):
                sys.exit(f"rulewright {arguments[0]} did not start.")

        if environ.get("RULEWRIGHT_BROKER_URL"):
            start("worker")
        start("serve", "--port", str(port))
        yield Server(port, token.strip())


def check(result: Json, text: str, steps: int) -> None:
    counted = result["globals"] == ({"n": steps} if "intAdd" in text else {})
    joined = "Processor" not in text or len(result["output"]["Items"]) == steps
    if not (result["status"] == "Succeeded" and counted and joined):
        sys.exit(f"A flow came back wrong: {result['status']}, {result['error']}")


def time_steps(server: Server, folder: Path, rounds: int) -> None:
    print("| | Steps | Server, a second | Server, a CPU second | Command line, seconds in all |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for title, (text, steps) in WORKLOADS.items():
        given, start = [0] * ITEMS if "Processor" in text else {}, server.publish(text)
        seconds, cpu = [], server.cpu()
        for _ in range(rounds):
            began = perf_counter()
            result = start({"input": given, "wait": 60})
            seconds.append(perf_counter() - began)
            check(result, text, steps)
        cpu = (server.cpu() - cpu) / rounds
        (folder / "flow.json").write_text(text, encoding="utf-8")
        command, began = [*COMMAND, "flow", "run", str(folder / "flow.json"), "--input", "-"], perf_counter()
        done = subprocess.run(command, input=json.dumps(given), capture_output=True, text=True, check=True)
        alone = perf_counter() - began
        check(json.loads(done.stdout), text, steps)
        rates = f"{steps / median(seconds):,.0f} | {steps / cpu:,.0f}"
        print(f"| {title} | {steps:,} | {rates} | {alone:.2f} |", flush=True)


def weigh_waiting(server: Server, most: int) -> None:
    print("\n| Waiting executions | Threads | Memory | CPU while idle | One more start |")
    print("| ---: | ---: | ---: | ---: | ---: |")
    starts, seconds = [server.publish(flow(state)) for state in (SLEEP, ASK)], []
    for count in (most // 100, most // 10, most):
        while len(seconds) < count:
            began = perf_counter()
            starts[len(seconds) % 2]({})
            seconds.append(perf_counter() - began)
        if server.call("executions/?status=Running")["count"] < count:
            sys.exit("An execution did not wait.")
        cpu = server.cpu()
        sleep(3)
        idle = (server.cpu() - cpu) / 3
        memory = server.total(lambda each: each.memory_info().rss) / 2**20
        threads, start = server.total(psutil.Process.num_threads), median(seconds[-100:]) * 1000
        print(f"| {count:,} | {threads} | {memory:.0f} MB | {idle:.0%} | {start:.1f} ms |", flush=True)


def main() -> None:
    parser = ArgumentParser(
        prog="python -m bench.flows",
        description=__doc__,
        epilog="It uses SQLite, or DATABASE_URL and RULEWRIGHT_BROKER_URL if they are set.",
    )
    parser.add_argument("--rounds", type=int, default=3, help="executions of each flow; 0 skips the timing")
    parser.add_argument("--waiting", type=int, default=10_000, help="executions left waiting; 0 for none")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        if options.rounds:
            with serving(Path(name)) as server:
                time_steps(server, Path(name), options.rounds)
        if options.waiting:
            with serving(Path(name)) as server:
                weigh_waiting(server, options.waiting)


if __name__ == "__main__":
    main()
