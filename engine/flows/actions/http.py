"""`HTTP:Request`: only to hosts that the operator allows, within limits of time and size."""

import os
import socket
import time
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException, HTTPMessage, HTTPSConnection
from string import punctuation
from threading import Timer
from typing import Any, NamedTuple
from urllib.parse import quote, urljoin, urlsplit

from engine.errors import InputError, RulewrightError
from engine.flows.data import KIB, encode, read_json
from engine.flows.failure import Code, Failure
from engine.flows.parameters import CREDENTIAL_HEADERS, Request
from engine.flows.position import Call

HOSTS_SETTING = "RULEWRIGHT_HTTP_HOSTS"
SECRET_PREFIX = "RULEWRIGHT_HTTP_SECRET_"
TOKEN_HEADER = "X-FnF-Http-Callback-Task-Token"
USUAL_SECONDS = 30
MOST_SECONDS = 300
MOST_REDIRECTS = 5
MAX_RESPONSE = KIB * KIB
METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
HIDDEN = "(secret)"

_PORTS = {"http": 80, "https": 443}
_REDIRECTS = (301, 302, 303, 307, 308)
# They would let a request name another host, or hide a second request in its body.
_RESERVED_HEADERS = ("host", "content-length", "transfer-encoding", "connection", "upgrade")
_SHORTEST_SECRET_PART = 8


class Address(NamedTuple):
    scheme: str
    host: str
    port: int


class Response(NamedTuple):
    status: int
    headers: HTTPMessage
    body: bytes


@dataclass(frozen=True)
class Web:
    allowed: frozenset[Address] = frozenset()
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def from_environment(cls, also: Iterable[str] = ()) -> Web:
        hosts = [*os.environ.get(HOSTS_SETTING, "").replace(",", " ").split(), *also]
        named = ((name, value) for name, value in os.environ.items() if name.startswith(SECRET_PREFIX))
        return cls.allowing(hosts, {name.removeprefix(SECRET_PREFIX): value for name, value in named})

    @classmethod
    def allowing(cls, hosts: Iterable[str], secrets: Mapping[str, str]) -> Web:
        """Each host is `name`, `name:port` or `*.domain`, with a scheme if only that one will do."""
        urls = [
            url
            for host in hosts
            for url in ([host] if "://" in host else (f"{each}://{host}" for each in _PORTS))
        ]
        try:
            return cls(frozenset(_parts(url)[0] for url in urls), secrets)
        except Failure as failure:
            raise RulewrightError(f"An allowed host is wrong. {failure.error.detail}") from None

    def request(self, request: Request, call: Call) -> dict[str, Any]:
        used = {header.title(): self._secret(name) for header, name in request.secret_headers.items()}
        parts = [
            part for value in used.values() for part in value.split() if len(part) >= _SHORTEST_SECRET_PART
        ]
        hidden = [*used.values(), *parts]
        try:
            response = self._follow(request, call, used)
        except Failure as failure:
            raise Failure(failure.error.code, _without(hidden, failure.error.detail)) from None
        result: dict[str, Any] = _without(hidden, _result(response))
        if response.status >= 400 and (request.fail_on_error or call.awaits_callback):
            raise Failure(f"HTTP.{response.status}", encode(result["Body"]).decode())
        return result

    def _secret(self, name: str) -> str:
        if not (value := self.secrets.get(name.upper(), "").strip()):
            raise Failure("HTTP.SecretNotFound", f"The operator has not set {SECRET_PREFIX}{name.upper()}.")
        if not (value.isascii() and value.isprintable()):
            raise Failure("HTTP.SecretNotFound", f"{SECRET_PREFIX}{name.upper()} must be one line of ASCII.")
        return value

    def _follow(self, request: Request, call: Call, secrets: dict[str, str]) -> Response:
        method, url, (headers, body) = request.method.upper(), request.url, _content(request, call)
        if method not in METHODS:
            raise Failure(Code.INVALID_PARAMETERS, f"method must be one of {', '.join(METHODS)}.")
        deadline = min(call.deadline or time.time() + USUAL_SECONDS, time.time() + MOST_SECONDS)
        origin, headers = _parts(url)[0], headers | secrets
        if reserved := [name for name in headers if name.lower() in _RESERVED_HEADERS]:
            raise Failure(Code.INVALID_PARAMETERS, f"A flow cannot set the header {reserved[0]}.")
        for _ in range(MOST_REDIRECTS + 1):
            address, target = _parts(url)
            self._check(address)
            if address != origin:
                private = (*CREDENTIAL_HEADERS, TOKEN_HEADER.lower(), *map(str.lower, secrets))
                headers = {name: value for name, value in headers.items() if name.lower() not in private}
            response = _exchange(address, method, target, headers, body, deadline)
            if response.status not in _REDIRECTS or "Location" not in response.headers:
                return response
            url = _redirected(url, response.headers["Location"])
            if response.status == 303 or (response.status < 303 and method == "POST"):
                method, body = "GET", None
        raise Failure(
            "HTTP.TooManyRedirects", f"The request was redirected more than {MOST_REDIRECTS} times."
        )

    def _check(self, address: Address) -> None:
        labels = address.host.split(".")
        names = [address.host, *("*." + ".".join(labels[start:]) for start in range(1, len(labels)))]
        if not any(address._replace(host=name) in self.allowed for name in names):
            place = f"{address.scheme}://{address.host}:{address.port}"
            raise Failure("HTTP.HostNotAllowed", f"The operator has not allowed {place} in {HOSTS_SETTING}.")


