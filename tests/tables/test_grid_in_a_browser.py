import re

from openpyxl import load_workbook
from playwright.sync_api import expect

from composer.services import drafts
from engine.ruleset import Ruleset
from tests.browsing import assert_accessible
from tests.tables.shop import REQUIRED, table

FEES = table(
    "IF Order.Region | IF Order.Amount | THEN Order.Fee",
    "DE | < 100 | 5",
    "DE | >= 100 | 0",
    heading='"Fees"',
)


def cell(page, row, column):
    return page.locator(f"#cell-{row}-{column}")


def paste(page, text):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+v")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def save(page, ruleset):
    page.keyboard.press("ControlOrMeta+s")
    expect(page.locator(".toast.success")).to_contain_text("Saved")
    return drafts.text_of(ruleset)


def open_table(page, ruleset):
    page.goto(f"/rulesets/{ruleset.slug}/rules/{ruleset.rules.get().pk}/")
    cell(page, 1, 0).click()


def rows_of(ruleset):
    return [list(row.cells) for row in drafts.node_of(ruleset.rules.get()).rows]


def test_a_table_is_pasted_from_a_spreadsheet_and_its_gap_is_mended(page, make_ruleset):
    ruleset = make_ruleset(REQUIRED)
    page.goto("/rulesets/test/tables/")
    assert_accessible(page)
    page.get_by_role("link", name="New table").click()
    page.get_by_label("Name").fill("Shipping")
    expect(page.locator("#analysis")).to_contain_text("Start here")
    page.locator(".sheet-window").click()
    paste(
        page,
        'region\tAmount\tFee\tComment\r\nDE, FR\t< 100\t4.90\t"two\nlines"\r\n'
        "DE, FR\t> 100\t0\t\r\n!= DE, FR\tany\t12\t\r\n",
    )
    expect(cell(page, 0, 2)).to_have_text("THEN Order.Fee")
    expect(page.locator("#sheet-status")).to_contain_text("Order.Fee, is taken as the result")
    expect(page.locator("#analysis")).to_contain_text('Order.Region = "DE", Order.Amount = 100')
    assert_accessible(page)

    page.get_by_role("button", name="Add a row").click()
    page.keyboard.type("2.50")
    page.keyboard.press("Enter")
    expect(page.locator("#analysis")).to_contain_text("Every input has a row")
    result = Ruleset.parse(save(page, ruleset)).run({"Order": {"Region": "FR", "Amount": 100}})
    assert (result.fired, str(result.facts["Order"][0]["Fee"])) == (["Shipping, row 4"], "2.50")
    assert rows_of(ruleset)[0] == ["DE, FR", "< 100", "4.90", "two lines"]

    page.get_by_role("link", name="Rules", exact=True).click()
    expect(page.locator(".rule-row")).to_contain_text("Look up Order.Region and Order.Amount in 4 rows")


def test_the_grid_is_worked_by_keyboard_alone(page, make_ruleset):
    ruleset = make_ruleset(REQUIRED + FEES)
    open_table(page, ruleset)
    press(page, "ControlOrMeta+ArrowDown", "ArrowDown")
    press(page, *"FR", "Tab", *"1/2", "Escape", *"any", "Tab", *"<b>|7", "Enter")
    expect(cell(page, 4, 0)).to_have_class(re.compile("active"))
    press(page, "ArrowUp", "End", "Enter", "ControlOrMeta+a", "7", "Enter", "ArrowUp", "Alt+ArrowUp")
    press(
        page,
        "ControlOrMeta+Home",
        "Shift+End",
        "ControlOrMeta+c",
        "ControlOrMeta+ArrowDown",
        "Home",
        "ArrowDown",
        "ControlOrMeta+v",
    )
    press(page, "Delete", "ControlOrMeta+z", "End", "ControlOrMeta+d")
    save(page, ruleset)
    assert rows_of(ruleset) == [
        ["DE", "< 100", "5"],
        ["FR", "any", "7"],
        ["DE", ">= 100", "0"],
        ["DE", "< 100", "0"],
    ]
    expect(page.locator("#analysis")).to_contain_text("Earlier rows take all its inputs")
    press(page, "Escape", "Tab")
    expect(page.get_by_role("grid")).not_to_be_focused()


