"""Stands before every route, WebSockets and the editor's own included."""

import re
from urllib.parse import parse_qs

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from polyglot.server.access import Access, Grant

_HOST = re.compile(r"(?:\[(?P<ipv6>[0-9a-fA-F:.]+)\]|(?P<name>[^\s:/@\[\]]+))(?::(?P<port>[0-9]{1,5}))?")
_FOR_ANY_TOKEN = re.compile(r"/openapi\.json|/api/.*|/live/.*")
"""These routes look at the caller's groups themselves."""
_HEADERS = {"x-frame-options": "SAMEORIGIN", "x-content-type-options": "nosniff", "referrer-policy": "same-origin"}
_POLICY_VIOLATION = 1008


class Guard:
    """Refuses foreign pages and wrong tokens, and leaves the caller's `Grant` in the scope."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self.app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = None if scope["type"] == "lifespan" else self._own_answer(HTTPConnection(scope))
        if answer and scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
        else:
            await (answer or self.app)(scope, receive, send_with_headers)

    def _own_answer(self, call: HTTPConnection) -> Response | None:
        headers, scope = call.headers, call.scope
        host = _HOST.fullmatch(",".join(headers.getlist("host")))
        if not host or not self._access.is_own_name(host["ipv6"] or host["name"], (scope.get("server") or [""])[0]):
            return _refusal(403, "the Host is not one of this server's names; see --allow-host")
        own = {f"{scheme}://{host[0].lower()}" for scheme in ("http", "https")}
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        followed_link = headers.get("sec-fetch-dest") == "document" and scope.get("method") == "GET"
        if not own.issuperset(map(str.lower, headers.getlist("origin"))) or (foreign and not followed_link):
            return _refusal(403, "pages of other origins may not use this server")

        # Cookies are shared among the ports of a host, and each server has its own tokens.
        cookie = f"polyglot-{host['port'] or 80}"
        # In a query a + means a space, but a secret has none.
        query = parse_qs(scope["query_string"].decode("latin-1").replace("+", "%2B"))
        in_link = query.get("token", [""])[0] if scope["path"] == "/" and self._access.tokens else ""
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        secret = in_link or (bearer.strip() if scheme.lower() == "bearer" else call.cookies.get(cookie, ""))
        grant = self._access.grant(secret)
        if not grant:
            message = "this server needs a token: send 'Authorization: Bearer SECRET', or open /?token=SECRET"
            return _refusal(401, message, {"www-authenticate": "Bearer"})
        if not grant.everything and not _FOR_ANY_TOKEN.fullmatch(scope["path"]):
            return _refusal(403, "the editor needs a token that has all groups, given as SECRET:*")
        if in_link:
            redirect = RedirectResponse("/", 303)
            redirect.set_cookie(cookie, in_link, httponly=True, samesite="lax")
            return redirect
        scope["polyglot.grant"] = grant
        return None


def grant_of(call: HTTPConnection) -> Grant:
    grant: Grant = call.scope["polyglot.grant"]
    return grant


def _refusal(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": detail}, status, headers)
