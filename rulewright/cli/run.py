import sys
from argparse import Namespace
from contextlib import redirect_stdout
from datetime import UTC, datetime

from engine.executor.interceptor import Interceptor
from engine.facts.files import dump_json
from rulewright.cli.files import load_inputs, load_rules


def perform(options: Namespace) -> int:
    ruleset = load_rules(options.rules, options.name)
    inputs = load_inputs(options.facts, ruleset)
    clock = options.now or datetime.now(UTC)
    if options.functions:
        from rulewright.cli.host import with_host_file

        # What host code prints must not get into the JSON.
        with redirect_stdout(sys.stderr):
            ruleset = with_host_file(ruleset, options.functions)

    def run(interceptor: Interceptor | None = None) -> None:
        with redirect_stdout(sys.stderr):
            result = ruleset.run(*inputs, interceptor=interceptor, now=clock)
        result.check_size()
        sys.stdout.buffer.write(dump_json(result.as_dict(), indent=2).encode() + b"\n")
        sys.stdout.flush()

    if options.trace or options.why_not:
        from rulewright.cli.explain import explaining

        with explaining(ruleset.program, clock, options.trace, options.why_not, options.for_fact) as recorder:
            run(recorder)
    else:
        run()
    return 0
