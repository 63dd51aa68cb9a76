"""Seeded random rulesets with their facts: `random_case(seed)`.

Each one turns on only some features, which reaches the compiler's special cases as well as its general ones.
"""

from dataclasses import dataclass
from random import Random

from tests.matching.random_conditions import DOMAINS, PARENTS, Bound, Expressions

FEATURES = {
    **dict.fromkeys(["or", "exists", "nulls", "update", "assert", "retract", "priorities", "log"], 0.55),
    **dict.fromkeys(["aggregates", "arithmetic", "values", "groups", "newest", "hints", "explicit"], 0.35),
    **dict.fromkeys(["nested", "inheritance", "side effects", "reassert", "table", "bands", "budget"], 0.3),
    **dict.fromkeys(["functions", "halt", "no chaining"], 0.15),
    "stages": 0.2,
}
MEMBERS = {"M": "integer", "D": "decimal", "T": "text", "F": "boolean", "L": "list of integer"}
FIRING_LIMIT = 40


class Host:
    """The FUNCTIONs and ACTIONs of a case, for one run. Turn changes Dial behind the engine's back."""

    def __init__(self):
        self.dial, self.log = 1, []
        self.functions = {
            "Half": lambda number: None if number is None else number // 2,
            "Dial": lambda: self.dial,
            "Turn": lambda: setattr(self, "dial", (self.dial + 1) % 4),
            "Log": lambda *arguments: self.log.append(arguments),
            "Show": lambda fact: None,
        }


@dataclass
class RandomRule:
    heading: str
    tests: list[str]
    actions: list[str]

    def __str__(self):
        return f"{self.heading}\nIF {' AND '.join(self.tests) or 'true'}\nTHEN {'; '.join(self.actions)}"


@dataclass
class Case:
    declarations: list[str]
    rules: list[RandomRule]
    facts: dict

    @property
    def text(self):
        return "\n".join([*self.declarations, *map(str, self.rules), ""])


def random_case(seed):
    return Generator(Random(seed)).case()


