"""How a state fails, in the terms that Retry and Catch match."""

from enum import StrEnum

from msgspec import Struct

from engine.errors import RulewrightError

LONGEST_CODE = 256
LONGEST_DETAIL = 4096


class Code(StrEnum):
    ALL = "FnF.ALL"
    ACTION_NOT_FOUND = "FnF.ActionNotFound"
    CONTEXT_TOO_LARGE = "FnF.ContextTooLarge"
    EXECUTION_TIMEOUT = "FnF.ExecutionTimeout"
    EXPRESSION = "FnF.ExpressionError"
    FAILED = "FnF.Failed"
    GLOBAL_TOO_LARGE = "FnF.GlobalValueTooLarge"
    INVALID_OUTPUT = "FnF.InvalidOutput"
    INVALID_PARAMETERS = "FnF.InvalidParameters"
    LIMIT = "FnF.LimitExceeded"
    NO_CHOICE = "FnF.NoChoiceMatched"
    NOT_STARTED = "FnF.ExecutionNotStarted"
    STOPPED = "FnF.Stopped"
    TASK_INTERRUPTED = "FnF.TaskInterrupted"
    TASK_TIMEOUT = "FnF.TaskTimeout"


class Error(Struct, frozen=True, rename="pascal"):
    code: str
    detail: str = ""

    @classmethod
    def of(cls, code: str, detail: str = "") -> Error:
        """Cut to size, and free of the half characters that JSON cannot hold."""
        return cls(
            *(
                text.encode(errors="replace").decode()
                for text in (code[:LONGEST_CODE], detail[:LONGEST_DETAIL])
            )
        )


class Failure(RulewrightError):
    """Raised by a step or an action, to fail the state with this code."""

    def __init__(self, code: str, detail: str = "") -> None:
        super().__init__(f"{code}: {detail}")
        self.error = Error.of(code, detail)
