import pytest


@pytest.fixture
def strict_cpp(monkeypatch):
    """The harness's C++ must then compile without a warning, exceptions or RTTI."""
    monkeypatch.setenv("CXXFLAGS", "-Wall -Wextra -Wpedantic -Werror -fno-exceptions -fno-rtti")


def pytest_addoption(parser):
    parser.addoption("--platforms", action="store_true", help="also run the tests that need other platforms' compilers")


def pytest_configure(config):
    config.addinivalue_line("markers", "platforms: needs cross compilers, emulators or Mono; runs with --platforms")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--platforms"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("platforms")])
        items[:] = [item for item in items if not item.get_closest_marker("platforms")]
