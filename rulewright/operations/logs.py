"""One JSON object a line on standard error, from structlog and from Python's logging alike."""

import logging
import sys
from typing import Any

import msgspec
import structlog
from django.core.exceptions import ImproperlyConfigured
from structlog.processors import JSONRenderer, TimeStamper, add_log_level, format_exc_info
from structlog.typing import Processor

LEVELS = ("debug", "info", "warning", "error")

_encode = msgspec.json.Encoder(enc_hook=repr).encode
_ENRICH: list[Processor] = [
    structlog.contextvars.merge_contextvars,
    add_log_level,
    TimeStamper("iso", key="time"),
    format_exc_info,
]


def _line(entry: dict[str, Any], **options: Any) -> str:
    return _encode(entry).decode()


class _StandardError:
    """Looks the stream up each time, since a command or a test may replace it."""

    def write(self, text: str) -> None:
        sys.stderr.write(text)

    def flush(self) -> None:
        sys.stderr.flush()


def configure(level: str) -> None:
    """Django calls this with the LOGGING setting."""
    if level.lower() not in LEVELS:
        raise ImproperlyConfigured(f"RULEWRIGHT_LOG_LEVEL must be one of {', '.join(LEVELS)}, not {level!r}.")
    stream: Any = _StandardError()
    structlog.configure(
        processors=[*_ENRICH, JSONRenderer(_line)],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(stream),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler(stream)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            JSONRenderer(_line), foreign_pre_chain=[structlog.stdlib.add_logger_name, *_ENRICH]
        )
    )
    logging.root.addHandler(handler)
    logging.root.setLevel(logging.ERROR if level.lower() == "error" else logging.WARNING)
    # Its warnings repeat the line that each request gets, and its own handlers would send mail.
    logging.getLogger("django").setLevel(logging.ERROR)
    logging.getLogger("django").handlers.clear()
