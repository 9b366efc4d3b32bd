"""The C++ model and saves do what Python's do, under ASan and UBSan."""

import pytest

from polyglot.conformance.cpp import player
from polyglot.conformance.cpp.toolchain import Toolchain
from tests.support.cpp_programs import generated, strict
from tests.support.model_cases import arena_job, check_cases, check_random


@pytest.fixture(scope="module")
def headers(tmp_path_factory):
    return generated(arena_job(), tmp_path_factory.mktemp("arena"))


@pytest.fixture(scope="module")
def arena(headers):
    return player.create(arena_job(), headers, strict())


def test_sanitizers_and_json_are_in_use(arena):
    assert arena.note == ""


def test_each_rule_gives_its_literal_trace(arena):
    check_cases(arena)


def test_random_scripts_give_pythons_traces(arena):
    check_random(arena)


@pytest.mark.platforms
def test_without_the_json_library_all_else_is_still_compared(headers):
    every_check = Toolchain(("clang++-22",), ("-fsanitize=undefined",))
    without = player.create(arena_job(), headers, every_check, with_json=False)
    assert "JSON was not compared" in without.note
    check_cases(without)
    check_random(without)
