import csv
from dataclasses import replace
from io import BytesIO, StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from openpyxl import load_workbook
from playwright.sync_api import expect

from composer.services import drafts, versions
from tests.browsing import EXAMPLES, assert_accessible
from tracking.batches import running
from tracking.batches.models import KEPT, BatchFile, UploadedBatch
from tracking.jobs.queue import Claim
from tracking.jobs.running import drain

APPLICANTS = (EXAMPLES / "loan" / "applicants.csv").read_bytes()


@pytest.fixture
def upload(signed_in):
    def upload(ruleset, content=APPLICANTS, name="applicants.csv", **fields):
        file = SimpleUploadedFile(name, content)
        return signed_in.post(f"/rulesets/{ruleset.slug}/batches/", {"file": file, **fields})

    return upload


def downloaded(client, url):
    return client.get(url).content


def test_an_analyst_uploads_applicants_and_downloads_their_decisions(page, loan):
    page.goto("/rulesets/loan/try/")
    page.get_by_role("link", name="Batch").click()
    content = APPLICANTS + b"<script>,1,lots,5,West\n"
    page.get_by_label("A CSV").set_input_files({"name": "may.csv", "mimeType": "text/csv", "buffer": content})
    page.get_by_label("Give the rows back as").select_option("XLSX")
    assert_accessible(page)
    page.get_by_role("button", name="Run the draft").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    drain()
    expect(page.get_by_role("main")).to_contain_text('Row 5 Income: expected a number, but got "lots"')
    expect(page.get_by_role("cell", name="<script>")).to_be_visible()
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download results").click()
    header, *rows = load_workbook(BytesIO(download.value.path().read_bytes())).active.values
    assert download.value.suggested_filename == "may-results.xlsx"
    assert [row[header.index("Approved")] for row in rows] == [True, False, True, None]


def test_the_live_version_can_run_the_rows(loan, upload, signed_in, ada):
    versions.publish(loan, ada)
    drafts.replace(loan, drafts.text_of(loan).replace("0.2", "0.01"), ada)
    url = upload(loan, run="live").url
    assert signed_in.get(url + "results/").status_code == 404
    drain()
    rows = csv.DictReader(StringIO(downloaded(signed_in, url + "results/").decode("utf-8-sig")))
    assert [row["Approved"] for row in rows] == ["true", "false", "true"]


def test_the_blank_sheet_has_the_columns_that_the_rules_want(loan, signed_in):
    book = load_workbook(BytesIO(downloaded(signed_in, "/rulesets/loan/batches/blank.xlsx")))
    assert list(book.active.values) == [("Name", "SSN", "Income", "Price")]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"Name,SSN,Incme,Price\na,1,2,3", "meant to be it"),
        (b"PK\x03\x04junk", "not a readable"),
        (b"", "empty"),
    ],
)
def test_a_file_of_which_no_row_could_run_is_refused_at_once(loan, upload, content, words):
    assert words in upload(loan, content).context["form"].errors["file"][0]
    assert not UploadedBatch.objects.exists()


def test_only_its_owner_sees_a_batch(loan, upload, client, ben):
    url = upload(loan).url
    client.force_login(ben)
    assert {client.get(url).status_code, client.post(url).status_code} == {404}
    assert "applicants.csv" not in client.get("/rulesets/loan/batches/").text


def test_one_person_cannot_fill_the_queue(loan, upload):
    assert {upload(loan).status_code for _ in range(running.MOST_UNFINISHED)} == {302}
    assert "under way" in upload(loan).text


def test_cancelling_stops_it_and_keeps_nothing(loan, upload, signed_in, monkeypatch):
    url, counted = upload(loan, APPLICANTS + b"a,1,2,3,x\n" * 50_000).url, []
    monkeypatch.setattr(running, "_count", lambda _, chunk: counted.append(signed_in.post(url)))
    drain()
    assert len(counted) == 1
    assert not BatchFile.objects.exists()


def test_rows_that_take_too_long_stop_it_with_a_message(loan, upload, settings):
    settings.LIMITS = replace(settings.LIMITS, batch_seconds=0.0001)
    upload(loan)
    drain()
    batch = UploadedBatch.objects.get()
    assert (batch.state, batch.failure) == (
        "stopped",
        "The rows from number 2 on took longer than 0.0001 seconds.",
    )


def test_it_is_deleted_when_its_time_is_up(loan, upload):
    upload(loan)
    batch = UploadedBatch.objects.get()
    job = Claim(str(batch.pk), b"", running.MOST_TRIES + 1)
    assert running.run_batch.handler(job) == (batch.started_at + KEPT).timestamp()
    UploadedBatch.objects.update(started_at=batch.started_at - KEPT)
    assert running.run_batch.handler(job) is None
    assert not BatchFile.objects.exists()
