"""What the routes that hand out packages share: whom a request speaks for, and what that caller may be told."""

import asyncio
from collections.abc import Buffer, Iterable, Mapping
from typing import Annotated

from fastapi import Depends, HTTPException, Query, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from polyglot.diagnostics import suggest
from polyglot.pipeline.results import BuildResult
from polyglot.pipeline.session import Outcome
from polyglot.server.guard import grant_of
from polyglot.server.workspace import Audience

_CHUNK = 256 << 10
_STALLED_SECONDS = 30
_MOST_ERRORS = 20
_MOST_CHARACTERS = 10_000


async def _audience(
    request: Request,
    groups: Annotated[str, Query(description="Separated by commas.", max_length=2000)] = "",
    config: Annotated[str, Query(pattern=r"^[A-Za-z0-9_]{0,50}$")] = "Default",
    locale: Annotated[str, Query(pattern=r"^[A-Za-z0-9_-]{0,50}$")] = "",
) -> Audience:
    audience = Audience(frozenset(filter(None, groups.split(","))), config or "Default", locale or None)
    if not grant_of(request).covers(audience.groups):
        raise HTTPException(403, "this token does not have those groups")
    return audience


Asked = Annotated[Audience, Depends(_audience)]


def errors_for(request: Request, outcome: Outcome) -> str:
    """Empty if the build worked. An error may quote any part of the project, whatever the build's groups."""
    if not outcome.failed:
        return ""
    if not grant_of(request).everything:
        return "the build failed; the server's terminal and the editor say why"
    errors = [diagnostic for diagnostic in outcome.diagnostics if diagnostic.severity == "error"]
    shown = "\n".join(error.render() for error in errors[:_MOST_ERRORS])[:_MOST_CHARACTERS]
    return shown + (f"\nand {len(errors) - _MOST_ERRORS} more" if len(errors) > _MOST_ERRORS else "")


def no_such_package(name: str, result: BuildResult) -> str:
    hint = suggest(name, result.buffers) or f"; it has {', '.join(result.buffers)}"
    return f"the project has no package '{name}'{hint}"


class Bytes(Response):
    """Sends large buffers without copying them, and gives up on a caller who stops reading."""

    media_type = "application/octet-stream"

    def __init__(self, content: Iterable[Buffer], status_code: int = 200, headers: Mapping[str, str] = {}) -> None:
        self._parts = [memoryview(part) for part in content]
        super().__init__(None, status_code, {**headers, "content-length": str(sum(map(len, self._parts)))})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        for part in self._parts:
            for start in range(0, len(part), _CHUNK):
                chunk = {"type": "http.response.body", "body": bytes(part[start : start + _CHUNK]), "more_body": True}
                try:
                    await asyncio.wait_for(send(chunk), _STALLED_SECONDS)
                except TimeoutError:
                    return
        await send({"type": "http.response.body"})
