import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections

from composer.models import Flow
from composer.services import drafts, rulesets, versions
from composer.services.errors import Refused
from engine.flows.data import encode
from engine.flows.position import Kind
from tests.browsing import EXAMPLES
from tests.flows.cases import flow_text
from tracking.flows import control
from tracking.flows.models import Execution
from tracking.flows.veil import Veil
from tracking.jobs.models import Job
from tracking.jobs.running import drain
from tracking.models import Run

START = "/api/flows/test/executions/"
APPLICATION = json.loads((EXAMPLES / "loan" / "loan-application.input.json").read_text(encoding="utf-8"))
ASKING = """\
- Type: Task
  Name: A
  Action: Person:Ask
  Parameters: {question: Well}
  Retry: [{Errors: [Again], IntervalSeconds: 0}]
  Next: B
- {Type: Succeed, Name: B, OutputConstructor: {said.$: $Input, version: 1}}
"""


@pytest.fixture
def asking(make_flow):
    return make_flow(flow_text(ASKING))


def token_of(api, execution):
    return api.get(f"/api/executions/{execution['id']}/").json()["callbacks"][0]["token"]


def test_a_token_works_once(api, asking):
    execution = api.post(START).json()
    report = {"token": execution["callbacks"][0]["token"], "output": "yes"}
    assert len(report["token"]) > 48
    assert api.post("/api/callbacks/success/", report).json()["status"] == "Succeeded"
    assert api.post("/api/callbacks/success/", report).status_code == 404
    assert api.get(f"/api/executions/{execution['id']}/").json()["output"]["said"] == "yes"


def test_of_many_who_answer_at_once_one_is_heard(transactional_db, asking):
    execution, _ = control.start(asking, {}, "ada")
    token = execution.strands.get().token

    def answer(number):
        try:
            control.answer(Execution.objects.get(), token, control.success(number))
        except Refused:
            return None
        finally:
            connections.close_all()
        return number

    with ThreadPoolExecutor(8) as pool:
        [heard] = [number for number in pool.map(answer, range(8)) if number is not None]
    assert json.loads(Execution.objects.get().output)["said"] == heard


def test_a_reported_failure_is_retried_under_a_new_token(api, asking):
    execution = api.post(START).json()
    first = token_of(api, execution)
    api.post("/api/callbacks/failure/", {"token": first, "code": "Again"})
    assert api.post("/api/callbacks/success/", {"token": first}).status_code == 404
    api.post("/api/callbacks/failure/", {"token": token_of(api, execution), "code": "No", "detail": "Never"})
    assert api.get(f"/api/executions/{execution['id']}/").json()["error"] == {"Code": "No", "Detail": "Never"}


def test_a_token_is_of_no_use_after_its_time_out_even_before_a_runner_notices(api, make_flow, monkeypatch):
    make_flow(flow_text(ASKING.replace("  Next: B", "  Timeout: 60\n  Next: B")))
    token, later = token_of(api, api.post(START).json()), time.time() + 61
    monkeypatch.setattr(time, "time", lambda: later)
    assert api.post("/api/callbacks/success/", {"token": token}).status_code == 409
    assert Execution.objects.get().error.code == "FnF.TaskTimeout"


def test_only_those_who_may_run_this_flow_see_or_use_its_tokens(api, api_as, asking, loan):
    execution = api.post(START).json()
    assert token_of(api_as("viewer"), execution) is None
    stranger = api_as("runner", ["loan"])
    assert stranger.post("/api/callbacks/success/", {"token": token_of(api, execution)}).status_code == 403
    assert stranger.get(f"/api/executions/{execution['id']}/history/").status_code == 403
    assert stranger.get("/api/executions/").json()["results"] == []
    assert api_as("runner", ["test"], "own").post(START).status_code == 201


