"""Reads a file of tests, which is YAML or JSON."""

from typing import Any

from engine.errors import InputError, RulesError, did_you_mean
from engine.facts.convert import Unfit, converter, shown
from engine.flows.document import Node, read_document
from engine.language.types import Scalar
from engine.testing.calls import read_call
from engine.testing.model import Answer, Expectations, SavedTest, fault_in_name
from engine.testing.places import read_place
from engine.testing.writing import tests_text

SUFFIX = ".tests.yaml"
MAX_LENGTH = 16 * 2**20


def read_tests(text: str) -> list[SavedTest]:
    """Raises RulesError at the first mistake."""
    root = read_document(text, "set of tests", MAX_LENGTH)
    if not isinstance(root.value, dict):
        raise _mistake(root, "A file of tests starts with the line tests:, and lists them under it.")
    tests: dict[str, SavedTest] = {}
    for node in _items(_fields(root, ("tests",), "tests")["tests"]):
        test = _test(node)
        if tests.setdefault(test.name, test) is not test:
            raise _mistake(node, f"Two tests are named {shown(test.name)}.")
    return list(tests.values())


def check_test(test: SavedTest) -> None:
    """For one that did not come from a file. Raises InputError where a file could not hold it."""
    try:
        read_tests(tests_text([test]))
    except RulesError as error:
        raise InputError(error.problems[0].message) from None


def _test(node: Node) -> SavedTest:
    fields = _fields(node, SavedTest.__struct_fields__, "name", "expect")
    name = _text(fields["name"])
    if fault := fault_in_name(name):
        raise _mistake(fields["name"], fault)
    return SavedTest(
        name=name,
        skip=_text(fields.get("skip")),
        recorded=bool(_scalar(fields.get("recorded"), Scalar.BOOLEAN)),
        now=_scalar(fields.get("now"), Scalar.DATETIME),
        facts=[_fact(each) for each in _items(fields.get("facts"))],
        answers=[_answer(each) for each in _items(fields.get("answers"))],
        expect=_expectations(fields["expect"]),
    )


def _fact(node: Node) -> Any:
    if not isinstance(node.value, dict | str):
        raise _mistake(node, "Facts are a mapping, such as Order: {Total: 10}, or an XML document as text.")
    return _data(node)


def _answer(node: Node) -> Answer:
    fields = _fields(node, Answer.__struct_fields__, "function", "returns")
    args = [_data(each) for each in _items(fields["args"])] if "args" in fields else None
    return Answer(function=_text(fields["function"]), args=args, returns=_data(fields["returns"]))


def _expectations(node: Node) -> Expectations:
    fields = _fields(node, Expectations.__struct_fields__)
    values = _mapping(fields["values"]) if "values" in fields else {}
    calls = _items(fields.get("calls"))
    written = [(read_place, value.key or value) for value in values.values()]
    for read, part in (*written, *((read_call, call) for call in calls)):
        try:
            read(_text(part))
        except InputError as error:
            raise _mistake(part, str(error)) from None
    expect = Expectations(
        values={place: _data(value) for place, value in values.items()},
        fired=list(map(_text, _items(fields.get("fired")))),
        not_fired=list(map(_text, _items(fields.get("not_fired")))),
        calls=list(map(_text, calls)) if "calls" in fields else None,
        error=_text(fields.get("error")),
    )
    if expect.error and (expect.values or expect.calls):
        raise _mistake(
            fields["error"], "A run that fails leaves no values or calls, so expect one or the other."
        )
    return expect


def _fields(node: Node, known: tuple[str, ...], *required: str) -> dict[str, Node]:
    """A mistyped key must not let a test pass with less checked."""
    fields = _mapping(node)
    for key, child in fields.items():
        if key not in known:
            advice = did_you_mean(key, known) or f" It takes {', '.join(known)}."
            raise _mistake(child.key or child, f"There is no key {shown(key)} here.{advice}")
    for key in required:
        if key not in fields:
            raise _mistake(node, f"The key {key} is missing here.")
    return fields


def _mapping(node: Node) -> dict[str, Node]:
    if not isinstance(node.value, dict):
        raise _mistake(node, "Expected a mapping of keys to values here.")
    return node.value


def _items(node: Node | None) -> list[Node]:
    """A list of one may leave out its dash."""
    if node is None or node.value is None:
        return []
    return node.value if isinstance(node.value, list) else [node]


def _text(node: Node | None) -> str:
    if node and isinstance(node.value, dict | list):
        raise _mistake(
            node, "Expected a text here. Put one that holds a colon or a bracket in single quotes."
        )
    return node.text if node and node.value is not None else ""


def _scalar(node: Node | None, type: Scalar) -> Any:
    try:
        return converter(type)(_text(node))
    except Unfit as cause:
        raise _mistake(node or Node(None, 1, 1), f"This does not fit: {cause}.") from None


def _data(node: Node) -> Any:
    if isinstance(node.value, dict):
        return {key: _data(child) for key, child in node.value.items()}
    return list(map(_data, node.value)) if isinstance(node.value, list) else node.value


def _mistake(node: Node, message: str) -> RulesError:
    return RulesError([node.problem(message)])
