"""What pages hear from the workspace, and how the command starts and stops."""

import signal
import socket

import pytest

from polyglot.cli.main import main
from polyglot.pipeline.session import Session
from polyglot.server import live
from polyglot.server.workspace import Workspace
from tests.support.served_project import client_of, served_project
from tests.support.servers import eventually, serving


def test_unsaved_edits_errors_and_programs_are_announced(tmp_path, monkeypatch):
    monkeypatch.setattr(live, "_RETURN_SECONDS", 0)
    table = served_project(tmp_path) / "data/items.csv"
    workspace, heard = Workspace(Session(tmp_path)), []
    workspace.subscribe("programs", lambda: heard.append([one.name for one in workspace.programs.values()]))
    with client_of(workspace) as client:
        saved = client.get("/api/packages/main").content
        client.portal.call(workspace.override, {table: b"Id,Title\nsword,Unsaved"})
        assert b"Unsaved" in client.get("/live/main?name=Quest").content
        eventually(lambda: heard == [["Quest"], []], lambda: heard)

        client.portal.call(workspace.override, {table: b"Id,Level\nsword,high"})
        assert b"Unsaved" in client.get("/live/main").content
        eventually(lambda: any("high" in one.message for one in workspace.diagnostics))
        client.portal.call(workspace.revert, [table])
        assert client.get("/api/packages/main").content == saved
        eventually(lambda: not workspace.diagnostics)


def test_a_folder_that_the_settings_add_is_watched(tmp_path):
    project, outside = served_project(tmp_path / "project"), tmp_path / "tables/items.csv"
    outside.parent.mkdir()
    outside.write_text("Id,Title\nsword,First")
    settings = project / "polyglot.toml"
    with client_of(project) as client:
        settings.write_text(settings.read_text().replace("data/items.csv", "../tables/items.csv"))
        for title in (b"First", b"Second", b"Third"):
            outside.with_suffix(".tmp").write_bytes(b"Id,Title\nsword," + title)
            outside.with_suffix(".tmp").replace(outside)
            eventually(lambda title=title: title in client.get("/api/packages/main").content)


def test_the_command_says_why_it_cannot_start(tmp_path, capsys):
    assert main(["serve", str(tmp_path)]) == 1
    assert "no polyglot.toml" in capsys.readouterr().err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", str(served_project(tmp_path)), "--port", str(taken.getsockname()[1])]) == 1
    assert "cannot listen on 127.0.0.1" in capsys.readouterr().err


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_stops_it_quietly(tmp_path):
    with serving(served_project(tmp_path), "--no-editor") as server:
        server.popen.send_signal(signal.SIGINT)
        assert server.popen.wait(60) == 130
    assert len(server.lines) == 1
