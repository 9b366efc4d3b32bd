"""Keeps what is slow to make, under a name that follows from all that it was made of."""

import shutil
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import filelock
import xxhash

from polyglot.files import user_cache

type Ingredient = str | bytes | Path
"""A path stands for the content of that file, or of the files below that folder."""

_VERSIONS_KEPT = 3
_GRACE_SECONDS = 1800
"""Another run may still be using a version that is younger than this."""


def digest(ingredients: Iterable[Ingredient]) -> str:
    state = xxhash.xxh3_64()
    for ingredient in ingredients:
        if isinstance(ingredient, Path):
            for file in [ingredient] if ingredient.is_file() else sorted(ingredient.rglob("*")):
                if file.is_file() and "__pycache__" not in file.parts:
                    state.update(str(file.relative_to(ingredient)).encode() + b"\0" + file.read_bytes())
        else:
            state.update(ingredient.encode() if isinstance(ingredient, str) else ingredient)
        state.update(b"\0")
    return state.hexdigest()


def cached(name: str, ingredients: Iterable[Ingredient], make: Callable[[Path], object]) -> Path:
    """The folder that `make` filled for these ingredients. Only the last few versions of `name` are kept."""
    shelf = user_cache("bench") / name
    folder = shelf / digest(ingredients)
    complete = shelf / f"{folder.name}.complete"
    shelf.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(shelf / ".lock"):
        if not complete.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
        complete.touch()
        for stale in sorted(shelf.glob("*.complete"), key=lambda mark: mark.stat().st_mtime)[:-_VERSIONS_KEPT]:
            if time.time() - stale.stat().st_mtime > _GRACE_SECONDS:
                stale.unlink()
                shutil.rmtree(stale.with_suffix(""), ignore_errors=True)
    return folder
