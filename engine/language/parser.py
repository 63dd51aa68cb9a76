"""Parses rule text into the rule model, one declaration at a time."""

import re

from engine.errors import RulesError
from engine.language import model as m
from engine.language import words
from engine.language.comments import attach_comments
from engine.language.declaration_parser import DeclarationParser
from engine.language.lexer import END, TEXT, WORD, unquote
from engine.language.problems import Refusal
from engine.language.splitting import HEADING, normalize, split
from engine.language.tables.grid import heading_of, read_rows

_NAME = re.compile(f"({TEXT})|{WORD}")


def parse(text: str) -> m.Ruleset:
    """What does not parse is a Broken declaration, which the checker reports."""
    return m.Ruleset(tuple([parse_declaration(piece.text, piece.line) for piece in split(text)]))


def parse_declaration(text: str, line: int = 1) -> m.Declaration:
    source = normalize(text)
    try:
        parser = _parser_of(heading_of(source))
        first = parser.start
        declaration = parser.declaration()
        declaration.source, declaration.line = source, line
        if parser.comments:
            attach_comments(declaration, parser.comments, first if parser.count else len(source), parser.end)
        if isinstance(declaration, m.Table | m.Data):
            read_rows(declaration, len(parser.source))
    except Refusal as refusal:
        return _broken(refusal, source, line)
    return declaration


def parse_expression(text: str) -> m.Expression:
    source = normalize(text)
    try:
        parser = _parser_of(source)
        node = parser.whole_expression()
        if parser.key is not END:
            raise parser.unexpected("an operator or the end")
    except Refusal as refusal:
        raise RulesError([refusal.locate(source, 1)]) from None
    return node


def _parser_of(source: str) -> DeclarationParser:
    if len(source) > words.MAX_DECLARATION_LENGTH:
        message = f"A declaration may be {words.MAX_DECLARATION_LENGTH:,} characters long."
        raise Refusal(message, 0, 1, code="limit")
    return DeclarationParser(source)


def _broken(refusal: Refusal, source: str, line: int) -> m.Broken:
    broken = m.Broken(refusal.locate(source, line), source=source, line=line)
    heading = next(filter(None, map(HEADING.match, source.split("\n"))), None)
    if heading:
        broken.keyword = heading[1].upper()
        if name := _NAME.match(heading.string, heading.end()):
            broken.name = unquote(name[0]) if name[1] else name[0]
    return broken
