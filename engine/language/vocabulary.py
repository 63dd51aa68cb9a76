"""Checks everything that a ruleset declares besides its rules."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from engine.language import model as m
from engine.language import words
from engine.language.expressions import ExpressionChecker
from engine.language.fact_types import FactTypeBuilder, declared_member
from engine.language.names import Names
from engine.language.problems import Report, refuse
from engine.language.sharing import SHARED, Expansion, heading_in
from engine.language.tables.reference import check_data
from engine.language.types import FactType

type Named = m.Fact | m.Value | m.Const | m.Function

_SETTINGS = {m.Title: "RULESET", m.Limit: "LIMIT", m.Chaining: "CHAINING", m.Repeats: "REPEATS"}
_VERBS = {verb.upper() for verb in words.VERBS}


class Vocabulary(Names):
    """Holds all that could be worked out, however many mistakes there are."""

    def __init__(self, declarations: Sequence[m.Declaration]) -> None:
        super().__init__()
        self.title: str | None = None
        self.firing_limit: int | None = None
        self.explicit_chaining = False
        self.first_of_repeats = False
        # By the declaration's id.
        self.reports: defaultdict[int, Report] = defaultdict(Report)
        self._settings: set[type] = set()
        self._named: dict[str, Named] = {}
        self._refuse_unshareable(declarations)
        self._expansion = Expansion(declarations)
        # With those of the shared vocabularies that the ruleset uses.
        self.declarations = declarations = self._expansion.declarations
        for node in declarations:
            if not isinstance(node, m.Rule):
                with self.reports[id(node)]:
                    self._register(node)
        facts = {name: node for name, node in self._named.items() if isinstance(node, m.Fact)}
        constants = {name: node for name, node in self._named.items() if isinstance(node, m.Const)}
        self.types.update({name: FactType(name) for name in facts})
        for constant in _needs_first(constants, _constants_in):
            self._resolve(constant)
        builder = FactTypeBuilder(self)
        for fact in _needs_first(
            facts, lambda node: (each.name for each in (node.parent, *node.bases) if each)
        ):
            builder.build(fact, self.reports[id(fact)])
        for node in self._named.values():
            if isinstance(node, m.Value | m.Function):
                self._resolve(node)
        for node in declarations:
            if isinstance(node, m.Data):
                with self.reports[id(node)]:
                    check_data(node, self, self.reports[id(node)])
        self._report_in_own_text()

    def _refuse_unshareable(self, declarations: Sequence[m.Declaration]) -> None:
        if (heading := heading_in(declarations)) and heading.vocabulary:
            for node in declarations:
                if not isinstance(node, (*SHARED, m.Title, m.Remark, m.Broken)):
                    message = "A vocabulary only declares names. This belongs in a ruleset that uses it."
                    self.reports[id(node)].refusals.append(refuse(node, message, code="vocabulary"))

    def _report_in_own_text(self) -> None:
        for node, refusal in self._expansion.refusals:
            self.reports[id(node)].refusals.append(refusal)
        for node, answering in self._expansion.entries:
            if node is not answering and id(node) in self.reports:
                refusals = [each for each in self.reports[id(node)].refusals if each.message]
                if isinstance(answering, m.Use):
                    refusals = [refuse(answering, f"In this vocabulary: {each.message}") for each in refusals]
                self.reports[id(answering)].refusals += refusals

    def _register(self, node: m.Declaration) -> None:
        if keyword := _SETTINGS.get(type(node)):
            if type(node) in self._settings:
                raise refuse(node, f"A ruleset has only one {keyword}.")
            self._settings.add(type(node))
        match node:
            case m.Title():
                self.title = node.text
            case m.Limit():
                self.firing_limit = node.firings
            case m.Chaining():
                self.explicit_chaining = True
            case m.Repeats():
                self.first_of_repeats = True
            case m.Namespace():
                if node.name in self.namespaces or not node.uri:
                    raise refuse(node, f"The prefix {node.name} needs exactly one namespace.")
                self.namespaces[node.name] = node.uri
            case m.Broken() if node.keyword not in ("RULE", "TABLE", "DATA"):
                self.spoilt.add(node.name)
            case m.Fact() | m.Value() | m.Const() | m.Function():
                if node.name in self._named:
                    raise refuse(node, f"The name {node.name} is already declared.", code="duplicate")
                if node.name.upper() in _unusable_names(node):
                    raise refuse(node, f"{node.name} is a word of the language. Choose another name.")
                self._named[node.name] = node
                self.phrases |= {name: phrase for name, phrase in _phrases_in(node) if phrase}

    def _resolve(self, node: m.Const | m.Value | m.Function) -> None:
        report = self.reports[id(node)]
        checker = ExpressionChecker(self, node.source, report)
        with report:
            match node:
                case m.Const():
                    self._refuse_unfixed(node)
                    self.constants[node.name] = checker.constant(
                        node.value, checker.expression(node.value), "CONST"
                    )
                    if node.is_range:
                        self._make_range(node)
                case m.Value():
                    self.values.members[node.name] = declared_member(node, checker)
                case m.Function():
                    (self.functions if node.result else self.actions)[node.name] = self.signature(node)
            return
        self.spoilt.add(node.name)

    def _make_range(self, node: m.Const) -> None:
        ends = self.constants[node.name].value
        if not isinstance(ends, tuple) or len(ends) != 2 or isinstance(ends[0], bool) or ends[0] > ends[1]:
            raise refuse(node.value, "A range goes from a number, text or date up to a higher one.")
        self.ranges.add(node.name)

    def _refuse_unfixed(self, node: m.Const) -> None:
        for name in _constants_in(node):
            if name in self._named and name not in self.constants and name not in self.spoilt:
                reason = (
                    "that leads back to itself"
                    if isinstance(self._named[name], m.Const)
                    else "it is not fixed"
                )
                raise refuse(node.value, f"A CONST cannot be made from {name}: {reason}.")


def _phrases_in(node: Named) -> Iterator[tuple[str, str]]:
    yield node.name, node.phrase
    for member in node.members if isinstance(node, m.Fact) else ():
        yield f"{node.name}.{member.name}", member.phrase
        if isinstance(member, m.Member):
            yield f"{node.name}.{member.name}=", member.setting


def _unusable_names(node: Named) -> Iterable[str]:
    """Those that could never be used, because the language reads them first."""
    if isinstance(node, m.Function):
        return words.AGGREGATES if node.result else _VERBS
    return (m.ANY_PARENT,) if isinstance(node, m.Fact) else ()


def _constants_in(node: m.Const) -> Iterator[str]:
    return (part.name for part in m.walk(node.value) if isinstance(part, m.Name))


def _needs_first[T](nodes: Mapping[str, T], needs: Callable[[T], Iterator[str]]) -> Iterator[T]:
    """Each node after those that it needs, as far as a cycle allows."""
    seen: set[str] = set()
    stack: list[tuple[T | None, Iterator[str]]] = [(None, iter(nodes))]
    while stack:
        name = next((each for each in stack[-1][1] if each in nodes and each not in seen), None)
        if name is not None:
            seen.add(name)
            stack.append((nodes[name], needs(nodes[name])))
        elif (done := stack.pop()[0]) is not None:
            yield done