class Generator(Expressions):
    def __init__(self, random):
        features = {name for name, chance in FEATURES.items() if random.random() < chance}
        members = {"N": "integer"} | dict(random.sample(list(MEMBERS.items()), random.randint(0, 2)))
        names = ["A", "B", "C"][: random.choice([1, 2, 2, 3])]
        if "nested" in features:
            names = ["A", "B", "Line", "Part"][random.randint(0, 1) : random.choice([3, 3, 4])]
        types = {"": {"V": "integer", "W": "boolean"}} | dict.fromkeys(names, members)
        if "inheritance" in features:
            types |= {"A": members, "Tagged": {"G": "integer"}, "Sub": members | {"G": "integer"}}
        super().__init__(random, features, types)
        self.names = [name for name in types if name]
        self.required = set()

    def case(self):
        declarations = [f"LIMIT {FIRING_LIMIT} FIRINGS"]
        declarations += ["CHAINING EXPLICIT"] * ("explicit" in self.features)
        declarations += [f"VALUE {self.member('', *value)}" for value in self.types[""].items()]
        declarations += ["VALUE Out: integer", "ACTION Log(text, integer, integer, integer)"]
        declarations += [f"ACTION Show({self.names[0]})"]
        if "functions" in self.features:
            declarations += ["FUNCTION Half(integer): integer", "FUNCTION Dial(): integer", "ACTION Turn()"]
        declarations += [self.fact_type(name) for name in self.names]
        rules = self.first_stage() if "stages" in self.features else []
        for family in range(self.random.randint(2, 5)):
            rules += self.family(family)
        if "budget" in self.features and "stages" not in self.features:
            rules = rules[: self.random.randint(0, 2)] + self.budget_rules()
        self.random.shuffle(rules)
        facts = self.members_given("")
        for name in self.random.sample(self.names, len(self.names)):
            if name not in PARENTS:
                facts[name] = self.facts(name, [0, 1, 1, 2, 2, 2, 3, 3, 4])
        return Case(declarations, rules, facts)

    def member(self, owner, name, type):
        text = f"{name}: {type}"
        if self.sometimes("nulls", 0.6):
            text += " OPTIONAL"
        elif self.random.random() < 0.5:
            text += f" DEFAULT {self.constant(type)}"
        else:
            self.required |= {(owner, name), ("Sub" if owner in ("A", "Tagged") else owner, name)}
        return text + (" SIDE EFFECTS" if owner and self.sometimes("side effects", 0.5) else "")

    def fact_type(self, name):
        heading = f"FACT {name}" + " EXTENDS A, Tagged" * (name == "Sub")
        if name in PARENTS:
            heading += f' IN {PARENTS[name]} AT "{name.lower()}s"'
        if self.sometimes("hints", 0.8):
            heading += f" INSTANCES {self.random.choice([1, 10, 100000])}"
        if self.sometimes("hints", 0.6):
            heading += f" SELECTIVITY {self.random.choice([1, 50, 100])}%"
        if name == "Sub":
            return heading
        members = [self.member(name, *member) for member in self.types[name].items()]
        # No condition reads these: Id tells facts apart in the log, and Out takes what must not chain.
        members += [] if name == "Tagged" else ["Id: integer DEFAULT 0", "Out: integer"]
        return "\n  ".join([heading, *members])

    def members_given(self, owner):
        return {
            name: self.random.choice(DOMAINS[type])
            for name, type in self.types[owner].items()
            if (owner, name) in self.required or self.random.random() < 0.75
        }

    def facts(self, name, counts):
        facts = []
        for _ in range(self.random.choice(counts)):
            fact = self.members_given(name) | ({} if name == "Tagged" else {"Id": self.random.randint(1, 99)})
            for nested, parent in PARENTS.items():
                if parent == name and nested in self.types and (inner := self.facts(nested, [0, 1, 2, 2])):
                    fact[f"{nested.lower()}s"] = inner
            facts.append(fact)
        return facts

    def family(self, number):
        """Rules on the same types: one alone, a GROUP, or the rows of a table that test the same members."""
        random = self.random
        types = random.choices(self.names, k=random.choices([0, 1, 2, 3], [1, 8, 7, 1.5])[0])
        scope = [Bound(name, type) for name, type in zip("xyz", types, strict=False)]
        group = f' GROUP "g{number}"' if self.sometimes("groups", 0.6) else ""
        is_table = self.sometimes("table", 0.4)
        members = self.members(scope)
        columns = random.sample(members, min(len(members), random.randint(1, 2))) if is_table else []
        shared = [self.condition(scope)] if random.random() < 0.3 else []
        rules = []
        for row in range(random.randint(4, 9) if is_table else random.randint(2, 3) if group else 1):
            name = f"r{number}.{row}"
            heading = f'RULE "{name}"'
            if self.sometimes("priorities", 0.5):
                heading += f" PRIORITY {random.randint(-1, 2)}"
            heading += " NEWEST FIRST" * self.sometimes("newest", 0.5) + group
            heading += " DISABLED" * (random.random() < 0.02)
            if group and random.random() < 0.3:
                scope = scope[::-1]
            if scope:
                aliases = [self.bind(*bound, [other for other in scope if other != bound]) for bound in scope]
                heading += f" FOR {', '.join(aliases)}"
            tests = shared + [self.test_of(*column) for column in columns]
            tests += [
                self.condition(scope) for _ in range(random.choice([0, 0, 1] if tests else [0, 1, 1, 1, 2]))
            ]
            if len(scope) > 1 and random.random() < 0.5:
                tests.append(self.join(*scope[-2:]))
            random.shuffle(tests)
            rules.append(RandomRule(heading, tests, self.block(name, scope, tests)))
        return rules

    def first_stage(self):
        """Rules that change the facts ahead of all others, which then only read them or retract them."""
        rules, given = [], [name for name in self.names if name not in (*PARENTS, "Tagged")]
        self.features -= {"update", "reassert", "no chaining"}
        for number in range(self.random.randint(2, 4)):
            scope = [Bound("x", self.random.choice(given))] * self.random.randint(0, 1)
            heading = f'RULE "first {number}" PRIORITY {9 - number}'
            heading += "".join(f" FOR x: {bound.type}" for bound in scope)
            tests = ["x.Id MOD 4 > 0"] * len(scope)
            rules.append(RandomRule(heading, tests, self.block(f"first {number}", scope, tests)))
        self.features.add("no chaining")
        return rules

    def budget_rules(self):
        """Rules that spend and refill one amount, which another joins by an inequality."""
        random, kinds = self.random, [name for name in self.names if name not in (*PARENTS, "Tagged")]
        scope = f"FOR x: {random.choice(kinds)}, y: {random.choice(kinds)}"
        amount = random.choice(["V", "y.N"])
        fits = random.choice(
            [f"x.Id MOD 4 <= {amount}", f"{amount} - x.Id MOD 3 < 2", f"NOT ({amount} > x.Id MOD 4)"]
        )
        rules = [RandomRule(f'RULE "fits" PRIORITY {random.randint(0, 2)} {scope}', [fits], ["Out = x.Id"])]
        for number in range(3):
            step = random.choice([f"Coalesce({amount}, 0) + {random.randint(-2, 2)}", "x.Id MOD 4", "null"])
            publish = [f"Update({amount})"] * ("." in amount)
            target = random.choice([*rules[:1], None, None])
            if target:
                target.actions += [f"{amount} = {step}", *publish]
            else:
                rules.append(
                    RandomRule(f'RULE "move {number}" {scope}', [], [f"{amount} = {step}", *publish])
                )
        return rules

    def block(self, name, scope, tests):
        """May add a test, to keep what it asserts or refreshes from looping every time."""
        actions = []
        for _ in range(self.random.choice([1, 1, 2, 3])):
            actions += self.action(scope, tests)
        if "log" in self.features:
            ids = [f"{bound.name}.{'G' if bound.type == 'Tagged' else 'Id'}" for bound in scope]
            actions.insert(0, f'Log("{name}", {", ".join([*ids, "0", "0", "0"][:3])})')
        return actions

    def action(self, scope, tests):
        random = self.random
        fact = random.choice(scope) if scope else None
        if "no chaining" in self.features:
            if fact and self.sometimes("retract", 0.2):
                return [f"Retract({fact.name})"]
            target = f"{fact.name}.Out" if fact and fact.type != "Tagged" else "Out"
            return [f"{target} = {self.assigned(scope, 'integer')}"]
        # A nested fact is not brought back alone, since its parent may have left too.
        top_level = fact is not None and fact.type not in PARENTS
        return self.pick(
            [
                (True, 8, lambda: self.assignment(scope)),
                (fact and "update", 3, lambda: self.refresh(f"Update({fact.name})", fact, tests)),
                (
                    fact and "update",
                    1,
                    lambda: [f"Update({fact.name}.{random.choice([*self.types[fact.type]])})"],
                ),
                (top_level and "reassert", 2, lambda: self.refresh(f"Assert({fact.name})", fact, tests)),
                (
                    top_level and "reassert",
                    1,
                    lambda: [f"Retract({fact.name})", *self.refresh(f"Assert({fact.name})", fact, tests)],
                ),
                ("assert", 4, lambda: self.creation(scope, tests)),
                (fact and "retract", 2.5, lambda: [f"Retract({fact.name})"]),
                ("retract", 0.4, lambda: [f"RetractByType({random.choice(self.names)})"]),
                ("halt", 0.3, lambda: ["Clear"]),
                ("halt", 0.6, lambda: ["Halt"]),
                ("functions", 3, lambda: ["Turn()"]),
                (fact and fact.type == self.names[0], 0.5, lambda: [f"Show({fact.name})"]),
            ]
        )

    def assignment(self, scope):
        target, type = self.random.choice(self.members(scope))
        if type == "list of integer":
            actions = [f"Append({target}, {self.assigned(scope, 'integer')})"]
        else:
            actions = [f"{target} = {self.assigned(scope, type)}"]
        if "." in target and self.sometimes("explicit", 0.5):
            actions.append(f"Update({target})")
        return actions

    def assigned(self, scope, type):
        def known(value):
            return f"Coalesce({value}, {self.constant(type)})" if self.sometimes("nulls", 0.9) else value

        def total(functions):
            return self.aggregate(scope, 1, functions, type)

        member, number = self.read(scope, type), type in ("integer", "decimal")
        return self.pick(
            [
                (True, 5, lambda: self.constant(type)),
                (True, 3, lambda: member),
                ("nulls", 0.5, lambda: "null"),
                (number, 4, lambda: f"({known(member)} + 1) MOD 4"),
                (number and "aggregates", 3, lambda: f"{total(['COUNT', 'SUM'])} MOD 4"),
                (number and "aggregates", 1, lambda: known(total(["MIN", "MAX"]))),
                (number and "functions", 1, lambda: "Dial()"),
                (type == "text", 1, lambda: f'Substring("b" + {known(member)}, 1, 2)'),
                (type == "boolean", 2, lambda: f"({self.test(scope)})"),
                (type == "boolean" and "exists", 2, lambda: f"EXISTS({self.over(scope, 0)[1]})"),
                (
                    type != "list of integer" and "or",
                    1,
                    lambda: f"If({self.test(scope)}, {member}, {member})",
                ),
            ]
        )

    def refresh(self, action, fact, tests):
        counter = f"{fact.name}.{next(iter(self.types[fact.type]))}"
        if self.random.random() < 0.25:
            return [action]
        tests.append(f"{counter} < {self.random.randint(2, 4)}")
        return self.random.sample([f"{counter} = Coalesce({counter}, 0) + 1", action], 2)

    def creation(self, scope, tests):
        in_scope = [bound.type for bound in scope]
        lone_family = [type for type in in_scope if type in ("B", *PARENTS)]
        name = self.random.choice(
            [name for name in self.names if name not in PARENTS or lone_family == [PARENTS[name]]]
        )
        members = [
            f"{member} = {self.assigned(scope, type)}"
            for member, type in self.types[name].items()
            if (name, member) in self.required or self.random.random() < 0.7
        ]
        if name in in_scope and self.random.random() < 0.4:
            members = [scope[in_scope.index(name)].name, *members[:1]]
        if name in in_scope or self.random.random() < 0.3:
            self.aliases += 1
            tests.append(f"COUNT({self.bind(f'r{self.aliases}', name, scope)}) < {self.random.randint(3, 6)}")
        return [f"Assert new {name}({', '.join(members)})"]
