import sys
from argparse import Namespace

from engine.errors import RulewrightError
from engine.tracing.phrases import counted
from rulewright.cli.files import every_ruleset


def perform(options: Namespace) -> int:
    status = 0
    for name in options.rules:
        try:
            for place, ruleset in every_ruleset(name):
                print(f"{place}: {counted(len(ruleset.program.rules), 'rule')}, no mistakes")
        except RulewrightError as error:
            print(error, file=sys.stderr)
            status = 1
    return status
