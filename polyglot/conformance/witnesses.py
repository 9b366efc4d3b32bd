"""Compiles a reader for each language, side by side."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from polyglot.conformance.model.protocol import Player
from polyglot.conformance.report import LANGUAGE_NAMES
from polyglot.conformance.witness import Witness
from polyglot.diagnostics import InputError, Location, Report, fail, suggest
from polyglot.targets.rendering import Job

LANGUAGES = tuple(LANGUAGE_NAMES)


def check_languages(languages: Sequence[str]) -> None:
    if not languages:
        fail("there is no language to compare")
    for language in languages:
        if language not in LANGUAGES:
            fail(f"there is no reader in '{language}'{suggest(language, LANGUAGES)}")


@contextmanager
def compiled_witnesses(job: Job, generated: Path, languages: Sequence[str] = LANGUAGES) -> Iterator[list[Witness]]:
    """`generated` holds a folder for each language. One `InputError` tells of every language that failed."""
    with _compiled(partial(_create, "witness"), job, generated, languages) as witnesses:
        yield witnesses


@contextmanager
def compiled_players(job: Job, generated: Path, languages: Sequence[str] = LANGUAGES) -> Iterator[list[Player]]:
    """The same for the programs that play scripts."""
    with _compiled(partial(_create, "player"), job, generated, languages) as players:
        yield players


@contextmanager
def compiled_pairs(job: Job, generated: Path, languages: Sequence[str]) -> Iterator[list[tuple[Witness, Player]]]:
    """Both, from one compile for each language."""
    with _compiled(_create_pair, job, generated, languages) as pairs:
        yield pairs


@contextmanager
def _compiled[T](
    create: Callable[[Job, Path, ExitStack], T], job: Job, generated: Path, languages: Sequence[str]
) -> Iterator[list[T]]:
    check_languages(languages)
    with ExitStack() as stack:
        with ThreadPoolExecutor() as pool:
            futures = [pool.submit(create, job, generated / language, stack) for language in languages]
        report = Report()
        for future in futures:
            if isinstance(error := future.exception(), InputError):
                report.diagnostics += error.diagnostics
        report.raise_if_failed()
        yield [future.result() for future in futures]


def _create(part: str, job: Job, folder: Path, stack: ExitStack) -> Any:
    if not folder.is_dir():
        fail("there is no generated code here; run polyglot generate", Location(str(folder)))
    program = import_module(f"polyglot.conformance.{folder.name}.{part}").create(job, folder)
    stack.callback(program.close)
    return program


def _create_pair(job: Job, folder: Path, stack: ExitStack) -> tuple[Witness, Player]:
    player = _create("player", job, folder, stack)
    if hasattr(player, "witness"):
        return stack.enter_context(closing(player.witness())), player
    return _create("witness", job, folder, stack), player
