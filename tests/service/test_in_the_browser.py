"""The tokens page, a ruleset's API tab and the API's docs."""

import json
import os
import subprocess
import sys

import pytest
import requests
from playwright.sync_api import expect

from composer.services import versions
from tests.browsing import EXAMPLES, assert_accessible, program


def test_a_token_is_created_used_and_revoked(page, live_loan, live_server):
    page.goto("/rulesets/loan/api/")
    assert_accessible(page)
    page.get_by_role("link", name="Create a token").click()
    page.get_by_label("Service account").fill("checkout")
    page.get_by_role("button", name="Create token").click()
    headers = {"Authorization": f"Bearer {page.locator('#secret').inner_text()}"}
    expect(page.get_by_text("Only loan")).to_be_visible()
    assert_accessible(page)
    assert requests.get(f"{live_server.url}/api/rulesets/loan/", headers=headers).status_code == 200
    page.get_by_role("button", name="Revoke rw_").click()
    page.get_by_role("button", name="Revoke it").click()
    expect(page.get_by_text("Revoked", exact=True)).to_be_visible()
    expect(page.locator("#secret")).to_have_count(0)
    assert requests.get(f"{live_server.url}/api/rulesets/loan/", headers=headers).status_code == 401


@pytest.mark.parametrize("example", ["loan", "order", "invoices", "motor"])
def test_the_calls_on_the_api_tab_run_as_they_are(page, make_ruleset, ada, example):
    from composer.tokens import services

    program("curl")
    versions.publish(make_ruleset((EXAMPLES / example / f"{example}.rules").read_text()), ada)
    _, secret = services.issue("shop", services.role_named("runner"))
    page.goto("/rulesets/test/api/")

    def output(*command):
        environment = os.environ | {"RULEWRIGHT_TOKEN": secret, "no_proxy": "*"}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout

    answer = json.loads(output("sh", "-c", page.locator("#curl").inner_text()))
    assert (
        output(sys.executable, "-c", page.locator("#python").inner_text())
        == f"{answer['id'] + 1} {answer['fired']}\n"
    )


def test_the_docs_page_describes_each_operation(page):
    page.goto("/api/docs/")
    publish = page.locator("#post_rulesets_slug_publish")
    publish.get_by_text("Publish the draft").click()
    expect(publish.get_by_text("The digest of the draft that you reviewed")).to_be_visible()
    assert_accessible(page)
