"""From text to a flow that can run."""

from msgspec import structs

from engine.errors import Problem, RulesError
from engine.flows.definition import Flow
from engine.flows.document import pasting_mistake, read_document
from engine.flows.findings import findings_in
from engine.flows.reader import Reader
from engine.language.splitting import normalize

MOST_PROBLEMS = 200
LONGEST_MESSAGE = 1000


def check_flow(text: str) -> Flow:
    """Raises RulesError with every mistake. What is only doubtful is in the flow's `findings`."""
    text = normalize(text)
    try:
        root = read_document(text)
    except RulesError as error:
        raise RulesError(_shown(error.problems, text)) from None
    reader = Reader()
    flow = reader.flow(root)
    if reader.notes.errors:
        causes = filter(None, [pasting_mistake(text)])
        raise RulesError(_shown([*causes, *reader.notes.errors], text))
    flow.findings = _shown([*reader.notes.findings, *findings_in(flow.machine, reader.names)], text)
    flow.rulesets = reader.notes.rulesets
    return flow


def _shown(problems: list[Problem], text: str) -> list[Problem]:
    lines = text.split("\n")
    in_order = sorted(dict.fromkeys(problems), key=lambda problem: (problem.line, problem.column))
    return [
        structs.replace(
            problem,
            message=problem.message[:LONGEST_MESSAGE],
            source_line="".join(lines[problem.line - 1 : problem.line]),
        )
        for problem in in_order[:MOST_PROBLEMS]
    ]
