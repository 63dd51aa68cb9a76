from datetime import datetime

from engine.errors import RulewrightError


class Refused(RulewrightError):
    """A change was not made. The message says why, in words for the person who asked."""


class TooLarge(Refused):
    """Past one of the server's limits."""


class Busy(Refused):
    """The same request may succeed later."""


class Conflict(Refused):
    """Someone else changed it first. Asking again with `revision` overwrites their text knowingly."""

    def __init__(self, subject: str, theirs: str, revision: int, by: str, at: datetime) -> None:
        super().__init__(f"{by} changed {subject} after you opened it, so your change is not saved.")
        self.theirs = theirs
        self.revision = revision
        self.by = by
        self.at = at
