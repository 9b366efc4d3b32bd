"""A shop's catalogue, as one JSON table or as one file an object."""

import json
from collections.abc import Sequence
from pathlib import Path
from random import Random

from benchmarks.workloads.common import (
    ADJECTIVES,
    NOUNS,
    Row,
    point,
    proper_name,
    write_project,
    write_rows,
    write_text,
)

_TABLE_SETTINGS = 'name = "Items"\n\n[[tables]]\nfile = "data/items.json"\ntype = "Item"\n'
_RARITIES = ("Common", "Common", "Common", "Uncommon", "Uncommon", "Rare", "Epic", "Legendary")
_ATTRIBUTES = ("Health", "Mana", "Strength", "Agility", "Wisdom", "Luck")
_TAGS = ("quest", "craftable", "soulbound", "two-handed", "seasonal", "vendor", "pvp", "starter", *ADJECTIVES)
_FILES_PER_FOLDER = 250


def write_table(folder: Path, count: int, random: Random) -> None:
    keys = _keys(count, random)
    write_project(folder, _TABLE_SETTINGS, "items")
    write_rows(folder / "data/items.json", (_item(key, keys, random) for key in keys))


def write_files(folder: Path, count: int, random: Random) -> None:
    keys = _keys(count, random)
    paths = [f"items/set{number // _FILES_PER_FOLDER:03}/{key}" for number, key in enumerate(keys)]
    write_project(folder, 'name = "Files"\n', "items", "equipment")
    for key, path in zip(keys, paths, strict=True):
        kind, data = random.choice(("Item", "Item", "Weapon", "Armor")), _item(key, paths, random)
        if kind == "Weapon":
            data["Reach"] = round(random.uniform(0.5, 4), 2)
            data["Damage"] = random.randint(1, 900)
            data["Sound"] = f"sounds/{random.choice(NOUNS)}_hit.ogg"
        elif kind == "Armor":
            data["Durability"] = random.randint(10, 2000)
            data["Absorption"] = round(random.random(), 2)
        text = json.dumps({"type": kind, "data": data}, indent=2, ensure_ascii=False)
        write_text(folder / "data/objs" / f"{path}.json", text + "\n")


def _keys(count: int, random: Random) -> list[str]:
    return [f"{random.choice(ADJECTIVES)}_{random.choice(NOUNS)}_{number}" for number in range(count)]


def _item(key: str, targets: Sequence[str], random: Random) -> Row:
    adjective, noun, _ = key.split("_")
    return {
        "Id": key,
        "Name": f"{adjective.capitalize()} {noun} of {proper_name(random)}",
        "Icon": f"icons/{noun}/{random.randrange(40):02}.png",
        "Rarity": random.choice(_RARITIES),
        "Level": random.randint(1, 99),
        "Tradable": random.random() < 0.7,
        "MaxStack": random.choice((1, 1, 1, 20, 99, 999)),
        "Price": int(random.lognormvariate(6, 1.5)),
        "ReleasedAt": random.randrange(1_500_000_000_000, 1_800_000_000_000),
        "Weight": round(random.uniform(0.1, 40), 2),
        "DropChance": round(random.random() ** 3, 6),
        "Stats": {
            "Attack": random.randint(-20, 500),
            "Defense": random.randint(-20, 500),
            "Speed": round(random.uniform(0.5, 2), 2),
        },
        "Grip": {"Offset": point(random, 1), "Angle": round(random.uniform(0, 360), 1)},
        "UpgradeCosts": [random.randrange(10, 50_000) for _ in range(random.randint(0, 6))],
        "Tags": random.sample(_TAGS, random.randint(0, 4)),
        "Modifiers": [
            {
                "Attribute": random.choice(_ATTRIBUTES),
                "Seconds": random.choice((0, 5, 30, 600)),
                "Amount": round(random.uniform(-10, 50), 1),
            }
            for _ in range(random.randint(0, 3))
        ],
        "UpgradesTo": random.choice(targets) if random.random() < 0.6 else None,
        "Parts": random.choices(targets, k=random.randint(0, 3)),
    }
