import pytest
from django.contrib.messages import get_messages

from composer.services import drafts
from engine.facts.files import read_pasted
from engine.ruleset import Ruleset

SHOP = """# What was bought.
FACT Order
  Total: decimal  # with tax
  Country: text DEFAULT "DE"

FACT Rush EXTENDS Order

CONST Large = 100

RULE "Large" FOR r: Rush
IF r.Total   > Large  # spaced by hand
THEN Order.Country = "Total"
"""


@pytest.fixture
def shop(make_ruleset):
    return make_ruleset(SHOP)


def url_of(ruleset, place):
    """`place` is a type's name or a section, with any query."""
    name, mark, query = place.partition("?")
    fact = ruleset.facts.filter(name=name).first()
    return f"/rulesets/{ruleset.slug}/facts/{f'types/{fact.pk}' if fact else name}/{mark}{query}"


@pytest.fixture
def submit(signed_in):
    """Sends a page's form as it is shown, but for the given fields. Returns its errors."""

    def submit(ruleset, place, form, **changes):
        url = url_of(ruleset, place)
        shown = signed_in.get(url).context[form]
        fields = {field.name: field.value() for field in shown} | changes
        fields |= {f"parameters_{n}": name for n, name in enumerate(fields.pop("parameters", ()))}
        answer = signed_in.post(url, {"form": form} | {k: v for k, v in fields.items() if v is not None})
        if answer.status_code == 302:
            return []
        shown = answer.context[form]
        return (
            [str(shown.conflict)] if shown.conflict else [e for each in shown.errors.values() for e in each]
        )

    return submit


@pytest.mark.parametrize(
    ("place", "fields", "line"),
    [
        ("Order", {"name": "From", "default": 'a "b", c'}, r'  From: text DEFAULT "a \"b\", c"'),
        ("Order", {"name": "N", "default": '""', "path": "a.b"}, '  N: text AT "a.b" DEFAULT ""'),
        ("Order", {"name": "N", "type": "decimal", "default": "15%"}, "  N: decimal DEFAULT 15%"),
        ("Order", {"name": "N", "type": "decimal", "default": "-1 234,5"}, "  N: decimal DEFAULT -1234.5"),
        ("Order", {"name": "N", "type": "integer", "default": "Large"}, "  N: integer DEFAULT Large"),
        ("Order", {"name": "N", "type": "date", "default": "31 Jan 2026"}, '  N: date DEFAULT "2026-01-31"'),
        ("Order", {"name": "Größe", "optional": True, "sensitive": True}, "  Größe: text OPTIONAL SENSITIVE"),
        ("Order", {"name": "N", "description": "One\r\nRULE two"}, "  # One\n  # RULE two\n  N: text"),
        ("values", {"name": "Ok", "type": "boolean", "default": "Yes"}, "VALUE Ok: boolean DEFAULT true"),
        ("constants", {"name": "Eu", "type": "list of text", "value": "DE, FR"}, 'CONST Eu = ["DE", "FR"]'),
        ("constants", {"name": "C", "type": "list of text", "value": "a, b\r\nc"}, 'CONST C = ["a, b", "c"]'),
        ("actions", {"name": "Send", "parameters": ["Order", "", "text"]}, "ACTION Send(Order, text)"),
        ("functions", {"name": "Score", "parameters": ["text"]}, "FUNCTION Score(text): decimal"),
        ("namespaces", {"name": "po", "uri": "urn:po"}, 'NAMESPACE po = "urn:po"'),
    ],
)
def test_a_form_adds_what_an_author_would_write(shop, submit, place, fields, line):
    assert submit(shop, place, "adding", **fields) == []
    text = drafts.text_of(shop)
    assert f"\n{line}\n" in text
    assert text.replace(f"{line}\n", "").split() == SHOP.split()


@pytest.mark.parametrize(
    ("fields", "heading"),
    [
        ({}, "FACT New"),
        ({"kind": "XML", "path": "/a/b"}, 'FACT New XML AT "/a/b"'),
        ({"kind": "CLASS"}, "FACT New CLASS"),
        ({"parent": "Order", "path": "lines"}, 'FACT New IN Order AT "lines"'),
        ({"bases": ["Order", "Rush"]}, "FACT New EXTENDS Order, Rush"),
    ],
)
def test_a_new_type_can_nest_and_extend(shop, submit, fields, heading):
    assert submit(shop, "types/new", "form", name="New", **fields) == []
    assert shop.facts.get(name="New").text == heading


