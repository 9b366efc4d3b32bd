"""dev.py gets the programs that a fresh machine lacks. A script stands in for apt-get."""

import os

import pytest

import dev

WANTED = {"apt-get": "present", "absent": "one two"}


@pytest.fixture
def calls(tmp_path, monkeypatch):
    (tmp_path / "apt-get").write_text('#!/bin/sh\necho "$@" >> "$0.log"\n')
    (tmp_path / "apt-get").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    return tmp_path / "apt-get.log"


def test_root_installs_only_what_is_missing(calls, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    dev.require({"apt-get": "present"})
    dev.require(WANTED)
    assert calls.read_text() == "update\ninstall --yes --no-install-recommends one two\n"


def test_another_user_is_told_the_packages(calls, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(SystemExit, match=r"(?s)Not on PATH: absent.*sudo apt-get install .* one two"):
        dev.require(WANTED)
    assert not calls.exists()
