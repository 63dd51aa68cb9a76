"""What a check reports."""

from typing import Literal

from msgspec import Struct

type Severity = Literal["warning", "hint"]


class Edit(Struct, frozen=True):
    """Replaces the declaration that starts on `line`. An empty `after` deletes it."""

    line: int
    before: str
    after: str


class Fix(Struct, frozen=True):
    title: str
    edits: tuple[Edit, ...]


class Finding(Struct, frozen=True, kw_only=True):
    """A warning is likely to change results. A hint is about a tidier way to the same ones."""

    code: str
    severity: Severity
    message: str
    # The rule, table or other declaration that it stands beside, and on which it can be silenced.
    subject: str
    line: int
    # Where that declaration's text starts, comments included.
    declared_at: int
    rules: tuple[str, ...]
    members: tuple[str, ...]
    fix: Fix | None


def apply_fix(text: str, fix: Fix) -> str:
    """`text` is the one in which the fix was found."""
    lines = text.split("\n")
    for edit in sorted(fix.edits, key=lambda each: -each.line):
        start = edit.line - 1
        lines[start : start + edit.before.count("\n") + 1] = [edit.after] if edit.after else []
    return "\n".join(lines)
