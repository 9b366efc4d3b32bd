"""What the workloads share: words to make text from, and the files of a project."""

import json
from collections.abc import Iterable
from pathlib import Path
from random import Random
from typing import Any

type Row = dict[str, Any]

ADJECTIVES = (
    *("ancient", "blessed", "bronze", "cursed", "dwarven", "elven", "frozen", "gilded", "heavy", "hollow", "iron"),
    *("jade", "keen", "lunar", "molten", "noble", "obsidian", "plain", "royal", "rusty", "silent", "silver"),
)
NOUNS = (
    *("amulet", "axe", "boots", "bow", "cloak", "crown", "dagger", "elixir", "gauntlet", "gem", "hammer", "helm"),
    *("lantern", "mace", "orb", "pike", "ring", "robe", "scroll", "shield", "spear", "staff", "sword", "wand"),
)
_SYLLABLES = ("al", "bar", "cor", "dun", "el", "fen", "gor", "hal", "is", "kar", "lo", "mir", "né", "or", "thu", "vy")


def proper_name(random: Random) -> str:
    """An invented name. About one in six is not ASCII."""
    return "".join(random.choices(_SYLLABLES, k=random.randint(2, 4))).capitalize()


def point(random: Random, reach: float) -> Row:
    return {axis: round(random.uniform(-reach, reach), 3) for axis in "XYZ"}


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def write_project(folder: Path, settings: str, *schemas: str) -> None:
    write_text(folder / "polyglot.toml", settings)
    for name in schemas:
        source = Path(__file__).parent / "schemas" / f"{name}.typedef"
        write_text(folder / "schemas" / source.name, source.read_text(encoding="utf-8"))


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    """A JSON array with a row on each line."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    write_text(path, "[\n" + ",\n".join(map(encode, rows)) + "\n]\n")
