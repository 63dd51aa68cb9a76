from contextlib import suppress

from composer.models import Ruleset
from composer.services import compiled
from engine.analysis.needs import Needs
from engine.errors import RulesError
from engine.language.checker import check
from engine.language.vocabulary import Vocabulary

# Reading more rules than this for every change of a form would make it sluggish.
MOST_RULES_READ = 300


def needs_of(ruleset: Ruleset) -> Needs:
    """Of the draft. Where its rules are many or have mistakes, from its declarations alone."""
    if 0 < ruleset.rules.count() <= MOST_RULES_READ:
        with suppress(RulesError):
            return Needs(check(compiled.draft_model(ruleset)))
    return Needs(Vocabulary(compiled.vocabulary(ruleset).declarations))
