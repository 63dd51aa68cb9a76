import pytest

from composer.services import drafts, versions
from engine.facts.files import read_pasted
from tracking.execution import execute

SSN = "000-12-3456"


@pytest.fixture
def live_loan(loan, ada):
    versions.publish(loan, ada)
    return loan


@pytest.fixture
def apply(live_loan):
    """Records a run of the live loan rules."""

    def apply(income, name="Applicant A", price=225000):
        text = f"<Application><Name>{name}</Name><SSN>{SSN}</SSN><Income>{income}</Income></Application>"
        inputs = read_pasted(f"{text}<Property><Price>{price}</Price></Property>")
        return execute(live_loan, inputs, caller="bank", version=live_loan.live).run

    return apply


@pytest.fixture
def rewrite(ada):
    """Replaces parts of a draft's text, given as old, new, old, new…"""

    def rewrite(ruleset, *parts):
        text = drafts.text_of(ruleset)
        for old, new in zip(parts[::2], parts[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        drafts.replace(ruleset, text, ada)

    return rewrite
