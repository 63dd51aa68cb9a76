"""`HTTP:Request`, against servers that each test starts on loopback."""

import json
import threading
import time
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from engine.flows.actions.http import TOKEN_HEADER, Web
from engine.flows.actions.performer import Performer
from engine.flows.data import decode
from engine.flows.position import Call
from tests.flows.cases import flow_text
from tracking.jobs.running import drain

SECRET = "Bearer open-sesame-1234"


class Handler(BaseHTTPRequestHandler):
    """Echoes the request, with the status and Location that its query asks for."""

    def answer(self):
        query = {name: values[0] for name, values in parse_qs(urlsplit(self.path).query).items()}
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        seen = {"method": self.command, "path": self.path, "headers": dict(self.headers), "body": body}
        self.server.requests.append(seen)
        self.send_response(int(query.get("status", 200)))
        self.send_header("Content-Type", "application/json")
        self.send_header("Location", query.get("to", self.path))
        self.end_headers()
        with suppress(OSError):
            while "endless" in query:
                self.wfile.write(b" " * int(query["endless"]))
                time.sleep(0.01)
            self.wfile.write(json.dumps(seen).encode())

    do_GET = do_POST = do_PUT = answer

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site():
    with ExitStack() as stack:

        def site():
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield site


def request(allowed, seconds=30, **parameters):
    """The raw output, or else the error."""
    web = Web.allowing([each if isinstance(each, str) else each.url for each in allowed], {"CRM": SECRET})
    call = Call("HTTP:Request", parameters, "e", "s", "the-key", "t", deadline=time.time() + seconds)
    outcome = Performer(None, web).perform(call)
    return outcome.error or decode(outcome.value)


def test_a_request_carries_its_body_headers_and_idempotency_key(site):
    server = site()
    output = request(
        [server], url=f"{server.url}/é x?status=404", method="put", headers={"x-n": 1}, body={"a": 1}
    )
    [seen] = server.requests
    assert (seen["method"], seen["path"], seen["body"]) == ("PUT", "/%C3%A9%20x?status=404", '{"a":1}')
    assert (
        seen["headers"].items()
        >= {"X-N": "1", "Idempotency-Key": "the-key", "Content-Type": "application/json"}.items()
    )
    assert (output["Code"], output["Body"], output["Header"]["Content-Type"]) == (
        404,
        seen,
        "application/json",
    )


def test_a_status_of_error_fails_the_task_on_request(site):
    server = site()
    assert request([server], url=f"{server.url}/?status=503", failOnError=True).code == "HTTP.503"


def test_a_host_that_is_not_allowed_receives_nothing(site):
    allowed, other = site(), site()
    by_name = f"http://localhost:{allowed.server_port}"
    for hosts in ([], [allowed], ["127.0.0.1"], [f"https://127.0.0.1:{other.server_port}"]):
        assert request(hosts, url=other.url).code == "HTTP.HostNotAllowed"
    assert request([allowed], url=by_name).code == "HTTP.HostNotAllowed"
    disguised = f"{allowed.url}@127.0.0.1:{other.server_port}/"
    assert request([allowed], url=disguised).code == "FnF.InvalidParameters"
    assert allowed.requests == other.requests == []


def test_a_redirect_to_a_host_that_is_not_allowed_is_not_followed(site):
    allowed, other = site(), site()
    assert request([allowed], url=f"{allowed.url}/?status=302&to={other.url}/").code == "HTTP.HostNotAllowed"
    assert (len(allowed.requests), other.requests) == (1, [])


def test_a_redirect_to_another_allowed_host_leaves_the_secret_behind(site):
    first, second = site(), site()
    url = f"{first.url}/?status=307&to={second.url}/"
    request([first, second], url=url, method="POST", body="text", secretHeaders={"x-signature": "crm"})
    assert first.requests[0]["headers"]["X-Signature"] == SECRET
    assert (second.requests[0]["body"], "X-Signature" in second.requests[0]["headers"]) == ("text", False)


@pytest.mark.parametrize(
    ("query", "seconds", "code"),
    [
        ("status=302", 30, "HTTP.TooManyRedirects"),
        ("endless=500000", 30, "HTTP.ResponseTooLarge"),
        ("endless=1", 0.2, "FnF.TaskTimeout"),
    ],
)
def test_an_answer_without_end_is_cut_off(site, query, seconds, code):
    server = site()
    assert request([server], seconds, url=f"{server.url}/?{query}").code == code


@pytest.mark.parametrize(
    "parameters",
    [{"headers": {"x": "a\r\nY: b"}}, {"headers": {"host": "other"}}, {"method": "TRACE"}, {"headers": 1}],
)
def test_a_request_that_is_malformed_is_not_sent(site, parameters):
    server = site()
    assert request([server], url=server.url, **parameters).code == "FnF.InvalidParameters"
    assert server.requests == []


def test_the_environment_names_hosts_and_secrets(site, monkeypatch):
    server = site()
    monkeypatch.setenv(
        "RULEWRIGHT_HTTP_HOSTS", f"127.0.0.1:{server.server_port}, localhost:{server.server_port}"
    )
    monkeypatch.setenv("RULEWRIGHT_HTTP_SECRET_CRM", SECRET)
    monkeypatch.setenv("RULEWRIGHT_SECRET_KEY", "not for flows")
    web = Web.from_environment()
    assert ("http", "localhost", server.server_port) in web.allowed
    assert web.secrets == {"CRM": SECRET}


def test_a_callback_task_sends_its_token_and_no_secret_reaches_the_history(site, settings, api, make_flow):
    server = site()
    settings.WEB = Web.allowing([server.url], {"CRM": SECRET})
    parameters = f"{{url: '{server.url}', secretHeaders: {{Authorization: CRM}}}}"
    task = f"Action: HTTP:Request, TaskMode: WaitForCustomCallback, Parameters: {parameters}"
    flow = make_flow(flow_text(f"- {{Type: Task, Name: A, {task}, End: true}}"))
    address = api.post("/api/flows/test/executions/")["Location"]
    drain()
    headers = server.requests[0]["headers"]
    assert headers["Authorization"] == SECRET

    history = api.get(f"{address}history/").content.decode()
    assert '"Authorization":"(secret)"' in history
    assert headers[TOKEN_HEADER] not in history
    assert not any(b"sesame" in event.details for event in flow.executions.get().events.all())

    api.post("/api/callbacks/success/", {"token": headers[TOKEN_HEADER], "output": 7})
    assert api.get(address).json()["output"] == 7
