"""A rule's condition and actions in plain words, as HTML."""

from collections.abc import Iterable, Sequence

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from composer.highlighting import highlighted
from composer.phrases import Phrase, worded
from engine.language import model as m
from engine.language.names import Names
from engine.language.printer import print_expression
from engine.language.tables.cells import headings_of
from engine.wording import counted

# A list of rules is for skimming: the rule's own page has the rest.
MOST_ITEMS = 12
LONGEST_TERM = 200

COMPARISONS = {
    "=": "is",
    "!=": "is not",
    "<": "is less than",
    "<=": "is at most",
    ">": "is more than",
    ">=": "is at least",
    "IS NULL": "is missing",
    "IS NOT NULL": "is present",
    "IN": "is one of",
    "NOT IN": "is none of",
    "BETWEEN": "is between",
    "NOT BETWEEN": "is not between",
    "CONTAINS": "contains",
    "NOT CONTAINS": "does not contain",
    "STARTS WITH": "starts with",
    "NOT STARTS WITH": "does not start with",
    "ENDS WITH": "ends with",
    "NOT ENDS WITH": "does not end with",
    "MATCHES": "matches",
    "NOT MATCHES": "does not match",
}
_POLICIES = {"FIRST": "the first that matches", "UNIQUE": "the one that matches", "ALL": "each that matches"}
_AGGREGATES = {"SUM": "sum of", "MIN": "lowest", "MAX": "highest", "AVG": "average"}
_VERBS = {
    "Assert": "assert {} again",
    "Reassert": "assert {} again",
    "Update": "update {}",
    "Retract": "retract {}",
    "RetractByType": "retract every {}",
    "Clear": "retract every fact",
    "Halt": "end the run",
}


def sentence(rule: m.Rule | m.Table, names: Names | None = None) -> SafeString:
    """With `names`, what has a phrase reads as that."""
    if isinstance(rule, m.Table):
        return _table(rule)
    rule = worded(rule, names) if names and names.phrases else rule
    actions = _listed(map(_action, rule.actions), "and") or "do nothing"
    if isinstance(rule.condition, m.Boolean) and rule.condition.value:
        words = format_html("<b>Always</b> {}.", actions)
    else:
        words = format_html("<b>If</b> {}, <b>then</b> {}.", _test(rule.condition), actions)
    if rule.bindings:
        return format_html("For each {}: {}", _listed(map(_binding, rule.bindings), "and"), words)
    return words


def _table(table: m.Table) -> SafeString:
    columns = [(each.role, each.formula.text) for each in headings_of(table) if each and each.formula]
    tested, changed = (
        _listed([_term(text) for role, text in columns if role == wanted], "and") for wanted in ("IF", "THEN")
    )
    return format_html(
        "<b>Look up</b> {} in {}, <b>then</b> set {} from {}.",
        tested or "nothing",
        counted(len(table.rows), "row"),
        changed or "nothing",
        _POLICIES[table.policy],
    )


def _test(node: m.Expression) -> SafeString:
    match node:
        case m.Logic(operator=operator, operands=operands):
            return _joined([_grouped(operand) for operand in operands], f" {operator.lower()} ")
        case m.Not(operand=m.Aggregate(function="EXISTS") as exists):
            return format_html("there is no {}", _range(exists))
        case m.Not(operand=m.Name() | m.Access() as flag):
            return format_html("{} is false", _value(flag))
        case m.Not(operand=operand):
            return format_html("not ({})", _test(operand))
        case m.Aggregate(function="EXISTS"):
            return format_html("there is some {}", _range(node))
        case m.Aggregate(function="ALL", value=value) if value:
            return format_html("{} for every {}", _grouped(value), _range(node))
        case m.Comparison():
            return format_html("{} {}{}", _value(node.left), COMPARISONS[node.operator], _right_side(node))
        case Phrase():
            return _value(node)
        case m.Name() | m.Access():
            return format_html("{} is true", _value(node))
    return _value(node)


def _grouped(node: m.Expression) -> SafeString:
    """In brackets wherever the words alone would not show where it ends."""
    open_ended = isinstance(node, m.Logic) or any(
        isinstance(part, m.Aggregate) and part.where for part in (node, *m.children(node))
    )
    return format_html("({})", _test(node)) if open_ended else _test(node)


def _right_side(node: m.Comparison) -> str:
    match node.right:
        case None:
            return ""
        case m.List(items=items) if items:
            return format_html(
                " {}", _joined(list(map(_value, items)), " and " if "BETWEEN" in node.operator else ", ")
            )
    return format_html(" {}", _value(node.right))


def _value(node: m.Expression) -> SafeString:
    match node:
        case Phrase():
            return format_html('<span class="term" title="{}">{}</span>', node.stands_for, node.name)
        case m.Aggregate(function="COUNT"):
            return format_html("the number of {}", _range(node))
        case m.Aggregate(function=function, value=value) if value and function in _AGGREGATES:
            return format_html("the {} {} over every {}", _AGGREGATES[function], _value(value), _range(node))
    return _term(print_expression(node))


def _term(text: str) -> SafeString:
    shown = Truncator(text).chars(LONGEST_TERM) if len(text) > LONGEST_TERM else text
    return format_html('<span class="term">{}</span>', highlighted(shown))


def _range(node: m.Aggregate) -> SafeString:
    binding = _binding(node.binding)
    return format_html("{} where {}", binding, _test(node.where)) if node.where else binding


def _binding(node: m.Binding) -> SafeString:
    words = format_html("{} {}", _value(node.type), _term(node.alias)) if node.alias else _value(node.type)
    if node.parent is None:
        return words
    return format_html(
        "{} in {}", words, "any parent" if node.parent.name == m.ANY_PARENT else _value(node.parent)
    )


def _action(node: m.Action | Phrase) -> SafeString:
    match node:
        case Phrase():
            return _value(node)
        case m.Assign(target=target, value=value):
            return format_html("set {} to {}", _value(target), _value(value))
        case m.Append(target=target, value=value):
            return format_html("add {} to {}", _value(value), _value(target))
        case m.Create(type=kind, arguments=arguments, parent=parent):
            given = [_argument(argument) for argument in arguments]
            inside = [format_html("in {}", _value(parent))] if parent else []
            return format_html("assert a new {}", _joined([_value(kind), *given, *inside], " "))
        case m.Control(verb=verb, targets=targets):
            return format_html(_VERBS[verb], _listed(map(_value, targets), "and"))
    return format_html("call {}", _value(node))


def _argument(node: m.Argument) -> SafeString:
    if node.member is None:
        return format_html("from {}", _value(node.value))
    return format_html("with {} = {}", _term(node.member), _value(node.value))


def _listed(parts: Iterable[SafeString], conjunction: str) -> SafeString:
    listed = list(parts)
    if not 1 < len(listed) <= MOST_ITEMS:
        return _joined(listed, ", ")
    return format_html("{} {} {}", _joined(listed[:-1], ", "), conjunction, listed[-1])


def _joined(parts: Sequence[SafeString], separator: str) -> SafeString:
    shown = format_html_join(separator, "{}", ((part,) for part in parts[:MOST_ITEMS]))
    hidden = len(parts) - MOST_ITEMS
    return (
        format_html("{} {} {} more", shown, separator.strip(", ") or "and", f"{hidden:,}")
        if hidden > 0
        else shown
    )
