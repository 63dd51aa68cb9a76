"""lxml keeps every name that a thread has read until the thread ends, and past some 300 MB refuses new ones.

So a thread that has read its share of new names has each further document made by a thread that ends at once.
"""

import threading
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from lxml import etree

# Of documents that brought a thread new names.
MOST_BYTES = 32 * 2**20

_names_kept: Callable[[], int] = etree.memory_debugger.dict_size  # type: ignore[attr-defined]


class _Reader(threading.local):
    def __init__(self) -> None:
        self.names = self.bytes = 0
        # Making one takes as long as parsing a small document.
        self.parsers = {
            encoding: etree.XMLParser(
                encoding=encoding, resolve_entities=False, no_network=True, load_dtd=False, strip_cdata=False
            )
            for encoding in (None, "utf-8")
        }


_reader = _Reader()


def parsed(data: bytes, encoding: str | None) -> Any:
    return _made(lambda: etree.fromstring(data, _reader.parsers[encoding]), lambda: data)


def copied[T: Any](source: T) -> T:
    return _made(lambda: deepcopy(source), lambda: etree.tostring(source))


def _made[T](make: Callable[[], T], text: Callable[[], bytes]) -> T:
    if _reader.bytes > MOST_BYTES:
        # Loading it would slow the start of every run on XML.
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(make).result()
    try:
        return make()
    finally:
        if (names := _names_kept()) != _reader.names:
            _reader.names = names
            _reader.bytes += len(text())
