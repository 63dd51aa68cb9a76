"""The functions and classes of `--functions FILE`."""

import sys
import traceback
from pathlib import Path
from types import ModuleType

from engine.errors import RulewrightError
from engine.language.types import Kind
from engine.ruleset import Ruleset
from rulewright.cli.files import opening


def with_host_file(ruleset: Ruleset, name: str) -> Ruleset:
    return with_host_module(ruleset, run_file(name))


def with_host_module(ruleset: Ruleset, module: ModuleType) -> Ruleset:
    defined = vars(module)
    program = ruleset.program
    classes = [each.name for each in program.types.values() if each.kind is Kind.CLASS]
    return ruleset.with_host(
        functions={each: defined[each] for each in (*program.functions, *program.actions) if each in defined},
        classes={each: defined[each] for each in classes if each in defined},
    )


def run_file(name: str) -> ModuleType:
    """As `python FILE` would, so that it can import its neighbours, but not as `__main__`."""
    with opening(name):
        source = Path(name).read_bytes()
    module = sys.modules["rulewright_host"] = ModuleType("rulewright_host")
    module.__file__ = name
    sys.path.insert(0, str(Path(name).resolve().parent))
    try:
        exec(compile(source, name, "exec", dont_inherit=True), vars(module))
    except SyntaxError as error:
        raise RulewrightError(f"{error.filename or name}: line {error.lineno}: {error.msg}") from None
    except Exception as error:
        line = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == name
        ][-1]
        raise RulewrightError(f"{name}: line {line}: {type(error).__name__}: {error}") from None
    return module
