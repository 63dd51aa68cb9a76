"""The subcommands' arguments and their help."""

from argparse import ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from datetime import UTC, datetime

from rulewright.cli.flow_arguments import add_flow_commands
from rulewright.cli.server_arguments import add_server_commands
from rulewright.cli.testing_arguments import add_test_arguments

RUN_EXAMPLES = """examples:
  rulewright run discounts.rules basket.json
  rulewright run loan.rules application.xml property.xml --trace
  rulewright run loan.rules application.xml property.xml --why-not "Evaluate income"
  echo '{"Total": 250}' | rulewright run discounts.rules -"""


def _port(text: str) -> int:
    if not (text.isdecimal() and len(text) <= 5 and 1 <= int(text) <= 65535):
        raise ArgumentTypeError(f"{text} is not a port number from 1 to 65535")
    return int(text)


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text} is not a date such as 2024-01-31 or 2024-01-31T09:30:00Z") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _count(text: str) -> int:
    if not (text.isdecimal() and len(text) <= 3 and int(text) >= 1):
        raise ArgumentTypeError(f"{text} is not a number from 1 to 999")
    return int(text)


def _add_host_options(command: ArgumentParser) -> None:
    command.add_argument(
        "--functions",
        metavar="FILE",
        help="a Python file that defines the ruleset's FUNCTIONs, ACTIONs and CLASS types under their names",
    )
    command.add_argument(
        "--now", metavar="TIME", type=_moment, help="the ISO date or time for Today() and Now()"
    )


def _add_batch(batch: ArgumentParser) -> None:
    batch.description = (
        "Runs a ruleset once for each row, and writes the rows back with their outputs. Columns are headed "
        "Member or Type.Member. A bad row gets its error and stops nothing; the exit status is then 1."
    )
    batch.add_argument("rules", metavar="RULES", help="the .rules file")
    batch.add_argument(
        "rows", metavar="ROWS", help="a CSV, XLSX or JSON Lines file; TYPE=FILE names its type"
    )
    batch.add_argument("facts", metavar="FACTS", nargs="*", help="files of facts that every row sees")
    batch.add_argument(
        "-o", "--output", metavar="FILE", help="a .csv, .xlsx or .jsonl file; default: standard output"
    )
    batch.add_argument("--workers", metavar="N", type=_count, help="processes; default: one for each core")
    _add_host_options(batch)


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="rulewright",
        description="Write business rules, run them on facts, and see why each one did or did not fire.",
        epilog="See `rulewright COMMAND --help` for more.",
        suggest_on_error=True,
    )
    commands = top.add_subparsers(dest="command", required=True, title="commands", metavar="COMMAND")

    run = commands.add_parser(
        "run",
        help="run a ruleset on facts and print the result as JSON",
        description="Runs a ruleset on facts. The result goes to standard output as JSON;\n"
        "errors, the trace and explanations go to standard error.",
        epilog=RUN_EXAMPLES,
        formatter_class=RawDescriptionHelpFormatter,
    )
    run.add_argument("rules", metavar="RULES", help="a .rules file, or Microsoft's BRL as XML")
    run.add_argument("--name", help="which ruleset to run, where a BRL file holds several")
    run.add_argument(
        "facts",
        metavar="FACTS",
        nargs="*",
        help="JSON, XML, CSV, XLSX or JSON Lines files, or - for standard input; TYPE=FILE names the type",
    )
    run.add_argument(
        "--trace", action="store_true", help="show each test, agenda change, firing and assignment"
    )
    run.add_argument(
        "--why-not",
        metavar="RULE",
        action="append",
        default=[],
        help="explain why this rule did not fire (may be repeated)",
    )
    run.add_argument("--for-fact", metavar="FACT", help="ask --why-not about one fact, such as 'Line #3'")
    _add_host_options(run)
    _add_batch(commands.add_parser("batch", help="run a ruleset once for each row of a file"))

    check = commands.add_parser(
        "check",
        help="find the mistakes in rulesets without running them",
        description="Checks every name and type, and exits with 1 if there is an error. It also warns "
        "of what is legal but probably not meant. Silence a warning with `# allow: CODE` over its rule.",
    )
    check.add_argument("--strict", action="store_true", help="exit with 1 on a warning too")
    check.add_argument("--json", action="store_true", help="print the errors and findings as JSON")
    check.add_argument("rules", metavar="RULES", nargs="+", help=".rules, .vocabulary or BRL files")

    add_test_arguments(commands.add_parser("test", help="run a ruleset's saved tests"))

    convert = commands.add_parser(
        "convert",
        help="convert Microsoft's BRL to rule text, or rule text to BRL",
        description="Prints the newest ruleset of BRL files as rule text, or one file of rule text as BRL. "
        "The report goes to standard error. Exits with 1 if something was not understood or is left out.",
    )
    convert.add_argument(
        "files", metavar="FILE", nargs="+", help="add vocabularies for their names and phrases"
    )
    convert.add_argument("--name", help="which ruleset or vocabulary to print, where there are several")
    convert.add_argument(
        "--out", metavar="FOLDER", help="write every ruleset and vocabulary to a file of its own"
    )

    add_flow_commands(commands.add_parser("flow", help="run or check a flow, with no database"))

    serve = commands.add_parser(
        "serve",
        help="serve the web application on this computer",
        description="Brings the database up to date and serves the web application on 127.0.0.1. The first "
        "start prints a link that creates the administrator. Data is kept in the folder RULEWRIGHT_DATA.",
    )
    serve.add_argument("--port", metavar="N", type=_port, default=8000, help="default: %(default)s")
    serve.add_argument(
        "--host", metavar="ADDRESS", help="listen here instead, for a proxy on another machine"
    )
    add_server_commands(commands)
    commands.add_parser(
        "worker",
        help="run flows and other background work from a broker",
        description="Takes work from the Redis at RULEWRIGHT_BROKER_URL, on the PostgreSQL at DATABASE_URL. "
        "Start as many as you like, on any machines, with the same settings as the server.",
    )
    return top