@pytest.mark.parametrize(
    ("place", "form", "fields", "words"),
    [
        ("Order", "adding", {"name": "unit price"}, "only letters"),
        ("Order", "adding", {"name": "Total"}, "already has a member Total"),
        ("Order", "adding", {"name": "N", "type": "integer", "default": "1.5"}, "whole number"),
        ("Order", "adding", {"name": "N", "type": "date", "default": "1/2/2026"}, "ambiguous"),
        ("Order", "adding", {"name": "N", "type": "decimal", "default": "1e-200"}, "100 digits"),
        ("Order", "adding", {"name": "N", "type": "decimal", "default": "1" * 200 + "%"}, "100 digits"),
        ("Order", "adding", {"name": "N", "path": "a..b"}, "keys with dots"),
        ("Order", "adding", {"name": "N", "default": '"a"\nRULE "x"'}, "Expected"),
        ("Order?edit=Total", "editing", {"name": "Country"}, "already has a member Country"),
        ("Order?edit=Country", "editing", {"type": "integer"}, "whole number"),
        ("Order?settings", "settings", {"bases": ["Rush"]}, "leads back to itself"),
        ("Order?settings", "settings", {"name": "Large"}, "already declared"),
        ("Order?settings", "settings", {"path": "orders"}, "goes by its name"),
        ("values", "adding", {"name": "and"}, "word of the"),
        ("Order", "binding", {"selectivity": 101}, "100"),
    ],
)
def test_a_change_that_would_break_the_declarations_is_refused(shop, submit, place, form, fields, words):
    assert words in " ".join(submit(shop, place, form, **fields))
    assert drafts.text_of(shop) == SHOP


def test_saving_a_form_untouched_changes_nothing(make_ruleset, submit):
    text = """NAMESPACE p = "urn:p"
CONST Base = 5
CONST Sum = Base * 2
CONST Odd = [" a", "b,c", "Base"]
VALUE V: text DEFAULT "Base"
FACT A CLASS INSTANCES 3 SELECTIVITY 12.50%
  #no space
  X: list of integer DEFAULT [] CACHED
  Run(A, list of text): date
FUNCTION F(A): text
"""
    ruleset = make_ruleset(text)
    edited = ["namespaces?edit=p", "constants?edit=Sum", "constants?edit=Odd", "values?edit=V"]
    for place in [*edited, "A?edit=X", "A?edit=Run", "functions?edit=F"]:
        assert submit(ruleset, place, "editing") == []
    assert submit(ruleset, "A?settings", "settings") == submit(ruleset, "A", "binding") == []
    assert drafts.text_of(ruleset) == text


def test_renaming_rewrites_every_use_and_nothing_else(shop, submit):
    assert submit(shop, "Order?edit=Total", "editing", name="Sum", keep_place=False) == []
    assert submit(shop, "Order?settings", "settings", name="Sale") == []
    assert submit(shop, "constants?edit=Large", "editing", name="Big") == []
    expected = SHOP.replace("Total:", "Sum:").replace("r.Total", "r.Sum").replace("Order", "Sale")
    assert drafts.text_of(shop) == expected.replace("Large =", "Big =").replace("> Large", "> Big")


@pytest.mark.parametrize(
    ("kind", "data"),
    [("", '{"A": {"N": 1, "B": [{"M": 2}]}}'), ("XML", '<A xmlns="urn:x"><N>1</N><B><M>2</M></B></A>')],
)
def test_renamed_things_still_read_the_same_data(make_ruleset, submit, kind, data):
    ruleset = make_ruleset(
        f"FACT A {kind}\n  N: integer\nFACT B IN A\n  M: integer\n"
        'VALUE V: integer\nRULE "r" IF true THEN V = A.N + B.M'
    )
    assert submit(ruleset, "A?edit=N", "editing", name="First") == []
    assert submit(ruleset, "B?settings", "settings", name="Inner") == []
    if kind:
        assert submit(ruleset, "A?settings", "settings", name="Outer") == []
    assert Ruleset.parse(drafts.text_of(ruleset)).run(*read_pasted(data)).values == {"V": 3}


def test_a_rename_that_an_alias_would_capture_is_refused(shop, submit):
    assert "cannot be renamed" in submit(shop, "constants?edit=Large", "editing", name="r")[0]
    assert drafts.text_of(shop) == SHOP


def test_a_new_type_for_a_member_warns_of_the_rule_that_it_breaks(shop, signed_in):
    fields = {"form": "editing", "name": "Total", "type": "text"}
    answer = signed_in.post(url_of(shop, "Order?edit=Total"), fields)
    assert [message.level_tag for message in get_messages(answer.wsgi_request)] == ["success", "warning"]


def test_binding_properties_reach_the_text_and_the_columns(shop, submit):
    assert submit(shop, "Order", "binding", instances=500, selectivity="12.5", side_effects=["Total"]) == []
    order = shop.facts.get(name="Order")
    assert "FACT Order INSTANCES 500 SELECTIVITY 12.5%\n  Total: decimal SIDE EFFECTS" in order.text
    assert (order.instances, order.selectivity, order.members.get(name="Total").side_effects) == (
        500,
        12.5,
        True,
    )
    assert submit(shop, "Order", "binding", instances="", selectivity="", side_effects=[]) == []
    assert drafts.text_of(shop) == SHOP


