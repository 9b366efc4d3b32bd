"""A scene graph: a deep tree of six kinds of node, which point at each other and at shared materials."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from benchmarks.workloads.common import ADJECTIVES, NOUNS, Row, point, write_project, write_rows

_SETTINGS = """name = "Scene"

[[tables]]
file = "data/textures.json"
type = "Texture"

[[tables]]
file = "data/materials.json"
type = "Material"

[[tables]]
file = "data/nodes.json"
type = "Node"
type_column = "Kind"
"""
_SHARES = {"Node": 25, "Mesh": 45, "SkinnedMesh": 6, "Light": 9, "SpotLight": 5, "Trigger": 10}
_MAX_DEPTH = 48
_NEARBY = 200


def write(folder: Path, count: int, random: Random) -> None:
    textures = [f"textures_{random.choice(ADJECTIVES)}_{number}" for number in range(count // 40 + 1)]
    materials = [f"{random.choice(ADJECTIVES)}_surface_{number}" for number in range(count // 50 + 1)]
    write_project(folder, _SETTINGS, "scene")
    write_rows(folder / "data/textures.json", (_texture(key, random) for key in textures))
    write_rows(folder / "data/materials.json", (_material(key, textures, random) for key in materials))
    write_rows(folder / "data/nodes.json", _nodes(count, materials, textures, random))


def _texture(key: str, random: Random) -> Row:
    width, height = random.choices((128, 256, 512, 1024, 2048), k=2)
    return {"Id": key, "Width": width, "Height": height, "Mipmaps": random.random() < 0.8}


def _material(key: str, textures: Sequence[str], random: Random) -> Row:
    return {
        "Id": key,
        "Shader": random.choice(("standard", "standard/cutout", "unlit", "foliage", "water")),
        "Queue": random.choice((2000, 2000, 2450, 3000)),
        "Tint": _tint(random),
        "Roughness": round(random.random(), 2),
        "Albedo": random.choice(textures),
        "Normals": random.choice(textures) if random.random() < 0.6 else None,
    }


def _tint(random: Random) -> Row:
    return {channel: random.randrange(256) for channel in ("Red", "Green", "Blue")}


def _owners(count: int, random: Random) -> list[int | None]:
    """Each node's owner, for nodes in depth-first order, as an exporter writes them."""
    owners: list[int | None] = [None]
    lineage = [0]
    for number in range(1, count):
        while len(lineage) > 1 and (len(lineage) > _MAX_DEPTH or random.random() < 0.5):
            lineage.pop()
        owners.append(lineage[-1])
        lineage.append(number)
    return owners


def _nodes(count: int, materials: Sequence[str], textures: Sequence[str], random: Random) -> Iterator[Row]:
    kinds = random.choices(list(_SHARES), list(_SHARES.values()), k=count)
    nouns = random.choices(NOUNS, k=count)
    keys = [f"{noun}_{number:x}" for number, noun in enumerate(nouns)]
    meshes = [key for key, kind in zip(keys, kinds, strict=True) if kind == "Mesh"]
    owners = _owners(count, random)
    children: list[list[str]] = [[] for _ in keys]
    for key, owner in zip(keys, owners, strict=True):
        if owner is not None:
            children[owner].append(key)

    for number, (kind, owner) in enumerate(zip(kinds, owners, strict=True)):
        nearby = keys[max(0, number - _NEARBY) : number + _NEARBY]
        row: Row = {
            "Kind": kind,
            "Id": keys[number],
            "Label": f"{nouns[number].capitalize()} ({random.randrange(60)})",
            "Active": random.random() < 0.9,
            "Layer": random.choice((0, 0, 0, 1, 4, 9)),
            "Transform": {
                "Position": point(random, 500),
                "Rotation": point(random, 180),
                "Scale": random.choice((1.0, 1.0, 0.5, 2.0)),
            },
            "Owner": None if owner is None else keys[owner],
            "Children": children[number],
        }
        if kind.endswith("Mesh"):
            row["Triangles"] = random.randrange(12, 80_000)
            row["Shadows"] = random.choice(("Off", "Hard", "Soft"))
            row["Materials"] = random.choices(materials, k=random.randint(1, 3))
            row["Simpler"] = random.choice(meshes) if meshes and random.random() < 0.4 else None
        if kind == "SkinnedMesh":
            row["Bones"] = random.choices(nearby, k=random.randint(4, 24))
            row["Blends"] = [round(random.random(), 2) for _ in range(random.randint(0, 6))]
        if kind.endswith("Light"):
            row["Tint"] = _tint(random)
            row["Intensity"] = round(random.uniform(0.1, 8), 2)
        if kind == "SpotLight":
            row["Angle"] = float(random.randrange(10, 120))
            row["Aim"] = random.choice(nearby)
            row["Cookie"] = random.choice(textures) if random.random() < 0.3 else None
        if kind == "Trigger":
            row["Script"] = f"scripts/on_{random.choice(NOUNS)}.lua"
            row["Radius"] = round(random.uniform(0.5, 20), 1)
            row["Targets"] = random.choices(keys, k=random.randint(1, 5))
        yield row
