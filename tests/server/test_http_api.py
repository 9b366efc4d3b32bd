"""The HTTP API, in this process."""

import io
import zipfile

import pytest

import polyglot
from polyglot.files import user_cache
from polyglot.runtime.opening import open_stored
from polyglot.server import schemas
from tests.support.served_project import client_of, save_items, served_project
from tests.support.servers import eventually

POSTED = {"schemas": {"a.typedef": "\ufeffSword { i32 Damage\n[group(server)] i32 Odds }"}}


@pytest.fixture
def project(tmp_path):
    return served_project(tmp_path)


@pytest.fixture
def client(project):
    with client_of(project) as client:
        yield client


def test_openapi_lists_every_route(client):
    packages = {f"/api/packages{rest}" for rest in ("", "/{name}", "/{name}/patches", "/{name}/patches/{base}")}
    paths = client.get("/openapi.json").json()["paths"]
    assert set(paths) == {"/api/check", "/api/generate", "/live/{package}", *packages}


def test_posted_schemas_get_diagnostics_and_names_are_only_labels(client, project):
    label = str(project / "schemas/small.typedef")
    text = f'#include "{label}"\nSword {{\n  Item Base\n}}'
    for route, status in (("check", 200), ("generate", 400)):
        answer = client.post(f"/api/{route}", json={"schemas": {label: text}})
        assert (answer.status_code, answer.json()["ok"]) == (status, False)
        error = answer.json()["diagnostics"][-1]
        assert (error["file"], error["line"], error["column"]) == (label, 3, 3)
        assert "'Item'" in error["message"]


def test_the_archive_is_what_generate_writes_and_nothing_is_cached(client, tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    (folder / "schemas").mkdir()
    (folder / "polyglot.toml").write_text('name = "Duel"')
    (folder / "schemas/a.typedef").write_text(POSTED["schemas"]["a.typedef"], "utf-8")
    files = polyglot.generate(folder, folder / "out", groups=["server"]).files
    expected = {file.relative_to(folder / "out").as_posix(): file.read_bytes() for file in files}
    order = {"schemas": {"../../a.typedef": POSTED["schemas"]["a.typedef"]}, "name": "Duel", "groups": ["server"]}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POLYGLOT_CACHE", str(folder / "cache"))
        archive = zipfile.ZipFile(io.BytesIO(client.post("/api/generate", json=order).content))
        assert not any(b"Sword" in file.read_bytes() for file in user_cache("syntax").rglob("*.msgpack"))
    assert {name: archive.read(name) for name in archive.namelist()} == {
        name: content for name, content in expected.items() if not name.endswith(".polyglot-files")
    }


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b'{"schemas": {"a": "\\ud800"}}', 422),
        (b'{"schemas": {"\\ud800": ""}}', 422),
        (b'{"schemas": {"a": ""}, "languages": ["../os"]}', 422),
        (b'{"schemas": {"a": ""}, "name": "../up"}', 400),
        (b"{", 422),
        (b" " * (schemas.MOST_BYTES + 1), 413),
        ([b" " * 65536] * 40, 413),
    ],
    ids=["text", "label", "language", "name", "cut", "long", "chunked"],
)
def test_bad_requests_are_refused(client, body, status):
    content = body if isinstance(body, bytes) else iter(body)
    answer = client.post("/api/generate", content=content, headers={"content-type": "application/json"})
    assert answer.status_code == status


def test_work_is_stopped_at_the_time_limit(client, monkeypatch):
    monkeypatch.setattr(schemas, "MOST_SECONDS", 0.05)
    answer = client.post("/api/check", json=POSTED)
    assert answer.status_code in (408, 413)
    assert "0.05 seconds" in answer.text


def test_packages_and_patches_have_etags(client, project):
    listing = client.get("/api/packages", params={"groups": "server"}).json()
    assert [(one["file"], one["depends"]) for one in listing] == [
        ("main.server.pkg", []),
        ("shop.server.pkg", ["main"]),
    ]
    old = client.get("/api/packages/main")
    assert old.content == polyglot.build(project).packages["main"]
    cached = {"if-none-match": f'"other", W/{old.headers["etag"]}'}
    assert client.get("/api/packages/main", headers=cached).status_code == 304

    save_items(project, sword=2, axe=1)
    eventually(lambda: client.get("/api/packages/main", headers=cached).status_code == 200)
    base = old.headers["etag"].strip('"')
    assert [one["base"] for one in client.get("/api/packages/main/patches").json()] == [base]
    patch = client.get(f"/api/packages/main/patches/{base}")
    assert len(patch.content) < 64
    assert open_stored(old.content, [patch.content]).data == polyglot.build(project).packages["main"]
    assert client.get(patch.url, headers={"if-none-match": patch.headers["etag"]}).status_code == 304
    assert client.get(f"/api/packages/main/patches/{'0' * 16}").status_code == 404
    assert "did you mean 'main'" in client.get("/api/packages/mian").text


def test_a_failed_build_is_not_passed_off_as_current(client, project):
    assert client.get("/api/packages/main").status_code == 200
    for query in ({"groups": "sever"}, {"config": "Nope"}, {"locale": "xx"}):
        assert next(iter(query.values())) in client.get("/api/packages/main", params=query).json()["detail"]
    save_items(project, sword="high")
    eventually(lambda: client.get("/api/packages/main").status_code == 409)
    assert "items.csv:2:7" in client.get("/api/packages").text