def test_a_bad_cell_is_marked_and_unsaved_cells_outlast_a_reload(page, make_ruleset):
    open_table(page, make_ruleset(REQUIRED + FEES))
    cell(page, 2, 2).dblclick()
    page.get_by_label("THEN Order.Fee, row 2").fill("<script>")
    press(page, "Enter")
    page.reload()
    expect(cell(page, 2, 2)).to_have_text("<script>")
    expect(cell(page, 2, 2)).to_have_attribute("aria-invalid", "true")
    page.get_by_role("button", name="Row 2").click()
    expect(page.locator("#sheet-status")).to_contain_text("Expected a number")
    assert_accessible(page)


def test_a_colleagues_change_is_not_overwritten_unasked(page, make_ruleset, ben):
    ruleset = make_ruleset(REQUIRED + FEES)
    open_table(page, ruleset)
    drafts.save(ruleset.rules.get(), FEES.replace("| 5", "| 6"), ben)
    page.keyboard.type("AT\n")
    press(page, "ControlOrMeta+s")
    expect(page.locator("#outcome")).to_contain_text("ben changed table “Fees”")
    page.get_by_role("button", name="Save mine over theirs").click()
    expect(page.locator(".toast.success")).to_be_visible()
    assert rows_of(ruleset)[0] == ["AT", "< 100", "5"]


def test_ten_thousand_rows_are_drawn_a_screen_at_a_time(page, make_ruleset):
    rows = [f"r{row // 100} | [{row % 100}..{row % 100 + 1}) | {row}" for row in range(10_000)]
    ruleset = make_ruleset(REQUIRED + table("IF Order.Region | IF Order.Amount | THEN Order.Fee", *rows))
    open_table(page, ruleset)
    expect(page.locator("#analysis")).to_contain_text("No gaps between the rows")
    page.get_by_label("Find in the cells").fill("9876")
    cell(page, 9877, 2).click()
    page.keyboard.type("1\n")
    assert page.get_by_role("row").count() < 60
    save(page, ruleset)
    assert rows_of(ruleset)[9876] == ["r98", "[76..77)", "1"]


def test_reference_data_is_imported_with_its_fact_type_and_exported(page, make_ruleset, tmp_path):
    ruleset = make_ruleset(REQUIRED)
    page.goto("/rulesets/test/tables/")
    page.get_by_role("link", name="New reference data").click()
    page.get_by_label("Fact type").fill("Rate")
    (file := tmp_path / "rates.csv").write_bytes(
        "\ufeffVAT rates;;\nZip code;Vat;Hint\n01067;0,19;=1+1\n1010;0,2;\n".encode()
    )
    page.get_by_role("button", name="File").click()
    with page.expect_file_chooser() as chosen:
        page.locator("#file-menu").get_by_role("button", name="Import").click()
    chosen.value.set_files(file)
    expect(page.locator("#analysis")).to_contain_text("Every cell fits")
    assert_accessible(page)
    assert "FACT Rate\n  ZipCode: text\n  Vat: decimal\n  Hint: text OPTIONAL" in save(page, ruleset)

    expect(page).to_have_url(re.compile(r"/data/\d+/"))
    page.get_by_role("button", name="File").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="XLSX").click()
    download.value.save_as(tmp_path / "rates.xlsx")
    first = load_workbook(tmp_path / "rates.xlsx").active[2]
    assert [(each.value, each.data_type) for each in first] == [("01067", "s"), (0.19, "n"), ("=1+1", "s")]


def test_a_viewer_can_look_but_not_type(page_of, user_in, make_ruleset):
    page = page_of(user_in("viewer"))
    open_table(page, make_ruleset(REQUIRED + FEES.replace('"Fees"', '"Fees" UNIQUE').replace(">=", "<=")))
    press(page, "x", "Delete")
    expect(cell(page, 1, 0)).to_have_text("DE")
    expect(page.locator("#analysis")).to_contain_text("cannot run until these are gone")
    expect(page.get_by_role("button", name="Save")).to_have_count(0)
