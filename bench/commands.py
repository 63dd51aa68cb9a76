"""Finds the benchmarks that are commands of their own."""

import ast
from pathlib import Path
from textwrap import fill


def other_commands() -> str:
    """Read and not imported, since some of them set Django up."""
    lines = ["other benchmarks:"]
    for file in sorted(Path(__file__).parent.glob("[!_]*.py")):
        module = ast.parse(file.read_text(encoding="utf-8"))
        if any(isinstance(node, ast.If) and "__main__" in ast.unparse(node.test) for node in module.body):
            summary = (ast.get_docstring(module) or "").partition("\n\n")[0]
            lines.append(f"  python -m bench.{file.stem}")
            lines.append(fill(summary, 100, initial_indent=" " * 6, subsequent_indent=" " * 6))
    return "\n".join(lines)
