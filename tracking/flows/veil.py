"""Hides task tokens in an execution's data, and SENSITIVE values from those who may not see them."""

import re
from bisect import insort
from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User

from composer.access import Can
from composer.flows.compiled import flow_of
from composer.models import Ruleset, Source
from engine.facts.keys import folded_key
from engine.flows.data import decode, encode, is_number
from engine.flows.position import Kind
from engine.flows.reach import rulesets_run_by
from engine.flows.step import TOKEN_PREFIX
from tracking.flows.models import Execution
from tracking.masking import sensitive_names
from tracking.models import Run

HIDDEN = "••••"
# A shorter value, such as "no", would be found inside texts that have nothing to do with it.
SHORTEST_TRACED = 4
# So many values are looked for inside longer texts. The rest are known only where they stand alone.
MOST_TRACED = 200
MOST_TASKS_READ = 50
# An event's own numbers, which equal a sensitive value only by chance.
_NOT_DATA = frozenset({"run", "count"})

_TOKEN = re.compile(rf"{TOKEN_PREFIX}[0-9a-f]{{32,}}".encode())
# A flow's text may hold part of a document, which a parser would refuse.
_XML_PIECE = re.compile(
    r"""</?(?P<name>[\w.-]++)[^<>]*+>
    | <!\[CDATA\[(?P<data>(?:(?!\]\]>).)*+)(?:\]\]>)?
    | <!--(?:(?!-->).)*+(?:-->)?
    | [^<]++""",
    re.DOTALL | re.VERBOSE,
)


class Veil:
    """A flow's data has no types, so a sensitive value is known by the key, element or attribute it is under.

    Once seen so, also in the execution's input or a task's parameters, it is hidden wherever else it stands.
    """

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names = set(map(folded_key, names))
        either = _any_spelling(self.names)
        self.in_text = _after(either)
        self.opening = re.compile(rf"<(?:[\w.-]++:)?(?P<name>{either})(?:\s[^<>]*+)?>", re.IGNORECASE)
        # Texts, and numbers by value too, since 720 may be copied as 720.0.
        self.seen: set[object] = set()
        # The longest first, or hiding "Anna" would leave the rest of "Anna Berg" in sight.
        self.traced: list[str] = []

    @classmethod
    def over(cls, execution: Execution, user: User) -> Veil:
        if user.has_perm(Can.SEE_SENSITIVE):
            return cls()
        rulesets = Ruleset.objects.select_related("live")
        if (slugs := rulesets_run_by(flow_of(execution.version))) is not None and execution.parent_id is None:
            rulesets = rulesets.filter(slug__in=slugs)
        texts = [(ruleset, ruleset.live.source if ruleset.live else None) for ruleset in rulesets]
        # The version that ran may have had other names.
        ran = Run.objects.filter(correlation_id=execution.name).values("source")
        texts += [(source.ruleset, source) for source in Source.objects.filter(pk__in=ran)]
        veil = cls(name for text in dict.fromkeys(texts) for name in sensitive_names(*text))
        veil.shown(execution.input)
        if veil.names:
            # A value may get its sensitive name only as a task hands it to the rules.
            tasks = execution.events.filter(kind=Kind.TASK_STARTED).values_list("details", flat=True)
            for details in tasks[:MOST_TASKS_READ]:
                veil.members(details)
        return veil

    def shown(self, encoded: bytes | memoryview | None) -> Any:
        return self._twice(_without_tokens(encoded))

    def members(self, encoded: bytes | memoryview) -> dict[str, Any]:
        """Of an object whose own keys are ours, such as `value`, and so say nothing of what they hold."""
        members = _without_tokens(encoded).items()
        return {key: member if key in _NOT_DATA else self._twice(member) for key, member in members}

    def under(self, key: str, value: Any) -> Any:
        return self._trace(value) if folded_key(key) in self.names else value

    def _twice(self, value: Any) -> Any:
        """The first pass finds values that the second hides in the places before them."""
        return self._hidden(self._hidden(value)) if self.names else value

    def _hidden(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {
                key: self._trace(member) if folded_key(key) in self.names else self._hidden(member)
                for key, member in value.items()
            }
        if isinstance(value, list):
            return [self._hidden(item) for item in value]
        if (is_number(value) or isinstance(value, str)) and self.seen & {value, str(value).strip()}:
            return HIDDEN
        if isinstance(value, str):
            value = self.in_text.sub(lambda found: found[1] + self._trace(found[2]), self._in_elements(value))
            for secret in self.traced:
                value = value.replace(secret, HIDDEN)
        return value

    def _in_elements(self, text: str) -> str:
        """Hides all the text inside a sensitive element, however deep."""
        parts: list[str] = []
        at = depth = 0
        while piece := (_XML_PIECE if depth else self.opening).search(text, at):
            shown = piece[0]
            if piece["name"]:
                depth += -1 if shown.startswith("</") else not shown.endswith("/>")
            elif shown.strip():
                shown = self._trace(piece["data"] or shown)
            parts += text[at : piece.start()], shown
            at = piece.end()
        return "".join(parts) + text[at:]

    def _trace(self, value: Any) -> str:
        if isinstance(value, list | dict):
            for item in value.values() if isinstance(value, dict) else value:
                self._trace(item)
        text = value.strip() if isinstance(value, str) else encode(value).decode()
        if is_number(value):
            self.seen.add(value)
        if text and text not in self.seen and not isinstance(value, bool | None):
            self.seen.add(text)
            if len(text) >= SHORTEST_TRACED and len(self.traced) < MOST_TRACED:
                insort(self.traced, text, key=lambda each: -len(each))
        return HIDDEN


def _any_spelling(names: Iterable[str]) -> str:
    either = "|".join("[ ]?".join(map(re.escape, name)) for name in names)
    # Folding has made two letters of it.
    return either.replace("s[ ]?s", "(?:s[ ]?s|ß)")


def _after(either: str) -> re.Pattern[str]:
    """In XML or JSON held as text: what leads up to an attribute or key of these names, and its value."""
    return re.compile(
        rf"""(
            \b(?:{either})"?\s*+[=:]\s*+["']
            | "(?:{either})"\s*+:\s*+
        )(
            (?<=")(?:[^"\\]|\\.)++ | (?<=')[^']++
            | -?\d[\d.]*+ | \[[^\]]*+\]?
        )""",
        re.IGNORECASE | re.DOTALL | re.VERBOSE,
    )


def _without_tokens(encoded: bytes | memoryview | None) -> Any:
    return decode(_TOKEN.sub(b"(task token)", bytes(encoded or b"null")))
