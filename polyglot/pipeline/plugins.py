"""Runs a project's Python files, and collects what their decorators register."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from importlib import import_module
from pathlib import Path
from typing import Any
lazy import traceback

from msgspec import Struct

from polyglot import ir
from polyglot.diagnostics import Diagnostic, Location, Report
from polyglot.pipeline.cache import digest
from polyglot.pipeline.file_use import noticing
from polyglot.pipeline.importing import Code, Importer, Module
from polyglot.project.settings import Project
lazy from polyglot.sources.names import Names
lazy from polyglot.targets.naming import snake_case

_registrations: ContextVar[list[Registration]] = ContextVar("registrations")


class Registration(Struct, frozen=True):
    """A function that a decorator has offered for a type."""

    kind: str
    """The decorator's name, such as `rule`."""
    struct: str
    function: Callable[..., Any]
    location: Location

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", type(self.function).__name__)


class Plugins(Struct, frozen=True):
    code: Code
    registrations: list[Registration]

    def of_kind(self, kind: str) -> list[Registration]:
        return [one for one in self.registrations if one.kind == kind]


def registrar[F: Callable[..., Any]](kind: str, struct: str) -> Callable[[F], F]:
    """A decorator for the function that calls this. It does nothing outside `load_plugins`, as in a test."""
    if not isinstance(struct, str):
        raise TypeError(f'{kind} takes the name of a type, as in @polyglot.{kind}("Item")')
    caller = sys._getframe(2)
    location = Location(caller.f_code.co_filename, caller.f_lineno)

    def register(function: F) -> F:
        _registrations.get([]).append(Registration(kind, struct, function, location))
        return function

    return register


def classes_name(project: str) -> str:
    return f"{snake_case(project)}_build"


def load_plugins(project: Project, schema: ir.Schema, report: Report) -> Plugins:
    """Runs each file afresh. It may import the modules beside it, and the classes of `schema`, the whole one."""
    code = Code(schema, classes_name(project.name))
    for file in dict.fromkeys(project.plugins):
        name = file.stem.replace(".", "_")
        while name in code.modules or name in sys.stdlib_module_names or name in (code.classes, "polyglot"):
            name += "_plugin"
        try:
            code.modules[name] = Module(str(file), file.read_bytes())
            code.plugins.append(name)
        except OSError as error:
            report.error(f"cannot read this plugin: {error.strerror}", Location(str(file)))
    return run_code(code, report, list(dict.fromkeys(file.parent for file in project.plugins)))


def run_code(code: Code, report: Report, folders: Sequence[Path] = ()) -> Plugins:
    """Modules that are found in `folders` are added to `code`. A type's name is given its spelling in the schema."""
    found: list[Registration] = []
    importer = Importer(code, folders)
    with importer.installed(), _registrations.set(found):
        for name in code.plugins:
            try:
                with noticing() as use:
                    import_module(name)
                code.data.extend(map(_content_hash, use.inputs()))
            except (Exception, SystemExit) as error:
                report.diagnostics.append(failure("this plugin failed", error, Location(code.modules[name].file)))
        importer.complete()
    return Plugins(code, list(_spelt(found, code.schema, report)))


def _content_hash(path: Path) -> bytes:
    try:
        return digest(path.read_bytes()) if path.is_file() else digest(*sorted(one.name for one in path.iterdir()))
    except OSError, ValueError:
        return b""


def _spelt(found: Sequence[Registration], schema: ir.Schema, report: Report) -> Iterator[Registration]:
    structs = Names(schema.structs)
    for one in found:
        if one.kind == "packages":
            yield one
        elif struct := structs.find(one.struct):
            yield Registration(one.kind, struct.name, one.function, one.location)
        else:
            report.error(f"unknown type '{one.struct}'{structs.hint(one.struct)}", one.location)


def failure(what: str, error: BaseException, function: Location) -> Diagnostic:
    """An exception from users' code, at the innermost line of a plugin or of a module beside it."""
    location, message, source = function, str(error), b""
    frames = zip(traceback.walk_tb(error.__traceback__), traceback.extract_tb(error.__traceback__), strict=False)
    for (frame, _), summary in frames:
        if isinstance(importer := frame.f_globals.get("__loader__"), Importer):
            length = (summary.end_colno or 0) - (summary.colno or 0)
            location = Location(summary.filename, summary.lineno or 0, (summary.colno or 0) + 1, max(length, 1))
            source = b"".join(one.source for one in importer.code.modules.values() if one.file == summary.filename)
    line = b"".join(source.splitlines()[location.line - 1 : location.line]).decode("utf-8-sig", "replace")
    if isinstance(error, SyntaxError) and error.filename and Path(error.filename).is_file():
        location, message = Location(error.filename, error.lineno or 0, error.offset or 1), error.msg
        line = (error.text or "").rstrip("\n")
    return Diagnostic("error", f"{what}: {type(error).__name__}: {message}".removesuffix(": "), location, line)
