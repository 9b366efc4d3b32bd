"""The server's side of live updates, and the Python client's own calls."""

import asyncio
import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

import polyglot
from polyglot.runtime.live import Live
from polyglot.runtime.live_link import ANSWER, PART
from polyglot.runtime.opening import open_stored
from polyglot.server import history, live
from polyglot.server.history import History, stored_checksum
from polyglot.targets.python import load
from polyglot.targets.rendering import Job
from tests.support.served_project import client_of, save_items, served_project
from tests.support.servers import eventually, serving
from tests.support.small_projects import write_project


def bindings_and_package(project, **options):
    result = polyglot.build(project, **options)
    code = load(Job(name="Small", schema=result.schema))
    return code, code.open(result.packages["main"])


def parts_of(answer):
    """The state, and each part's base and bytes."""
    state, position, count = ANSWER.unpack_from(answer)
    position += ANSWER.size
    parts = []
    for _ in range(count):
        base, size = PART.unpack_from(answer, position)
        position += PART.size + size
        parts.append((base, answer[position - size : position]))
    return state, parts


def test_a_program_gets_only_what_it_lacks(tmp_path, monkeypatch):
    monkeypatch.setattr(live, "HEARTBEAT_SECONDS", 0.05)
    project = served_project(tmp_path)
    with client_of(project) as client:

        def ask(held, state=0):
            holds = ",".join(f"{stored_checksum(one):x}" for one in held)
            return parts_of(client.get("/live/shop", params={"holds": holds, "state": f"{state:x}"}).content)

        state, parts = ask([])
        built = polyglot.build(project).packages
        assert parts == [(0, built["main"]), (0, built["shop"])]
        held = [built["shop"], built["main"]]
        assert ask(held) == (state, [(2, b""), (1, b"")])
        assert ask(held, state) == (state, [])

        save_items(project, sword=1, axe=1, bow=1)
        (base, patch), kept = eventually(lambda: ask(held, state)[1])
        assert (base, kept) == (2, (1, b""))
        assert open_stored(built["main"], [patch]).data == polyglot.build(project).packages["main"]


def test_history_is_bounded(monkeypatch):
    monkeypatch.setattr(history, "MOST_BYTES", 1000)
    kept = History()
    for number in range(10_000):
        kept.remember("line", bytes(8) + number.to_bytes(92, "little"))
    assert kept.checksums("line") == list(range(9_990, 10_000))
    assert asyncio.run(kept.patch("line", 5, bytes(100))) is None


def test_50_programs_with_one_stalled_do_not_hold_each_other_up(tmp_path):
    """The stalled one asks for a package that no socket's buffer can hold, and never reads."""
    toml = '[packages.main]\nroots = ["counter"]\n[packages.film]\nroots = ["film"]'
    objects = {"counter": ("Counter", {"Count": 0}), "film": ("Film", {"Reel": "reel.bin"})}
    schema = "Counter { i32 Count }\nFilm { file Reel }"
    project = write_project(tmp_path, schema, objects, toml, {"data/res/reel.bin": bytes(16 << 20)})
    code, package = bindings_and_package(project)
    with serving(project, "--no-editor") as server, ExitStack() as stack:
        stalled = stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(server.url).port)))
        stalled.sendall(b"GET /live/film HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert stalled.recv(12) == b"HTTP/1.1 200"
        programs = [stack.enter_context(Live(package, server.url)) for _ in range(49)]
        for count in (1, 2, 3):
            (project / "data/objs/counter.json").write_text(f'{{"type": "Counter", "data": {{"Count": {count}}}}}')
            for program in programs:
                eventually(program.poll)
                assert program.package.find(code.CounterView, "counter").count == count
        # It was not dropped to let the others through.
        assert len(stalled.makefile("rb").read(16 << 20)) == 16 << 20


def test_each_program_gets_its_own_groups_and_locale_when_it_polls(tmp_path):
    project = served_project(tmp_path)
    (project / "data/locales").mkdir()
    (project / "data/locales/sv.po").write_text('msgctxt "items/axe:Title"\nmsgid "A axe"\nmsgstr "En yxa"\n')
    code, package = bindings_and_package(project)
    server_code, server_package = bindings_and_package(project, groups=["server"])
    axe = package.find(code.ItemView, "items/axe")
    with (
        serving(project, "--no-editor") as server,
        Live(package, server.url, locale="sv") as swedish,
        Live(server_package, server.url) as backend,
        Live(package, server.url, package_name="mian") as lost,
    ):
        assert swedish.newest(axe) is axe
        eventually(swedish.poll)
        assert (swedish.newest(axe).title, axe.title) == ("En yxa", "A axe")
        save_items(project, sword=1, axe=2)
        eventually(backend.poll)
        newest = backend.package.find(server_code.ItemView, "items/axe")
        assert (newest.level, newest.cheat, swedish.newest(axe).level) == (2, "xyzzy", 1)
        assert "did you mean 'main'" in eventually(lambda: lost.poll() or lost.message)
    with pytest.raises(ValueError, match="expected an address"):
        Live(package, "ftp://localhost")


def test_in_a_hurry_a_large_package_is_patched_only_in_place(tmp_path):
    def package(**levels):
        save_items(served_project(tmp_path), **{f"item{number}": 1 for number in range(10_000)}, **levels)
        return polyglot.build(tmp_path).packages["main"]

    async def sizes(new):
        patches = [await kept.patch("line", stored_checksum(old), new, hurry=hurry) for hurry in (True, False)]
        return [patch and len(patch) < 1000 for patch in patches]

    kept, old = History(), package(sword=1)
    kept.remember("line", old)
    assert asyncio.run(sizes(package(sword=2))) == [True, True]
    assert asyncio.run(sizes(package(sword=1, axe=1))) == [None, True]