def test_a_name_gives_the_running_execution_and_is_refused_once_that_has_ended(api, asking):
    first, second = api.post(START, {"name": "order 7"}), api.post(START, {"name": "order 7"})
    assert (first.status_code, second.status_code, second.json()["id"]) == (201, 200, first.json()["id"])
    assert api.post(f"{first['Location']}stop/", {"reason": "No need"}).json()["status"] == "Stopped"
    assert api.post(f"{first['Location']}stop/").status_code == 409
    assert api.post(START, {"name": "order 7"}).status_code == 409


def test_an_execution_stays_on_the_version_that_it_began_with(api, asking, ada):
    old = api.post(START).json()
    api.patch("/api/flows/test/", {"source": flow_text(ASKING.replace("version: 1", "version: 2"))})
    assert [each["declaration"] for each in api.get("/api/flows/test/compare/?old=1").json()["results"]] == [
        "state “B”"
    ]
    api.post("/api/flows/test/publish/")
    new, pinned = api.post(START).json(), api.post(START, {"version": 1}).json()
    api.post("/api/flows/test/rollback/")
    for execution, version in ((old, 1), (new, 2), (pinned, 1), (api.post(START).json(), 1)):
        api.post("/api/callbacks/success/", {"token": token_of(api, execution)})
        assert api.get(f"/api/executions/{execution['id']}/").json()["output"]["version"] == version


def test_only_a_published_flow_that_is_in_use_starts(api, make_flow, ada, ben):
    flow = make_flow(flow_text(ASKING), publish=False)
    rulesets.configure(flow, ada, requires_approval=True)
    request = versions.publish(flow, ada)
    assert "not published" in api.post(START).json()["error"]["message"]
    versions.approve(request, ben)
    assert api.post(START).status_code == 201
    rulesets.set_archived(flow, ada, True)
    assert "archived" in api.post(START).json()["error"]["message"]


def test_flows_and_rulesets_keep_to_their_own_addresses(api, signed_in, asking, loan):
    assert [each["slug"] for each in api.get("/api/flows/").json()["results"]] == ["test"]
    assert [each["slug"] for each in api.get("/api/rulesets/").json()["results"]] == ["loan"]
    assert api.post("/api/rulesets/test/runs/", {}).status_code == 404
    assert signed_in.get("/flows/loan/").status_code == 404
    assert (
        signed_in.get("/flows/test/download/").content.decode() == drafts.text_of(asking) == flow_text(ASKING)
    )


def test_an_input_over_the_limit_starts_nothing(api, asking):
    answer = api.post(START, {"input": "x" * 70_000})
    assert (answer.status_code, Execution.objects.count()) == (400, 0)
    assert "64 KiB" in answer.json()["error"]["message"]


def test_stopping_reaches_the_children_and_leaves_no_work_behind(api, make_flow):
    waiting = "Processor: {StartAt: W, States: [{Type: Wait, Name: W, Seconds: 3600, End: true}]}"
    make_flow(
        flow_text(f"- {{Type: Map, Name: A, ProcessorConfig: {{Mode: Distributed}}, {waiting}, End: true}}")
    )
    parent = api.post(START, {"input": [1, 2, 3]}).json()["id"]
    drain()
    api.post(f"/api/executions/{parent}/stop/")
    drain()
    assert api.get("/api/executions/").json()["count"] == 1
    assert api.get(f"/api/executions/?parent={parent}&status=Stopped").json()["count"] == 3
    assert not Job.objects.exists()


def test_the_history_tells_each_step_in_pages_and_links_the_run(api, loan_flow):
    address = api.post("/api/flows/loan-application/executions/", {"input": APPLICATION})["Location"]
    drain()
    first = api.get(f"{address}history/?page_size=7").json()
    rest = api.get(f"{address}history/?after={first['after']}").json()
    assert (first["more"], rest["more"]) == (True, False)
    assert [(each["type"], each["subject"]) for each in first["results"][1:6]] == [
        ("StateEntered", ""),
        *(("GlobalWritten", key) for key in ("applicant", "amount", "decision")),
        ("StateExited", "Run the loan rules"),
    ]
    assert [each["details"] for each in rest["results"] if each["type"] == "RulesExecuted"] == [
        {"run": Run.objects.get().pk}
    ]


