import sys
from argparse import Namespace

from engine.errors import RulewrightError
from engine.tracing.phrases import counted
from rulewright.cli.files import load_rules


def perform(options: Namespace) -> int:
    status = 0
    for name in options.rules:
        try:
            rules = load_rules(name).program.rules
        except RulewrightError as error:
            print(error, file=sys.stderr)
            status = 1
        else:
            print(f"{name}: {counted(len(rules), 'rule')}, no mistakes")
    return status
