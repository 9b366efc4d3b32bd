"""What a project's output depends on, for build systems that decide by themselves when to run the tool."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from polyglot.project.loading import load_project
from polyglot.project.putki import PUTKI_CONFIG
from polyglot.project.settings import Project


def inputs(project: Project | Path | str, *, schemas_only: bool = False) -> list[Path]:
    """Files, and the folders that hold them: a folder changes when a file is added to it or removed."""
    settings = project if isinstance(project, Project) else load_project(project)
    configs = settings.root.rglob(PUTKI_CONFIG) if settings.putki else settings.root.glob("*.toml")
    places = [*configs, *settings.schemas, *settings.targets.values()]
    if not schemas_only:
        places += [settings.objects, settings.resources, settings.assets, settings.locales]
        places += [table.file for table in settings.tables]
        # A plugin may import the modules beside it.
        places += [module for plugin in settings.plugins for module in plugin.parent.glob("*.py")]
    # A folder that is missing comes into being inside the nearest one that is there.
    absent = [next(filter(Path.exists, place.absolute().parents)) for place in places if not place.exists()]
    return sorted({*_below(places), *absent})


def _below(places: Iterable[Path]) -> Iterator[Path]:
    """Those of the places that exist and all that they hold, as absolute paths. Hidden names are passed over."""
    seen: set[Path] = set()
    pending = [place.absolute() for place in places]
    for place in pending:
        if place.is_file():
            yield place
        elif place.is_dir() and (real := place.resolve()) not in seen:
            seen.add(real)
            yield place
            pending += [Path(entry) for entry in os.scandir(place) if not entry.name.startswith((".", "__pycache__"))]
