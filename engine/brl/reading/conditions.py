"""Reads one test of a condition."""

from engine.brl import dotnet, operators
from engine.brl.elements import NotUnderstood, child, parts, tag
from engine.brl.reading.terms import Term, alike
from engine.brl.reading.values import ValueReader, operation
from engine.facts.xml_paths import Element
from engine.language import model as m

_COMPARISONS = operators.by_name(operators.COMPARISONS)


def read_test(values: ValueReader, element: Element) -> m.Expression:
    name = operation(element)
    if name in _COMPARISONS:
        left, right = values.operands(element, 2)
        if name in ("after", "before"):
            return m.Comparison(_COMPARISONS[name], *_moments(left, right))
        return _comparison(values, _COMPARISONS[name], left, right)
    match name:
        case "between" | "range":
            terms = values.operands(element, 3)
            value, *ends = _moments(*terms) if name == "between" else _ordered(*terms)
            return m.Comparison("BETWEEN", value, m.List(tuple(ends)))
        case "match":
            # The composer lists the pattern first.
            pattern, text = values.operands(element, 2)
            if child(element, "input") is parts(element)[0]:
                pattern, text = text, pattern
            return m.Comparison("MATCHES", text.converted(dotnet.STRING), pattern.converted(dotnet.STRING))
        case "exists":
            return _presence(values, "IS NOT NULL", values.operands(element, 1)[0])
        case "predicate":
            return values.operands(element, 1)[0].converted(dotnet.BOOLEAN)
    if tag(element) == "compare":
        raise NotUnderstood(f"The comparison “{element.get('operator', '')}” is unknown")
    return values.term(element).converted(dotnet.BOOLEAN)


def _comparison(values: ValueReader, operator: str, left: Term, right: Term) -> m.Expression:
    if operator not in ("=", "!="):
        return m.Comparison(operator, *_ordered(left, right))
    if isinstance(left.node, m.Null) or isinstance(right.node, m.Null):
        tested = right if isinstance(left.node, m.Null) else left
        return _presence(values, "IS NULL" if operator == "=" else "IS NOT NULL", tested)
    if left.spelling is not None and left.node == right.node:
        return m.Boolean(operator == "=")
    return m.Comparison(operator, *alike(left, right))


def _presence(values: ValueReader, operator: str, term: Term) -> m.Expression:
    if term.fact and isinstance(term.node, m.Name):
        # A rule is only tried on facts that are there.
        values.needed.append(term.node.name)
        return m.Boolean(operator == "IS NOT NULL")
    if term.member:
        term.member.may_be_missing = True
        term.member.valued -= 1
    return m.Comparison(operator, term.node)


def _ordered(*terms: Term) -> list[m.Expression]:
    untold = not any(each.as_argument.known for each in terms)
    for each in terms:
        if untold or each.type == dotnet.BOOLEAN:
            each.hint(dotnet.DECIMAL)
    return alike(*terms)


def _moments(*terms: Term) -> list[m.Expression]:
    return [each.converted(dotnet.DATETIME) for each in terms]
