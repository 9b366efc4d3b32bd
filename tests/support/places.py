"""Where the projects that tests run on are."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
GAME = ROOT / "schemas" / "game"
EVERY_TYPE = ROOT / "schemas" / "every-type"
HARD_NAMES = ROOT / "schemas" / "hard-names"


def outside_project(name):
    """A real project that may not be copied into this repository. The test is skipped where it is absent."""
    folder = ROOT.parent / "shared" / name
    if not folder.is_dir():
        pytest.skip(f"{folder} is absent")
    return folder
