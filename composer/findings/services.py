from threading import Condition

from cachetools import LRUCache, cached
from django.contrib.auth.models import User

from composer.models import Ruleset
from composer.services import compiled, drafts, rows
from composer.services.errors import Refused
from engine.errors import RulesError
from engine.lints.findings import Finding, apply_fix
from engine.lints.review import review
from engine.lints.silencing import silenced

STALE = "The draft has changed since these findings were made. Look at the new ones."


def findings_of(ruleset: Ruleset) -> list[Finding]:
    return findings_in(drafts.text_of(ruleset))


@cached(LRUCache(32), key=compiled.key_of, condition=Condition())
def findings_in(text: str) -> list[Finding]:
    try:
        return review(compiled.model_of(text).declarations).findings
    except RulesError:
        return []


def settle(ruleset: Ruleset, digest: str, index: int, user: User, *, allow: bool) -> str:
    """Applies a finding's fix, or silences it. `digest` is that of the draft in which it was found.

    Returns what was done.
    """
    with rows.locked(ruleset):
        found = findings_of(ruleset) if digest == ruleset.digest else []
        if not 0 <= index < len(found):
            raise Refused(STALE)
        finding, text = found[index], drafts.text_of(ruleset)
        if allow:
            note, text = f"Allowed {finding.code} on {finding.subject}", silenced(text, finding)
        elif finding.fix:
            note, text = finding.fix.title, apply_fix(text, finding.fix)
        else:
            raise Refused("This finding has no one-click fix.")
        drafts.replace(ruleset, text, user, note=note)
    return note
