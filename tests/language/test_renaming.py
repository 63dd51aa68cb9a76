from engine.language.checker import check_text
from engine.language.parser import parse
from engine.language.uses import find_uses, rename

TEXT = """\
FACT Person
  Id: text  # Id
FACT Staff EXTENDS Person
FACT Badge IN Staff
  Id: text
  Person: text
CONST Boss = "Person.Id"
ACTION Greet(Person)
RULE "Alias" FOR p: Staff IF p.Id = Boss   AND EXISTS(p: Badge WHERE p.Id = p.Person)
THEN Update(p.Id)
RULE "Copy" IF Staff.Id != "" THEN Assert new Badge(Staff)
Assert new Person(Id = "1")
RULE "Plain" IF true THEN Greet(Person); RetractByType(Person)"""


def renamed(*target, text=TEXT):
    declarations = parse(text).declarations
    texts = rename(declarations, *target)
    return "\n".join(texts.get(index, node.source) for index, node in enumerate(declarations))


def test_a_type_is_renamed_everywhere_but_in_texts_and_members():
    expected = (
        TEXT.replace(" Person\n", " Human\n")
        .replace("(Person)", "(Human)")
        .replace("new Person", "new Human")
    )
    assert renamed("Person", None, "Human") == expected
    check_text(expected)


def test_constants_and_actions_are_renamed_too():
    assert renamed("Boss", None, "Chief") == TEXT.replace("Boss", "Chief")
    assert renamed("Greet", None, "Wave") == TEXT.replace("Greet", "Wave")


def test_a_member_is_followed_through_inheritance_aliases_and_copies():
    text = renamed("Staff", "Id", "Key")
    assert [line for line in text.splitlines() if line not in TEXT] == [
        "  Key: text  # Id",
        'RULE "Alias" FOR p: Staff IF p.Key = Boss   AND EXISTS(p: Badge WHERE p.Id = p.Person)',
        "THEN Update(p.Key)",
        'RULE "Copy" IF Staff.Key != "" THEN Assert new Badge(Staff, Id = Staff.Key)',
        'Assert new Person(Key = "1")',
    ]
    check_text(text)


def test_a_copy_into_the_renamed_member_goes_on():
    assert "Assert new Badge(Staff, Key = Staff.Id)" in renamed("Badge", "Id", "Key")


def test_a_new_name_starts_no_copy():
    assert "Badge(Staff, Id = Staff.Person, Person = null)" in renamed("Person", "Id", "Person")


def test_a_rule_that_does_not_parse_is_renamed_as_far_as_can_be_told():
    text = 'FACT A\n  N: text\nRULE "r" IF A.N = B.N + B.A THEN'
    assert renamed("A", "N", "M", text=text).endswith("A.M = B.N + B.A THEN")
    assert renamed("A", None, "Z", text=text).endswith("Z.N = B.N + B.A THEN")


def test_uses_include_the_rules_that_only_copy_a_member():
    uses = find_uses(parse(TEXT).declarations, "Badge", "Id")
    assert [use.declaration.name for use in uses] == ["Badge", "Alias", "Copy"]
