"""Compiles a reader for each language, side by side."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path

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
    check_languages(languages)
    with ExitStack() as stack:
        with ThreadPoolExecutor() as pool:
            futures = [pool.submit(_create, job, generated / language, stack) for language in languages]
        report = Report()
        for future in futures:
            if isinstance(error := future.exception(), InputError):
                report.diagnostics += error.diagnostics
        report.raise_if_failed()
        yield [future.result() for future in futures]


def _create(job: Job, folder: Path, stack: ExitStack) -> Witness:
    if not folder.is_dir():
        fail("there is no generated code here; run polyglot generate", Location(str(folder)))
    witness: Witness = import_module(f"polyglot.conformance.{folder.name}.witness").create(job, folder)
    stack.callback(witness.close)
    return witness
