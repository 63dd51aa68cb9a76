"""Real servers and workers, killed in mid-flow: on SQLite alone, and with Celery, Redis and PostgreSQL."""

import subprocess
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import groupby
from typing import NamedTuple

import psutil
import pytest
from redis import Redis

from tests.flows.cases import flow_text
from tests.flows.fixtures import eventually
from tests.service.deployment import Installation
from tests.serving import CHECKOUT, FROM_CHECKOUT, environment

pytestmark = pytest.mark.service

HOST = """
import os, time
from pathlib import Path

FOLDER = Path(__file__).parent

def work(body, context):
    with (FOLDER / "calls").open("a") as calls:
        calls.write(f"{body} {context.idempotency_key} {os.getpid()}\\n")
    while str(body).startswith("held") and not (FOLDER / "go").exists():
        time.sleep(0.02)
    return body
"""


def task(name, body, more="End: true"):
    call = f"Action: FC:InvokeFunction, Parameters: {{resourceArn: work, body.$: '{body}'}}"
    return f"{{Type: Task, Name: {name}, {call}, {more}}}"


def machine(state):
    return f"{{StartAt: S, States: [{state}]}}"


def listed(*states):
    return "".join(f"- {state}\n" for state in states)


def for_each(body, mode="Distributed"):
    processor = f"ProcessorConfig: {{Mode: {mode}}}, Processor: {machine(task('S', body))}"
    return listed(f"{{Type: Map, Name: A, {processor}, End: true}}")


class Call(NamedTuple):
    body: str
    key: str
    process: str


