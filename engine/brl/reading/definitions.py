"""The definitions of BRL vocabularies, and finding the one that a link points at."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from engine.brl import dotnet
from engine.brl.elements import LINK, child, children, one_line, parts, tag
from engine.brl.reading.members import Member, Method
from engine.facts.xml_paths import Element


class Definition(Struct, frozen=True):
    name: str
    description: str
    phrase: str
    body: Element
    # The id of its vocabulary's version.
    uri: str

    @property
    def type(self) -> str | None:
        return dotnet.type_named(self.body.get("type", ""))

    def word(self, member: Member | Method, *, assigns: bool) -> None:
        """A member keeps the first phrase that it is given."""
        if isinstance(member, Member) and assigns:
            member.setting = member.setting or self.phrase
        else:
            member.phrase = member.phrase or self.phrase


def uri_of(vocabulary: Element) -> str:
    return vocabulary.get("id", "").lower()


def definitions_in(vocabulary: Element) -> Iterator[tuple[str, Definition]]:
    """Each with its id."""
    for element in children(vocabulary, "vocabularydefinition"):
        body = next((each for each in parts(element) if tag(each) != "formatstring"), element)
        if tag(body) == "bindingdefinition":
            body = next(iter(parts(body)), body)
        wording = child(element, "formatstring")
        phrase = "" if wording is None else one_line(wording.get("string", ""))
        name, description = element.get("name", ""), element.get("description", "")
        yield element.get("id", "").lower(), Definition(name, description, phrase, body, uri_of(vocabulary))


class Glossary:
    def __init__(self, vocabularies: Iterable[Element]) -> None:
        self._definitions = {
            (definition.uri, key): definition
            for each in vocabularies
            for key, definition in definitions_in(each)
        }

    def label_of(self, element: Element) -> Definition | None:
        link = child(element, LINK)
        return None if link is None else self.target_of(link)

    def target_of(self, link: Element) -> Definition | None:
        return self._definitions.get((link.get("uri", "").lower(), link.get("element", "").lower()))
