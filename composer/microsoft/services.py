"""Storing what BRL files hold: vocabularies as published versions, and rulesets as drafts that use them."""

from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from composer.access import Can
from composer.microsoft.models import Import
from composer.models import Ruleset, Version
from composer.services import compiled, drafts, rows, rulesets, shared, versions
from composer.services.errors import Refused
from composer.services.formats import FLOW, RULES
from engine.brl.exporting import Exported, export_brl
from engine.brl.importing import BrlError, Imported, import_brl, newest, read_brl, use_vocabularies
from engine.brl.nesting import Offer, offers_in
from engine.brl.reading.findings import linked_vocabularies
from engine.errors import InputError, RulesError
from engine.facts.xml import parse_document
from engine.facts.xml_paths import Element
from engine.language.printer import print_declaration
from engine.language.sharing import Expansion, version_order

# Each is checked and stored while the request waits.
MOST_DOCUMENTS = 200

# Its name, and what it holds.
type File = tuple[str, bytes | str]


class NotBrl(Refused, InputError):
    """A fault of the file, where other refusals come from what is stored."""


def is_brl(text: str) -> bool:
    return text.lstrip("\ufeff \t\r\n").startswith("<")


def create(
    name: str, text: str, user: User, file_name: str = "", *, alone: bool = False, **settings: Any
) -> Ruleset:
    """From rule text or BRL. `alone` stores nothing but the file's newest ruleset."""
    if (is_flow := settings.get("is_flow")) or not is_brl(text):
        name = name or (FLOW if is_flow else RULES).title_in(text) or PurePath(file_name).stem
        return rulesets.create(name or settings.get("slug", ""), text, user, **settings)
    return import_files([(file_name, text)], user, name, alone=alone, **settings)[-1].ruleset


def converted(file: File, ruleset: Ruleset) -> Imported:
    """What would take the place of a draft's text: its namesake in the file, or else the newest."""
    imported = [each for each, _ in _read([file]) if each.heading.vocabulary == ruleset.is_vocabulary]
    if not imported:
        raise Refused(f"{file[0] or 'The XML'} holds no {ruleset.noun}.")
    chosen = newest([each for each in imported if each.heading.text == ruleset.name] or imported)
    return _as_stored(chosen, ruleset.name)


def import_files(
    files: Sequence[File], user: User, name: str = "", *, alone: bool = False, **settings: Any
) -> list[Import]:
    """All or nothing. The newest ruleset comes last, and is the one that takes `name` and `settings`."""
    read, now = _read(files), timezone.now()
    main = read[-1][0].heading
    stored = []
    made: dict[str, Ruleset] = {}
    with transaction.atomic():
        for imported, file_name in read[-1:] if alone else read:
            heading = imported.heading
            is_main = (heading.text, heading.vocabulary) == (main.text, main.vocabulary)
            title = (name if is_main and name else heading.text)[: Ruleset.LONGEST_NAME]
            imported = _as_stored(imported, title)
            record = Import(
                at=now, by=user.get_username(), file_name=file_name, version=heading.version or ""
            )
            note = f"Imported version {record.version}" + (f" from {file_name}" if file_name else "")
            existing = shared.named(title) if heading.vocabulary and not alone else made.get(heading.text)
            if existing is None:
                existing = rulesets.create(title, imported.text, user, **settings if is_main else {})
            else:
                _refuse_overwriting(existing)
                drafts.replace(existing, imported.text, user, note=note)
            record.ruleset, record.text, record.digest = existing, drafts.text_of(existing), existing.digest
            if heading.vocabulary:
                record.uri, record.xml = imported.uri, imported.xml
                imported.report.attention += _publish(record, user, note)
            else:
                made[heading.text] = existing
            record.findings = msgspec.to_builtins(imported.report)
            record.save()
            stored.append(record)
    return stored


def _read(files: Sequence[File]) -> list[tuple[Imported, str]]:
    """Each with the name of its file."""
    names: dict[Element, str] = {}
    for file_name, data in files:
        try:
            names |= dict.fromkeys(read_brl(data), file_name)
        except BrlError as error:
            raise NotBrl(f"{file_name or 'The XML'}: {error}.") from None
    if len(names) > MOST_DOCUMENTS:
        raise Refused(f"At most {MOST_DOCUMENTS} rulesets and vocabularies are imported at once.")
    earlier = _imports_of(uri for each in names for uri in linked_vocabularies(each))
    known = [parse_document(each.xml).getroot() for each in earlier]
    return [(each, names[each.element]) for each in import_brl(list(names), known)]


def _imports_of(uris: Iterable[str]) -> list[Import]:
    """The last for each."""
    found = Import.objects.filter(uri__in=set(uris) - {""}).select_related("ruleset").order_by("pk")
    return list({each.uri: each for each in found}.values())


def _as_stored(imported: Imported, name: str) -> Imported:
    """Vocabularies are numbered anew here. A ruleset uses the published ones that it links to."""
    if imported.heading.vocabulary:
        return msgspec.structs.replace(imported, text=shared.headed(imported.text, name))
    published = filter(None, map(_version_of, _imports_of(imported.links)))
    return use_vocabularies(imported, map(shared.use_of, published))


def _version_of(record: Import) -> Version | None:
    return record.ruleset.versions.filter(digest=record.digest).first()


def _refuse_overwriting(ruleset: Ruleset) -> None:
    kept = ruleset.versions.filter(digest=ruleset.digest), ruleset.imports.filter(digest=ruleset.digest)
    if not any(each.exists() for each in kept):
        raise Refused(
            f"The draft of the vocabulary “{ruleset}” has changes that the import would replace. "
            "Publish them first, or upload the file on its Text page."
        )


def _publish(record: Import, user: User, note: str) -> list[str]:
    """An older version that arrives later does not stay live. Returns what to point out."""
    vocabulary, before = record.ruleset, record.ruleset.live
    if not user.has_perm(Can.PUBLISH) or vocabulary.requires_approval or drafts.problems(vocabulary):
        return ["It is a draft. Rulesets can use it once it is published."]
    if (version := _version_of(record)) is None:
        versions.publish(vocabulary, user, note)
    was = vocabulary.imports.filter(digest=before.digest).first() if before else None
    if before and (version or (was and version_order(was.version) > version_order(record.version))):
        versions.make_live(before, user)
        versions.copy_to_draft(before, user)
    return []


def nesting_offers(ruleset: Ruleset) -> list[Offer]:
    return offers_in(Expansion(compiled.draft_model(ruleset).declarations).declarations)


def nest(ruleset: Ruleset, holder: str, user: User) -> None:
    with rows.locked(ruleset):
        offer = next((each for each in nesting_offers(ruleset) if each.holder == holder), None)
        if offer is None:
            raise Refused("The draft has changed, and there is nothing left to nest there.")
        for fact in offer.facts:
            if row := ruleset.facts.filter(name=fact.name).first():
                drafts.edit(row, user, kind=fact.kind, parent=fact.parent, path=fact.path)
            else:
                drafts.add(ruleset, print_declaration(fact), user)


def exported(ruleset: Ruleset, version: Version | None = None) -> Exported:
    """Of a version, or else of the draft."""
    try:
        return export_brl(
            compiled.model_of(version.source.text if version else drafts.text_of(ruleset)), ruleset.name
        )
    except RulesError as error:
        first = error.problems[0]
        raise Refused(f"Correct the error on line {first.line} first: {first.message}") from None
