from threading import Condition

from cachetools import LRUCache, cached

from composer.models import Ruleset
from composer.services import compiled, rows
from engine.analysis.needs import Needs
from engine.errors import RulesError
from engine.language.checker import check
from engine.language.vocabulary import Vocabulary

# Reading more rules than this for every change of a form would make it sluggish.
MOST_RULES_READ = 300


def needs_of(ruleset: Ruleset) -> Needs:
    """Of the draft. Where its rules are many or have mistakes, from its declarations alone."""
    if 0 < ruleset.rules.count() <= MOST_RULES_READ and (needs := _needs_in(rows.text_of(ruleset))):
        return needs
    return Needs(Vocabulary(compiled.vocabulary(ruleset).declarations))


# One of the few rules may be a table of thousands of rows.
@cached(LRUCache(8), key=compiled.key_of, condition=Condition())
def _needs_in(text: str) -> Needs | None:
    try:
        return Needs(check(compiled.model_of(text)))
    except RulesError:
        return None
