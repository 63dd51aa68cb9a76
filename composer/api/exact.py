"""JSON in and out with every digit of a decimal kept."""

from collections.abc import Mapping
from typing import IO, Any

from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer

from engine.errors import InputError
from engine.facts.files import dump_json, read_facts


class ExactParser(BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            body = read_facts(stream.read(), "The body", lists=True)
        except InputError as error:
            # The reader's own advice is about facts.
            place, advises, _ = str(error).partition("facts are a JSON object")
            raise InputError(place + "a JSON object is expected" if advises else place) from None
        if not isinstance(body, dict) or list(body) == [""]:
            raise InputError("The body must be a JSON object.")
        return body


class ExactRenderer(BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(
        self,
        data: Any,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> bytes:
        return b"" if data is None else dump_json(data).encode()


class AlwaysJson(BaseContentNegotiation):
    """Whatever the headers say: curl calls a body a form unless it is told otherwise."""

    def select_parser(self, request: object, parsers: Any) -> Any:
        return parsers[0]

    def select_renderer(self, request: object, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type
