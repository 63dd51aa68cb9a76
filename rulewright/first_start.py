"""What a new installation needs: the examples, and its first administrator."""

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from composer.models import Ruleset
from composer.services import rulesets, versions
from composer.services.pieces import title_in
from engine.flows.checker import check_flow
from tracking.testing.services import take_in

_DESCRIPTIONS = {
    "claims": "An example: what a claim pays and who decides, for the flow Claim handling.",
    "discounts": "An example: of a group of rules, the one with the highest priority wins.",
    "employees": "An example: a rule on a type also sees the types that extend it.",
    "invoices": "An example: checks on an invoice and its lines, in XML with namespaces.",
    "loan": "An example, and a good start: two rules that chain, on XML documents.",
    "motor": "An example: a premium from a rate table, reference data and 30 rules.",
    "order": "An example: nested lines, a sum over them, and shipping by country.",
}


def _people() -> QuerySet[User]:
    """`rulewright token` can make service accounts before anyone has signed in."""
    return User.objects.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)


@transaction.atomic
def load_examples() -> None:
    """Only into a database that nobody has used, so that a deleted example stays deleted."""
    if _people().exists() or Ruleset.objects.exists():
        return
    installer = User(username="Rulewright")
    for path in sorted(settings.EXAMPLES.glob("*/*.rules")):
        text = path.read_text(encoding="utf-8")
        name, description = title_in(text) or path.stem, _DESCRIPTIONS.get(path.stem, "")
        example = rulesets.create(name, text, installer, slug=path.stem, description=description)
        versions.publish(example, installer, "An example that comes with Rulewright.")
        if (tests := path.with_suffix(".tests.yaml")).exists():
            take_in(example, tests.read_text(encoding="utf-8"), installer)
    for path in sorted(
        set(settings.EXAMPLES.glob("*/*.yaml")) - set(settings.EXAMPLES.glob("*/*.tests.yaml"))
    ):
        text = path.read_text(encoding="utf-8")
        flow = check_flow(text)
        description = f"An example. {flow.description}"
        example = rulesets.create(
            flow.name, text, installer, path.stem, description=description, is_flow=True
        )
        versions.publish(example, installer, "An example that comes with Rulewright.")


def setup_token() -> str | None:
    """The secret part of the link that creates the first administrator, until there is one."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    # Tied to the newest person's number, so that a used link stays dead if its administrator is demoted.
    newest = _people().order_by("pk").last()
    return salted_hmac("first administrator", str(newest and newest.pk), algorithm="sha256").hexdigest()[:32]
