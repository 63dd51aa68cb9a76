"""From an empty data folder to a trace, on the real server."""

from playwright.sync_api import expect

from tests.browsing import EXAMPLES, PASSWORD, type_rules
from tests.serving import serving

LOAN = EXAMPLES / "loan"


def test_sign_in_change_the_loan_threshold_run_it_and_find_both_firings(open_window, tmp_path):
    with serving(tmp_path) as server:
        page = open_window(server.url)
        page.goto(server.setup_link)
        page.get_by_label("Username").fill("ada")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password confirmation").fill(PASSWORD)
        page.get_by_role("button", name="Create administrator").click()
        page.get_by_role("button", name="Account of ada").click()
        page.get_by_role("button", name="Sign out").click()

        page.get_by_label("Username").fill("ada")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("link", name="Loan approval").click()
        page.get_by_role("link", name="Text", exact=True).click()

        page.get_by_text("Paste", exact=True).click()
        declined = "".join(path.read_text() for path in sorted((LOAN / "declined").glob("*.xml")))
        page.get_by_label("JSON or XML").first.fill(declined)
        page.get_by_role("button", name="Run the draft").click()
        expect(page.locator("[data-run]")).to_contain_text("0 firings")

        type_rules(page, (LOAN / "loan.rules").read_text().replace("< 0.2", "< 0.3"))
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.locator(".masthead")).to_contain_text("Draft has changes")
        page.get_by_role("button", name="Run the draft").click()
        expect(page.locator("[data-run]")).to_contain_text("2 firings")

        page.get_by_role("link", name="Trace", exact=True).click()
        page.wait_for_url("**/timeline/**")
        expect(page.locator(".timeline .fire")).to_contain_text(["Evaluate income", "Evaluate credit rating"])
        page.close()