def test_a_ruleset_s_sensitive_values_are_hidden_wherever_the_flow_copies_them(
    api, api_as, client, ben, loan_flow
):
    given = APPLICATION | {"applicant": "Number 000-12-3456"}
    execution = api.post("/api/flows/loan-application/executions/", {"input": given}).json()["id"]
    drain()
    client.force_login(ben)
    steps = Execution.objects.get().events.values_list("visit", flat=True)
    pages = [client.get(f"/executions/{execution}/?step={step}") for step in set(steps)]
    answers = [api_as("publisher").get(f"/api/executions/{execution}/{part}") for part in ("", "history/")]
    for answer in (*pages, *answers):
        assert "Number ••••" in answer.content.decode()
        assert b"3456" not in answer.content
    assert b"<SSN>000-12-3456" in api.get(f"/api/executions/{execution}/history/").content


def test_a_value_is_hidden_in_the_input_once_a_task_gives_it_a_sensitive_name(api, api_as, make_flow):
    source = 'FACT Person\n  SSN: text SENSITIVE\n  Ok: boolean\nRULE "r" IF true THEN Person.Ok = true'
    api.post("/api/rulesets/", {"slug": "people", "name": "People", "source": source})
    api.post("/api/rulesets/people/publish/")
    parameters = "{ruleset: people, facts: {Person: {SSN.$: $Input.taxId}}}"
    task = f"- {{Type: Task, Name: A, Action: Rules:Execute, Parameters: {parameters}, End: true}}"
    make_flow(flow_text(task))
    execution = api.post(START, {"input": {"taxId": "000-12-3456"}}).json()["id"]
    drain()
    shown = api_as("viewer").get(f"/api/executions/{execution}/").json()
    assert (shown["status"], shown["input"]) == ("Succeeded", {"taxId": "••••"})


def publish_people(api, source):
    api.post("/api/rulesets/", {"slug": "people", "name": "People"})
    api.patch(
        "/api/rulesets/people/", {"source": f'{source}\nVALUE Ok: boolean\nRULE "ok" IF true THEN Ok = true'}
    )
    assert api.post("/api/rulesets/people/publish/").status_code == 200


def shown_to_a_viewer(api, api_as, make_flow, facts, later=None, **more):
    parameters = "{ruleset: people, facts.$: $Input.facts}"
    task = f"- {{Type: Task, Name: A, Action: Rules:Execute, Parameters: {parameters}, End: true}}"
    make_flow(flow_text(task))
    execution = api.post(START, {"input": {"facts": facts, **more}}).json()["id"]
    drain()
    if later:
        publish_people(api, later)
    viewer = api_as("viewer")
    described, history = (viewer.get(f"/api/executions/{execution}/{part}") for part in ("", "history/"))
    assert described.json()["status"] == "Succeeded"
    return (described.content + history.content).decode()


JSON_PERSON = "FACT Person\n  TaxId: text SENSITIVE\n  Tail: text\n"
XML_PERSON = 'FACT Person XML AT "/P"\n  TaxId: text AT "{}" SENSITIVE\n'


