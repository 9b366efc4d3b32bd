"""Imports generated code without writing it anywhere."""

import sys
import threading
from collections.abc import Mapping
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import PurePosixPath
from types import ModuleType

import xxhash

from polyglot.targets.python.generating import generate
from polyglot.targets.rendering import Job

_IN_ORDER_OF_IMPORT = ("_schema", "enums", "objects", "views", "package", "__init__")
_lock = threading.Lock()


def load(job: Job) -> ModuleType:
    """The package that `generate` gives for a job. Equal jobs give one module, with one name in every process."""
    return load_sources(generate(job))


def load_sources(files: Mapping[str, str]) -> ModuleType:
    """Imports the files of one generated package, under a name made from their content so that many can coexist."""
    by_module = {PurePosixPath(path).stem: (path, source) for path, source in files.items()}
    sources = {module: by_module[module] for module in _IN_ORDER_OF_IMPORT}
    name = f"polyglot_generated_{xxhash.xxh3_128_hexdigest(repr(sources).encode())}"
    with _lock:
        if name in sys.modules:
            return sys.modules[name]
        package = module_from_spec(ModuleSpec(name, None, is_package=True))
        modules = {name: package}
        try:
            for short_name, (path, source) in sources.items():
                module = package
                if short_name != "__init__":
                    module = module_from_spec(ModuleSpec(f"{name}.{short_name}", None))
                    setattr(package, short_name, module)
                modules[module.__name__] = module
                sys.modules.update(modules)
                exec(compile(source, f"<{path}>", "exec", dont_inherit=True), vars(module))
        except BaseException:
            for loaded in modules:
                sys.modules.pop(loaded, None)
            raise
    return package
