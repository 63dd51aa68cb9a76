"""RULEWRIGHT_SEEDS=5000 tries that many rulesets, and RULEWRIGHT_SEEDS=17:18 only number 17."""

import os
from itertools import product

import pytest
from msgspec.structs import replace

from engine.analysis.outline import Outline
from engine.analysis.reasons import Cause
from engine.analysis.stepper import agenda_after
from engine.analysis.tuning import cacheable
from engine.analysis.unfired import seats
from engine.language.checker import check
from engine.language.model import Fact, Member
from engine.language.parser import parse
from engine.language.printer import print_ruleset
from engine.tracing.events import Level
from tests.matching.random_rulesets import Host, random_case
from tests.tracing.recorded import Stored

SEEDS = range(*map(int, os.environ.get("RULEWRIGHT_SEEDS", "75").split(":")))
BATCH = 25


@pytest.fixture(params=range(0, len(SEEDS), BATCH))
def cases(request):
    return [(seed, random_case(seed)) for seed in SEEDS[request.param : request.param + BATCH]]


def stored(case, level=Level.AGENDA, text=None):
    return Stored(text or case.text, case.facts, level=level, functions=Host().functions)


def is_volatile(case):
    return "SIDE EFFECTS" in case.text or "Dial()" in case.text


def test_replaying_an_outcome_gives_the_trace_that_the_run_itself_would_have(cases):
    for seed, case in cases:
        outcome = stored(case, Level.OUTCOME)
        for level in (Level.FIRINGS, Level.EVERYTHING):
            assert outcome.replayed(level) == stored(case, level).trace, f"seed {seed}\n{case.text}"


def test_the_head_of_the_steppers_agenda_is_what_fires_next(cases):
    for seed, case in cases:
        history = stored(case).history
        for step, firing in enumerate(history.firings):
            assert agenda_after(history, step).waiting[0] == (firing.rule, firing.facts), f"seed {seed}"


def test_every_test_that_why_cites_holds(cases):
    for seed, case in cases:
        run = stored(case)
        for life in () if is_volatile(case) else run.history.lives.values():
            for member in life.type.members:
                for link in run.why(life.number, member).chain:
                    assert all(check.result for check in link.checks), f"seed {seed}, {link}\n{case.text}"


def test_why_not_finds_a_cause_for_every_rule(cases):
    for seed, case in cases:
        run = stored(case)
        for rule in run.program.rules:
            causes = {reason.cause for reason in run.why_not(rule.name).reasons}
            assert causes, f"seed {seed}, {rule.name}"
            assert (Cause.FIRED in causes) == (rule.name in run.live.recorder.firings)
            assert is_volatile(case) or Cause.UNSEEN not in causes, f"seed {seed}, {rule.name}\n{case.text}"
            if Cause.WAITING in causes:
                assert run.recording.error or run.live.result.halted, f"seed {seed}, {rule.name}\n{case.text}"


def test_why_not_finds_a_cause_for_each_fact_that_a_rule_passed_over(cases):
    for seed, case in cases:
        run = stored(case)
        for rule, life in product(run.program.rules, list(run.history.lives.values())[:4]):
            if not seats(rule, life):
                continue
            answer = run.why_not(rule.name, life.number)
            causes = {reason.cause for reason in answer.reasons}
            fired = any(one.rule == rule.name and life.number in one.facts for one in run.history.firings)
            where = f"seed {seed}, {rule.name}, fact {life.number}\n{case.text}"
            assert causes and (Cause.FIRED in causes) == fired, where
            assert is_volatile(case) or Cause.UNSEEN not in causes, where
            assert all(life.number in candidate.facts for candidate in answer.candidates), where


def test_caching_what_tuning_calls_safe_changes_no_result(cases):
    for seed, case in cases:
        model = parse(case.text)
        safe = {(owner.name, member.name) for owner, member in cacheable(check(model))}

        def cached(fact, member, safe=safe):
            chosen = isinstance(member, Member) and (fact.name, member.name) in safe
            return replace(member, side_effects=False) if chosen else member

        model.declarations = tuple(
            replace(each, members=tuple(cached(each, member) for member in each.members))
            if isinstance(each, Fact)
            else each
            for each in model.declarations
        )
        if safe:
            assert stored(case, text=print_ruleset(model)).live.result == stored(case).live.result, seed


def test_every_node_of_the_network_leads_to_a_rule(cases):
    for seed, case in cases:
        outline = Outline(check(parse(case.text)))
        graph = outline.network(outline.rules)
        ends = set(graph.nodes) - {source for source, _ in graph.links}
        assert sorted(node.title for node in ends) == sorted(rule.name for rule in outline.rules), seed
