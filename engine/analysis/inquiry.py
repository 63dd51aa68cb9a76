"""Finds the reasons why one rule did not fire."""

from collections.abc import Iterator
from functools import cached_property

from engine.analysis.candidates import Near, Search
from engine.analysis.checks import NOT_KNOWN, Check, check
from engine.analysis.history import History, Life
from engine.analysis.reasons import Candidate, Cause, Reason, WhyNot
from engine.analysis.unfired import creators, unfired, writers
from engine.language.footprints import is_tie, members_read
from engine.language.program import Read, Rule, row_of, walk
from engine.language.types import FactType
from engine.tracing.events import VALUES, Dropped, Facts, Fired, Level, Queued
from engine.translator.probe import Probe
from engine.wording import counted

MATCHES_NAMED = 3


class Inquiry:
    def __init__(self, history: History, probe: Probe, rule: Rule, subject: Life | None, ending: str) -> None:
        self.history, self.rule, self.subject, self.ending = history, rule, subject, ending
        self.narrator = history.narrator
        self.search = Search(history, probe, rule, subject)

    def answer(self) -> WhyNot:
        reasons = self._plain_reasons() or list(self._agenda_reasons())
        candidates: list[Candidate] = []
        if not reasons:
            closest = self.search.closest()
            candidates = [self.candidate(near) for near in closest]
            reasons = self._reasons_of(closest[0], candidates[0]) if closest else [self._never_together()]
        return WhyNot(self.rule.name, reasons, candidates, caveat_on(self.history, self.search.exhaustive))

    def held(self, near: Near) -> list[Reason]:
        """Why it did not fire for facts that pass all its tests."""
        if winner := self._group_winner(near.facts):
            return [winner]
        return list(self._agenda_reasons(near.facts)) or list(self._unpublished(near)) or [self._unseen(near)]

    def _concerns(self, match: Fired | Queued | Dropped) -> bool:
        return match.rule == self.rule.name and (not self.subject or self.subject.number in match.facts)

    def _plain_reasons(self) -> list[Reason]:
        history, rule = self.history, self.rule
        if steps := [firing.step for firing in history.firings if self._concerns(firing)]:
            sentence = f"It did fire, {counted(len(steps), 'time')}, first as {history.firing(steps[0])}."
            return [Reason(Cause.FIRED, sentence, steps[0])]
        if not rule.enabled:
            return [Reason(Cause.DISABLED, "It is disabled.")]
        absent = dict.fromkeys(binding.type for binding in rule.bindings if not history.of_type(binding.type))
        return [
            Reason(Cause.NO_FACT, f"There was no {kind.name} in working memory.", None, self._creators(kind))
            for kind in absent
        ]

    def _agenda_reasons(self, only: Facts | None = None) -> Iterator[Reason]:
        """A match that is waiting at the end has no step of removal."""
        removed_at: dict[Facts, int | None] = {}
        step = 0
        for event in self.history.events:
            if type(event) is Fired:
                step = event.step
            elif (type(event) is Queued or type(event) is Dropped) and self._concerns(event):
                removed_at[event.facts] = step if type(event) is Dropped else None
        for facts, removal in [each for each in removed_at.items() if only in (None, each[0])][
            :MATCHES_NAMED
        ]:
            matched = f"It was on the agenda{self._for(facts)}"
            if winner := self._group_winner(facts):
                yield winner
            elif removal is None:
                sentence = f"{matched}, but {self.ending} before its turn."
                yield Reason(Cause.WAITING, sentence, self.history.steps)
            else:
                remover = self.history.firing(removal) if removal else "a later input fact"
                sentence = f"{matched}, but {remover}, removed it{self._removal(facts, removal)}."
                yield Reason(Cause.REMOVED, sentence, removal)

    def _removal(self, facts: Facts, step: int) -> str:
        scene = self.search.scene(step)
        for number in facts:
            if not self.history.lives[number].present_before(scene.position):
                return f" by retracting {self.narrator.fact(number)}"
        checks = self.candidate(Near(0, 0, facts, step)).checks
        failed = next((one for one in checks if not one.result), None)
        return f": after that, {_failure(failed)}" if failed else ""

    def _group_winner(self, facts: Facts) -> Reason | None:
        group = self.rule.group
        for firing in self.history.firings if group else ():
            if self.history.rules[firing.rule].group == group and sorted(firing.facts) == sorted(facts):
                is_row = row_of(self.history.program, self.rule.name)
                rivals = "row of this table" if is_row else f'rule of the group "{group}"'
                sentence = (
                    f"It matched{self._for(facts)}, but only one {rivals} "
                    f"fires for the same facts, and that was {self.history.firing(firing.step)}."
                )
                return Reason(Cause.GROUP, sentence, firing.step)
        return None

    def candidate(self, near: Near) -> Candidate:
        scene = self.search.scene(near.step)
        bound = scene.bind(near.facts)
        checks = [check(scene, test, bound) for test in self.rule.tests if not is_tie(test)]
        moment = f"after firing {near.step}" if near.step else "as given"
        return Candidate(
            near.facts, f"{self.narrator.facts(near.facts) or 'The values'}, {moment}", near.step, checks
        )

    def _reasons_of(self, near: Near, candidate: Candidate) -> list[Reason]:
        if not near.failed:
            return self.held(near)
        reasons = self.missing_values(candidate)
        written = (test for test in self.rule.tests if not is_tie(test))
        for test, one in zip(written, candidate.checks, strict=True):
            if not one.result and not one.missing:
                read = members_read([test])
                reasons.append(Reason(Cause.TEST_FAILED, f"{_failure(one)}.", None, self._writers(read)))
        return reasons

    def missing_values(self, candidate: Candidate) -> list[Reason]:
        missing = dict.fromkeys(member for one in candidate.checks for member in one.missing)
        return [
            Reason(
                Cause.MISSING_VALUE,
                f"{self.narrator.member(fact, member)} had no value.",
                None,
                self._writers({(self.history.lives[fact].type, member)}),
            )
            for fact, member in missing
        ]

    def _unpublished(self, near: Near) -> Iterator[Reason]:
        history = self.history
        reads = dict.fromkeys(node for node in walk(*self.rule.tests) if isinstance(node, Read))
        for read in reads if history.program.explicit_chaining else ():
            number, name = read.variable.number, read.member.name
            if number == VALUES:
                continue
            bound = number <= len(near.facts)
            lives = [history.lives[near.facts[number - 1]]] if bound else history.of_type(read.variable.type)
            for life in lives:
                write = life.write_before(name, history.end_of(near.step))
                if write and write.step > life.last_published(name, near.step):
                    sentence = (
                        f"{self.narrator.member(life.number, name)} was set to "
                        f"{history.shown(life, name, write.value)} by {history.firing(write.step)}, but not "
                        f"published, so this rule never saw it. "
                        f"Add Update({life.type.name}.{name}) to that rule."
                    )
                    yield Reason(Cause.UNPUBLISHED, sentence, write.step)
                    break

    def _unseen(self, near: Near) -> Reason:
        held = f"Its condition held{self._for(near.facts)}"
        if self.history.level < Level.AGENDA:
            return Reason(
                Cause.UNSEEN, f"{held}. The agenda was not recorded, so its fate is not known.", near.step
            )
        if near.step == self.history.steps:
            return Reason(Cause.WAITING, f"{held}, but {self.ending} before its turn.", near.step)
        return Reason(Cause.UNSEEN, f"{held}, but nothing published the change that made it hold.", near.step)

    def _never_together(self) -> Reason:
        names = " and ".join(binding.type.name for binding in self.rule.bindings)
        if self.subject:
            names += f", one of them {self.narrator.fact(self.subject.number)},"
        sentence = f"It needs {names} in working memory at once, and they never were."
        if any(map(is_tie, self.rule.tests)):
            sentence += " A nested fact counts only with its own parent."
        return Reason(Cause.NEVER_TOGETHER, sentence)

    def _for(self, facts: Facts) -> str:
        return f" for {self.narrator.facts(facts)}" if facts else ""

    @cached_property
    def _others(self) -> list[Rule]:
        return [rule for rule in unfired(self.history, self.subject) if rule is not self.rule]

    def _creators(self, kind: FactType) -> list[str]:
        return creators(self._others, kind)[:MATCHES_NAMED]

    def _writers(self, members: set[tuple[FactType, str]]) -> list[str]:
        return writers(self._others, members)[:MATCHES_NAMED]


def caveat_on(history: History, exhaustive: bool) -> str:
    if not history.complete:
        return f"This covers the first {counted(history.steps, 'firing')} of a longer run."
    if not exhaustive:
        return "There were too many combinations of facts to try them all, so a closer one may exist."
    return ""


def _failure(failed: Check) -> str:
    if failed.working == NOT_KNOWN:
        return f"{failed.test} cannot be worked out again: {NOT_KNOWN}"
    working = failed.working or "; ".join(part.working for part in failed.parts if part.working)
    return f"{failed.test} did not hold{working and ': '}{working}"
