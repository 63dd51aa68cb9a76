"""The published versions of shared vocabularies, as a USE finds them."""

from functools import lru_cache

from django.db.models import Max
from msgspec.structs import replace

from composer.models import Ruleset, Version
from engine.language import model
from engine.language.parser import parse, parse_declaration
from engine.language.printer import print_declaration, quote
from engine.language.sharing import heading_in, uses_in, version_order
from engine.language.splitting import join, split

# So that the same vocabulary is not parsed anew at each keystroke in an editor.
parsed = lru_cache(64)(parse)


def named(name: str) -> Ruleset | None:
    return Ruleset.objects.select_related("live").filter(is_vocabulary=True, name=name).first()


def version_of(use: model.Use) -> Version | None:
    number, fraction = version_order(use.version)
    found = Version.objects.filter(ruleset__is_vocabulary=True, ruleset__name=use.name, number=number)
    return None if fraction else found.select_related("source", "ruleset").first()


def library(use: model.Use) -> model.Ruleset | str:
    if version := version_of(use):
        return parsed(version.source.text)
    if (vocabulary := named(use.name)) is None:
        return f"No vocabulary is called {quote(use.name)}."
    if vocabulary.live is None:
        return f"The vocabulary {quote(use.name)} is not published yet."
    lack = f"It has no version {use.version}" if use.version else "Say which version to use"
    return f"{lack}. The newest is VERSION {vocabulary.live.number}."


def use_of(version: Version) -> model.Use:
    return model.Use(version.ruleset.name, str(version.number), parsed(version.source.text))


def texts_for(text: str) -> list[str]:
    """Of the vocabularies that a ruleset's text uses, as far as they exist."""
    return [file_text(version) for version in filter(None, map(version_of, uses_in(text)))]


def latest_publication(text: str) -> int | None:
    """Changes whenever a USE in the text might come to find something else."""
    if not uses_in(text):
        return None
    latest: int | None = Version.objects.filter(ruleset__is_vocabulary=True).aggregate(n=Max("pk"))["n"]
    return latest


def file_text(version: Version) -> str:
    """A vocabulary's file says which version it is, so that a USE can find it away from here."""
    ruleset, text = version.ruleset, version.source.text
    return headed(text, ruleset.name, str(version.number)) if ruleset.is_vocabulary else text


def is_vocabulary(text: str) -> bool:
    heading = heading_in(parse(text).declarations) if "VOCABULARY" in text.upper() else None
    return bool(heading and heading.vocabulary)


def headed(text: str, name: str, version: str | None = None) -> str:
    pieces = split(text)
    for index, piece in enumerate(pieces):
        if isinstance(node := parse_declaration(piece.text), model.Title):
            pieces[index] = replace(piece, text=print_declaration(replace(node, text=name, version=version)))
            break
    return join(pieces)