def kill(process):
    family = psutil.Process(process.pid)
    for member in (family, *family.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()


class Site:
    """An installation whose tasks note each call in a file."""

    def __init__(self, folder, stack, **settings):
        self.folder, self.stack, self.workers = folder, stack, []
        (folder / "host.py").write_text(HOST, encoding="utf-8")
        (folder / "calls").touch()
        self.installation = Installation(
            folder,
            PYTHONPATH=str(folder),
            RULEWRIGHT_HOST_MODULES="host",
            RULEWRIGHT_MAX_LEASE_SECONDS="3",
            **settings,
        )
        self.token = self.installation.token()
        self.serve()
        stack.callback(self.let_go)

    def serve(self):
        self.api = self.stack.enter_context(self.installation.serving(self.token))

    def add_worker(self):
        variables = environment(self.installation.data, **self.installation.settings)
        worker = self.stack.enter_context(
            subprocess.Popen([*FROM_CHECKOUT, "worker"], cwd=CHECKOUT, env=variables, stdout=subprocess.PIPE)
        )
        self.stack.callback(worker.kill)
        assert b"ready" in worker.stdout.readline()
        self.workers.append(worker)

    def kill_and_restart(self):
        """Whichever does the work."""
        if self.workers:
            kill(self.workers.pop())
            self.add_worker()
        else:
            kill(self.api.server.process)
            self.serve()

    def start(self, states, given=None, slug="test"):
        self.api.post("/api/flows/", {"slug": slug, "source": flow_text(states)}).raise_for_status()
        self.api.post(f"/api/flows/{slug}/publish/").raise_for_status()
        return self.api.post(f"/api/flows/{slug}/executions/", {"input": given}).headers["Location"]

    def ended(self, address):
        eventually(lambda: self.api.get(address).json()["status"] != "Running", 120)
        return self.api.get(address).json()

    def history(self, address):
        events, page = [], {"after": 0, "more": True}
        while page["more"]:
            page = self.api.get(f"{address}history/?page_size=500&after={page['after']}").json()
            events += page["results"]
        return events

    def calls(self):
        lines = (self.folder / "calls").read_text(encoding="utf-8").split("\n")[:-1]
        return [Call(*line.split()) for line in lines]

    def let_go(self):
        (self.folder / "go").touch()


@pytest.fixture
def alone(tmp_path):
    with ExitStack() as stack:
        yield Site(tmp_path, stack)


@pytest.fixture
def cluster(tmp_path, postgresql, redis):
    with ExitStack() as stack:
        site = Site(
            tmp_path,
            stack,
            DATABASE_URL=postgresql,
            RULEWRIGHT_BROKER_URL=redis,
            RULEWRIGHT_MAX_JOB_THREADS="8",
        )
        site.add_worker()
        yield site


@pytest.fixture(params=["alone", "cluster"])
def site(request):
    return request.getfixturevalue(request.param)


def test_an_interrupted_task_is_made_again_under_its_key_and_a_finished_one_is_not(site):
    branches = (
        task("S", '"held"'),
        "{Type: Wait, Name: S, Seconds: 2, End: true}",
        "{Type: Task, Name: S, Action: Person:Ask, Parameters: {question: Well}, End: true}",
    )
    address = site.start(
        listed(
            task("A", '"first"', "GlobalConstructor: {kept.$: $Output.Body}, Next: B"),
            f"{{Type: Parallel, Name: B, Branches: [{', '.join(map(machine, branches))}], Next: C}}",
            task("C", 'format("{}-{}", $Global.kept, $Input.Branch2)'),
        )
    )
    eventually(lambda: len(site.calls()) == 2)
    [callback] = site.api.get(address).json()["callbacks"]
    site.kill_and_restart()
    site.let_go()
    site.api.post("/api/callbacks/success/", {"token": callback["token"], "output": "yes"}).raise_for_status()

    assert site.ended(address)["output"]["Body"] == "first-yes"
    first, cut_off, again, last = site.calls()
    assert (first.body, cut_off.body, again.body, last.body) == ("first", "held", "held", "first-yes")
    assert first.key != cut_off.key == again.key != last.key
    assert cut_off.process != again.process


def test_killed_at_any_moment_a_loop_takes_each_step_once(site):
    rounds, kills = 120, (10, 45, 80)
    address = site.start(
        listed(
            "{Type: Pass, Name: A, GlobalConstructor: {n: 0}, Next: Work}",
            task("Work", "$Global.n", "Next: Count"),
            "{Type: Pass, Name: Count, GlobalConstructor: {n.$: 'intAdd($Global.n, 1)'}, Next: More}",
            f"{{Type: Choice, Name: More, Branches: [{{Condition: $Global.n < {rounds}, Next: Work}}],"
            " Default: Last}",
            task("Last", '"held"'),
        )
    )
    for moment in kills:
        eventually(lambda moment=moment: len(site.calls()) >= moment)
        site.kill_and_restart()
    site.let_go()

    assert site.ended(address)["globals"] == {"n": rounds}
    # Only the call that was under way may come twice: straight after itself, and with the same key.
    tasks = [body for (body, _), _ in groupby(call[:2] for call in site.calls())]
    assert tasks == [*map(str, range(rounds)), "held"]
    assert len(site.calls()) <= len(tasks) + len(kills)
    history = site.history(address)
    assert [event["number"] for event in history] == list(range(1, len(history) + 1))
    for kind in ("StateEntered", "StateExited"):
        visits = Counter(event["state"] for event in history if event["type"] == kind)
        assert visits == {"A": 1, "Work": rounds, "Count": rounds, "More": rounds, "Last": 1}


def test_fifty_parallel_writers_in_two_processes_lose_no_key(site):
    if site.workers:
        site.add_worker()
    branches = (
        machine(task("S", f'"held{n}"', f"GlobalConstructor: {{key{n}.$: $Output.Body}}, End: true"))
        for n in range(50)
    )
    address = site.start(listed(f"{{Type: Parallel, Name: A, Branches: [{', '.join(branches)}], End: true}}"))
    # As many as there are threads for are held, so that they all write at once.
    eventually(lambda: len(site.calls()) >= (16 if site.workers else 50))
    site.let_go()
    assert site.ended(address)["globals"] == {f"key{n}": f"held{n}" for n in range(50)}
    assert len(site.calls()) == 50


def test_a_distributed_map_spreads_over_workers_and_outlives_one_of_them_and_the_broker_s_queue(cluster):
    cluster.add_worker()
    address = cluster.start(for_each('format("held{}", $Input)'), list(range(30)))
    eventually(lambda: len(cluster.calls()) == 16)
    assert {call.process for call in cluster.calls()} == {str(worker.pid) for worker in cluster.workers}
    kill(cluster.workers.pop())
    with Redis.from_url(cluster.installation.settings["RULEWRIGHT_BROKER_URL"]) as broker:
        broker.flushall()
    cluster.let_go()

    assert [item["Body"] for item in cluster.ended(address)["output"]["Items"]] == [
        f"held{n}" for n in range(30)
    ]
    assert (len(cluster.calls()), len({call.key for call in cluster.calls()})) == (30 + 8, 30)


def test_steps_go_on_while_slow_tasks_fill_every_thread_of_a_worker(cluster):
    cluster.start(for_each('"held"', "Inline"), list(range(30)))
    eventually(lambda: len(cluster.calls()) == 8)
    address = cluster.start(listed(task("A", '"late"', "Timeout: 1, End: true")), slug="other")
    assert cluster.ended(address)["error"]["Code"] == "FnF.TaskTimeout"


def test_a_worker_runs_a_backtest(cluster):
    source = 'VALUE Age: integer\nVALUE Adult: boolean\nRULE "Adult" IF Age >= {} THEN Adult = true'
    api, ruleset = cluster.api, "/api/rulesets/ages/"
    runs = api.publish("ages", source.format(21))
    api.post(f"{runs}batch/", {"inputs": [{"Age": age} for age in range(30)]}).raise_for_status()
    api.call("PATCH", ruleset, {"source": source.format(18)}).raise_for_status()
    address = f"{ruleset}backtests/{api.post(f'{ruleset}backtests/', {}).json()['id']}/"
    eventually(lambda: api.get(address).json()["state"] == "done")
    assert api.get(address).json().items() >= {"compared": 30, "changed": 3}.items()
