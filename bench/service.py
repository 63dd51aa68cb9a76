"""The loan example over HTTP, authenticated and recorded, beside a bare DRF view that inserts one row.

The two take turns, so that a slow spell of the machine or the disk falls on both.
"""

import json
import subprocess
import sys
from argparse import ArgumentParser
from dataclasses import replace
from statistics import quantiles
from tempfile import TemporaryDirectory

import psutil

from bench.load import Load
from tests.serving import CHECKOUT, Server, environment, serving

DOCUMENTS = [path.read_text() for path in sorted(CHECKOUT.glob("examples/loan/approved/*.xml"))]
FIRED = b'"fired":["Evaluate income","Evaluate credit rating"]'
ROW = "| {:>7} | {:<9} | {:>10} | {:>8} | {:>8} | {:>13} | {:>13} |"


def cpu_seconds(server: Server) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in psutil.Process(server.process.pid).children(True))


def compare(contestants: dict[str, tuple[Server, Load]], clients: int, rounds: int) -> None:
    loads = {name: replace(load, waits=[], seconds=0) for name, (_, load) in contestants.items()}
    used = dict.fromkeys(loads, 0.0)
    for _ in range(rounds):
        for name, (server, _) in contestants.items():
            before = cpu_seconds(server)
            loads[name].apply(clients, seconds=1)
            used[name] += cpu_seconds(server) - before
    rates = {name: len(load.waits) / load.seconds for name, load in loads.items()}
    for name, load in loads.items():
        centiles = quantiles(load.waits, n=100)
        times = [f"{each * 1000:.1f} ms" for each in (centiles[49], centiles[98])]
        cpu, share = f"{used[name] / len(load.waits) * 1000:.2f} ms", rates[name] / rates["bare view"]
        print(ROW.format(clients, name, f"{rates[name]:,.0f}", *times, cpu, f"{share:.0%}"), flush=True)


def main() -> None:
    parser = ArgumentParser(prog="python -m bench.service", description=__doc__)
    parser.add_argument("clients", nargs="*", type=int, default=[1, 8, 32], metavar="CLIENTS")
    parser.add_argument("--rounds", type=int, default=5, help="turns of a second each (default: 5)")
    parser.add_argument("--workers", default="", help="by default, as many as `rulewright serve` starts")
    parser.add_argument("--database-url", default="", help="an empty PostgreSQL database, in place of SQLite")
    options = parser.parse_args()
    chosen = {"RULEWRIGHT_WORKERS": options.workers, "DATABASE_URL": options.database_url}
    yardstick = chosen | {"DJANGO_SETTINGS_MODULE": "bench.bare.settings"}
    with TemporaryDirectory(prefix="rulewright-bench-") as data:

        def output(settings: dict[str, str], *command: str) -> str:
            variables = environment(data, **settings)
            return subprocess.check_output([sys.executable, "-m", *command], env=variables, text=True).strip()

        token = output(chosen, "rulewright", "token", "bench", "--role", "runner")
        output(yardstick, "django", "migrate", "--run-syncdb", "--skip-checks")
        body, headers = json.dumps(DOCUMENTS).encode(), {"Content-Type": "application/json"}
        signed = headers | {"Authorization": f"Bearer {token}"}
        with serving(data, **yardstick) as bare, serving(data, **chosen) as ours:
            contestants = {
                "bare view": (bare, Load(f"{bare.url}/bare/", headers, body, b'"id"')),
                "loan": (ours, Load(f"{ours.url}/api/rulesets/loan/runs/", signed, body, FIRED)),
            }
            for _, load in contestants.values():
                while len(load.waits) < 500:
                    load.apply(clients=32, seconds=1)
            print(ROW.format("clients", "", "requests/s", "p50", "p99", "CPU a request", "share of rate"))
            print(ROW.format("---:", "---", *["---:"] * 5))
            for clients in options.clients:
                compare(contestants, clients, options.rounds)


if __name__ == "__main__":
    main()
