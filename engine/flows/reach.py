"""Which rulesets a flow can run."""

from engine.flows.definition import Flow, Task
from engine.flows.expressions import Literal, Object
from engine.flows.parameters import EXECUTE, START


def rulesets_run_by(flow: Flow) -> set[str] | None:
    """None if the definition does not tell: it works a name out, or starts another flow."""
    slugs = set()
    for state in flow.states:
        if isinstance(state, Task) and state.action in (EXECUTE, START):
            slug = state.parameters.members.get("ruleset") if isinstance(state.parameters, Object) else None
            if not isinstance(slug, Literal):
                return None
            slugs.add(str(slug.value).replace("\0", ""))
    return slugs
