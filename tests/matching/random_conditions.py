"""Random expressions, over values so few that tests often hold and joins often meet."""

from decimal import Decimal
from typing import NamedTuple

DOMAINS = {
    "integer": [0, 1, 2, 3],
    "decimal": [0, Decimal("0.5"), 1, Decimal("1.0"), Decimal("2.50"), 2],
    "text": ["a", "b", "ab", ""],
    "boolean": [True, False],
    "list of integer": [[], [1], [0, 2], [1, 2, 3]],
}
PARENTS = {"Line": "B", "Part": "Line"}
ORDERINGS = ["<", "<=", ">", ">="]


class Bound(NamedTuple):
    name: str
    type: str


def literal(value):
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    return f'"{value}"' if isinstance(value, str) else str(value).lower()


def related(one, other):
    return one == other or {one, other} in ({"Sub", "A"}, {"Sub", "Tagged"})


class Expressions:
    """`types` maps each type, and "" for the VALUEs, to its members' types. `scope` is a list of Bound."""

    def __init__(self, random, features, types):
        self.random, self.features, self.types = random, features, types
        self.aliases = 0

    def sometimes(self, feature, chance):
        return feature in self.features and self.random.random() < chance

    def pick(self, options):
        """Calls one of (feature, weight, function), among those whose feature is on."""
        allowed = [(weight, make) for feature, weight, make in options if feature in (True, *self.features)]
        weights, makers = zip(*allowed, strict=True)
        return self.random.choices(makers, weights)[0]()

    def constant(self, type):
        return literal(self.random.choice([value for value in DOMAINS[type] if value != []]))

    def members(self, scope):
        found = [
            (f"{bound.name}.{name}", type) for bound in scope for name, type in self.types[bound.type].items()
        ]
        return found + list(self.types[""].items()) if not found or self.sometimes("values", 0.3) else found

    def read(self, scope, *types):
        found = [text for text, type in self.members(scope) if type in types]
        return self.random.choice(found) if found else self.constant(types[0])

    def bind(self, name, type, scope):
        """The text that declares an alias, with the tie to its parent."""
        if type not in PARENTS:
            return f"{name}: {type}"
        family = [bound for bound in scope if bound.type in ("B", *PARENTS)]
        ties = [" IN ANY", *(f" IN {bound.name}" for bound in family * 3 if bound.type == PARENTS[type])]
        return f"{name}: {type}" + self.random.choice(ties + [""] * 3 * (len(family) < 2))

    def condition(self, scope, depth=2):
        inner = depth > 0

        def joined(word):
            parts = [self.condition(scope, depth - 1) for _ in range(self.random.choice([2, 2, 3]))]
            return f"({f' {word} '.join(parts)})"

        return self.pick(
            [
                (True, 8, lambda: self.test(self.random.sample(scope, min(1, len(scope))))),
                (len(scope) > 1, 7, lambda: self.join(*self.random.sample(scope, 2))),
                ("arithmetic", 2, lambda: self.comparison(self.number(scope), self.number(scope, 0))),
                (inner and "or", 3, lambda: joined("OR")),
                (inner and "or", 0.5, lambda: joined("AND")),
                (inner and "or", 1, lambda: f"NOT ({self.condition(scope, depth - 1)})"),
                (inner and "exists", 3, lambda: f"NOT EXISTS({self.over(scope, depth)[1]})"),
                (inner and "exists", 2, lambda: f"EXISTS({self.over(scope, depth)[1]})"),
                (inner and "aggregates", 4, lambda: self.aggregate_test(scope, depth)),
                ("functions", 1, lambda: self.comparison(f"Half({self.read(scope, 'integer')})", "1")),
                ("functions", 2, lambda: self.comparison("Dial()", self.read(scope, "integer"))),
            ]
        )

    def comparison(self, left, right):
        operator = self.random.choice(["=", "=", "!=", *ORDERINGS])
        return f"{left} {operator} {right}" if self.random.random() < 0.8 else f"{right} {operator} {left}"

    def test(self, scope):
        return self.test_of(*self.random.choice(self.members(scope)))

    def test_of(self, member, type):
        random, constant = self.random, self.constant
        if self.sometimes("nulls", 0.15):
            return f"{member} IS {random.choice(['', 'NOT ', 'NOT '])}NULL"
        if type == "boolean":
            return random.choice(
                [member, f"NOT {member}", f"{member} = {constant(type)}", f"{member} != true"]
            )
        if type == "list of integer":
            return f"{member} CONTAINS {constant('integer')}"
        forms = [
            *[self.comparison(member, constant(type)) for _ in range(3)],
            f"{member} = {constant(type)}",
            f"{member} {random.choice(['IN', 'IN', 'NOT IN'])} [{constant(type)}, {constant(type)}]",
        ]
        if type == "text":
            forms.append(f'{member} {random.choice(["STARTS WITH", "ENDS WITH", "CONTAINS", "MATCHES"])} "a"')
        else:
            forms.append(f"{member} BETWEEN {random.randint(0, 1)} AND {random.randint(1, 3)}")
        return random.choice(forms)

    def join(self, one, other):
        if related(one.type, other.type) and self.random.random() < 0.25:
            return f"{one.name} {self.random.choice(['=', '!=', '!='])} {other.name}"
        left, type = self.random.choice(self.members([one]))
        if type == "list of integer":
            return f"{left} CONTAINS {self.read([other], 'integer')}"
        right = self.read([other], *(("integer", "decimal") if type in ("integer", "decimal") else (type,)))
        if type == "integer" and self.sometimes("arithmetic", 0.2):
            right += " + 1"
        if type in ("integer", "decimal") and self.sometimes("bands", 0.7):
            high = self.read([other], "integer", "decimal")
            forms = [f"{left} BETWEEN {right} AND {high}", f"{left} > {right} AND {left} <= {high}"]
            return f"({self.random.choice([*forms, f'{left} >= {right} AND {left} < {right} + 2'])})"
        if type == "boolean" or self.random.random() < 0.6:
            return f"{left} = {right}"
        return self.comparison(left, right)

    def number(self, scope, depth=1):
        member = self.read(scope, "integer", "decimal")
        if depth == 0:
            return self.random.choice([member, self.constant("integer")])
        other = self.number(scope, depth - 1)
        nested = [f"Position({bound.name})" for bound in scope if bound.type in PARENTS]
        return self.random.choice(
            [
                *(f"{member} {operator} {other}" for operator in ("+", "-", "*", "/")),
                f"{self.read(scope, 'integer')} MOD 2",
                f"Coalesce({member}, {other})",
                f"Max({member}, {other})",
                f"If({self.test(scope)}, {member}, {other})",
                *nested,
            ]
        )

    def over(self, scope, depth):
        """A new alias, and the text of `alias: Type WHERE ...`."""
        self.aliases += 1
        bound = Bound(f"r{self.aliases}", self.random.choice([name for name in self.types if name]))
        tests = []
        if scope and self.random.random() < 0.7:
            tests.append(self.join(*self.random.sample([bound, self.random.choice(scope)], 2)))
        if self.random.random() < 0.4:
            tests.append(self.test([bound]))
        if self.random.random() < 0.2:
            tests.append(self.condition([*scope, bound], depth - 1))
        where = f" WHERE {' AND '.join(tests)}" if tests else ""
        return bound, self.bind(*bound, scope) + where

    def aggregate(self, scope, depth, functions, *types):
        bound, facts = self.over(scope, depth)
        function = self.random.choice(functions)
        if function == "COUNT":
            return f"COUNT({facts})"
        value = self.read([bound], *types)
        if self.sometimes("arithmetic", 0.2):
            value += f" + {self.read(scope, 'integer')}"
        return f"{function}({value} FOR {facts})"

    def aggregate_test(self, scope, depth):
        if self.random.random() < 0.2:
            bound, facts = self.over(scope, depth)
            return f"ALL({self.condition([bound, *scope[:1]], 0)} FOR {facts})"
        functions = ["COUNT", "COUNT", "SUM", "SUM", "MIN", "MAX", "AVG"]
        total = self.aggregate(scope, depth, functions, "integer", "decimal")
        return self.comparison(total, self.number(scope, 0))
