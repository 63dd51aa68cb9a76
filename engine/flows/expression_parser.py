"""The text of an expression as a tree."""

import re
from collections.abc import Callable, Collection, Iterator
from decimal import Decimal
from typing import NamedTuple

from engine.errors import InputError, closest, did_you_mean
from engine.flows import expressions as e
from engine.flows.data import read_json
from engine.flows.functions import FUNCTIONS

MAX_NESTING = 32
VARIABLES = ("Input", "Output", "Item", "Global", "Context")

_TOKEN = re.compile(
    r"""\s*+(?:
        (?P<number>[0-9]{1,100}(?:\.[0-9]{1,100})?(?:[eE][-+]?[0-9]{1,2})?(?![0-9]))
      | (?P<string>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`]*+`)
      | (?P<variable>\$\w*)
      | (?P<key>\.\w[\w-]*)
      | (?P<word>\w+)
      | (?P<sign>[=!<>]=|&&|\|\||.)
      | (?P<end>\Z))""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPES = re.compile(r'(?:\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})+|\\\'')
_CONSTANTS = {"true": True, "false": False, "null": None}
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "in")
_WHERE_KNOWN = {
    "Output": "only in OutputConstructor and GlobalConstructor",
    "Item": "only in a Map's ItemConstructor; its Processor gets the item as $Input",
}
_ADVICE = {
    "=": "Write == to compare.",
    "and": "Write && for and.",
    "or": "Write || for or.",
    "+": "There is no +: use intAdd or format.",
    **dict.fromkeys("\"'`", "This string is never closed."),
    **dict.fromkeys("“”\u2018\u2019", "Use straight quotes, not curly ones."),
}


class Token(NamedTuple):
    kind: str
    text: str
    start: int


class Mistake(Exception):
    def __init__(self, message: str, token: Token, suggestion: str | None = None) -> None:
        super().__init__(message)
        self.token, self.suggestion = token, suggestion


def parse_expression(text: str, variables: Collection[str]) -> tuple[e.Expression, list[e.Globals]]:
    """The tree, and each use of $Global in it. Raises Mistake."""
    parser = _Parser(text, variables)
    tree = parser.either()
    if parser.token.kind != "end":
        raise parser.unexpected("the end of the expression")
    return tree, list(parser.globals.values())


class _Parser:
    def __init__(self, text: str, variables: Collection[str]) -> None:
        self.text, self.variables = text, variables
        self.tokens = _TOKEN.finditer(text)
        self.token = Token("", "", 0)
        self.depth = 0
        # By the identity of their path's start, so that one can be narrowed later.
        self.globals: dict[int, e.Globals] = {}
        self.advance()

    def advance(self) -> Token:
        taken = self.token
        if found := next(self.tokens, None):
            kind = found.lastgroup or ""
            self.token = Token(kind, found[kind], found.start(kind))
        return taken

    def accept(self, *signs: str) -> str:
        return self.advance().text if self.token.text in signs else ""

    def expect(self, sign: str) -> None:
        if not self.accept(sign):
            raise self.unexpected(sign)

    def unexpected(self, wanted: str) -> Mistake:
        found = self.token.text[:40] or "nothing"
        return Mistake(_ADVICE.get(found) or f"Expected {wanted}, but found {found}.", self.token)

    def either(self) -> e.Expression:
        return self._run("||", any, lambda: self._run("&&", all, self._comparison))

    def _run(
        self, sign: str, combine: Callable[[Iterator[bool]], bool], operand: Callable[[], e.Expression]
    ) -> e.Expression:
        operands = [operand()]
        while self.accept(sign):
            operands.append(operand())
        return e.Logic(combine, tuple(operands)) if len(operands) > 1 else operands[0]

    def _comparison(self) -> e.Expression:
        left = self._unary()
        if not (sign := self.accept(*_COMPARISONS)):
            return left
        right = self._unary()
        return e.Comparison(sign, left, self._looked_up(right, left) if sign == "in" else right)

    def _unary(self) -> e.Expression:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Mistake(f"The expression is nested more than {MAX_NESTING} deep.", self.token)
        sign = self.accept("!", "-")
        tree = (e.Not if sign == "!" else e.Negative)(self._unary()) if sign else self._path()
        self.depth -= 1
        return tree

    def _path(self) -> e.Expression:
        begin = self.token.start
        start = self._primary()
        steps: list[e.Expression] = []
        while self.token.kind == "key" or self.token.text == "[":
            if self.accept("["):
                steps.append(self.either())
                self.expect("]")
            else:
                steps.append(e.Literal(self.advance().text[1:]))
        if isinstance(start, e.Globals):
            start = e.Globals(_literal_key(steps[0]) if steps else None)
            self.globals[id(start)] = start
        elif not steps and not isinstance(start, e.Variable):
            return start
        return e.Path(start, tuple(steps), self.text[begin : self.token.start].strip()[:200])

    def _looked_up(self, container: e.Expression, key: e.Expression) -> e.Expression:
        """`"k" in $Global` and `get($Global, "k")` read one key, not the whole store."""
        if isinstance(container, e.Path) and isinstance(container.start, e.Globals) and not container.steps:
            del self.globals[id(container.start)]
            narrowed = e.Globals(_literal_key(key), optional=True)
            self.globals[id(narrowed)] = narrowed
            return e.Path(narrowed, (), container.text)
        return container

    def _primary(self) -> e.Expression:
        if self.accept("("):
            inner = self.either()
            self.expect(")")
            return inner
        if self.accept("["):
            return e.Array(tuple(self._listed(self.either, "]")))
        if self.accept("{"):
            return e.Object(dict(self._listed(self._member, "}")))
        match self.token.kind:
            case "number":
                digits = self.advance().text
                return e.Literal(int(digits) if digits.isdecimal() else Decimal(digits))
            case "string":
                return e.Literal(self._string())
            case "variable":
                return self._variable(self.advance())
            case "word":
                word = self.advance()
                return e.Literal(_CONSTANTS[word.text]) if word.text in _CONSTANTS else self._call(word)
        raise self.unexpected("a value")

    def _listed[Item](self, item: Callable[[], Item], closing: str) -> list[Item]:
        items: list[Item] = []
        while not self.accept(closing):
            if items and not self.accept(","):
                raise self.unexpected(f"a comma or {closing}")
            items.append(item())
        return items

    def _member(self) -> tuple[str, e.Expression]:
        if self.token.kind not in ("string", "word"):
            raise self.unexpected("a key")
        key = self._string() if self.token.kind == "string" else self.advance().text
        self.expect(":")
        return key, self.either()

    def _string(self) -> str:
        """JSON's escapes count, but not between backticks. Any other backslash stays, as patterns need."""
        token = self.advance()
        if token.text[0] == "`":
            return token.text[1:-1]
        try:
            return _ESCAPES.sub(
                lambda run: "'" if run[0] == "\\'" else read_json(f'"{run[0]}"'), token.text[1:-1]
            )
        except InputError:
            raise Mistake("This string holds half of a character.", token) from None

    def _variable(self, token: Token) -> e.Expression:
        name = token.text[1:]
        if name not in VARIABLES:
            meant = closest(token.text, [f"${each}" for each in self.variables])
            listed = ", ".join(f"${each}" for each in self.variables)
            raise Mistake(f"There is no {token.text}. Here you can use {listed}.", token, meant)
        if name not in self.variables:
            raise Mistake(f"{token.text} is known {_WHERE_KNOWN[name]}.", token)
        return e.Globals() if name == "Global" else e.Variable(name)

    def _call(self, name: Token) -> e.Expression:
        if not self.accept("("):
            raise Mistake(f"{name.text} is no value. A string needs quotes, and a path starts with $.", name)
        if not (function := FUNCTIONS.get(name.text)):
            message = f"There is no function {name.text}.{did_you_mean(name.text, FUNCTIONS)}"
            raise Mistake(message, name, closest(name.text, FUNCTIONS))
        arguments = self._listed(self.either, ")")
        least, most = function.least, function.most
        if len(arguments) < least or (most is not None and len(arguments) > most):
            wanted = f"at least {least}" if most is None else least if least == most else f"{least} or {most}"
            raise Mistake(
                f"{name.text} takes {wanted} argument{'s' * (least != 1)}, not {len(arguments)}.", name
            )
        if name.text == "get":
            arguments[0] = self._looked_up(arguments[0], arguments[1])
        return e.Call(function, tuple(arguments))


def _literal_key(step: e.Expression) -> str | None:
    return step.value if isinstance(step, e.Literal) and isinstance(step.value, str) else None
