"""`rulewright serve` under load and faults, on SQLite and on PostgreSQL."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import psutil
import psycopg
import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from tests.postgresql import new_database
from tests.service.deployment import Installation, together
from tests.service.samples import (
    APPLICATION,
    HOST,
    HUGE_JOIN,
    LETTERS,
    NUMBERS,
    PROPERTY,
    SLOW_XPATH,
    document,
    error,
    version_saying,
)

LOAN, FACTS = "/api/rulesets/loan/runs/", [APPLICATION, PROPERTY]


@pytest.fixture(scope="module", params=["SQLite", pytest.param("PostgreSQL", marks=pytest.mark.service)])
def installation(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    url = "" if request.param == "SQLite" else new_database(request.getfixturevalue("postgresql_cluster"))
    return Installation(
        folder,
        DATABASE_URL=url,
        RULEWRIGHT_HOST_MODULES=HOST,
        RULEWRIGHT_LOG_LEVEL="info",
        RULEWRIGHT_MAX_RUN_SECONDS="2",
        RULEWRIGHT_MAX_BODY_BYTES="200000",
        LETTERS=str(folder / "letters"),
    )


@pytest.fixture(scope="module")
def token(installation):
    return installation.token()


@pytest.fixture(scope="module")
def api(installation, token):
    with installation.serving(token) as caller:
        yield caller


def test_32_clients_run_and_edit_at_once_without_an_error(api):
    def work(client):
        if client % 8 == 0:
            for number in range(3):
                api.publish(f"busy-{client}", version_saying(number))
        return [api.post(LOAN + "?correlation_id=crowd", FACTS) for _ in range(10)]

    answers = [answer for answers in together(32, work) for answer in answers]
    assert {answer.status_code for answer in answers} == {200}
    assert sorted(answer.json()["id"] for answer in answers) == sorted(api.run_ids("correlation_id=crowd"))


def test_a_publish_or_rollback_holds_for_the_very_next_request_on_every_server(api, installation, token):
    with installation.serving(token) as second:

        def seen():
            answers = together(16, lambda client: (api, second)[client % 2].post(address, {}).json())
            return {(each["version"], *each["values"].values()) for each in answers}

        for number in (1, 2, 3):
            address = api.publish("changing", version_saying(number))
            assert seen() == {(number, number, number)}
        second.post("/api/rulesets/changing/rollback/")
        assert seen() == {(2, 2, 2)}


def test_a_run_never_mixes_versions(api):
    address, done = api.publish("moving", version_saying(1)), Event()

    def work(client):
        if client == 0:
            for number in range(2, 8):
                api.publish("moving", version_saying(number))
            done.set()
        answers = [api.post(address, {}).json()]
        while not done.is_set():
            answers.append(api.post(address, {}).json())
        return answers

    answers = [answer for answers in together(5, work) for answer in answers]
    assert [each for each in answers if set(each["values"].values()) != {each["version"]}] == []


@pytest.mark.parametrize(
    ("slug", "text"), [("acting", LETTERS), ("pure", "VALUE Name: text\n" + version_saying(1))]
)
def test_concurrent_retries_make_one_run(api, installation, slug, text):
    address = api.publish(slug, text)

    def retry(client):
        while (
            answer := api.post(address, {"Name": slug}, headers={"Idempotency-Key": "k"})
        ).status_code == 429:
            pass
        return answer.json()["id"]

    assert set(together(12, retry)) == set(api.run_ids(f"ruleset={slug}"))
    assert len(api.run_ids(f"ruleset={slug}")) == 1
    assert (installation.data.parent / "letters").read_text() == "acting\n"


@pytest.mark.parametrize(
    ("slug", "text", "facts"),
    [("join", HUGE_JOIN, NUMBERS), ("xpath", SLOW_XPATH, [document(29_000)])],
    ids=["join", "xpath"],
)
def test_other_rulesets_are_served_while_a_bad_one_is_called_again_and_again(api, slug, text, facts):
    address, codes, served = api.publish(slug, text), set(), Event()

    def call_the_bad_one():
        while not served.is_set():
            codes.add(api.post(address, facts).json()["error"]["code"])
            time.sleep(0.05)

    with ThreadPoolExecutor(6) as pool:
        callers = [pool.submit(call_the_bad_one) for _ in range(6)]
        deadline = time.monotonic() + 60
        try:
            while len(codes) < 2 and time.monotonic() < deadline and not any(each.done() for each in callers):
                assert api.post(LOAN, FACTS).status_code == 200
                time.sleep(0.05)
        finally:
            served.set()
    assert codes == {"limit_exceeded", "busy"}


@pytest.mark.service
def test_connections_that_postgresql_ended_are_replaced_unnoticed(postgresql, tmp_path):
    installation = Installation(tmp_path, DATABASE_URL=postgresql)
    with installation.serving(installation.token()) as api, psycopg.connect(postgresql) as own:
        for _ in range(2):
            assert set(together(16, lambda client: api.post(LOAN, FACTS).status_code)) == {200}
            own.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid <> pg_backend_pid()"
            )
            own.commit()


def test_a_body_sent_in_chunks_is_read_and_limited(api):
    assert api.post(LOAN, data=(part.encode() for part in FACTS)).json()["fired"]
    error(api.post(LOAN, data=(b" " * 1000 for _ in range(201))), 413)


def test_metrics_add_up_over_the_workers(api):
    address = api.publish("counted", version_saying(1))
    together(16, lambda client: api.post(address, {}))
    for _ in range(4):
        samples = [
            each
            for family in text_string_to_metric_families(api.get("/metrics").text)
            for each in family.samples
        ]
        counts = [each for each in samples if each.name == "rulewright_run_seconds_count"]
        assert [
            each.value for each in counts if each.labels == {"ruleset": "counted", "outcome": "completed"}
        ] == [16]


def test_each_request_is_logged_as_json_without_its_secrets(api, installation, token):
    run = api.post(LOAN, FACTS, headers={"X-Request-ID": "mine"}).json()["id"]
    text = installation.log.read_text()
    [line] = [entry for entry in map(json.loads, text.splitlines()) if entry.get("request_id") == "mine"]
    assert (
        line.items()
        >= {"event": "request", "status": 200, "user": "shop", "ruleset": "loan", "run": run}.items()
    )
    assert token not in text
    assert "<SSN>" not in text


def test_every_answered_run_outlives_a_sigkill(api, installation, token):
    answered = []
    with installation.serving(token) as doomed:
        server = psutil.Process(doomed.server.process.pid)

        def work(client):
            if client == 0:
                deadline = time.monotonic() + 60
                while len(answered) < 200 and time.monotonic() < deadline:
                    time.sleep(0.01)
                for process in (server, *server.children(recursive=True)):
                    process.kill()
            with suppress(requests.RequestException):
                while True:
                    answered.append(doomed.post(LOAN + "?correlation_id=doomed", FACTS).json()["id"])

        together(17, work)
    with installation.serving(token) as restarted:
        assert len(answered) >= 200
        assert set(answered) <= set(restarted.run_ids("correlation_id=doomed"))
        assert restarted.get(f"/api/runs/{max(answered)}/").json()["fired"]