def _parts(url: str) -> tuple[Address, str]:
    """The address that is checked is the very one that is connected to."""
    try:
        parts = urlsplit(url)
        if parts.scheme not in _PORTS or not parts.hostname or "@" in parts.netloc:
            raise ValueError("it needs http or https, a host, and no user name")
        host = parts.hostname.encode("idna").decode()
        address = Address(parts.scheme, host, parts.port or _PORTS[parts.scheme])
    except ValueError as error:
        raise Failure(Code.INVALID_PARAMETERS, f"The url cannot be used: {error}.") from None
    return address, quote((parts.path or "/") + (parts.query and f"?{parts.query}"), safe=punctuation)


def _redirected(url: str, location: str) -> str:
    try:
        return urljoin(url, location)
    except ValueError:
        raise Failure(
            "HTTP.RequestFailed", "The server redirected to something that is no address."
        ) from None


def _content(request: Request, call: Call) -> tuple[dict[str, str], bytes | None]:
    headers = {"User-Agent": "Rulewright", "Idempotency-Key": call.idempotency_key}
    body = request.body
    if body is not None:
        is_text = isinstance(body, str)
        headers["Content-Type"] = "text/plain; charset=utf-8" if is_text else "application/json"
        body = body.encode() if is_text else encode(body)
    for name, given in request.headers.items():
        values = given if isinstance(given, list) else [given]
        headers[name.title()] = ", ".join(
            each if isinstance(each, str) else encode(each).decode() for each in values
        )
    if call.awaits_callback:
        headers[TOKEN_HEADER] = call.token
    return headers, body


def _exchange(
    address: Address, method: str, target: str, headers: dict[str, str], body: bytes | None, deadline: float
) -> Response:
    connect = HTTPSConnection if address.scheme == "https" else HTTPConnection
    late = Failure(Code.TASK_TIMEOUT, f"{address.host} did not answer in time.")
    if (seconds := deadline - time.time()) <= 0:
        raise late
    try:
        with closing(connect(address.host, address.port, timeout=seconds)) as connection:
            connection.connect()
            # A socket's time-out starts again at each byte, so a slow trickle would never meet it.
            watchdog = Timer(deadline - time.time(), _hang_up, [connection.sock])
            watchdog.daemon = True
            watchdog.start()
            try:
                connection.request(method, target, body, headers)
                with connection.getresponse() as answer:
                    response = Response(answer.status, answer.headers, answer.read(MAX_RESPONSE + 1))
                    if answer.length and len(response.body) <= MAX_RESPONSE:
                        raise HTTPException("the answer broke off")
            finally:
                watchdog.cancel()
    except (OSError, HTTPException) as error:
        failed = Failure("HTTP.RequestFailed", f"{address.host}: {error}")
        raise (late if time.time() >= deadline else failed) from None
    except ValueError as error:
        raise Failure(Code.INVALID_PARAMETERS, f"The request cannot be sent: {error}") from None
    if time.time() >= deadline:
        raise late
    if len(response.body) > MAX_RESPONSE:
        raise Failure("HTTP.ResponseTooLarge", f"{address.host} sent more than {MAX_RESPONSE // KIB**2} MiB.")
    return response


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def _result(response: Response) -> dict[str, Any]:
    headers = response.headers
    try:
        body: Any = response.body.decode(headers.get_content_charset("utf-8"), errors="replace")
    except LookupError:
        raise Failure("HTTP.RequestFailed", "The answer is in an unknown character set.") from None
    if headers.get_content_type().endswith(("/json", "+json")):
        with suppress(InputError):
            body = read_json(body)
    shown = {
        name.title(): ", ".join(headers.get_all(name, [])) for name in headers if name.lower() != "set-cookie"
    }
    return {"Header": shown, "Code": response.status, "Body": body}


def _without(secrets: list[str], value: Any) -> Any:
    """A server may echo what it was sent."""
    if secrets and isinstance(value, dict):
        return {_without(secrets, key): _without(secrets, member) for key, member in value.items()}
    if secrets and isinstance(value, list):
        return [_without(secrets, item) for item in value]
    for secret in secrets if isinstance(value, str) else ():
        value = value.replace(secret, HIDDEN)
    return value
