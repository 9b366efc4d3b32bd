"""Puts the routes together, and runs them."""

import socket
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from polyglot import __version__
from polyglot.diagnostics import Diagnostic, fail
from polyglot.pipeline.options import Packages
from polyglot.pipeline.session import Session
from polyglot.runtime.live import DEFAULT_PORT
from polyglot.server.access import Access, Token
from polyglot.server.guard import Guard
from polyglot.server.history import History
from polyglot.server.live import live_routes
from polyglot.server.packages import package_routes
from polyglot.server.schemas import schema_routes
from polyglot.server.workspace import Workspace
lazy from polyglot.server.editor import mount


def create_app(workspace: Workspace, access: Access, started: Callable[[], object] = lambda: None) -> FastAPI:
    """Live updates and the HTTP API. The guard also covers whatever is mounted later."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with workspace.running():
            started()
            yield

    # FastAPI's own documentation pages would run scripts from another site in the editor's origin.
    app = FastAPI(title="Polyglot", version=__version__, lifespan=lifespan, docs_url=None, redoc_url=None)
    app.add_middleware(Guard, access)
    history = History()
    for routes in (schema_routes(), package_routes(workspace, history), live_routes(workspace, history)):
        app.include_router(routes)
    return app


def serve(
    project: Path | str,
    *,
    host: str = "127.0.0.1",
    port: int = DEFAULT_PORT,
    tokens: Iterable[str] = (),
    allowed_hosts: Iterable[str] = (),
    packages: Packages | None = None,
    allow_stale: bool = False,
    editor: bool = True,
    on_start: Callable[[str], object] = print,
    on_diagnostics: Callable[[Sequence[Diagnostic]], object] = lambda _: None,
) -> None:
    """Runs until it is interrupted. `on_start` gets the address, which tells the port if `port` is 0."""
    access = Access(host, tuple(map(Token.parse, tokens)), tuple(allowed_hosts))
    workspace = Workspace(Session(project, packages=packages, allow_stale=allow_stale))
    workspace.session.project()
    workspace.subscribe("diagnostics", lambda: on_diagnostics(workspace.diagnostics))
    with _listen(host, port) as listener:
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        app = create_app(workspace, access, lambda: on_start(address))
        if editor:
            mount(app, workspace)
        # An access log would hold the token of a link to the editor.
        config = uvicorn.Config(
            app, log_level="warning", access_log=False, proxy_headers=False, timeout_graceful_shutdown=2
        )
        _Server(config, workspace).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, workspace: Workspace) -> None:
        super().__init__(config)
        self._workspace = workspace

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._workspace.close()
        await super().shutdown(sockets)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        fail(f"cannot listen on {host}, port {port}: {getattr(error, 'strerror', None) or error}")
    # Connections inherit this. Without it, a small answer's body waits 40 ms for its head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
