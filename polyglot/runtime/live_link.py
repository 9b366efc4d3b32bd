"""The network's side of live updates, on a thread of its own. See docs/live.md."""

import http.client
import secrets
import socket
import struct
import threading
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from urllib.parse import quote, urlencode, urlsplit

from polyglot.runtime.errors import PackageError, Reason
from polyglot.runtime.image import Image, KnownSchema
from polyglot.runtime.opening import open_image, open_stored
from polyglot.runtime.patching import apply_patch

ANSWER = struct.Struct("<QII")
"""State, size of the message, number of parts."""
PART = struct.Struct("<II")
"""Which held package is the base, counted from 1, and the size of what follows."""

_SILENCE_SECONDS = 60
_RETRY_SECONDS = 0.5


class Link:
    """It keeps only the newest package, so a program that polls seldom only skips versions."""

    def __init__(
        self, first: Image, known: KnownSchema, url: str, package: str, token: str, query: Mapping[str, str]
    ) -> None:
        address = urlsplit(url if "://" in url else f"http://{url}")
        if address.scheme != "http" or not address.hostname:
            raise ValueError(f"expected an address such as http://127.0.0.1:5556, not {url!r}")
        self.newest = first
        self.connected = False
        self.message = ""
        self._known = known
        self._address = address.hostname, address.port or 80
        self._path = f"/live/{quote(package, safe='')}"
        self._headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        self._query = {**query, "groups": ",".join(known.schema.groups), "client": secrets.token_hex(8)}
        self._held: Sequence[Image] = [first]
        self._state = 0
        self._problem = ""
        self._socket: socket.socket | None = None
        self._closed = threading.Event()
        threading.Thread(target=self._run, name="polyglot live updates", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        if waiting := self._socket:
            with suppress(OSError):
                waiting.shutdown(socket.SHUT_RDWR)

    def _run(self) -> None:
        connection = http.client.HTTPConnection(*self._address, timeout=_SILENCE_SECONDS)
        with closing(connection):
            while not self._closed.is_set():
                try:
                    self._take(self._ask(connection))
                except (OSError, ValueError, struct.error, http.client.HTTPException) as error:
                    connection.close()
                    self.connected, self._state = False, 0
                    self.message = "no live updates from {}, port {}: {}".format(*self._address, error)
                    self._closed.wait(_RETRY_SECONDS)
        self.connected, self.message = False, ""

    def _ask(self, connection: http.client.HTTPConnection) -> bytes:
        holds = ",".join(f"{image.checksum:x}" for image in self._held)
        query = {**self._query, "holds": holds, "state": f"{self._state:x}", "problem": self._problem[:500]}
        connection.request("GET", f"{self._path}?{urlencode(query)}", headers=self._headers)
        self._socket = connection.sock
        if self._closed.is_set():
            raise ConnectionAbortedError
        with connection.getresponse() as response:
            body = response.read()
        if response.status != http.HTTPStatus.OK:
            raise ConnectionError(f"{response.status} {body[:500].decode(errors='replace')}")
        return body

    def _take(self, answer: bytes) -> None:
        self._state, size, count = ANSWER.unpack_from(answer)
        position = ANSWER.size + size
        errors = answer[ANSWER.size : position].decode(errors="replace")
        parts: list[tuple[int, bytes]] = []
        for _ in range(count):
            base, size = PART.unpack_from(answer, position)
            position += PART.size + size
            if position > len(answer) or base > len(self._held):
                raise ValueError("its answer is damaged")
            parts.append((base, answer[position - size : position]))
        try:
            if parts:
                self._open(parts)
                self._problem = ""
        except PackageError as error:
            self._problem = f"this program cannot take the new data: {error}"
            if error.reason is Reason.PATCH and self._held:
                self._held, self._state = [], 0
        self.message, self.connected = errors or self._problem, True

    def _open(self, parts: Sequence[tuple[int, bytes]]) -> None:
        stored = [self._stored(*part) for part in parts]
        if stored != self._held:
            *dependencies, package = (image.data for image in stored)
            self.newest = open_image(
                package,
                schema=self._known.schema,
                encoded_schema=self._known.encoded,
                dependencies=dependencies,
                trusted=True,
            )
            self._held = stored

    def _stored(self, base: int, content: bytes) -> Image:
        if not base:
            return open_stored(content, known=self._known, groups=self._known.schema.groups)
        return apply_patch(self._held[base - 1], content, self._known) if content else self._held[base - 1]
