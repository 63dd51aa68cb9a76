"""CLIPS and ZEN, each driven the fastest way that its Python package offers."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import clips
import zen
from clips._clips import lib

from bench.contest import Engine

type Rows = Sequence[Mapping[str, int]]

# clipspy 1.0.6 never releases a fact, which makes every later run slower.
clips.facts.Fact.__del__ = lambda fact, release=lib.ReleaseFact: release(fact._fact)

# A CLIPS function does not keep its environment alive.
_in_use: list[Clips] = []


class Clips:
    def __init__(self, templates: Mapping[str, str], constructs: Iterable[str]) -> None:
        """`templates` gives each one's slots, separated by spaces."""
        self.environment = clips.Environment()
        self._slots = {name: slots.split() for name, slots in templates.items()}
        self._folder = TemporaryDirectory()
        self._file = Path(self._folder.name, "facts")
        for name, slots in self._slots.items():
            self.environment.build(f"(deftemplate {name} {''.join(f'(slot {slot})' for slot in slots)})")
        for construct in constructs:
            self.environment.build(construct)
        self.environment.reset()

    def function(self, name: str) -> Any:
        """For a small request, one call of a deffunction beats asserting facts from Python."""
        function = self.environment.find_function(name)
        _in_use.append(self)
        return function

    def derive(self, facts: Mapping[str, Rows], wanted: str) -> Rows:
        """The facts of one template after a run. In bulk, files beat calls through the C interface."""
        with self._file.open("w") as file:
            for name, rows in facts.items():
                form = f"({name} {''.join(f'({slot} %({slot})s)' for slot in self._slots[name])})\n"
                file.writelines([form % row for row in rows])
        self.environment.load_facts(str(self._file))
        self.environment.run()
        slots = self._slots[wanted]
        columns = " ".join(f'?fact:{slot} " "' for slot in slots)
        self.environment.eval(
            f'(progn (open "{self._file.as_posix()}" out "w")'
            f" (do-for-all-facts ((?fact {wanted})) TRUE (printout out {columns})) (close out))"
        )
        self.environment.reset()
        return rows_of(list(map(int, self._file.read_text().split())), slots)


def rows_of(numbers: Sequence[int], members: Sequence[str]) -> Rows:
    """Filled by column, which takes a peer less than half the time of a `dict(zip(…))` for each row."""
    rows = [{members[0]: number} for number in numbers[:: len(members)]]
    for at, member in enumerate(members[1:], 1):
        for row, number in zip(rows, numbers[at :: len(members)], strict=True):
            row[member] = number
    return rows


def zen_node(kind: str, content: Mapping[str, object]) -> Engine:
    """A decision of one node. Only the static loader keeps it compiled between requests."""
    nodes = [
        {"id": "in", "name": "in", "type": "inputNode"},
        {"id": "work", "name": "work", "type": kind, "content": content},
        {"id": "out", "name": "out", "type": "outputNode"},
    ]
    edges = [
        {"id": "1", "sourceId": "in", "targetId": "work"},
        {"id": "2", "sourceId": "work", "targetId": "out"},
    ]
    loader: Any = {"type": "static", "content": {"decision": {"nodes": nodes, "edges": edges}}}
    return partial(zen.ZenEngine({"loader": loader}).evaluate, "decision")
