"""A light HTTP client: each connection sends the same request again as soon as it is answered."""

import asyncio
import re
from dataclasses import dataclass, field
from time import perf_counter
from urllib.parse import urlsplit

_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


@dataclass
class Load:
    """POSTs to a server of our own. Every answer must be a 200 that holds `expected`."""

    url: str
    headers: dict[str, str]
    body: bytes
    expected: bytes
    waits: list[float] = field(default_factory=list)
    seconds: float = 0.0

    def apply(self, clients: int, seconds: float) -> None:
        async def crowd() -> None:
            await asyncio.gather(*(self._client(start + seconds) for _ in range(clients)))

        start = perf_counter()
        asyncio.run(crowd())
        self.seconds += perf_counter() - start

    async def _client(self, deadline: float) -> None:
        url = urlsplit(self.url)
        headers = self.headers | {"Host": url.netloc, "Content-Length": str(len(self.body))}
        lines = [f"POST {url.path} HTTP/1.1", *map(": ".join, headers.items()), "", ""]
        request = "\r\n".join(lines).encode() + self.body
        reader, writer = await asyncio.open_connection(url.hostname, url.port)
        while (start := perf_counter()) < deadline:
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            length = _LENGTH.search(head)
            body = await (reader.readexactly(int(length[1])) if length else reader.readuntil(b"0\r\n\r\n"))
            if not head.startswith(b"HTTP/1.1 200") or self.expected not in body:
                raise SystemExit(f"A wrong answer from {self.url}: {head + body!r}")
            self.waits.append(perf_counter() - start)
        writer.close()
