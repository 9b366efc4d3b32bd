"""Routes that list and fetch the project's packages and patches."""

from collections.abc import Buffer
from typing import Annotated, Any

import msgspec
import xxhash
from fastapi import APIRouter, HTTPException, Path, Request, Response
from pydantic import BaseModel

from polyglot.pipeline.publishing import file_name
from polyglot.pipeline.results import BuildResult
from polyglot.server.audiences import Asked, Bytes, errors_for, no_such_package
from polyglot.server.history import History, stored_checksum
from polyglot.server.workspace import Audience, Workspace

_ANSWERS: dict[int | str, dict[str, Any]] = {
    304: {"description": "`If-None-Match` names the current ETag"},
    403: {"description": "The token lacks a group"},
    409: {"description": "The build failed"},
}


class PackageEntry(BaseModel):
    name: str
    file: str
    size: int
    checksum: str
    depends: list[str]


class PatchEntry(BaseModel):
    base: str
    result: str


def package_routes(workspace: Workspace, history: History) -> APIRouter:
    router = APIRouter(prefix="/api/packages", tags=["packages"], responses=_ANSWERS)

    async def built(request: Request, audience: Audience) -> BuildResult:
        outcome = await workspace.build(audience)
        if outcome.failed or not outcome.result:
            raise HTTPException(409, errors_for(request, outcome))
        return outcome.result

    async def current(request: Request, audience: Audience, name: str) -> Buffer:
        result = await built(request, audience)
        if name not in result.buffers:
            raise HTTPException(404, no_such_package(name, result))
        history.remember((audience.groups, name), result.buffers[name])
        return result.buffers[name]

    @router.get("", response_model=list[PackageEntry])
    async def list_packages(request: Request, audience: Asked) -> Response:
        result = await built(request, audience)
        entries = [
            PackageEntry(
                name=name,
                file=file_name(name, audience.groups, audience.locale),
                size=len(package),
                checksum=_checksum(package),
                depends=list(result.depends[name]),
            )
            for name, package in result.buffers.items()
        ]
        return _listing(request, *entries)

    @router.get("/{name}", response_class=Bytes)
    async def fetch_package(request: Request, name: str, audience: Asked) -> Response:
        """Its ETag is its checksum."""
        package = await current(request, audience, name)
        return _tagged(request, package, _checksum(package))

    @router.get("/{name}/patches", response_model=list[PatchEntry])
    async def list_patches(request: Request, name: str, audience: Asked) -> Response:
        """There is one from each earlier version that this server has lately handed out."""
        result = _checksum(await current(request, audience, name))
        bases = sorted(f"{checksum:016x}" for checksum in history.checksums((audience.groups, name)))
        return _listing(request, *(PatchEntry(base=base, result=result) for base in bases if base != result))

    @router.get("/{name}/patches/{base}", response_class=Bytes)
    async def fetch_patch(
        request: Request, name: str, base: Annotated[str, Path(pattern="^[0-9a-f]{16}$")], audience: Asked
    ) -> Response:
        """Turns the package with the checksum `base` into the current one."""
        package = await current(request, audience, name)
        if not (patch := await history.patch((audience.groups, name), int(base, 16), package)):
            raise HTTPException(404, "this server does not know that version; fetch the whole package")
        return _tagged(request, patch, _checksum(patch))

    return router


def _checksum(file: Buffer) -> str:
    return f"{stored_checksum(file):016x}"


def _listing(request: Request, *entries: BaseModel) -> Response:
    text = msgspec.json.encode([entry.model_dump() for entry in entries])
    return _tagged(request, text, xxhash.xxh64_hexdigest(text), "application/json")


def _tagged(request: Request, content: Buffer, tag: str, media_type: str = Bytes.media_type) -> Response:
    headers = {"etag": f'"{tag}"', "cache-control": "private, no-cache"}
    known = {one.strip().removeprefix("W/") for one in ",".join(request.headers.getlist("if-none-match")).split(",")}
    if known & {headers["etag"], "*"}:
        return Response(None, 304, headers)
    return Bytes([content], headers={**headers, "content-type": media_type})
