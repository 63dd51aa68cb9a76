"""A stored ruleset as the engine sees it. What takes long to make is kept, by the digest of its text."""

from threading import Condition

from cachetools import LRUCache, cached

from composer.models import Ruleset, Source
from composer.services import rows, shared
from composer.services.pieces import digest_of
from engine import ruleset as engine
from engine.errors import Problem, RulesError
from engine.language import model
from engine.language.checker import diagnose
from engine.language.parser import parse
from engine.language.sharing import Expansion, link

CACHED_RULES = 50_000
# A ruleset weighs its rules and this many more, which also bounds the number of small ones.
LEAST_WEIGHT = 200


def model_of(text: str) -> model.Ruleset:
    """With each USE linked to its vocabulary."""
    return link(parse(text), shared.library)


def draft_model(ruleset: Ruleset) -> model.Ruleset:
    return model_of(rows.text_of(ruleset))


def vocabulary(ruleset: Ruleset) -> model.Ruleset:
    """Every declaration but the rules."""
    return model_of(rows.text_in(ruleset.facts.all(), ruleset.others.all()))


def shared_types(ruleset: Ruleset) -> set[str]:
    """The names of the fact types that its vocabularies declare."""
    uses = model_of(rows.text_in(ruleset.others.filter(keyword="USE"))).declarations
    return {node.name for node in Expansion(uses).declarations if isinstance(node, model.Fact)}


def problems_in(text: str) -> list[Problem]:
    return [problem for _, problem in faults_in(text)]


def key_of(text: str) -> object:
    """For a cache. What a text means also changes when a vocabulary that it uses is published."""
    return digest_of(text), shared.latest_publication(text)


@cached(LRUCache(16), key=key_of, condition=Condition())
def faults_in(text: str) -> list[tuple[model.Declaration, Problem]]:
    """Each problem with the declaration that has it."""
    try:
        declarations = model_of(text).declarations
    except RulesError as error:
        return [(model.Remark(), problem) for problem in error.problems]
    found = zip(declarations, diagnose(declarations), strict=True)
    return [(declaration, problem) for declaration, its_problems in found for problem in its_problems]


def snapshot(ruleset: Ruleset) -> Source:
    """The draft as it is now, frozen."""
    text = rows.text_of(ruleset)
    frozen = {"text": text, "vocabularies": shared.texts_for(text)}
    source = ruleset.sources.get_or_create(digest=digest_of(text), defaults=frozen)[0]
    if len(source.vocabularies) < len(frozen["vocabularies"]):
        # It was first tried before one of them was published, and so has never run.
        ruleset.sources.filter(pk=source.pk).update(**frozen)
        source.refresh_from_db()
    return source


@cached(
    LRUCache(CACHED_RULES, getsizeof=lambda kept: min(len(kept.program.rules) + LEAST_WEIGHT, CACHED_RULES)),
    key=lambda source: source.digest,
    condition=Condition(),
)
def ruleset_of(source: Source) -> engine.Ruleset:
    """The source's text is read only when it is not cached, so it may be deferred."""
    return engine.Ruleset.parse(source.text, vocabularies=source.vocabularies)
