"""`rulewright flow run` and `rulewright flow check`. Neither needs a database."""

import inspect
import logging
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from types import ModuleType

from msgspec import Raw

from engine.errors import InputError, RulesError, RulewrightError
from engine.facts.files import Input, dump_json
from engine.flows.actions.http import Web
from engine.flows.actions.performer import Performer, host_actions, notes, rules_error
from engine.flows.checker import check_flow
from engine.flows.data import execution_input, read_json
from engine.flows.definition import Flow
from engine.flows.failure import Code, Failure
from engine.flows.ledger import Ledger
from engine.flows.memory import MemoryRunner
from engine.flows.parameters import Execute
from engine.flows.position import Call, Outcome, Status
from engine.flows.step import outcome_of
from engine.ruleset import Ruleset
from rulewright.cli.files import load_rules, opening
from rulewright.cli.host import run_file, with_host_module

FLOW_SUFFIXES = (".yaml", ".yml", ".json")


def perform(options: Namespace) -> int:
    return _check(options) if options.task == "check" else _run(options)


def _check(options: Namespace) -> int:
    status = 0
    for name in options.flows:
        try:
            flow = _load_flow(name)
        except RulewrightError as error:
            print(error, file=sys.stderr)
            status = 1
        else:
            print(f"{name}: no mistakes")
            status |= options.strict and bool(flow.findings)
    return status


def _run(options: Namespace) -> int:
    flow = _load_flow(options.flow)
    given = execution_input(_read_input(options.input) if options.input else {})
    answers = dict(map(_answer, options.answer))
    notes.addHandler(logging.StreamHandler())
    notes.setLevel(logging.INFO)
    # What host code prints must not get into the JSON.
    with redirect_stdout(sys.stderr):
        module = run_file(options.functions) if options.functions else ModuleType("nothing")
        folder = _Folder(Path(options.flow).parent, module)
        functions = {
            name: each for name, each in inspect.getmembers(module, inspect.isfunction) if name[0] != "_"
        }
        performer = Performer(
            folder.run_rules, Web.from_environment(options.allow_host), functions, host_actions([module])
        )
        ledger = MemoryRunner(performer.perform, folder.flow, answers).run(
            flow, options.name or flow.name, given
        )
    if options.history:
        _print_history(ledger)
    progress = ledger.progress
    result = {
        "status": progress.status,
        "output": Raw(progress.output or b"null"),
        "globals": {key: Raw(value) for key, value in ledger.globals.items()},
        "error": progress.error,
    }
    sys.stdout.buffer.write(dump_json(result, indent=2).encode() + b"\n")
    return int(progress.status is not Status.SUCCEEDED)


def _load_flow(name: str) -> Flow:
    try:
        with opening(name):
            flow = check_flow(Path(name).read_text(encoding="utf-8"))
    except RulesError as error:
        raise RulewrightError("\n".join(f"{name}: {problem}" for problem in error.problems)) from None
    for finding in flow.findings:
        print(f"{name}: warning [{finding.code}]: {finding}", file=sys.stderr)
    return flow


def _read_input(name: str) -> object:
    try:
        with opening(name):
            return read_json(sys.stdin.read() if name == "-" else Path(name).read_text(encoding="utf-8"))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _answer(argument: str) -> tuple[str, Outcome]:
    state, _, value = argument.partition("=")
    try:
        return state, outcome_of(read_json(value or "{}"))
    except InputError as error:
        raise RulewrightError(f"--answer {state}: {error}") from None


def _print_history(ledger: Ledger) -> None:
    for event in ledger.events:
        state = "" if event.state is None else ledger.flow.states[event.state].name
        details = "" if event.details == b"{}" else event.details.decode()
        print(
            *filter(None, (event.kind, event.strand, state, event.subject, details)),
            sep="  ",
            file=sys.stderr,
        )


class _Folder:
    """The rulesets and flows that lie beside the one being run."""

    def __init__(self, path: Path, host: ModuleType) -> None:
        self.path, self.host = path, host
        self.ruleset, self.flow = cache(self._ruleset), cache(self._flow)

    def run_rules(self, execute: Execute, facts: Sequence[Input], call: Call) -> Outcome:
        try:
            result = self.ruleset(execute.ruleset).run(*facts)
            result.check_size()
            return outcome_of(result.as_dict())
        except Failure:
            raise
        except RulewrightError as error:
            return Outcome(error=rules_error(error))

    def _ruleset(self, name: str) -> Ruleset:
        return with_host_module(load_rules(self._file(name, (".rules",), "Rules.NotFound")), self.host)

    def _flow(self, name: str) -> Flow:
        path = self._file(name, FLOW_SUFFIXES, Code.NOT_STARTED)
        try:
            return _load_flow(path)
        except RulewrightError as error:
            raise Failure(Code.NOT_STARTED, str(error)) from None

    def _file(self, name: str, suffixes: tuple[str, ...], code: str) -> str:
        """Picked from a listing, since the name may come from a flow's input."""
        names = [name + suffix for suffix in suffixes]
        if found := sorted(path for path in self.path.iterdir() if path.name in names):
            return str(found[0])
        raise Failure(code, f"There is no file {names[0]} beside the flow.")
