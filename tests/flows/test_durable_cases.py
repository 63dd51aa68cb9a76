"""The worked examples on the durable runner, with its threads."""

import json
from pathlib import PurePath

import pytest

from composer.services import rulesets, versions
from tests.flows.cases import CASES, assert_as_expected, exact, flow_text, text_of
from tests.flows.fixtures import eventually
from tracking.flows.models import Execution, Strand, Watch
from tracking.jobs.models import Job


def run(api, given):
    answer = api.post(
        "/api/flows/test/executions/", f'{{"input": {given}, "wait": 60}}', content_type="application/json"
    )
    assert answer.status_code == 201, answer.content
    return exact(answer.content)


@pytest.mark.parametrize("case", CASES)
def test_worked_example(case, job_runner, host, api, ada):
    for name, text in case.get("files", {}).items():
        file = PurePath(name)
        versions.publish(rulesets.create(file.stem, text, ada, is_flow=file.suffix == ".yaml"), ada)
    assert api.post("/api/flows/", {"slug": "test", "source": text_of(case)}).status_code == 201
    published = api.post("/api/flows/test/publish/")
    if "error" in case:
        assert published.status_code == 422
        assert all(words in published.json()["error"]["message"] for words in case["error"])
        return
    assert_as_expected(case, run(api, case.get("input", "{}")))
    eventually(lambda: not Job.objects.exists())
    assert not (
        Strand.objects.exists() or Watch.objects.exists() or Execution.objects.filter(status="Running")
    )


def test_fifty_parallel_writers_lose_no_key(job_runner, host, api, make_flow):
    def branch(number):
        call = {"Action": "FC:InvokeFunction", "Parameters": {"resourceArn": "echo", "body": number}}
        write = {"GlobalConstructor": {f"key{number}.$": "$Output.Body"}, "End": True}
        return {"StartAt": "W", "States": [{"Type": "Task", "Name": "W", **call, **write}]}

    states = [{"Type": "Parallel", "Name": "A", "Branches": [branch(n) for n in range(50)], "End": True}]
    make_flow(flow_text(f" {json.dumps(states)}"))
    assert run(api, "{}")["globals"] == {f"key{n}": n for n in range(50)}


@pytest.mark.parametrize("mode", ["Inline", "Distributed"])
def test_a_map_longer_than_one_turn_loses_no_item(mode, job_runner, api, make_flow):
    processor = "{StartAt: P, States: [{Type: Succeed, Name: P}]}"
    make_flow(
        flow_text(
            f"- {{Type: Map, Name: A, ProcessorConfig: {{Mode: {mode}}}, Processor: {processor}, End: true}}"
        )
    )
    assert run(api, list(range(230)))["output"] == {"Items": list(range(230))}
