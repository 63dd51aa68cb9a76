"""All that differs between a ruleset's text and a flow's, as far as drafts and versions are concerned."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from composer.flows import text as flow_text
from composer.flows.compiled import examined
from composer.models import Ruleset
from composer.services import compiled, pieces
from composer.services.comparing import Change, compare
from composer.services.pieces import Piece
from engine.errors import Problem
from engine.language.highlighting import scan


@dataclass(frozen=True)
class Format:
    stored: Callable[[str], list[Piece]]
    compared: Callable[[str], list[Piece]]
    problems_in: Callable[[str], list[Problem]]
    title_in: Callable[[str], str]
    scan: Callable[[str], Iterable[tuple[str, str]]]

    def compare(self, before: str, after: str) -> list[Change]:
        return compare(before, after, self.compared)


RULES = Format(pieces.cut, pieces.cut, compiled.problems_in, pieces.title_in, scan)
FLOW = Format(
    flow_text.whole, flow_text.by_state, lambda text: examined(text)[1], flow_text.name_in, flow_text.scan
)


def format_of(ruleset: Ruleset) -> Format:
    return FLOW if ruleset.is_flow else RULES
