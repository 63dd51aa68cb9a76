"""Two selectors, or the facts of one, may reach the same node. A write through one must show in all."""

from collections import defaultdict
from collections.abc import Iterator

from engine.brl.reading.catalogue import Catalogue, FactType
from engine.brl.reading.members import Member
from engine.brl.xpaths import step_names, steps_of

type Place = tuple[str, ...]


def shared_reads(catalogue: Catalogue) -> Iterator[tuple[FactType, Member]]:
    """The XML members that rules read, and that another fact's assignment can change."""
    placed = [
        (_place(owner.source.selector, member.path), owner, member)
        for owner in catalogue.types.values()
        for member in owner.members.values()
        if owner.kind == "XML" and isinstance(member, Member)
    ]
    # A path with // or * can meet any other that ends alike.
    vague = {place[-1:] for place, _, _ in placed if "" in place}
    by_node: defaultdict[Place, list[tuple[FactType, Member]]] = defaultdict(list)
    for place, owner, member in placed:
        by_node[place[-1:] if place[-1:] in vague else place].append((owner, member))
    for ways in by_node.values():
        written = [member for _, member in ways if member.assigned]
        for owner, member in ways:
            leaves_fact = member.path.startswith("/") or ".." in steps_of(member.path)
            if member.uncached and any(each is not member or leaves_fact for each in written):
                yield owner, member


def _place(selector: str, field: str) -> Place:
    """The names on the way down from the document. Namespaces and predicates are left out."""
    names: list[str] = []
    for step in steps_of(field if field.startswith("/") else f"{selector.rstrip('/')}/{field}")[1:]:
        if step == "..":
            del names[-1:]
        elif step not in (".", "text()"):
            names.append("@" * step.startswith("@") + "".join(step_names(step)))
    return tuple(names)
