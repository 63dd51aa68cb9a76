"""Which version to run. Each request asks the database, so a publish holds at once on every worker."""

from functools import lru_cache
from typing import Any

from django.http import Http404

from composer.api.base import one
from composer.api.fields import VersionChoice
from composer.models import Ruleset, Version
from composer.services.errors import Refused
from composer.sql import Query, Row, Sql
from tracking.models import Policy
from tracking.search import DRAFT

# In SQL, because the ORM would take longer than the run. The time tells apart rows that reuse an id.
_STATE = """
SELECT r.id, r.archived, p.level, v.id, v.published_at
FROM composer_ruleset r
LEFT JOIN tracking_policy p ON p.ruleset_id = r.id
LEFT JOIN composer_version v ON {}
WHERE r.slug = %s"""
_LIVE = _STATE.format("v.id = r.live_id")
_PINNED = _STATE.format("v.ruleset_id = r.id AND v.number = %s")


class VersionToRun(VersionChoice):
    def __init__(self) -> None:
        super().__init__(help_text="A version's number, or `draft`. By default, the live version.")


def live_state(slug: str) -> Query:
    return _LIVE, (slug,)


def version_to_run(slug: str, choice: str | None) -> Version | None:
    """As a `VersionToRun` says. None is the draft."""
    if choice == DRAFT:
        return None
    number = int(choice) if choice else None
    query = live_state(slug) if number is None else (_PINNED, (number, slug))
    return version_in(Sql(keep_plans=True).first(*query), slug, number)


def version_in(state: Row | None, slug: str, number: int | None = None) -> Version:
    """Threads share it and its ruleset, so change neither."""
    if state is None:
        raise Http404(f"There is no ruleset {slug}.")
    return _loaded(slug, number, *state)


@lru_cache(maxsize=256)
def _loaded(
    slug: str,
    number: int | None,
    key: int,
    archived: bool,
    level: int | None,
    version_key: int | None,
    time: Any,
) -> Version:
    """As the state has it, whatever may have changed since that was read."""
    ruleset = one(Ruleset.objects.filter(pk=key), f"ruleset {slug}")
    if version_key is None and number is None:
        raise Refused(f"{slug} has no live version yet. Publish it, or run ?version=draft.")
    versions = Version.objects.select_related("source").filter(pk=version_key or 0)
    version = one(versions, f"version {number} of {slug}")
    ruleset.archived = archived
    ruleset.policy = Policy(ruleset=ruleset) if level is None else Policy(ruleset=ruleset, level=level)
    version.ruleset = ruleset
    return version
