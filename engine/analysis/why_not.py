"""Why a rule, a table or one of its rows did not fire."""

from msgspec.structs import replace

from engine.analysis.history import History, Life
from engine.analysis.inquiry import MATCHES_NAMED, Inquiry, caveat_on
from engine.analysis.reasons import Cause, Reason, WhyNot
from engine.analysis.table_rows import RowSearch, firings_of
from engine.analysis.unfired import seats
from engine.language.program import Rule, Table, row_of, table_named
from engine.tracing.events import Fired
from engine.translator.probe import Probe
from engine.wording import counted


def why_not(
    history: History, probe: Probe, name: str, failed: bool = False, fact: int | None = None
) -> WhyNot:
    """Best with a trace of the level AGENDA. `failed` tells that an error ended the run.

    With a `fact` that the rule could fire for, says why it did not fire for that one.
    """
    ending = "the run failed" if failed else "a Halt ended the run"
    if not history.complete:
        ending = "the trace ends"
    asked = table_named(history.program, name) or history.rules[name]
    subject = history.lives[fact] if fact and seats(asked, history.lives[fact]) else None
    if isinstance(asked, Table):
        answer = _about_table(history, probe, asked, subject, ending)
    else:
        answer = _about_rule(history, probe, asked, subject, ending)
    return replace(answer, subject=history.narrator.fact(subject.number)) if subject else answer


def _about_rule(history: History, probe: Probe, rule: Rule, subject: Life | None, ending: str) -> WhyNot:
    answer = Inquiry(history, probe, rule, subject, ending).answer()
    if not (place := row_of(history.program, rule.name)):
        return answer
    table, row = place
    rivals = {each.facts for each in answer.candidates}
    taken = [(number, each) for number, each in firings_of(history, table) if each.facts in rivals][:1]
    instead = [Reason(Cause.OTHER_ROW, _matched(history, *each), each[1].step) for each in taken]
    rows = sorted({row, *(number for number, _ in taken)})
    return replace(answer, reasons=answer.reasons + instead, table=table.name, rows=rows)


def _matched(history: History, row: int, firing: Fired) -> str:
    facts = history.narrator.facts(firing.facts)
    return f"Row {row} matched{facts and ' '}{facts}, in firing {firing.step}."


def _about_table(history: History, probe: Probe, table: Table, subject: Life | None, ending: str) -> WhyNot:
    """The rows that matched, and for facts that no row took, the rows that came closest."""
    if not table.rules:
        return WhyNot(table.name, [Reason(Cause.NO_ROW, "It has no rows.")], table=table.name)
    fired = [each for each in firings_of(history, table) if not subject or subject.number in each[1].facts]
    reasons = [Reason(Cause.FIRED, _matched(history, *each), each[1].step) for each in fired[:MATCHES_NAMED]]
    if more := len(fired[MATCHES_NAMED:]):
        reasons.append(Reason(Cause.FIRED, f"Its rows fired {counted(more, 'more time')}."))
    rows = {row for row, _ in fired[:MATCHES_NAMED]}
    search = RowSearch(history, probe, table, [firing.facts for _, firing in fired], subject)
    candidates = []
    for miss in search.misses():
        for row, near in miss.closest:
            inquiry = Inquiry(history, probe, table.rules[row - 1], subject, ending)
            rows.add(row)
            if not near.failed:
                reasons += [
                    replace(each, sentence=f"Row {row}: {each.sentence}") for each in inquiry.held(near)
                ]
                break
            candidate = inquiry.candidate(near)
            candidates.append(replace(candidate, label=f"Row {row} and {candidate.label}"))
            if row == miss.closest[0][0]:
                facts = history.narrator.facts(near.facts) or "the values"
                reasons.append(Reason(Cause.NO_ROW, f"No row matches {facts}: {miss.inputs}."))
                reasons += inquiry.missing_values(candidate)
    reasons = reasons or Inquiry(history, probe, table.rules[0], subject, ending).answer().reasons
    caveat = caveat_on(history, search.exhaustive)
    return WhyNot(table.name, reasons, candidates, caveat, table.name, sorted(rows))