@pytest.mark.parametrize(
    ("source", "facts", "more"),
    [
        (JSON_PERSON, {"Person": {"tax id": "SECRET"}}, {}),
        (JSON_PERSON, '{"Person": {"Tax Id": "O\'SECRET \\" SECRET"}}', {}),
        ("FACT Person\n  Pin: integer SENSITIVE\n", '{"Person": {"Pin": 909090909}}', {}),
        (
            JSON_PERSON + 'RULE "r" IF true THEN Person.Tail = Upper(Person.TaxId)',
            {"Person": {"TaxId": "secret"}},
            {},
        ),
        (JSON_PERSON, {"Person": [{"TaxId": "Anna"}, {"TaxId": "Anna SECRET"}]}, {"to": "Dear Anna SECRET"}),
        (
            JSON_PERSON,
            {"Person": [{"TaxId": f"{n}-SECRET-{n}"} for n in range(300)]},
            {"a": "299-SECRET-299"},
        ),
        ("FACT Person\n  Ids: list of text SENSITIVE\n", {"Person": {"Ids": ["SECRET"]}}, {"a": "SECRET"}),
        (XML_PERSON.format("Code"), "<P><Code>O'SECRET</Code></P>", {}),
        (XML_PERSON.format("Code"), "<P><Code><![CDATA[a]<SECRET]]></Code></P>", {}),
        (XML_PERSON.format("Code"), "<P><Code><a>SECRET</a></Code></P>", {"a": "is SECRET"}),
        (XML_PERSON.format("Code"), "<P><Code>a<!-- </Code> -->SECRET</Code></P>", {}),
        (XML_PERSON.format("Code"), "<P><Code><Code>a</Code><b/><b>SECRET</b></Code></P>", {}),
        (XML_PERSON.format("@code"), '<P code="O\'SECRET"/>', {}),
        (XML_PERSON.format("Code/text()"), "<P><Code>SECRET</Code></P>", {}),
        (XML_PERSON.format("Straße"), "<P><Straße>SECRET</Straße></P>", {}),
        (XML_PERSON.format("Code[1]"), "<P><Code>SECRET</Code></P>", {}),
        (XML_PERSON.format("concat(A, B)"), "<P><A>SECRET</A><B>x</B></P>", {}),
    ],
)
def test_an_execution_hides_what_its_run_would(api, api_as, make_flow, source, facts, more):
    publish_people(api, source)
    shown = shown_to_a_viewer(api, api_as, make_flow, facts, open="in sight", **more)
    assert "in sight" in shown
    assert "SECRET" not in shown.upper()
    assert "909090909" not in shown


def test_what_follows_a_sensitive_element_is_shown():
    text = "<P><SSN /><A>1</A><SSN><B>2</B></SSN><C>3</C></P>"
    assert Veil(["SSN"]).shown(encode(text)) == text.replace("2", "••••")


@pytest.mark.parametrize("text", ["<B><![CDATA[<P><SSN>1234</SSN></P>]]></B>", "<!-- <SSN>1234</SSN> -->"])
def test_a_sensitive_element_is_hidden_inside_cdata_and_comments(text):
    assert Veil(["SSN"]).shown(encode(text)) == text.replace("1234", "••••")


def test_a_wait_as_long_as_a_sensitive_value_does_not_show_it():
    veil = Veil(["Delay"])
    veil.shown(encode({"Delay": 86400}))
    assert veil.members(encode({"seconds": 86400.0})) == {"seconds": "••••"}


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"Pause": 1}, "1 second<"),
        ({"Pause": 7200}, "7,200 seconds"),
        ({"Pause": 72, "Pin": 72}, "•••• seconds"),
    ],
)
def test_a_wait_says_how_long_it_is(api, make_flow, client, ben, given, words):
    publish_people(api, "FACT Person\n  Pin: integer SENSITIVE\n")
    wait = "- {Type: Wait, Name: A, Seconds.$: $Input.Pause, Next: B}"
    task = (
        "- {Type: Task, Name: B, Action: Rules:Execute, Parameters: {ruleset: people, facts: {}}, End: true}"
    )
    make_flow(flow_text(f"{wait}\n{task}"))
    execution = Execution.objects.get(pk=api.post(START, {"input": given}).json()["id"])
    drain()
    client.force_login(ben)
    step = execution.events.filter(kind=Kind.ENTERED).earliest("number").visit
    assert f"Waits {words}" in client.get(f"/executions/{execution.pk}/?step={step}").text


