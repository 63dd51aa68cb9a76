"""Rulewright's Python interface. Importing it loads no Django."""

from engine.errors import InputError, LimitError, LoopError, RulesError, RulewrightError, RunError
from engine.executor.interceptor import Interceptor
from engine.executor.limits import Limits
from engine.executor.result import Result
from engine.ruleset import Ruleset
from engine.session import Session

__all__ = [
    "InputError",
    "Interceptor",
    "LimitError",
    "Limits",
    "LoopError",
    "Result",
    "RulesError",
    "Ruleset",
    "RulewrightError",
    "RunError",
    "Session",
]
