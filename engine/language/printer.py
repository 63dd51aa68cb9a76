"""Writes the rule model as text, in one layout. Parsing that text gives the same model and comments."""

import re
from collections.abc import Iterable, Iterator

from engine.language import model as m
from engine.language import words
from engine.language.comments import tests_of
from engine.language.tables.grid import row_lines

WIDTH = 100
INDENT = "  "

# A backslash is doubled only where it would otherwise start an escape.
_NEEDS_ESCAPE = re.compile(r'["\n\r\t]|\\(?=["\\nrt\n\r\t]|\Z)')
_ESCAPES = {'"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t", "\\": "\\\\"}


def quote(text: str) -> str:
    return f'"{_NEEDS_ESCAPE.sub(lambda found: _ESCAPES[found[0]], text)}"'


def print_ruleset(ruleset: m.Ruleset) -> str:
    parts: list[str] = []
    previous = None
    for declaration in ruleset.declarations:
        text = print_declaration(declaration)
        # One-line declarations of one kind stand together.
        kind = None if "\n" in text or isinstance(declaration, m.Remark) else type(declaration)
        if parts and (kind is None or kind is not previous):
            parts.append("\n")
        parts += text, "\n"
        previous = kind
    return "".join(parts)


def print_declaration(declaration: m.Declaration) -> str:
    if isinstance(declaration, m.Broken):
        return declaration.source
    heading, *body = _lines(declaration)
    lines = [*_commented(declaration, heading), *body, *declaration.below]
    return "\n".join(filter(None, lines))


def _commented(node: m.Node, line: str, indent: str = "") -> list[str]:
    return [indent + text for text in (*node.above, f"{line}  {node.beside}" if node.beside else line)]


def _spaced(*parts: object) -> str:
    return " ".join([part for part in parts if part and isinstance(part, str)])


def _listed(nodes: Iterable[m.Expression]) -> str:
    return ", ".join(map(print_expression, nodes))


def _lines(node: m.Declaration) -> list[str]:
    match node:
        case m.Rule():
            return [_rule_heading(node), *_condition_lines(node.condition), *_action_lines(node.actions)]
        case m.Fact():
            members = [line for each in node.members for line in _commented(each, _member(each), INDENT)]
            return [_fact_heading(node), *members]
        case m.Table():
            return [_rule_heading(node), *row_lines(node)]
        case m.Data():
            return [f"DATA {node.name}", *row_lines(node)]
        case m.Value():
            member = m.Member(node.name, node.type, None, node.default, node.optional, None, node.sensitive)
            member.choices, member.phrase = node.choices, node.phrase
            return [f"VALUE {_member(member)}"]
        case m.Const():
            return _constant_lines(node)
        case m.Function():
            return [_spaced("FUNCTION" if node.result else "ACTION", _signature(node), _phrase(node))]
        case m.Title():
            return [_versioned("VOCABULARY" if node.vocabulary else "RULESET", node.text, node.version)]
        case m.Use():
            return [_versioned("USE", node.name, node.version)]
        case m.Limit():
            return [f"LIMIT {node.firings} FIRINGS"]
        case m.Chaining():
            return ["CHAINING EXPLICIT"]
        case m.Repeats():
            return ["REPEATS FIRST"]
        case m.Namespace():
            return [f"NAMESPACE {node.name} = {quote(node.uri)}"]
    return [""]


def _versioned(keyword: str, name: str, version: str | None) -> str:
    return _spaced(keyword, quote(name), version and f"VERSION {version}")


def _phrase(node: m.Const | m.Fact | m.Function | m.Member | m.Method) -> str:
    return node.phrase and f"PHRASE {quote(node.phrase)}"


def _constant_lines(node: m.Const) -> list[str]:
    if node.is_range and isinstance(node.value, m.List):
        ends = " AND ".join([print_operand(end, words.SUM) for end in node.value.items])
        return [_spaced(f"CONST {node.name} = BETWEEN {ends}", _phrase(node))]
    line = _spaced(f"CONST {node.name} = {print_expression(node.value)}", _phrase(node))
    if not isinstance(node.value, m.List) or _fits(line, node.value.items):
        return [line]
    items = [_commented(item, f"{print_expression(item)},", INDENT) for item in node.value.items]
    return [
        f"CONST {node.name} = [",
        *(line for lines in items for line in lines),
        _spaced("]", _phrase(node)),
    ]


def _fits(line: str, parts: Iterable[m.Node]) -> bool:
    return len(line) <= WIDTH and not any(part.above or part.beside for part in parts)


def _fact_heading(node: m.Fact) -> str:
    return _spaced(
        f"FACT {node.name}",
        node.kind,
        node.bases and f"EXTENDS {_listed(node.bases)}",
        node.parent and f"IN {node.parent.name}",
        node.path and f"AT {quote(node.path.value)}",
        node.instances is not None and f"INSTANCES {node.instances}",
        node.selectivity and f"SELECTIVITY {node.selectivity}%",
        _phrase(node),
    )


def _signature(node: m.Function | m.Method) -> str:
    return f"{node.name}({_listed(node.parameters)})" + (f": {node.result.name}" if node.result else "")


def _member(node: m.Member | m.Method) -> str:
    caching = {True: "SIDE EFFECTS", False: "CACHED", None: ""}[node.side_effects]
    if isinstance(node, m.Method):
        return _spaced(_signature(node), node.path and f"AT {quote(node.path.value)}", caching, _phrase(node))
    return _spaced(
        f"{node.name}: {node.type.name}",
        node.choices and f"IN {node.choices.name}",
        node.path and f"AT {quote(node.path.value)}",
        node.default and f"DEFAULT {print_operand(node.default, words.SUM)}",
        node.optional and "OPTIONAL",
        caching,
        node.sensitive and "SENSITIVE",
        _phrase(node),
        node.setting and f"SETTING {quote(node.setting)}",
    )


def _rule_heading(node: m.Rule | m.Table) -> str:
    return _spaced(
        f"RULE {quote(node.name)}" if isinstance(node, m.Rule) else f"TABLE {quote(node.name)} {node.policy}",
        node.priority and f"PRIORITY {node.priority}",
        isinstance(node, m.Rule) and node.newest_first and "NEWEST FIRST",
        isinstance(node, m.Rule) and node.group is not None and f"GROUP {quote(node.group)}",
        not node.enabled and "DISABLED",
        node.bindings and f"FOR {', '.join(map(print_binding, node.bindings))}",
    )


def _condition_lines(condition: m.Expression) -> Iterator[str]:
    line = f"IF {print_expression(condition)}"
    if _fits(line, tests_of(condition)):
        yield line
    elif isinstance(condition, m.Logic):
        for index, operand in enumerate(condition.operands):
            yield from _test_lines(operand, *((f"{condition.operator} ", INDENT) if index else ("IF ", "")))
    else:
        yield from _test_lines(condition, "IF ", "")


def _test_lines(node: m.Expression, lead: str, indent: str) -> Iterator[str]:
    line = lead + print_operand(node, words.NOT)
    group = node.operand if isinstance(node, m.Not) else node
    if not isinstance(group, m.Logic) or _fits(indent + line, tests_of(node)):
        yield from _commented(node, line, indent)
        return
    yield f"{indent}{lead}{'' if group is node else 'NOT '}("
    for index, operand in enumerate(group.operands):
        yield from _test_lines(operand, f"{group.operator} " if index else "", indent + INDENT)
    yield f"{indent})"


def _action_lines(actions: tuple[m.Action, ...]) -> list[str]:
    if not actions:
        return ["THEN Nothing"]
    if len(actions) == 1 and not actions[0].above:
        return _commented(actions[0], f"THEN {print_action(actions[0])}")
    return [
        "THEN",
        *(line for action in actions for line in _commented(action, print_action(action), INDENT)),
    ]


def print_action(node: m.Action) -> str:
    match node:
        case m.Assign(target, value):
            return f"{print_expression(target)} = {print_operand(value, words.SUM)}"
        case m.Append(target, value):
            return f"Append({_listed([target, value])})"
        case m.Create(fact_type, arguments, parent):
            creation = f"Assert new {fact_type.name}({', '.join(map(_argument, arguments))})"
            return _spaced(creation, parent and f"IN {parent.name}")
        case m.Control(verb, targets):
            return f"{verb}({_listed(targets)})" if targets else verb
    return print_expression(node)


def _argument(node: m.Argument) -> str:
    value = print_operand(node.value, words.SUM)
    return value if node.member is None else f"{node.member} = {value}"


def print_binding(node: m.Binding) -> str:
    return _spaced(node.alias and f"{node.alias}:", node.type.name, node.parent and f"IN {node.parent.name}")


def _level(node: m.Expression) -> int:
    match node:
        case m.Logic():
            return words.OR if node.operator == "OR" else words.AND
        case m.Not():
            return words.NOT
        case m.Comparison():
            return words.COMPARISON
        case m.Arithmetic():
            return words.SUM if node.operators[0] in ("+", "-") else words.PRODUCT
        case m.Negative():
            return words.SIGN
    return words.ATOM


def print_operand(node: m.Expression, loosest: int) -> str:
    """In brackets if it binds more loosely than that."""
    text = print_expression(node)
    return f"({text})" if _level(node) < loosest else text


def print_expression(node: m.Expression) -> str:
    """On one line, without comments."""
    match node:
        case m.Access():
            return f"{node.owner}.{node.member}"
        case m.Name():
            return node.name
        case m.Number():
            return node.digits
        case m.Text():
            return quote(node.value)
        case m.Comparison():
            return _comparison(node)
        case m.Logic():
            return f" {node.operator} ".join([print_operand(each, words.NOT) for each in node.operands])
        case m.Arithmetic():
            first, *others = [print_operand(each, _level(node) + 1) for each in node.operands]
            return first + "".join(
                [f" {sign} {each}" for sign, each in zip(node.operators, others, strict=True)]
            )
        case m.Not():
            return f"NOT {print_operand(node.operand, words.SUM)}"
        case m.Negative():
            return f"-{print_operand(node.operand, words.ATOM)}"
        case m.Boolean():
            return "true" if node.value else "false"
        case m.Null():
            return "null"
        case m.List():
            return f"[{_listed(node.items)}]"
        case m.Call():
            return f"{f'{node.owner}.' if node.owner else ''}{node.name}({_listed(node.arguments)})"
        case m.Aggregate():
            value = node.value and f"{print_expression(node.value)} FOR"
            where = node.where and f"WHERE {print_expression(node.where)}"
            return f"{node.function}({_spaced(value, print_binding(node.binding), where)})"


def _comparison(node: m.Comparison) -> str:
    right = node.right
    ends = right.items if isinstance(right, m.List) and node.operator.endswith("BETWEEN") else [right]
    written = " AND ".join([print_operand(end, words.SUM) for end in ends if end])
    return _spaced(print_operand(node.left, words.SUM), node.operator, written)
