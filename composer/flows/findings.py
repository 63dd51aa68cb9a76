"""A flow's findings, with those that only this server's rulesets can show."""

from collections.abc import Iterator
from operator import attrgetter

from composer.models import Ruleset
from engine.errors import Problem
from engine.flows.definition import Flow
from engine.flows.hints import Hints, asking


def findings_of(flow: Flow) -> list[Problem]:
    return sorted([*flow.findings, *_unusable_rulesets(flow)], key=attrgetter("line"))


def _unusable_rulesets(flow: Flow) -> Iterator[Problem]:
    rows = Ruleset.objects.values_list("slug", "name", "live", "archived") if flow.rulesets else ()
    usable = {slug: bool(live) and not archived for slug, _, live, archived in rows}
    # People know a ruleset by its name, and guess its address from that.
    slugs = {name.casefold(): slug for slug, name, *_ in rows} | {slug: slug for slug in usable}
    hints = Hints()
    for node in flow.rulesets:
        if node.text not in usable:
            meant = slugs.get(hints.closest(node.text.casefold(), slugs) or "")
            message = f"No ruleset has the address {node.text}.{asking(meant)}"
            yield node.problem(message, "unknown-ruleset", meant)
        elif not usable[node.text]:
            yield node.problem(
                f"The ruleset {node.text} is not published, or is archived.", "unknown-ruleset"
            )
