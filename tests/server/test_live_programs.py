"""Running Python, C++ and C# programs follow a real server, and a mock one that never stops."""

import os
import socket
import threading
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import parse_qs, urlsplit

import psutil
import pytest

import polyglot
from polyglot.runtime.live_link import ANSWER, PART
from polyglot.server.history import stored_checksum
from tests.support.live_programs import LANGUAGES, program_for
from tests.support.served_project import SCHEMA, save_items, served_project
from tests.support.servers import Process, eventually, serving

TOKEN = "a-token-with-no-group"


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    project = served_project(folder / "project")
    return {language: program_for(language, project, folder, "Item", "Level") for language in LANGUAGES}


@pytest.fixture
def project(tmp_path):
    return served_project(tmp_path / "project")


@contextmanager
def all_following(commands, project, url, path="items/axe", package="main", token=""):
    """Gives a function that waits until each program has printed these lines."""
    file = polyglot.build(project, project.with_name("out")).files["main"]
    with ExitStack() as stack:
        programs = [stack.enter_context(Process(*one, file, url, path, package, token)) for one in commands.values()]
        yield lambda *lines: [program.expect(line) for program in programs for line in lines]


def test_programs_follow_saves_errors_schemas_and_restarts(commands, project):
    schema = project / "schemas/small.typedef"
    with ExitStack() as stack:
        with serving(project, "--no-editor") as server:
            expect = stack.enter_context(all_following(commands, project, server.url))
            expect("value 1", "connected")
            save_items(project, sword=1, axe=2)
            expect("value 2")
            save_items(project, bow=9, sword=1, axe=3)
            expect("value 3")

            save_items(project, sword=1, axe="high")
            assert all("high" in line for line in expect("items.csv:3:5: error"))
            server.expect("items.csv:3:5: error")
            save_items(project, sword=1)
            expect("gone")
            server.expect("no errors")
            save_items(project, sword=1, axe=4)
            expect("value 4")

            schema.write_text(SCHEMA.replace("i32 Level", "f64 Weight\ni64 Level"))
            save_items(project, sword=1, axe=5)
            expect("value 5")
            save_items(project, sword=1, axe=2**40)
            assert all("Level" in line for line in expect("cannot take the new data"))
            save_items(project, sword=1, axe=6)
            expect("value 6")
        expect("alone", "no live updates from 127.0.0.1")
        assert not any("Traceback" in line for line in server.lines)
        save_items(project, sword=1, axe=7)
        with serving(project, "--no-editor", port=urlsplit(server.url).port):
            expect("value 7", "connected")


def test_programs_with_a_token_follow_a_package_and_its_dependency(commands, project):
    with serving(project, "--no-editor", "--token", TOKEN) as server:
        with all_following(commands, project, server.url, token="not-the-right-token") as expect:
            expect("needs a token")
        with all_following(commands, project, server.url, package="shop", token=TOKEN) as expect:
            save_items(project, sword=1, axe=2)
            expect("value 2")
            save_items(project, sword=1, axe=3)
            expect("value 3")
            save_items(project, sword=1, axe="high")
            expect("the build failed")
    assert TOKEN not in "".join(server.lines)


@contextmanager
def mock_server(answer):
    """`answer` takes a request's query, and gives the body."""

    def converse(listener):
        with suppress(OSError, IndexError):
            while True:
                with listener.accept()[0] as connection, connection.makefile("rb") as lines:
                    target = lines.readline().split()[1].decode()
                    while lines.readline().strip():
                        pass
                    body = answer(parse_qs(urlsplit(target).query))
                    head = f"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {len(body)}\r\n\r\n"
                    connection.sendall(head.encode() + body)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=converse, args=[listener], daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def version(project, level):
    save_items(project, **{"sword": 1, "axe": level, "x" * 4000: 1})
    return polyglot.build(project).packages["main"]


def one_part(base, content):
    return ANSWER.pack(1, 0, 1) + PART.pack(base, len(content)) + content


@pytest.mark.parametrize("language", LANGUAGES)
def test_memory_stays_bounded_over_10_000_updates(commands, project, language):
    even, odd, last = (version(project, level) for level in (2, 3, 4))
    patches = {stored_checksum(old): polyglot.patch(old, new) for old, new in ((even, odd), (odd, even))}
    sizes, number, over = [], 0, threading.Event()

    def answer(query):
        nonlocal number
        number += 1
        if number in (1_000, 11_000):
            sizes.append(psutil.Process(program.popen.pid).memory_info().rss)
        if number > 11_000:
            over.wait()
        if number >= 11_000:
            return one_part(0, last)
        # Whole packages cost the programs less time.
        return one_part(0, (even, odd)[number % 2]) if number % 9 else one_part(1, patches[int(query["holds"][0], 16)])

    (project / "first.pkg").write_bytes(even)
    environment = os.environ | {"DOTNET_GCgen0size": "400000", "DOTNET_GCHeapHardLimit": "2000000"}
    with mock_server(answer) as url:
        arguments = project / "first.pkg", url, "items/axe", "main", ""
        with Process(*commands[language], *arguments, env=environment) as program:
            for mark in range(0, 11_000, 1000):
                eventually(lambda mark=mark: number > mark, lambda: program.lines[-5:])
            program.expect("value 4")
        over.set()
    assert sizes[1] - sizes[0] < 10_000 * len(even) / 3


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_program_survives_damaged_answers(commands, project, language):
    first, second = version(project, 2), version(project, 3)
    wrong_patch = polyglot.patch(second, first)
    damaged = [one_part(0, second)[:-1], one_part(0, second[:-1] + b"!"), one_part(1, wrong_patch)]
    over = threading.Event()

    def answer(query):
        if damaged:
            return damaged.pop(0)
        if "holds" in query:
            over.wait()
        return one_part(0, second)

    (project / "first.pkg").write_bytes(first)
    with mock_server(answer) as url:
        with Process(*commands[language], project / "first.pkg", url, "items/axe", "main", "") as program:
            program.expect("its answer is damaged")
            program.expect("value 3")
        over.set()
