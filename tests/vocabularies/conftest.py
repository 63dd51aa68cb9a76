import pytest

from tests.cli.conftest import rulewright
from tests.vocabularies.words import RULES, WORDS

__all__ = ["rulewright"]


@pytest.fixture
def lending(make_ruleset, ada):
    from composer.services import versions

    return versions.publish(make_ruleset(WORDS, "Lending"), ada).ruleset


@pytest.fixture
def reissue(lending, ada):
    """Publishes the next version of the vocabulary."""
    from composer.services import drafts, versions

    def reissue(text):
        drafts.replace(lending, text, ada)
        return versions.publish(lending, ada)

    return reissue


@pytest.fixture
def approval(lending, make_ruleset):
    return make_ruleset(RULES, "Approval")