def test_a_class_has_methods_and_its_members_have_side_effects_until_unticked(make_ruleset, submit):
    ruleset = make_ruleset("FACT Account CLASS\n  balance: decimal\n")
    assert submit(ruleset, "Account", "adding_method", name="charge", parameters=["decimal"]) == []
    assert submit(ruleset, "Account", "binding", side_effects=["charge"]) == []
    assert drafts.text_of(ruleset) == "FACT Account CLASS\n  balance: decimal CACHED\n  charge(decimal)\n"


def test_a_member_takes_a_phrase_and_a_range(shop, submit):
    fields = {"name": "Adult", "type": "list of integer", "is_range": True}
    assert "two ends" in submit(shop, "constants", "adding", value="18", **fields)[0]
    assert submit(shop, "constants", "adding", value="18, 99", **fields) == []
    assert (
        submit(shop, "Order", "adding", name="Age", type="integer", choices="Adult", phrase="the age") == []
    )
    assert "CONST Adult = BETWEEN 18 AND 99" in drafts.text_of(shop)
    assert 'Age: integer IN Adult PHRASE "the age"' in drafts.text_of(shop)


def test_run_options_are_added_changed_and_taken_out(shop, signed_in):
    def options_after(**fields):
        signed_in.post(url_of(shop, "options"), fields)
        return list(shop.others.exclude(keyword="CONST").values_list("text", flat=True))

    assert options_after(limit=50, explicit=True) == ["LIMIT 50 FIRINGS", "CHAINING EXPLICIT"]
    assert options_after(limit=9, **{"initial-limit": 50, "initial-explicit": True}) == ["LIMIT 9 FIRINGS"]
    assert options_after(limit="", **{"initial-limit": 9}) == []


def test_a_colleagues_change_is_shown_and_then_kept(shop, signed_in, ben):
    url, order = url_of(shop, "Order?edit=Country"), shop.facts.get(name="Order")
    fields = {
        "form": "editing",
        "name": "Country",
        "type": "text",
        "default": "FR",
        "revision": order.revision,
    }
    drafts.save(order, order.text + "\n  Theirs: date", ben)
    form = signed_in.post(url, fields).context["editing"]
    assert form.conflict.by == "ben"
    assert "FR" not in drafts.text_of(shop)
    signed_in.post(url, fields | {"revision": form["revision"].value()})
    assert 'Country: text DEFAULT "FR"\n  Theirs: date' in drafts.text_of(shop)


@pytest.mark.parametrize(
    ("target", "users"),
    [("Order", ["Rush", "Large"]), ("Order/Total", ["Large"]), ("Rush", ["Large"])],
)
def test_deleting_shows_the_uses_first(shop, signed_in, target, users):
    row = shop.facts.get(name=target.partition("/")[0])
    url = url_of(shop, f"uses/{row.pk}/{target}")
    assert [user.name for user, _ in signed_in.get(url).context["users"]] == users
    assert drafts.text_of(shop) == SHOP
    signed_in.post(url, {"revision": row.revision})
    declared = [*shop.facts.values_list("name", flat=True), *shop.members.values_list("name", flat=True)]
    assert target.rpartition("/")[2] not in declared


def test_a_viewer_sees_the_explorer_and_changes_nothing(shop, client, user_in):
    client.force_login(user_in("viewer"))
    page = client.get(url_of(shop, "Order")).text
    assert "Total" in page and "Add a member" not in page
    assert (
        client.post(url_of(shop, "Order"), {"form": "adding", "name": "N", "type": "text"}).status_code == 403
    )
    assert client.get(url_of(shop, "sample")).status_code == 403


def test_declarations_with_mistakes_do_not_stop_the_others_from_being_edited(make_ruleset, submit, signed_in):
    ruleset = make_ruleset(
        "FACT A EXTENDS A, Gone\n  X: txet\nFACT A\nFACT B IN\nCONST C = Gone\nFACT D IN D\n"
    )
    for fact in ruleset.facts.all():
        assert signed_in.get(url_of(ruleset, f"types/{fact.pk}?settings"), follow=True).status_code == 200
    assert "fact type B" in signed_in.get(url_of(ruleset, "constants?edit=C")).text
    assert submit(ruleset, "A?edit=X", "editing", type="text") == []
    assert "X: text" in drafts.text_of(ruleset)


def test_a_prefix_is_used_only_where_a_path_names_it(make_ruleset, signed_in):
    ruleset = make_ruleset("""NAMESPACE o = "urn:o"
FACT Purchase XML AT "/po:Order[@kind = 'o:x']"
FACT Offer XML
  Total: decimal AT "o:Total"
NAMESPACE po = "urn:po"
""")
    url = f"/rulesets/test/facts/uses/{ruleset.others.get(name='o').pk}/o/"
    assert [row.name for row, _ in signed_in.get(url).context["users"]] == ["Offer"]
