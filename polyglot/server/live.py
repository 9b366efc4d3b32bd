"""Live updates. See docs/live.md.

A program asks, and gets its answer once there is something new. So nothing is queued for anyone: a slow program only
skips versions, and one that reconnects is no special case.
"""

import asyncio
import itertools
from collections.abc import Buffer, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import xxhash
from fastapi import APIRouter, Query, Request

from polyglot.runtime.live_link import ANSWER, PART
from polyglot.server.access import is_loopback
from polyglot.server.audiences import Asked, Bytes, errors_for, no_such_package
from polyglot.server.history import History, stored_checksum
from polyglot.server.workspace import Audience, Program, Workspace

HEARTBEAT_SECONDS = 15
_RETURN_SECONDS = 2
"""How long a program that was answered counts as connected."""
_HEX = "[0-9a-f]{1,16}"


def live_routes(workspace: Workspace, history: History) -> APIRouter:
    router = APIRouter(tags=["live updates"])
    requests = itertools.count()
    latest_request: dict[str, int] = {}

    @contextmanager
    def listed(key: str, program: Program, gone: asyncio.Future[None]) -> Iterator[None]:
        def unlist() -> None:
            if latest_request.get(key) == number:
                del latest_request[key]
                workspace.set_program(key, None)

        latest_request[key] = number = next(requests)
        workspace.set_program(key, program)
        try:
            yield
        finally:
            asyncio.get_running_loop().call_later(0 if gone.done() else _RETURN_SECONDS, unlist)
            gone.cancel()

    async def part(program: Program, name: str, package: Buffer, held: Sequence[int]) -> list[Buffer]:
        line, checksum = (program.audience.groups, name), stored_checksum(package)
        history.remember(line, package)
        if checksum in held:
            return [PART.pack(held.index(checksum) + 1, 0)]
        for number, base in enumerate(held, 1):
            # Within one machine, a large package is sent sooner than a small patch is found.
            patch = await history.patch(line, base, package, hurry=is_loopback(program.address))
            if patch and len(patch) < len(memoryview(package)):
                return [PART.pack(number, len(patch)) + patch]
        return [PART.pack(0, len(memoryview(package))), package]

    @router.get("/live/{package}", response_class=Bytes, summary="Wait for a package to change")
    async def wait_for_change(
        request: Request,
        package: str,
        audience: Asked,
        holds: Annotated[str, Query(pattern=f"^({_HEX}(,{_HEX})*)?$", description="Checksums of packages.")] = "",
        state: Annotated[str, Query(pattern=f"^{_HEX}$", description="From the last answer.")] = "0",
        client: Annotated[str, Query(description="Stays the same while the program runs.")] = "",
        name: Annotated[str, Query(description="What the editor calls the program.")] = "",
        problem: Annotated[str, Query(description="Why the program could not take the last update.")] = "",
    ) -> Bytes:
        """The answer is binary; docs/live.md describes it."""
        address = request.client.host if request.client else ""
        program = Program(name[:100], address, package[:100], audience, problem[:500])
        gone = asyncio.ensure_future(_disconnected(request))
        deadline = asyncio.get_running_loop().time() + HEARTBEAT_SECONDS
        with listed(f"{address} {client[:100]} {program.package}", program, gone):
            while True:
                change = workspace.next_change
                packages, message = await _current(workspace, request, audience, package)
                checksums = [stored_checksum(one) for one in packages.values()]
                now = xxhash.xxh64_intdigest(f"{checksums}".encode() + message)
                if now != int(state, 16):
                    break
                del packages
                if workspace.closing or not await _happens(change, gone, deadline):
                    return Bytes([ANSWER.pack(now, len(message), 0), message])
            held = [int(one, 16) for one in holds.split(",") if one]
            parts = [piece for one in packages.items() for piece in await part(program, *one, held)]
            return Bytes([ANSWER.pack(now, len(message), len(packages)) + message, *parts])

    return router


async def _current(
    workspace: Workspace, request: Request, audience: Audience, package: str
) -> tuple[dict[str, Buffer], bytes]:
    """The last good package after its dependencies, and what keeps a newer one from being built."""
    outcome = await workspace.build(audience)
    packages: dict[str, Buffer] = {}
    message = errors_for(request, outcome)
    if (result := outcome.result) and package in result.buffers:
        packages = {name: result.buffers[name] for name in (*result.depends[package], package)}
    elif result and not message:
        message = no_such_package(package, result)
    return packages, message.encode(errors="replace")


async def _happens(change: asyncio.Event, gone: asyncio.Future[None], deadline: float) -> bool:
    waiting: asyncio.Future[Any] = asyncio.ensure_future(change.wait())
    timeout = deadline - asyncio.get_running_loop().time()
    try:
        await asyncio.wait([waiting, gone], timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
    finally:
        waiting.cancel()
    return change.is_set() and not gone.done()


async def _disconnected(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
