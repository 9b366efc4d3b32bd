"""Runs a project's Python files, and collects what their decorators register."""

import sys
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any
lazy import importlib.machinery
lazy import importlib.util
lazy import linecache
lazy import traceback

from msgspec import Struct

from polyglot.diagnostics import Diagnostic, Location, Report


class Registration(Struct, frozen=True):
    """A function that a decorator has offered for a type."""

    kind: str
    """The decorator's name, such as `rule`."""
    struct: str
    function: Callable[..., Any]
    location: Location


_registrations: ContextVar[list[Registration]] = ContextVar("registrations")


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


def load_plugins(files: Sequence[Path], report: Report) -> list[Registration]:
    """Runs each file afresh. It may import the modules beside it."""
    found: list[Registration] = []
    folders = list(dict.fromkeys(str(file.parent.absolute()) for file in files))
    known, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.path += folders
    sys.dont_write_bytecode = True
    try:
        with _registrations.set(found):
            for file in files:
                _run(file, known, report)
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        for folder in folders:
            sys.path.remove(folder)
        # The next load must see these files' changes, and another project may use the same names.
        for name in sys.modules.keys() - known:
            if _is_local(name, folders):
                del sys.modules[name]
    return found


def _is_local(name: str, folders: Sequence[str]) -> bool:
    file = Path(vars(sys.modules[name]).get("__file__") or "").absolute()
    top = name.partition(".")[0]
    return any(file.parent == Path(folder) or file.is_relative_to(Path(folder, top)) for folder in folders)


def _run(file: Path, known: set[str], report: Report) -> None:
    loaded = sys.modules.get(file.stem)
    if file.stem not in known and loaded and Path(loaded.__file__ or "").absolute() == file.absolute():
        return
    is_free = loaded is None and file.stem not in sys.stdlib_module_names
    name = file.stem if is_free else f"{file.stem}_plugin"
    loader = importlib.machinery.SourceFileLoader(name, str(file))
    module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, loader))
    module.__file__ = str(file)
    try:
        source = file.read_bytes()
    except OSError as error:
        report.error(f"cannot read this plugin: {error.strerror}", Location(str(file)))
        return
    sys.modules[name] = module
    try:
        exec(compile(source, file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        report.diagnostics.append(failure("this plugin failed", error, Location(str(file))))


def failure(what: str, error: BaseException, function: Location) -> Diagnostic:
    """An exception from users' code, at the innermost line in or beside the file of `function`."""
    folder = Path(function.file).absolute().parent
    location, message = function, str(error)
    for frame in traceback.extract_tb(error.__traceback__):
        if Path(frame.filename).absolute().parent == folder and frame.filename.endswith(".py"):
            length = (frame.end_colno or 0) - (frame.colno or 0)
            location = Location(frame.filename, frame.lineno or 0, (frame.colno or 0) + 1, max(length, 1))
    if isinstance(error, SyntaxError) and error.filename and Path(error.filename).is_file():
        location, message = Location(error.filename, error.lineno or 0, error.offset or 1), error.msg
    linecache.checkcache(location.file)
    line = linecache.getline(location.file, location.line).rstrip("\n")
    return Diagnostic("error", f"{what}: {type(error).__name__}: {message}".removesuffix(": "), location, line)
