"""Starts a backtest, runs it in the background, and deletes it when its time is up."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import batched
from time import monotonic
from typing import Any

import msgspec
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from composer.access import Can
from composer.models import Ruleset, Source
from composer.services import compiled
from composer.services.errors import Refused
from composer.sql import Sql
from engine.backtest.cases import CaseFile, Recorded
from engine.backtest.contest import Changed
from engine.backtest.tally import Tally
from engine.batch.workers import in_processes
from engine.errors import RulewrightError
from tracking.backtests.models import Backtest, BacktestFile, ChangedCase
from tracking.backtests.worker import set_up
from tracking.batches.models import KEPT
from tracking.batches.running import MOST_TRIES, MOST_UNFINISHED, SECONDS_BETWEEN_REPORTS, shown
from tracking.inserts import Insert
from tracking.jobs.queue import Claim, background
from tracking.models import Record, Run
from tracking.performing import server_limits
from tracking.veils import telling

USUAL_RUNS, MOST_RUNS = 1000, 1_000_000
RECORDS_A_QUERY = 500

State = Backtest.State

_ADD_CASE = Insert(ChangedCase, "backtest_id run_id number marks differences how_many given").statement


def start_on_runs(ruleset: Ruleset, user: User, count: int, with_trials: bool = True) -> Backtest:
    backtest = _prepared(ruleset, user, with_trials=with_trials)
    backtest.runs = _latest(backtest)[:count].count()
    if not backtest.runs:
        raise Refused("There are no such runs on record yet. Upload a file of cases instead.")
    with transaction.atomic():
        return _scheduled(backtest)


def start_on_file(ruleset: Ruleset, user: User, name: str, content: bytes) -> Backtest:
    """Raises InputError, and keeps nothing, where the header lets no row run."""
    backtest = _prepared(ruleset, user, file_name=name)
    _opened(backtest, content)
    with transaction.atomic():
        BacktestFile.objects.create(backtest=_scheduled(backtest), content=content)
    return backtest


def may_end(backtest: Backtest, user: User) -> bool:
    return user.has_perm(Can.RUN) and (backtest.owner_id == user.pk or user.has_perm(Can.PUBLISH))


def cancel(backtest: Backtest) -> None:
    """What it has found so far stays."""
    _under_way(backtest).update(state=State.CANCELLED)
    backtest.refresh_from_db()


@background()
def run_backtest(job: Claim) -> float | None:
    """No action is performed, so after a crash it simply starts again."""
    backtest = Backtest.objects.select_related("live__source", "draft").filter(pk=int(job.key)).first()
    if backtest is None:
        return None
    if not backtest.is_over:
        try:
            if job.tries > MOST_TRIES:
                raise Refused("The server stopped each time that it ran this backtest.")
            _run(backtest)
            _under_way(backtest).update(state=State.DONE, percent=100)
        except RulewrightError as error:
            _under_way(backtest).update(state=State.STOPPED, failure=shown(error))
    BacktestFile.objects.filter(backtest=backtest).delete()
    if (expiry := backtest.started_at + KEPT) > timezone.now():
        return expiry.timestamp()
    backtest.delete()
    return None


def _prepared(ruleset: Ruleset, user: User, **choices: Any) -> Backtest:
    if ruleset.archived:
        raise Refused(f"{ruleset.name} is archived, so it cannot be run.")
    if not ruleset.live:
        raise Refused("Nothing is live yet to compare the draft with.")
    if Backtest.objects.filter(owner=user, state__in=Backtest.UNDER_WAY).count() >= MOST_UNFINISHED:
        raise Refused(f"You have {MOST_UNFINISHED} backtests under way. Wait for one, or cancel it.")
    draft = compiled.snapshot(ruleset)
    compiled.ruleset_of(draft)
    return Backtest(ruleset=ruleset, live=ruleset.live, draft=draft, owner=user, **choices)


def _scheduled(backtest: Backtest) -> Backtest:
    backtest.save()
    run_backtest.schedule(str(backtest.pk))
    return backtest


def _under_way(backtest: Backtest) -> QuerySet[Backtest]:
    """Empty once it is cancelled or deleted."""
    return Backtest.objects.filter(pk=backtest.pk, state__in=Backtest.UNDER_WAY)


def _latest(backtest: Backtest) -> QuerySet[Run]:
    runs = Run.objects.filter(ruleset=backtest.ruleset_id, started_at__lte=backtest.started_at)
    return (runs if backtest.with_trials else runs.exclude(version=None)).order_by("-started_at")


def _opened(backtest: Backtest, content: bytes) -> CaseFile:
    programs = [compiled.ruleset_of(source).program for source in (backtest.live.source, backtest.draft)]
    return CaseFile(programs, backtest.file_name, content)


def _run(backtest: Backtest) -> None:
    tally, changed, reported = Tally(), list[Changed](), 0.0
    items: Iterator[Any]
    share: Callable[[], float]
    if runs := backtest.runs:
        items, share, file = _records(backtest), lambda: tally.cases / runs, None
    else:
        content = BacktestFile.objects.filter(backtest=backtest).values_list("content", flat=True).first()
        cases = _opened(backtest, bytes(content or b""))
        clock = backtest.started_at.astimezone(timezone.get_default_timezone())
        items, share, file = iter(cases), lambda: cases.share_read, (backtest.file_name, cases.headers, clock)
    backtest.cases.all().delete()
    texts = [(source.text, source.vocabularies) for source in (backtest.live.source, backtest.draft)]
    # Beyond two, half of the cores stay free for pages and the API.
    cores = os.process_cpu_count() or 1
    workers, patience = max(min(cores, 2), cores // 2), settings.LIMITS.batch_seconds
    with closing(
        in_processes(partial(set_up, texts, server_limits(), file), items, workers, patience)
    ) as chunks:
        for counts, found in chunks:
            tally.add(counts)
            changed += found
            if monotonic() - reported > SECONDS_BETWEEN_REPORTS:
                if not _report(backtest, tally, changed, share()):
                    return
                reported, changed = monotonic(), []
    _report(backtest, tally, changed, 1)


def _records(backtest: Backtest) -> Iterator[Recorded]:
    """The newest first."""
    latest = _latest(backtest).values_list("pk", "source_id")[: backtest.runs]
    by_live = {pk: source == backtest.live.source_id for pk, source in latest}
    origins = telling(Source.objects.filter(pk__in={source for _, source in latest}))
    with transaction.atomic():
        if _under_way(backtest).update(state=State.RUNNING):
            backtest.origins.set(origins)
    for some in batched(by_live, RECORDS_A_QUERY, strict=False):
        found = dict(Record.objects.filter(run__in=some).values_list("run", "recording"))
        yield from (Recorded(pk, bytes(found[pk]), by_live[pk]) for pk in some if pk in found)


def _report(backtest: Backtest, tally: Tally, changed: list[Changed], share: float) -> bool:
    """False once it is cancelled. In SQL, because the ORM would take longer than the rules did."""
    counts = msgspec.json.encode(tally).decode()
    with transaction.atomic():
        if not _under_way(backtest).update(state=State.RUNNING, percent=int(99 * share), counts=counts):
            return False
        Sql().for_each(_ADD_CASE, [(backtest.pk, backtest.runs and each.number, *each) for each in changed])
    return True
