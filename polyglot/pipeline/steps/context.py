"""What a project's build steps are written with."""

from collections.abc import Buffer, Callable
from typing import Any, overload

from polyglot.diagnostics import suggest
from polyglot.pipeline.plugins import registrar
from polyglot.runtime.objects import Object
from polyglot.runtime.resources import Resource
lazy from polyglot.pipeline.steps.workspace import Workspace


def step[F: Callable[[Any, StepContext], None]](struct: str) -> Callable[[F], F]:
    """Makes a function `(object, context)` a build step for every object of a type and of its subtypes."""
    return registrar("step", struct)


class StepContext:
    """A step's way to everything beyond its object. What it reads here decides when it must run again."""

    def __init__(self, path: str, workspace: Workspace) -> None:
        self.path = path
        """The path of the step's object."""
        self._workspace = workspace

    @property
    def config(self) -> str:
        """The build configuration."""
        name: str = self._workspace.read_value("config")
        return name

    def configured(self, holder: Object, field: str) -> Any:
        """The value of a `[build-config]` field, such as `"max_size"`, in this configuration."""
        mapper, config = self._workspace.mapper, self.config
        struct = mapper.struct_of(type(holder))
        if struct is None:
            raise TypeError('the object comes first, as in context.configured(texture, "max_size")')
        fields = {
            one.config[0]: name for name, one in mapper.attributes(struct) if one.config and one.config[1] == config
        }
        for declared, name in fields.items():
            if declared.lower().replace("_", "") == field.lower().replace("_", ""):
                return getattr(holder, name)
        raise AttributeError(f"{struct} has no [build-config] field '{field}'{suggest(field, fields)}")

    @overload
    def find(self, path: str) -> Any: ...
    @overload
    def find[T: Object](self, path: str, kind: type[T]) -> T | None: ...
    def find(self, path: str, kind: type[Object] = Object) -> Any:
        """Another object, as it was before its own steps. None if there is none, or it is not of this class."""
        found = self._workspace.find(path)
        return found if isinstance(found, kind) else None

    @overload
    def all(self, kind: str) -> list[Any]: ...
    @overload
    def all[T: Object](self, kind: type[T]) -> list[T]: ...
    def all(self, kind: str | type[Object]) -> list[Any]:
        """The project's objects of a type and its subtypes, of every group, by path. Added ones are not among them."""
        schema = self._workspace.mapper.schema
        struct = self._workspace.mapper.struct_of(kind) or str(kind)
        if struct not in schema.struct:
            raise LookupError(f"unknown type '{struct}'{suggest(struct, schema.struct)}")
        return [self._workspace.target(*one) for one in self._workspace.read_value("objects", struct)]

    def path_of(self, target: Object) -> str:
        if (path := self._workspace.known_path(target)) is None:
            raise LookupError("this has no path: it is embedded in an object, or has not been added")
        return path

    def resource(self, name: str) -> Resource:
        """A file of the resources folder, with its `path` and `data`. Raises `FileNotFoundError`."""
        return Resource(name, self._workspace.read_resource(name))

    def resource_names(self, pattern: str) -> list[str]:
        """The files of the resources folder that match a pattern such as `icons/*.png`, in order."""
        names: list[str] = self._workspace.read_value("resources", pattern)
        return names

    def add[T: Object](self, tag: str, new: T) -> T:
        """Makes a new object `<path>-<tag>`, which goes through its own steps. Point at it to have it packaged."""
        self._workspace.add(tag, new)
        return new

    def add_resource(self, tag: str, data: Buffer) -> Resource:
        """Makes a new resource `<path>-<tag>`, for a `file` field."""
        return self._workspace.add_resource(tag, data)

    def warning(self, message: str) -> None:
        """Shown at the step's object. To fail the build, raise an exception."""
        self._workspace.result.warnings.append(str(message).encode(errors="replace").decode())
