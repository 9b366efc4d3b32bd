"""Runs a project's Python files, and collects what their decorators register."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any
lazy import ast
lazy import traceback

from msgspec import Struct

from polyglot import ir
from polyglot.diagnostics import Diagnostic, Location, Report
from polyglot.pipeline.cache import digest
from polyglot.project.settings import Project
lazy from polyglot.pipeline.steps.classes import load_classes
lazy from polyglot.sources.names import Names
lazy from polyglot.targets.naming import snake_case

_registrations: ContextVar[list[Registration]] = ContextVar("registrations")
_importing = threading.RLock()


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


class Module(Struct, frozen=True):
    file: str
    source: bytes
    is_package: bool = False


class Code(Struct, frozen=True, dict=True):
    """A project's Python exactly as it was run, which is enough to run it again on another machine."""

    schema: ir.Schema
    classes: str
    """The name under which it imports the generated classes."""
    plugins: list[str] = []
    modules: dict[str, Module] = {}
    """By name: the plugins, and the modules beside them that they import."""

    def version_of(self, file: str) -> str:
        """A hash of a file and of every module that imports join it to, since they may share state."""
        joined = {name for name, module in self.modules.items() if module.file == file} or set(self.modules)
        while more := {name for pair in self._imports if not joined.isdisjoint(pair) for name in pair} - joined:
            joined |= more
        return digest(*(part for name in sorted(joined) for part in (name, self.modules[name].source))).hex()

    @cached_property
    def _imports(self) -> set[tuple[str, str]]:
        """Pairs of modules. Importing any part of a package counts as importing all of it."""
        pairs = set()
        for name, module in self.modules.items():
            tops = {name.partition(".")[0]}
            for node in ast.walk(ast.parse(module.source)):
                if isinstance(node, ast.Import):
                    tops |= {alias.name.partition(".")[0] for alias in node.names}
                elif isinstance(node, ast.ImportFrom) and node.module:
                    tops.add(node.module.partition(".")[0])
            imports_by_name = "importlib" in tops or b"__import__" in module.source
            pairs |= {(name, other) for other in self.modules if imports_by_name or other.partition(".")[0] in tops}
        return pairs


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
    with _Importer(code, folders).installed(), _registrations.set(found):
        for name in code.plugins:
            try:
                import_module(name)
            except (Exception, SystemExit) as error:
                report.diagnostics.append(failure("this plugin failed", error, Location(code.modules[name].file)))
    return Plugins(code, list(_spelt(found, code.schema, report)))


def _spelt(found: Sequence[Registration], schema: ir.Schema, report: Report) -> Iterator[Registration]:
    structs = Names(schema.structs)
    for one in found:
        if one.kind == "packages":
            yield one
        elif struct := structs.find(one.struct):
            yield Registration(one.kind, struct.name, one.function, one.location)
        else:
            report.error(f"unknown type '{one.struct}'{structs.hint(one.struct)}", one.location)


class _Importer:
    """A finder and loader that compiles from the source each time, since bytecode files go by coarse times."""

    def __init__(self, code: Code, folders: Sequence[Path]) -> None:
        self.code = code
        self._folders = folders

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Leaves no module behind: the next load must see changes, and another project may use the same names."""
        with _importing:
            beside = {file.stem: file for folder in self._folders for file in folder.glob("*.py")}
            loaded = {name: getattr(sys.modules.get(name), "__file__", None) for name in beside}
            ours = {name for name, file in loaded.items() if file and Path(file).absolute() == beside[name].absolute()}
            names = (ours - {"__main__"}).union(self.code.modules, [self.code.classes])
            hidden = {name: sys.modules.pop(name) for name in names if name in sys.modules}
            sys.meta_path.insert(0, self)
            try:
                yield
            finally:
                sys.meta_path.remove(self)
                for name in list(sys.modules):
                    if name in self.code.modules or name.partition(".")[0] == self.code.classes:
                        del sys.modules[name]
                sys.modules.update(hidden)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] == self.code.classes:
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        if name not in self.code.modules and (found := self._look_for(name)):
            self.code.modules[name] = found
        module = self.code.modules.get(name)
        return ModuleSpec(name, self, is_package=module.is_package) if module else None  # type: ignore[arg-type]

    def _look_for(self, name: str) -> Module | None:
        top, dot, _ = name.partition(".")
        if top in sys.stdlib_module_names or (dot and top not in self.code.modules):
            return None
        for place in (folder.joinpath(*name.split(".")) for folder in self._folders):
            for file in (place / "__init__.py", place.with_suffix(".py")):
                if file.is_file():
                    return Module(str(file), file.read_bytes(), file.parent == place)
            # A folder with no __init__.py must not hide a library of the same name.
            if place.is_dir() and (dot or not getattr(PathFinder.find_spec(name), "origin", None)):
                return Module(str(place), b"", is_package=True)
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        """The default one will do."""

    def exec_module(self, module: ModuleType) -> None:
        if own := self.code.modules.get(module.__name__):
            module.__file__ = own.file
            exec(compile(own.source, own.file, "exec", dont_inherit=True), vars(module))
        else:
            classes = load_classes(self.code.classes, self.code.schema)
            _, dot, part = module.__name__.partition(".")
            sys.modules[module.__name__] = getattr(classes, part) if dot else classes


def failure(what: str, error: BaseException, function: Location) -> Diagnostic:
    """An exception from users' code, at the innermost line of a plugin or of a module beside it."""
    location, message, source = function, str(error), b""
    frames = zip(traceback.walk_tb(error.__traceback__), traceback.extract_tb(error.__traceback__), strict=False)
    for (frame, _), summary in frames:
        if isinstance(importer := frame.f_globals.get("__loader__"), _Importer):
            length = (summary.end_colno or 0) - (summary.colno or 0)
            location = Location(summary.filename, summary.lineno or 0, (summary.colno or 0) + 1, max(length, 1))
            source = b"".join(one.source for one in importer.code.modules.values() if one.file == summary.filename)
    line = b"".join(source.splitlines()[location.line - 1 : location.line]).decode("utf-8-sig", "replace")
    if isinstance(error, SyntaxError) and error.filename and Path(error.filename).is_file():
        location, message = Location(error.filename, error.lineno or 0, error.offset or 1), error.msg
        line = (error.text or "").rstrip("\n")
    return Diagnostic("error", f"{what}: {type(error).__name__}: {message}".removesuffix(": "), location, line)
