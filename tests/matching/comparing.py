"""Runs a random case on the engine and on the naive matcher, and shrinks it where they disagree."""

import json
from copy import deepcopy
from dataclasses import replace
from unittest.mock import patch

from engine.errors import LoopError, RulewrightError, RunError
from engine.executor import buckets
from engine.executor.interceptor import Interceptor
from engine.executor.limits import Limits
from engine.facts.convert import plain
from engine.facts.files import dump_json
from engine.language.checker import check_text
from engine.ruleset import Ruleset
from engine.translator import machine, matching, routing
from engine.translator.effects import Effects
from tests.matching.naive import NaiveRun, numbers, with_defaults
from tests.matching.random_rulesets import Host
from tests.results import without_nulls

MODES = (
    "untraced",
    "firings traced",
    "matching traced",
    "as if large",
    "in a session",
    "given floats",
    "as reference data",
)


class Watcher(Interceptor):
    def __init__(self, watches_matching):
        self.watches_matching = watches_matching
        self.firings, self.agendas, self.agenda = [], [], set()

    def agenda_changed(self, added, rule, facts):
        (self.agenda.add if added else self.agenda.discard)((rule.name, numbers(facts)))

    def rule_fired(self, rule, facts):
        self.firings.append(firing := (rule.name, numbers(facts)))
        self.agendas.append(sorted(self.agenda))
        self.agenda.discard(firing)


def run_in(mode, ruleset, functions, facts, watcher):
    ruleset = ruleset.with_host(functions)
    if mode == "as if large":
        # Streams, sorted views and running totals otherwise wait for more facts than these cases have.
        with (
            patch.object(buckets, "SMALL", 0),
            patch.object(matching, "FEW_COMBINATIONS", 0),
            patch.object(machine, "MOST_RULES_INLINED", 0),
            patch.object(routing, "MOST_TRIED_IN_LINE", 0),
        ):
            return ruleset.run(facts, limits=Limits(seconds=60))
    if mode == "given floats":
        return ruleset.run(json.loads(dump_json(facts)))
    if mode == "in a session":
        session = ruleset.session()
        session.assert_fact(facts)
        return session.fire()
    if mode == "as reference data":
        return run_with_reference_data(ruleset.program, functions, facts)
    return ruleset.run(facts, interceptor=watcher)


def run_with_reference_data(program, functions, facts):
    """Moves the facts that no rule changes from the input into the ruleset."""
    effects, types = Effects(program), program.types.values()
    changed = effects.created | effects.updated | effects.reasserted | effects.retracted
    changed = changed.union(*effects.assigned.values(), *effects.published.values())
    tied = {other for each in types if each.bases or each.parent for other in (*each.lineage, each.parent)}
    fixed = [each for each in types if each not in changed | tied and facts[each.name]]
    for each in fixed:
        each.rows = tuple(facts[each.name])
    given = {name: item for name, item in facts.items() if name not in [each.name for each in fixed]}
    with patch.object(buckets, "SMALL", 0):
        result = Ruleset(program, functions).run(given)
    for each in fixed:
        result.facts[each.name] = [
            {name: plain(value) for name, value in with_defaults(each, row).items()} for row in each.rows
        ]
    return result


def on_engine(ruleset, facts, mode):
    host, given = Host(), deepcopy(facts)
    watcher = Watcher(mode == "matching traced") if mode.endswith(" traced") else None
    try:
        ending = run_in(mode, ruleset, host.functions, given, watcher).as_dict()
    except LoopError:
        ending = "loop"
    except RunError as error:
        ending = f"failed in {error.rule}"
    outcome = {"firings": watcher.firings} if watcher else {}
    outcome |= {"agendas": watcher.agendas} if mode == "matching traced" else {}
    return outcome | {"log": host.log, "ending": without_nulls(ending), "input": given}


def on_naive(ruleset, facts):
    host = Host()
    run = NaiveRun(ruleset.program, facts, host.functions)
    ending = without_nulls(run.error or run.result())
    return {"firings": run.firings, "agendas": run.agendas, "log": host.log, "ending": ending, "input": facts}


def disagreement(case):
    """(what differs, the details), or None."""
    ruleset = Ruleset(check_text(case.text))
    expected = on_naive(ruleset, case.facts)
    for mode in MODES:
        try:
            outcome = on_engine(ruleset, case.facts, mode)
        except RulewrightError:
            raise
        except Exception as crash:
            return f"{mode}: {type(crash).__name__}", repr(crash)
        for part, found in outcome.items():
            if found != expected[part]:
                return f"{mode}: {part}", f"engine: {found}\nnaive:  {expected[part]}"
    return None


def report(case):
    """The least of the case that still disagrees in the same way."""
    what, _ = disagreement(case)

    def still_disagrees(smaller):
        try:
            return (found := disagreement(smaller)) is not None and found[0] == what
        except RulewrightError:
            return False

    while smaller := next(filter(still_disagrees, smaller_cases(case)), None):
        case = smaller
    return f"{what}\n{case.text}{dump_json(case.facts)}\n{disagreement(case)[1]}"


def smaller_cases(case):
    yield from (replace(case, rules=rules) for rules in with_one_less(case.rules))
    for index, rule in enumerate(case.rules):
        smaller = [replace(rule, tests=tests) for tests in with_one_less(rule.tests)]
        smaller += [replace(rule, actions=actions) for actions in with_one_less(rule.actions) if actions]
        for other in smaller:
            yield replace(case, rules=[*case.rules[:index], other, *case.rules[index + 1 :]])
    yield from (replace(case, facts=facts) for facts in smaller_values(case.facts))
    yield from (replace(case, declarations=lines) for lines in with_one_less(case.declarations)[1:])


def with_one_less(items):
    return [items[:index] + items[index + 1 :] for index in range(len(items))]


def smaller_values(value):
    if isinstance(value, list):
        yield from with_one_less(value)
        for index, item in enumerate(value):
            yield from ([*value[:index], smaller, *value[index + 1 :]] for smaller in smaller_values(item))
    elif isinstance(value, dict):
        yield from map(dict, with_one_less(list(value.items())))
        for key, item in value.items():
            yield from (value | {key: smaller} for smaller in smaller_values(item))
