"""Flows as a person meets them: writing one, and taking the example through its approval."""

from playwright.sync_api import expect

from tests.browsing import assert_accessible, type_rules
from tests.flows.cases import flow_text
from tracking.flows import control

RACE = """\
- Type: Parallel
  Name: A
  Branches:
    - {StartAt: L, States: [{Type: Succeed, Name: L, GlobalConstructor: {winner: left}}]}
    - {StartAt: R, States: [{Type: Succeed, Name: R, GlobalConstructor: {winner: right}}]}
  Next: <script>Wait
- {Type: Task, Name: <script>Wait, Action: Person:Ask, Parameters: {question: <b>Well?}, End: true}
"""


def test_the_example_runs_through_its_approval(job_runner, page, loan_flow):
    page.goto("/flows/")
    page.get_by_role("link", name="loan-application").click()
    page.get_by_role("link", name="Executions").click()
    assert_accessible(page)
    page.get_by_role("button", name="Start version 1").click()

    expect(page.get_by_role("heading", name="Lend 180000 to Applicant A?")).to_be_visible(timeout=30_000)
    expect(page.locator(".flow-state.accent")).to_contain_text("Ask an underwriter")
    assert_accessible(page)
    page.get_by_label("Comment").fill("Sound finances")
    page.get_by_role("button", name="Approve").click()

    expect(page.locator("#summary")).to_contain_text("Succeeded", timeout=30_000)
    expect(page.locator("#ends")).to_contain_text("Dear Applicant A, your loan of 180000 is approved.")
    expect(page.locator(".flow-state.good")).to_have_count(7)
    decision = page.get_by_role("article", name="The global decision")
    expect(decision).to_contain_text("Replaced before anything read it")
    expect(decision).to_contain_text(
        "written by Record the approval, replacing the write of Remember the applicant"
    )
    expect(decision).to_contain_text("Read by Tell the applicant")
    assert_accessible(page)

    steps = page.get_by_role("region", name="7 steps")
    steps.get_by_role("link", name="Ask an underwriter").click()
    expect(steps).to_contain_text("Answered by ada")
    expect(steps).to_contain_text("Sound finances")
    steps.get_by_role("link", name="Run the loan rules").click()
    expect(steps.get_by_role("heading", level=4)).to_have_text(
        ["Input", "Parameters", "Raw output", "Constructed output"]
    )
    steps.get_by_role("link", name="Trace of run").click()
    expect(page.get_by_role("main")).to_contain_text("Evaluate credit rating")


def test_a_flow_is_written_with_live_errors_beside_its_drawing(page):
    page.goto("/flows/")
    page.get_by_role("link", name="New flow").click()
    page.get_by_label("Name").fill("Race: the first")
    page.get_by_role("button", name="Create flow").click()
    drawing = page.get_by_role("group", name="The states of the flow")
    expect(drawing).to_contain_text("Greet")

    type_rules(page, flow_text(RACE.replace("Next: <script>Wait", "Next: <script>Wai")))
    expect(page.locator("#flow-findings")).to_contain_text(
        "Line 11: No state in this list of States is named"
    )
    page.locator("#flow-findings").get_by_role("button", name="Use <script>Wait").click()
    expect(page.locator(".finding.warning").first).to_contain_text('both write the global "winner"')
    expect(drawing).to_contain_text("<script>Wait")
    assert_accessible(page)

    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved the draft.")).to_be_visible()
    page.get_by_role("link", name="Review and publish").click()
    page.get_by_role("button", name="Publish").click()
    expect(page.locator(".masthead")).to_contain_text("Version 1 is live")
    assert page.url.endswith("/flows/race-the-first/versions/")


def test_a_mistyped_answer_is_kept_and_the_execution_can_be_stopped(page, make_flow):
    execution, _ = control.start(make_flow(flow_text(RACE)), {}, "ada")
    page.goto(execution.get_absolute_url())
    expect(page.get_by_role("heading", name="<b>Well?")).to_be_visible()
    expect(page.get_by_role("article", name="The global winner")).to_contain_text("Overwrote another branch")

    page.get_by_label("Output, as JSON").fill('{"ok": tru}')
    page.get_by_role("button", name="Report success").click()
    expect(page.get_by_text("Nothing was sent. Line 1, column 8")).to_be_visible()
    expect(page.get_by_label("Output, as JSON")).to_have_value('{"ok": tru}')

    page.get_by_role("button", name="Stop", exact=True).click()
    page.get_by_label("Reason").fill("Not needed")
    page.get_by_role("button", name="Stop the execution").click()
    expect(page.locator("#summary")).to_contain_text("Stopped by ada: Not needed")
    expect(page.locator(".flow-state.cancelled")).to_contain_text("<script>Wait")
