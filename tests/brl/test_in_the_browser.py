from playwright.sync_api import expect

from tests.brl import lending
from tests.brl.markup import brl
from tests.browsing import assert_accessible
from tests.editor.building import follow, press


def test_from_upload_to_trace(page, tmp_path):
    files = {"loan.xml": lending.ruleset(), "words.xml": lending.vocabulary()}
    for name, document in files.items():
        (tmp_path / name).write_text(brl(document), encoding="utf-8")
    main = page.get_by_role("main")
    page.goto("/")
    follow(page, "Import from Microsoft")
    assert_accessible(page)
    page.get_by_label("XML files").set_input_files([tmp_path / name for name in files])
    press(page, "Import")
    expect(main).to_contain_text("Everything was understood")
    expect(page.get_by_role("region", name="The host must supply")).to_contain_text("Letters")
    assert_accessible(page)

    follow(page, "Read the rules")
    expect(main).to_contain_text("the applicant's income is at least the least income")
    expect(main).to_contain_text('mark the loan as "Approved"')
    follow(page, "Try it")
    page.get_by_role("radio", name="Paste").check()
    page.get_by_label("JSON or XML", exact=True).fill(lending.APPLICATION + '\n{"Letters": {}}')
    press(page, "Run the draft")
    result = page.get_by_role("status", name="Result")
    expect(result).to_contain_text("Letters.Send")
    follow(result, "Trace")
    expect(main).to_contain_text("Approve")
    expect(main).to_contain_text("Tell")
    expect(main).to_contain_text("Welcome")
