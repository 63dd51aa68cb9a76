from tests.tracking.pages import every_page_of

RULES = """FACT Order
  Country: text
  Total: decimal
  Tax: decimal
  Band: text
FACT Rate
  Country: text
  Share: decimal
DATA Rate
| Country | Share |
| DE      | 0.19  |
| FR      | 0.20  |
RULE "Tax" IF Order.Country = Rate.Country THEN Order.Tax = Order.Total * Rate.Share
RULE "High tax" IF Order.Country = Rate.Country AND Rate.Share > 0.25 THEN Halt
TABLE "Bands"
| IF Order.Total | THEN Order.Band |
| < 50           | small           |
| >= 50          | large           |
"""


def test_explanations_name_the_rows_of_reference_data_and_of_tables(signed_in, run_text):
    run = run_text(RULES, {"Order": {"Country": "FR", "Total": 100}})
    pages = every_page_of(signed_in, run)
    assert "Share of Rate row 2" in pages[f"/runs/{run.pk}/why/?fact=1&member=Tax"]
    assert "0.20, not > 0.25" in pages[f"/runs/{run.pk}/why-not/?rule=High+tax"]
    [row] = signed_in.get(f"/runs/{run.pk}/why-not/", {"q": "bands, row"}).context["page"]
    context = signed_in.get(f"/runs/{run.pk}/why-not/", {"rule": row}).context
    assert context["answer"].candidates[0].checks[0].working == "100, not < 50"
    assert [line[:8] for line in context["text"].splitlines()[1:]] == ["  | IF O", "1 | < 50", "2 | >= 5"]
    assert context["editable"].name == "Bands"
