"""The benchmark's inputs: ordinary Polyglot projects, made from a seed.

`python -m benchmarks.workloads NAME FOLDER [--scale 10] [--seed 1]` writes one.
"""

from collections.abc import Callable
from pathlib import Path
from random import Random

from benchmarks.workloads import items, scene, types

_WRITERS: dict[str, tuple[Callable[[Path, int, Random], None], int]] = {
    "items": (items.write_table, 200_000),
    "items-small": (items.write_table, 2_000),
    "scene": (scene.write, 100_000),
    "files": (items.write_files, 50_000),
    "types": (types.write, 1_000),
    "ten-objects": (items.write_files, 10),
}
GENERATED = tuple(_WRITERS)


def write_workload(name: str, folder: Path, *, scale: float = 1, seed: int = 1) -> None:
    """Writes the project, with `scale` times its usual number of objects or types."""
    writer, count = _WRITERS[name]
    writer(folder, max(10, round(count * scale)), Random(seed))
