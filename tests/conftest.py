import pytest

from tests.support.cpp_programs import STRICT

SLOWEST = (
    "test_conform_projects.py",
    "test_installed.py",
    "test_platforms.py",
    "test_conform_updates.py",
    "test_cpp_compiles.py",
    "test_cpp_model.py",
    "test_cpp_player.py",
    "test_fuzzing.py",
    "test_browser.py",
    "test_cpp_api.py",
    "test_live_trees.py",
    "test_csharp_model.py",
    "test_cpp_witness.py",
    "test_conform_random.py",
)
"""These files start first, so that no worker is left with one of them at the end."""


@pytest.fixture
def strict_cpp(monkeypatch):
    """The harness's C++ must then compile without a warning, exceptions or RTTI."""
    monkeypatch.setenv("CXXFLAGS", " ".join(STRICT))


def pytest_addoption(parser):
    parser.addoption("--platforms", action="store_true", help="also run the tests that need other platforms' compilers")


def pytest_configure(config):
    config.option.loadscopereorder = False  # xdist would start the files with the most tests first.
    config.addinivalue_line("markers", "platforms: needs cross compilers, emulators or Mono; runs with --platforms")
    config.addinivalue_line("markers", "without_platforms: --platforms runs the same test with sanitizers in its place")


def pytest_collection_modifyitems(config, items):
    left_out = "without_platforms" if config.getoption("--platforms") else "platforms"
    config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker(left_out)])
    items[:] = [item for item in items if not item.get_closest_marker(left_out)]
    items.sort(key=lambda item: SLOWEST.index(item.path.name) if item.path.name in SLOWEST else len(SLOWEST))
