"""How much an execution may do, alone and with all that it starts. This is what ends an endless flow."""

from typing import NamedTuple

from engine.flows.data import KIB
from engine.flows.failure import Code, Error, Failure
from engine.flows.position import Progress

MIB = KIB * KIB
MAX_STEPS = 100_000
MAX_HISTORY = 256 * MIB
MAX_CPU_SECONDS = 60
MAX_GENERATIONS = 10
MAX_FAMILY = 50_000


class Use(NamedTuple):
    """A branch or an iteration counts as a step here."""

    steps: int = 0
    history: int = 0
    cpu_seconds: float = 0

    @classmethod
    def of(cls, progress: Progress) -> Use:
        return cls(progress.steps + progress.strands, progress.history_size, progress.cpu_seconds)

    def plus(self, other: Use, times: int = 1) -> Use:
        return Use._make(mine + times * theirs for mine, theirs in zip(self, other, strict=True))


MAX_FAMILY_USE = Use(1_000_000, 1024 * MIB, 600)


def milestone(progress: Progress) -> tuple[int, int, int]:
    """Adding up a family costs a query, so a child does it only when this changes."""
    return (progress.steps + progress.strands) // 50, progress.history_size // MIB, int(progress.cpu_seconds)


def own_excess(progress: Progress, entering: str | None) -> Error | None:
    """`entering` names the state that the next step would enter."""
    if progress.history_size > MAX_HISTORY:
        return Error(Code.LIMIT, f"The history grew past {MAX_HISTORY // MIB} MiB.")
    if progress.cpu_seconds > MAX_CPU_SECONDS:
        return Error(Code.LIMIT, f"An execution's steps may compute for {MAX_CPU_SECONDS} seconds in all.")
    if entering and progress.steps >= MAX_STEPS:
        return Error(Code.LIMIT, f'An execution may take {MAX_STEPS:,} steps. The next was "{entering}".')
    return None


def family_excess(use: Use) -> Error | None:
    most = MAX_FAMILY_USE
    limits = (
        f"take {most.steps:,} steps, branches and iterations",
        f"record {most.history // MIB:,} MiB of history",
        f"compute for {most.cpu_seconds} seconds",
    )
    for used, allowed, words in zip(use, most, limits, strict=True):
        if used > allowed:
            return Error(Code.LIMIT, f"The children of one execution may {words} in all.")
    return None


def check_fork(progress: Progress, count: int) -> None:
    if progress.strands + count > MAX_STEPS:
        raise Failure(Code.LIMIT, f"An execution may have {MAX_STEPS:,} branches and iterations in all.")


def check_family(generation: int, size: int) -> None:
    """Stops flows that start each other without end."""
    if generation > MAX_GENERATIONS:
        raise Failure(Code.LIMIT, f"Executions may start each other at most {MAX_GENERATIONS} deep.")
    if size >= MAX_FAMILY:
        raise Failure(Code.LIMIT, f"One execution may lead to at most {MAX_FAMILY:,} others.")
