"""Reads packages through generated Python, as a program would."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, assert_never

from polyglot import ir
from polyglot.conformance.python.readings import (
    Readings,
    bits_float,
    float_bits,
    key_of,
    object_pointers,
    view_pointers,
)
from polyglot.conformance.witness import Arithmetic, Evaluate, Find, Form, Load, Lookup, MapGet, Question, Reading
from polyglot.diagnostics import Location, fail
from polyglot.runtime.api import Converter, Fixed, PackageError
from polyglot.targets.python.loading import load_sources
from polyglot.targets.python.names import attribute_name, lookup_name, package_name, view_name
from polyglot.targets.rendering import Job


def create(job: Job, generated: Path) -> PythonWitness:
    return PythonWitness(job.schema, import_generated(job, generated))


def import_generated(job: Job, generated: Path) -> ModuleType:
    folder = generated / package_name(job.name)
    try:
        return load_sources({f"{folder.name}/{path.name}": path.read_text("utf-8") for path in folder.glob("*.py")})
    except Exception as error:
        fail(f"the generated Python cannot be imported: {error!r}", Location(str(folder)))


class PythonWitness:
    language = "python"

    def __init__(self, schema: ir.Schema, module: ModuleType) -> None:
        self.schema = schema
        self.module = module

    def verdict(self, load: Load) -> tuple[str, str]:
        try:
            self._open(load)
        except PackageError as error:
            return error.reason.value, error.message
        return "ok", ""

    def read(self, load: Load, form: Form) -> Iterator[tuple[str, str, Reading]]:
        package = self._open(load)
        if form is Form.VIEW:
            readings = Readings(self.schema, view_pointers(package))
            for name, view in self._views(package):
                yield package.path_of(view), name, readings.struct(name, view)
            return
        converter = Converter()
        objects = [(package.path_of(view), name, converter.convert(view)) for name, view in self._views(package)]
        paths = {id(owned): path for path, _, owned in objects}
        readings = Readings(self.schema, object_pointers(paths))
        for path, name, owned in objects:
            yield path, name, readings.struct(name, owned)

    def answer(self, load: Load, questions: Sequence[Question]) -> list[Reading]:
        package = self._open(load)
        readings = Readings(self.schema, view_pointers(package))
        return [self._answer(package, readings, question) for question in questions]

    def close(self) -> None:
        """It holds nothing to release."""

    def _open(self, load: Load) -> Any:
        return self.module.open(load.package, patches=load.patches, dependencies=load.dependencies)

    def _view_class(self, struct: str) -> Any:
        return getattr(self.module, view_name(struct))

    def _views(self, package: Any) -> Iterator[tuple[str, Any]]:
        names = {self._view_class(struct.name): struct.name for struct in self.schema.structs}
        for struct in self.schema.structs:
            if not struct.base:
                yield from ((names[type(view)], view) for view in package.all(self._view_class(struct.name)))

    def _answer(self, package: Any, readings: Readings, question: Question) -> Reading:
        match question:
            case Find(struct, path):
                return readings.pointer(package.find(self._view_class(struct), path))
            case Lookup():
                return [package.path_of(view) for view in self._look_up(package, question)]
            case MapGet(struct, path, field, key):
                type_ = self.schema.field(struct, field).type
                assert isinstance(type_, ir.MapType)
                entries = getattr(package.find(self._view_class(struct), path), attribute_name(field))
                wanted = key_of(key, type_.key, self.schema, self.module, package)
                return [readings.of(type_.item)(entries[wanted])] if wanted in entries else []
            case Evaluate(struct, path, field, time):
                curve = getattr(package.find(self._view_class(struct), path), attribute_name(field))
                return float_bits(curve.evaluate(bits_float(time)))
            case Arithmetic():
                a, b = Fixed.from_millionths(question.a), Fixed.from_millionths(question.b)
                return [*(result.millionths for result in (a + b, a - b, a * b, a / b, -a)), str(a)]
            case _:
                assert_never(question)

    def _look_up(self, package: Any, question: Lookup) -> Sequence[Any]:
        index, is_range = self.schema.indexes[question.index], question.last is not None
        types = [self.schema.field(index.struct, name).type for name in index.fields]
        parts = [*zip(question.key, types, strict=True), *[(question.last, types[-1])] * is_range]
        keys = [key_of(reading, type_, self.schema, self.module, package) for reading, type_ in parts]
        found = getattr(package, lookup_name(index, is_range=is_range))(*keys)
        if is_range or index.kind is ir.IndexKind.INDEX:
            return list(found)
        return [] if found is None else [found]
