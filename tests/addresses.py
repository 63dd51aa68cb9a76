"""Every address that the server has, found from its URL patterns."""

import re

from django.urls import URLResolver, get_resolver


def addresses(patterns=None, prefix="/", namespace=""):
    """Pairs of a name and a path, in which a slug is `loan` and any other part is 1."""
    for pattern in patterns or get_resolver().url_patterns:
        route = str(pattern.pattern).replace("<slug:slug>", "loan").strip("^$")
        path = prefix + re.sub(r"\(\?P<[^)]+\)|<[^>]+>", "1", route)
        if isinstance(pattern, URLResolver):
            inner = f"{namespace}{pattern.namespace}:" if pattern.namespace else namespace
            yield from addresses(pattern.url_patterns, path, inner)
        elif pattern.name:
            yield namespace + pattern.name, path
