from argparse import Namespace

from rulewright.serve import serve


def perform(options: Namespace) -> int:
    serve(options.port, options.host)
    return 0
