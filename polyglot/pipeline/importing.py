"""Imports a project's Python from its source, apart from the process's own modules, and keeps what it ran."""

import builtins
import os
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any
lazy import ast

from msgspec import Struct

from polyglot import ir
from polyglot.pipeline.cache import digest
from polyglot.pipeline.file_use import unnoticed
lazy from polyglot.pipeline.steps.classes import load_classes

_importing = threading.RLock()
_added_to_path: set[str] = set()
"""What plugins have put on `sys.path`. It is still there when they are loaded again."""


class Module(Struct, frozen=True):
    file: str
    source: bytes
    is_package: bool = False

    def imports(self, name: str) -> Iterator[str]:
        """All that it may import as `name`, in functions too, each package before its parts."""
        with suppress(SyntaxError):
            for node in ast.walk(ast.parse(self.source)):
                wanted = []
                if isinstance(node, ast.Import):
                    wanted = [alias.name for alias in node.names]
                elif isinstance(node, ast.ImportFrom):
                    with suppress(ImportError):
                        package = name if self.is_package else name.rpartition(".")[0]
                        origin = resolve_name("." * node.level + (node.module or ""), package)
                        wanted = [f"{origin}.{alias.name}" for alias in node.names]
                for parts in (one.split(".") for one in wanted):
                    yield from (".".join(parts[: end + 1]) for end in range(len(parts)))


class Code(Struct, frozen=True, dict=True):
    """A project's Python exactly as it was run, which is enough to run it again on another machine."""

    schema: ir.Schema
    classes: str
    """The name under which it imports the generated classes."""
    plugins: list[str] = []
    modules: dict[str, Module] = {}
    """By name: the plugins, and the project's modules that they import."""
    data: list[bytes] = []
    """A hash of each file that they read while they were imported."""

    def version_of(self, file: str) -> str:
        """A hash of a file and of every module that imports join it to, since they may share state."""
        joined = {name for name, module in self.modules.items() if module.file == file} or set(self.modules)
        while more := {name for pair in self._imports if not joined.isdisjoint(pair) for name in pair} - joined:
            joined |= more
        sources = (part for name in sorted(joined) for part in (name, self.modules[name].source))
        return digest(*self.data, *sources).hex()

    @cached_property
    def _imports(self) -> set[tuple[str, str]]:
        """Pairs of modules. Importing any part of a package counts as importing all of it."""
        pairs = set()
        for name, module in self.modules.items():
            tops = {name.partition(".")[0], *module.imports(name)}
            imports_by_name = "importlib" in tops or b"__import__" in module.source
            pairs |= {(name, other) for other in self.modules if imports_by_name or other.partition(".")[0] in tops}
        return pairs


class Importer:
    """A finder and loader that compiles from the source each time, since bytecode files go by coarse times."""

    def __init__(self, code: Code, folders: Sequence[Path]) -> None:
        """Modules that are found in `folders`, or in those that the project puts on the path, are added to `code`."""
        self.code = code
        self._folders = folders
        self._path = set(sys.path)
        self._loaded: dict[str, ModuleType] = {}
        self._builtins = vars(builtins) | {"__import__": self._import}

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Leaves no module behind: the next load must see changes, and another project may use the same names."""
        with _importing:
            if self in sys.meta_path:
                yield
                return
            beside = {file.stem: file for folder in self._folders for file in folder.glob("*.py")}
            loaded = {name: getattr(sys.modules.get(name), "__file__", None) for name in beside}
            ours = {name for name, file in loaded.items() if file and Path(file).absolute() == beside[name].absolute()}
            names = (ours - {"__main__"}).union(self.code.modules, [self.code.classes])
            hidden = {name: sys.modules.pop(name) for name in names if name in sys.modules}
            sys.modules.update(self._loaded)
            sys.meta_path.insert(0, self)
            try:
                yield
            finally:
                sys.meta_path.remove(self)
                self._loaded = {name: sys.modules.pop(name) for name in list(sys.modules) if self._is_own(name)}
                sys.modules.update(hidden)

    def complete(self) -> None:
        """Adds the modules that functions may import later, and then looks at the disk no more."""
        pending = list(self.code.modules) if self._folders else []
        for name in pending:
            for wanted in self.code.modules[name].imports(name):
                if wanted not in self.code.modules and (found := self._look_for(wanted)):
                    self.code.modules[wanted] = found
                    pending.append(wanted)
        self._folders = ()

    def _is_own(self, name: str) -> bool:
        return name in self.code.modules or name.partition(".")[0] == self.code.classes

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        """The project's import statements call this, also the lazy ones and those in functions."""
        if not (level or self._is_own(name.partition(".")[0])):
            return builtins.__import__(name, globals, locals, fromlist, level)
        with self.installed():
            return builtins.__import__(name, globals, locals, fromlist, level)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] == self.code.classes:
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        if name not in self.code.modules and (found := self._look_for(name)):
            self.code.modules[name] = found
        module = self.code.modules.get(name)
        return ModuleSpec(name, self, is_package=module.is_package) if module else None  # type: ignore[arg-type]

    @unnoticed()
    def _look_for(self, name: str) -> Module | None:
        top, dot, _ = name.partition(".")
        is_taken = top in sys.stdlib_module_names or top in ("polyglot", self.code.classes)
        if not self._folders or is_taken or (dot and top not in self.code.modules):
            return None
        for place in (folder.joinpath(*name.split(".")) for folder in (*self._folders, *self._folders_on_path())):
            for file in (place / "__init__.py", place.with_suffix(".py")):
                if file.is_file():
                    return Module(str(file), file.read_bytes(), file.parent == place)
            # A folder with no __init__.py must not hide a library of the same name.
            if place.is_dir() and (dot or not getattr(PathFinder.find_spec(name), "origin", None)):
                return Module(str(place), b"", is_package=True)
        return None

    def _folders_on_path(self) -> Iterator[Path]:
        """Those that plugins or PYTHONPATH have put there, unless libraries are installed in them."""
        _added_to_path.update(set(sys.path) - self._path)
        named = {str(Path(one).resolve()) for one in os.environ.get("PYTHONPATH", "").split(os.pathsep) if one}
        folders = (Path(one) for one in dict.fromkeys(sys.path) if one in _added_to_path or one in named)
        return (folder for folder in folders if not any(folder.glob("*.dist-info")))

    def create_module(self, spec: ModuleSpec) -> None:
        """The default one will do."""

    def exec_module(self, module: ModuleType) -> None:
        if own := self.code.modules.get(module.__name__):
            vars(module).update(__file__=own.file, __builtins__=self._builtins)
            exec(compile(own.source, own.file, "exec", dont_inherit=True), vars(module))
        else:
            with unnoticed():
                classes = load_classes(self.code.classes, self.code.schema)
            _, dot, part = module.__name__.partition(".")
            sys.modules[module.__name__] = getattr(classes, part) if dot else classes
