"""From the rule model to the builder's tree. Terms are left unread until their types are known."""

from typing import Literal

from composer.editor import tree as t
from engine.language import model as m
from engine.language.lexer import unquote
from engine.language.printer import print_expression
from engine.language.words import GAP

IS_TRUE, IS_FALSE = "is true", "is false"


def read_rule(rule: m.Rule) -> t.Rule:
    condition = rule.condition
    always = isinstance(condition, m.Boolean) and condition.value and not _is_commented(condition)
    return t.Rule(
        name=rule.name,
        note="\n".join(line.removeprefix("#").removeprefix(" ") for line in rule.above),
        priority=str(rule.priority),
        group=rule.group or "",
        enabled=rule.enabled,
        newest_first=rule.newest_first,
        bindings=list(map(read_range, rule.bindings)),
        condition=read_group(None if always else condition),
        steps=[step for action in rule.actions for step in _steps(action)],
        beside=rule.beside,
        below=rule.below,
    )


def _is_commented(node: m.Node) -> bool:
    return bool(node.above or node.beside)


def typed(text: str) -> str:
    """A gap shows as what was typed into it."""
    return unquote(text[1:]) if text.startswith(GAP) else text


def read_range(binding: m.Binding) -> t.Range:
    parent = binding.parent.name if binding.parent else ""
    return t.Range(typed(binding.type.name), typed(binding.alias or ""), typed(parent))


def read_group(node: m.Expression | None) -> t.Group:
    row = _row(node) if node else t.Group()
    return row if isinstance(row, t.Group) else t.Group("all", [row])


def unread(node: m.Expression, sign: m.ArithmeticOperator = "+") -> t.Term:
    return t.Term(t.Source.UNREAD, formula=print_expression(node), sign=sign)


def _row(node: m.Expression) -> t.Group | t.Test | t.Exists:
    row = _uncommented_row(node)
    holder: t.Part = row
    while isinstance(holder, t.Group):
        holder = holder.tests[0]
    if _is_commented(node):
        holder.above, holder.beside = node.above, node.beside
    return row


def _uncommented_row(node: m.Expression) -> t.Group | t.Test | t.Exists:
    match node:
        case m.Logic(operator, operands):
            return t.Group("all" if operator == "AND" else "any", list(map(_row, operands)))
        case m.Not(m.Logic(operator, operands)):
            return t.Group("not all" if operator == "AND" else "none", list(map(_row, operands)))
        case m.Not(m.Aggregate("EXISTS") as aggregate):
            return _exists("no", aggregate)
        case m.Aggregate("EXISTS" | "ALL"):
            return _exists("every" if node.value else "some", node)
        case m.Not(m.Name() | m.Access() | m.Call() as operand):
            return t.Test(unread(operand), IS_FALSE, fitted=None)
        case m.Not(operand):
            return t.Group("none", [_row(operand)])
        case m.Comparison(operator, left, m.List((lower, upper))) if operator.endswith("BETWEEN"):
            return t.Test(unread(left), operator, unread(lower), unread(upper), None)
        case m.Comparison(operator, left, right):
            test = t.Test(unread(left), operator, fitted=None)
            test.right = unread(right) if right else test.right
            return test
    return t.Test(unread(node), IS_TRUE, fitted=None)


def _exists(mode: Literal["some", "no", "every"], node: m.Aggregate) -> t.Exists:
    row = t.Exists(mode, read_range(node.binding), read_group(node.where))
    row.then = read_group(node.value) if node.value else row.then
    return row


def _steps(action: m.Action) -> list[t.Step]:
    """`Update(a, b)` is a step for each."""
    match action:
        case m.Assign(target, value) | m.Append(target, value):
            verb: t.Verb = "Set" if isinstance(action, m.Assign) else "Append"
            steps = [t.Step(verb, typed(print_expression(target)), value=unread(value))]
        case m.Create(kind, arguments, parent):
            given = [
                t.Argument(each.member or _unnamed(each.value), unread(each.value)) for each in arguments
            ]
            steps = [
                t.Step("Create", typed(kind.name), arguments=given, parent=parent.name if parent else "")
            ]
        case m.Call(name, values, owner):
            given = [t.Argument(value=unread(value)) for value in values]
            steps = [t.Step("Call", f"{owner}.{name}" if owner else typed(name), arguments=given)]
        case m.Control(written, targets):
            verb = "Assert" if written == "Reassert" else written
            steps = [t.Step(verb, typed(print_expression(each))) for each in targets] or [t.Step(verb)]
    steps[0].above, steps[-1].beside = action.above, action.beside
    for step in steps:
        step.fitted = step.verb, step.target
    return steps


def _unnamed(value: m.Expression) -> str:
    return "" if print_expression(value) == GAP else t.COPY
