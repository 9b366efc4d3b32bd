"""The objects and resources that one object's steps have in their hands."""

import re
from collections.abc import Buffer
from functools import partial
from typing import Any

from polyglot.pipeline.file_use import unnoticed
from polyglot.pipeline.steps.classes import UNFILLED, empty, fill, missing_attribute
from polyglot.pipeline.steps.jobs import MAX_ADDED, SPOILED, Answer, Ask, Job, Kind, Read, Result, digest_of
from polyglot.pipeline.steps.mapping import FieldError, Mapper
from polyglot.runtime.objects import Object
from polyglot.runtime.resources import Resource
from polyglot.sources.batches import FieldPath, describe
from polyglot.sources.scalars import BadValueError
from polyglot.sources.storing import decode_values, encode_values

_TAG = re.compile(r"[^\x00-\x1f\\*\ud800-\udfff]+")


class SpoiledError(BaseException):
    """A step has looked at an object with a wrong value. `except Exception` does not catch it."""


class _UnreadResource(Resource):
    """Its bytes are read when they are first used."""

    __getattr__ = missing_attribute

    def _content(self) -> tuple[Any, ...]:
        return self.path, self.data

    @classmethod
    def _unfrozen(cls) -> Any:
        return Resource


class Workspace:
    """A path always gives the same Python object. Whatever comes from outside is recorded in `result`."""

    def __init__(self, mapper: Mapper, job: Job, ask: Ask) -> None:
        self.mapper = mapper
        self.result = Result()
        self._job = job
        self._ask = ask
        self._answers: dict[tuple[Kind, str], Answer] = {}
        self._objects: dict[str, Object] = {}
        self._paths: dict[int, str] = {}
        self._added: list[str] = []
        self._files: list[Resource] = []
        self._holder = job.path
        self.struct, fields = decode_values(job.content)
        self.own = self._name(job.path, empty(mapper.classes[self.struct]))
        self._set(self.own, self.struct, fields)

    def close(self) -> None:
        for one in (*self._objects.values(), *self._files):
            UNFILLED.pop(id(one), None)

    def read(self, kind: Kind, name: str = "") -> Answer:
        if not isinstance(name, str):
            raise TypeError(f"expected a path or a name, found a value of type {type(name).__name__}")
        if (answer := self._answers.get((kind, name))) is None:
            with unnoticed():
                answer = self._answers[kind, name] = self._ask(self._job.path, kind, name)
            self.result.reads.append(Read(kind, name, digest_of(answer)))
        if answer == SPOILED:
            self.result.spoiled = name
            raise SpoiledError
        return answer

    def read_value(self, kind: Kind, name: str = "") -> Any:
        """None if there is no such thing."""
        answer = self.read(kind, name)
        return decode_values(answer) if isinstance(answer, bytes) else None

    def read_resource(self, name: str) -> bytes:
        answer = self.result.resources[name] if name in self.result.resources else self.read("resource", name)
        if isinstance(answer, str):
            raise FileNotFoundError(answer)
        return answer

    def find(self, path: str) -> Object | None:
        if path not in self._objects and (content := self.read_value("object", path)):
            self.target(path, content[0])
        fill(found := self._objects.get(path))
        return found

    def known_path(self, target: object) -> str | None:
        return self._paths.get(id(target))

    def add(self, tag: str, new: Object, maker: str | None = None) -> str:
        if self.mapper.struct_of(type(new)) is None:
            raise TypeError(f"expected an object of one of the project's types, found a {type(new).__name__}")
        if known := self.known_path(new):
            raise ValueError(f"this object is '{known}' already; add a copy of it")
        path = self._new_name(tag, maker)
        if path in self._objects or self.read_value("exists", path):
            raise ValueError(f"there is an object '{path}' already")
        self._added.append(path)
        self._name(path, new)
        return path

    def add_resource(self, tag: str, data: Buffer) -> Resource:
        name = self._new_name(tag)
        if name in self.result.resources or isinstance(self.read("resource", name), bytes):
            raise ValueError(f"there is a resource '{name}' already")
        self.result.resources[name] = content = bytes(memoryview(data))
        return Resource(name, content)

    def _new_name(self, tag: str, maker: str | None = None) -> str:
        if not (isinstance(tag, str) and _TAG.fullmatch(tag)) or {"", ".", ".."}.intersection(tag.split("/")):
            raise ValueError(f"{tag!r} is not a plain tag such as 'small' or 'page1.png'")
        if len(self._added) + len(self.result.resources) >= MAX_ADDED:
            raise ValueError(f"one object's steps may add at most {MAX_ADDED:,} objects and resources")
        return f"{maker or self._job.path}-{tag}"

    def _name(self, path: str, named: Object) -> Object:
        self._objects[path], self._paths[id(named)] = named, path
        return named

    def _set(self, target: Object, struct: str, fields: dict[str, Any]) -> None:
        """A field that a step has set before looking at the object stays, so that the change is noticed."""
        changed = _set_fields(target)
        for name, value in self.mapper.attribute_values(struct, fields, self).items():
            if name not in changed:
                setattr(target, name, value)

    def target(self, path: str, struct: str) -> Object:
        if path not in self._objects:
            new = self._name(path, empty(self.mapper.classes[struct]))
            UNFILLED[id(new)] = lambda: self._set(new, *self.read_value("object", path))
        return self._objects[path]

    def file(self, name: str) -> Resource:
        resource = empty(_UnreadResource)
        resource.path = name
        self._files.append(resource)
        UNFILLED[id(resource)] = partial(self._load, resource, name)
        return resource

    def _load(self, resource: Resource, name: str) -> None:
        resource.data = self.read_resource(name)

    def path_for(self, target: Object, at: FieldPath) -> str:
        """A new object that was only assigned is added, with its field as its tag."""
        try:
            return self.known_path(target) or self.add(describe(at), target, self._holder)
        except ValueError as error:
            raise BadValueError(f"{error}; name this one with context.add(tag, object)") from None

    def name_for(self, resource: Resource) -> str:
        name = resource.path
        if isinstance(name, str) and "data" not in _set_fields(resource):
            return name
        try:
            if isinstance(name, str) and resource.data == self.read_resource(name):
                return name
        except FileNotFoundError:
            pass
        raise BadValueError("these bytes are not those of the resource; use context.add_resource(tag, data)")

    def finish(self) -> None:
        """Puts what has changed into `result`. Raises `FieldError`."""
        if (content := self._encoded(self._job.path)) != self._job.content:
            self.result.objects[self._job.path] = content
        # The list grows with each object that is only assigned.
        for path in self._added:
            try:
                self.result.objects[path] = self._encoded(path)
            except FieldError as error:
                raise FieldError(f"{error} (in '{path}')") from None
        for path, other in list(self._objects.items()):
            if other is not self.own and path not in self.result.objects and _set_fields(other):
                fill(other)
                if self._encoded(path) != self.read("object", path):
                    raise FieldError(f"it changed '{path}', but a step may change only its own object and new ones")

    def _encoded(self, path: str) -> bytes:
        self._holder, source = path, self._objects[path]
        struct = self.mapper.struct_of(type(source))
        assert struct is not None
        return encode_values([struct, self.mapper.fields(struct, source, self)])


def _set_fields(target: Object) -> set[str]:
    """Without filling it."""
    names = set()
    for name in target.__struct_fields__:
        try:
            object.__getattribute__(target, name)
        except AttributeError:
            continue
        names.add(name)
    return names
