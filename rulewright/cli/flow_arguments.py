"""The arguments of `rulewright flow`."""

from argparse import ArgumentParser


def add_flow_commands(flow: ArgumentParser) -> None:
    tasks = flow.add_subparsers(dest="task", required=True, title="commands", metavar="COMMAND")

    run = tasks.add_parser(
        "run",
        help="run a flow and print its status, output and globals as JSON",
        description="Runs a flow to its end, and exits with 1 unless it succeeded. A ruleset is the file "
        "NAME.rules beside the flow, and another flow is NAME.yaml.",
    )
    run.add_argument("flow", metavar="FLOW", help="the YAML or JSON file")
    run.add_argument("--input", metavar="FILE", help="a JSON file, or - for standard input; default: {}")
    run.add_argument(
        "--functions", metavar="FILE", help="a Python file whose public functions tasks may call"
    )
    run.add_argument(
        "--answer",
        metavar="STATE=JSON",
        action="append",
        default=[],
        help="what the callback of this state reports (may be repeated)",
    )
    run.add_argument(
        "--allow-host",
        metavar="HOST",
        action="append",
        default=[],
        help="let HTTP:Request reach this host or host:port (may be repeated)",
    )
    run.add_argument("--name", help="the execution's name; default: the flow's")
    run.add_argument("--history", action="store_true", help="print each event to standard error")

    check = tasks.add_parser(
        "check",
        help="find the mistakes in flows, and the doubtful uses of globals",
        description="Checks flows without running them, and exits with 1 if there is a mistake.",
    )
    check.add_argument("flows", metavar="FLOW", nargs="+", help="YAML or JSON files")
    check.add_argument("--strict", action="store_true", help="exit with 1 on a warning too")
