import csv
from io import BytesIO, StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from openpyxl import load_workbook

from composer.services import drafts, versions
from tests.batches.test_uploading_a_batch import APPLICANTS
from tests.service.samples import error
from tracking.batches import running
from tracking.batches.models import UploadedBatch
from tracking.jobs.running import drain

BATCHES = "/api/rulesets/loan/batches/"


@pytest.fixture
def runner(api_as, loan, ada):
    """The live version approves two of the three applicants, and the draft none."""
    versions.publish(loan, ada)
    drafts.replace(loan, drafts.text_of(loan).replace("0.2", "0.01"), ada)
    return api_as("runner")


def upload(client, content=APPLICANTS, **fields):
    return client.post(BATCHES, {"file": SimpleUploadedFile("may.csv", content), **fields}, "multipart")


@pytest.mark.parametrize(("fields", "approved"), [({}, 2), ({"version": 1}, 2), ({"version": "draft"}, 0)])
def test_a_program_uploads_waits_and_downloads(runner, fields, approved):
    started = upload(runner, APPLICANTS + b"D,1,lots,5,West\n", **fields)
    url = started["Location"]
    assert (started.status_code, started.json()["state"]) == (202, "waiting")
    assert "Ask again" in error(runner.get(url + "results/"), 409)["message"]
    drain()
    told = runner.get(url).json()
    assert (told["state"], told["rows"], told["bad_rows"]) == ("done", 4, 1)
    assert told["first_bad_rows"] == [{"row": 5, "message": 'Income: expected a number, but got "lots"'}]
    rows = csv.DictReader(StringIO(runner.get(url + "results/").content.decode("utf-8-sig")))
    assert [row["Approved"] for row in rows].count("true") == approved
    assert runner.delete(url).status_code == 204
    assert runner.get(BATCHES).json()["results"] == []


def test_the_results_and_a_blank_sheet_come_as_workbooks(runner):
    url = upload(runner, format="xlsx")["Location"]
    drain()
    sheets = (runner.get(each).content for each in (url + "results/", BATCHES + "blank/"))
    assert [len(list(load_workbook(BytesIO(each)).active.values)) for each in sheets] == [4, 1]


def test_the_rows_of_a_batch_that_stopped_are_not_taken_for_all_of_them(runner, monkeypatch):
    monkeypatch.setattr(running, "MAX_OUTPUT_BYTES", -1)
    url = upload(runner)["Location"] + "results/"
    drain()
    assert "reached its limit" in error(runner.get(url), 409)["message"]
    assert b"Applicant A" in runner.get(url, {"partial": "true"}).content


def test_another_account_sees_nothing_of_it(runner, api):
    url = upload(runner)["Location"]
    drain()
    assert [each.status_code for each in (api.get(url), api.get(url + "results/"), api.delete(url))] == [
        404
    ] * 3
    assert api.get(BATCHES).json()["results"] == []


def test_a_request_of_which_no_row_could_run_keeps_nothing(runner):
    assert "meant to be it" in error(upload(runner, b"Name,SSN,Incme,Price\na,1,2,3"), 400)["message"]
    assert "version 7" in error(upload(runner, version=7), 404)["message"]
    assert error(runner.post(BATCHES, {}, "multipart"), 400)["problems"][0]["field"] == "file"
    assert runner.post(BATCHES, {"file": "a,b"}).status_code == 400
    assert not UploadedBatch.objects.exists()