def test_a_short_value_is_hidden_where_it_stands_alone():
    data = {"Score": 720, "copy": 720, "as text": "720", "street": "720 High Street", "on": True}
    assert Veil(["Score"]).shown(encode(data)) == data | dict.fromkeys(["Score", "copy", "as text"], "••••")


def test_the_parts_of_a_sensitive_object_are_hidden_where_they_are_copied():
    data = {"Card": {"number": "4111-1111"}, "note": "paid by 4111-1111"}
    assert Veil(["Card"]).shown(encode(data)) == {"Card": "••••", "note": "paid by ••••"}


def test_a_step_links_to_its_run_though_a_sensitive_value_equals_the_run_s_id(
    api, api_as, make_flow, client, ben
):
    publish_people(api, "FACT Person\n  Pin: integer SENSITIVE\n")
    run = api.post("/api/rulesets/people/runs/", {}).json()["id"] + 1
    shown_to_a_viewer(api, api_as, make_flow, {"Person": {"Pin": run}})
    client.force_login(ben)
    execution = Execution.objects.get()
    step = execution.events.get(kind=Kind.ENTERED).visit
    assert f"Trace of run {run}" in client.get(f"/executions/{execution.pk}/?step={step}").text


def test_a_value_stays_hidden_when_a_later_version_renames_its_member(api, api_as, make_flow):
    publish_people(api, JSON_PERSON)
    renamed = JSON_PERSON.replace("TaxId", "Number")
    assert "SECRET" not in shown_to_a_viewer(api, api_as, make_flow, {"Person": {"TaxId": "SECRET"}}, renamed)


@pytest.mark.parametrize(
    ("task", "status"),
    [
        ("Action: Rules:Execute, Parameters: {ruleset: mine}", 200),
        ("Action: Rules:Execute, Parameters: {ruleset: theirs}", 403),
        ("Action: Rules:Execute, Parameters: {ruleset.$: $Input.name}", 403),
        ("Action: FNF:StartExecution, Parameters: {resourceArn: theirs}", 403),
    ],
)
def test_a_limited_token_publishes_no_flow_that_reaches_further(api_as, make_flow, task, status):
    make_flow(flow_text(f"- {{Type: Task, Name: A, {task}, End: true}}"), publish=False)
    assert api_as("publisher", ["test", "mine"]).post("/api/flows/test/publish/").status_code == status
    assert (Flow.objects.get().live is not None) == (status == 200)


def test_a_run_that_was_recorded_before_an_interruption_is_not_made_again(api, loan_flow, monkeypatch):
    api.post("/api/flows/loan-application/executions/", {"input": APPLICATION})
    with monkeypatch.context() as patch:
        patch.setattr("tracking.flows.turns.turn", lambda *arguments: 1 / 0)
        drain()
    assert (Run.objects.count(), Job.objects.update(due=0)) == (1, 1)
    drain()
    assert (Run.objects.count(), Execution.objects.get().strands.get().awaits_callback) == (1, True)


def test_the_admin_publishes_flows_and_stops_and_deletes_executions(signed_in):
    signed_in.post("/admin/composer/flow/add/", {"name": "Test", "slug": "test", "text": flow_text(ASKING)})
    flow = Flow.objects.get()
    signed_in.post("/admin/composer/flow/", {"action": "publish", "_selected_action": flow.pk})
    assert b"Person:Ask" in signed_in.get(f"/admin/composer/flow/{flow.pk}/change/").content
    signed_in.post("/flows/test/executions/", {"input": "{}"})
    chosen = {"_selected_action": Execution.objects.get().pk, "post": "yes"}
    for action, left in (("delete_selected", ["Running"]), ("stop", ["Stopped"]), ("delete_selected", [])):
        signed_in.post("/admin/executions/execution/", {"action": action, **chosen})
        assert [each.status for each in Execution.objects.all()] == left
