"""Hosts, origins and tokens. Other addresses appear only in settings and headers; sockets stay on loopback."""

from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from starlette.websockets import WebSocketDisconnect

from polyglot import InputError
from polyglot.server.access import Access, Token
from tests.support.served_project import client_of, save_items, served_project
from tests.support.servers import eventually, serving

CLIENT, SERVER, OWNER = "client-0123456789", "server-0123456789", "owner+0123456789="
TOKENS = tuple(map(Token.parse, [CLIENT, f"{SERVER}:server", f"{OWNER}:*"]))
ROUTES = ["/", "/openapi.json", "/api/packages", "/api/packages/main", "/live/main", "/anything"]


def bearer(secret):
    return {"authorization": f"Bearer {secret}"}


@pytest.fixture
def project(tmp_path):
    return served_project(tmp_path)


@pytest.fixture
def client(project):
    with client_of(project, Access("0.0.0.0", TOKENS, ("studio.test",))) as client:
        client.app.get("/")(lambda: "the editor")
        yield client


@pytest.mark.parametrize("settings", [{"host": "0.0.0.0"}, {"host": "::"}, {"host": ""}, {"names": ("studio.test",)}])
def test_other_addresses_need_a_token(settings):
    with pytest.raises(InputError, match="needs a token"):
        Access(**settings)


def test_a_weak_token_is_refused_without_showing_it():
    with pytest.raises(InputError, match="at least 16") as caught:
        Token.parse("hunter2:server")
    assert "hunter2" not in str(caught.value)


def test_every_route_needs_the_token(client):
    for headers in ({}, bearer(CLIENT[:-1]), bearer("")):
        assert {client.get(route, headers=headers).status_code for route in ROUTES} == {401}
        assert client.post("/api/check", json={}, headers=headers).status_code == 401
        with pytest.raises(WebSocketDisconnect) as caught, client.websocket_connect("ws://localhost/", headers=headers):
            pass
        assert caught.value.code == 1008
    assert client.get("/live/main", headers=bearer(CLIENT) | {"host": "studio.test:80"}).status_code == 200
    assert client.get("/live/main", headers=bearer(CLIENT) | {"host": "other.test"}).status_code == 403


def test_a_token_is_bound_to_its_groups(client, project):
    secret = client.get("/api/packages/main?groups=server", headers=bearer(SERVER))
    assert b"xyzzy" in secret.content
    base = secret.headers["etag"].strip('"')
    routes = [*ROUTES, f"/api/packages/main/patches/{base}", "/api/packages/main/patches"]

    def all_that_a_client_gets():
        queries = ({}, {"groups": "server"}, {"groups": ",server"}, {"holds": base})
        return b"".join(
            client.get(one, params=query, headers=bearer(CLIENT)).content for one in routes for query in queries
        )

    assert client.get("/live/main?groups=server", headers=bearer(CLIENT)).status_code == 403
    assert client.get(routes[-2], headers=bearer(CLIENT)).status_code == 404
    seen = all_that_a_client_gets()
    save_items(project, sword="high")
    eventually(lambda: "xyzzy" in client.get("/api/packages", headers=bearer(OWNER)).text)
    seen += all_that_a_client_gets()
    assert b"A sword" in seen
    assert b"the build failed" in seen
    assert not any(word in seen for word in (b"xyzzy", b"Cheat", base.encode()))


def test_the_editor_needs_all_groups_and_takes_its_token_from_a_link(client):
    assert [client.get("/", headers=bearer(one)).status_code for one in (CLIENT, SERVER, OWNER)] == [403, 403, 200]
    assert client.get(f"/?token={CLIENT}").status_code == 403
    answer = client.get(f"/?token={OWNER}")
    assert (answer.json(), answer.url.query) == ("the editor", b"")
    assert "HttpOnly" in answer.history[0].headers["set-cookie"]


def test_foreign_hosts_and_origins_are_refused_on_the_editors_routes_too(project):
    upgrade = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "A" * 22 + "==",
    }
    foreign = [
        {"Host": "other.test"},
        {"Host": "localhost.other.test"},
        {"Origin": "http://other.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
    ]
    with serving(project) as server:

        def status(route, headers):
            connection = HTTPConnection(urlsplit(server.url).netloc)
            connection.request("GET", route, headers=headers)
            with connection.getresponse() as answer:
                connection.close()
                return answer.status

        for route, headers, good in (
            ("/", {}, 200),
            ("/live/main", {}, 200),
            ("/_nicegui_ws/socket.io/?EIO=4&transport=polling", {}, 200),
            ("/_nicegui_ws/socket.io/?EIO=4&transport=websocket", upgrade, 101),
        ):
            assert status(route, headers | {"Origin": server.url}) == good
            assert {status(route, headers | one) for one in foreign} == {403}
