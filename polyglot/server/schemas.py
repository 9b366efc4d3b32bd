"""Routes that check posted schemas and generate bindings from them. They know nothing of the served project."""

import asyncio
import json
import os
import subprocess
import sys
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict, Field
from starlette.types import Message

from polyglot.diagnostics import record
from polyglot.server.posted import Order, Reply

MOST_BYTES = 2 << 20
MOST_SECONDS = 30.0
"""For sending a request, and again for working on it."""
_WORKERS = 2
_MOST_WAITING = 16
_LIMITS: dict[int | str, dict[str, Any]] = {
    408: {"description": "The request took too long to arrive"},
    413: {"description": "The request is too large, or needs too much time or memory"},
    503: {"description": "Too many requests are waiting"},
}

type _Label = Annotated[str, Field(min_length=1, max_length=200)]


class Schemas(BaseModel):
    model_config = ConfigDict(extra="forbid")

    schemas: dict[_Label, Annotated[str, Field(max_length=MOST_BYTES)]] = Field(
        min_length=1,
        max_length=1000,
        description="The text of each file, by a name that serves only as a label in diagnostics.",
        examples=[{"items.typedef": "Item { i32 Level }"}],
    )
    groups: list[_Label] = Field([], max_length=100)
    configs: list[_Label] = Field([], max_length=100)
    putki: bool = Field(False, description="Whether to read them as a Putki project's.")


class Bindings(Schemas):
    name: _Label = Field("Game", description="The project's name, which becomes the namespace.")
    languages: list[Literal["python", "cpp", "csharp", "ir", "jsonschema"]] = Field(
        ["python", "cpp", "csharp"], min_length=1
    )
    runtime: bool = Field(True, description="Whether to include the C++ and C# runtimes.")


class Finding(BaseModel):
    severity: Literal["error", "warning", "note"]
    message: str
    file: str | None
    line: int | None
    column: int | None
    notes: list[Finding]


class Verdict(BaseModel):
    ok: bool
    diagnostics: list[Finding]


class _LimitedRoute(APIRoute):
    """Counts a body's bytes as they come, since a chunked one states no length."""

    def get_route_handler(self) -> Callable[[Request], Any]:
        handle: Callable[[Request], Awaitable[Response]] = super().get_route_handler()

        async def limited(request: Request) -> Response:
            received, deadline = 0, asyncio.get_running_loop().time() + MOST_SECONDS

            async def receive() -> Message:
                nonlocal received
                try:
                    async with asyncio.timeout_at(deadline):
                        message = await request.receive()
                except TimeoutError:
                    raise HTTPException(408, f"the request did not arrive within {MOST_SECONDS:g} seconds") from None
                received += len(message.get("body", b""))
                if max(received, int(request.headers.get("content-length", 0))) > MOST_BYTES:
                    raise HTTPException(413, f"a request may have at most {MOST_BYTES} bytes")
                return message

            try:
                return await handle(Request(request.scope, receive))
            except RequestValidationError as error:
                # FastAPI's own answer repeats the input, and fails on text that is not Unicode.
                faults = [{key: fault[key] for key in ("type", "loc", "msg")} for fault in error.errors()[:20]]
                return Response(json.dumps({"detail": faults}), 422, media_type="application/json")

        return limited


def schema_routes() -> APIRouter:
    router = APIRouter(prefix="/api", tags=["schemas"], responses=_LIMITS, route_class=_LimitedRoute)
    places, workers = asyncio.Semaphore(_MOST_WAITING), asyncio.Semaphore(_WORKERS)

    async def fulfil(posted: Schemas) -> Reply:
        if places.locked():
            raise HTTPException(503, "too many requests are waiting; try again", {"retry-after": "5"})
        async with places, workers:
            return await asyncio.to_thread(_in_a_process, Order(**posted.model_dump()))

    @router.post("/check")
    async def check_schemas(posted: Schemas) -> Verdict:
        return _verdict(await fulfil(posted))

    @router.post(
        "/generate",
        response_class=Response,
        responses={
            200: {"description": "A folder for each language", "content": {"application/zip": {}}},
            400: {"description": "The schemas have errors", "content": {"application/json": {}}, "model": Verdict},
        },
    )
    async def generate_bindings(posted: Bindings) -> Response:
        reply = await fulfil(posted)
        if not reply.ok:
            return Response(_verdict(reply).model_dump_json(), 400, media_type="application/json")
        headers = {"content-disposition": 'attachment; filename="bindings.zip"'}
        return Response(reply.archive, 200, headers, "application/zip")

    return router


def _verdict(reply: Reply) -> Verdict:
    return Verdict.model_validate({"ok": reply.ok, "diagnostics": list(map(record, reply.diagnostics))})


def _in_a_process(order: Order) -> Reply:
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "polyglot.server.posted"],
            input=msgspec.msgpack.encode(order),
            stdout=subprocess.PIPE,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
            timeout=MOST_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise HTTPException(413, f"these schemas take more than {MOST_SECONDS:g} seconds") from None
    if done.returncode:
        raise HTTPException(413, "the work on these schemas stopped; they may need too much memory")
    return msgspec.msgpack.decode(done.stdout, type=Reply)
