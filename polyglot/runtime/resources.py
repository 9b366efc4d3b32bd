"""The schema's `file`: a resource's path and bytes."""

from polyglot.runtime import readers
from polyglot.runtime.objects import Object
from polyglot.runtime.scanning import NOTHING_AHEAD
from polyglot.runtime.views import Field, View
lazy from polyglot.runtime import owning


class Resource(Object):
    path: str
    data: bytes


class ResourceView(View):
    path: Field[str] = readers.TEXT.at(0)
    data: Field[memoryview] = readers.BYTES.at(8)

    def to_object(self) -> Resource:
        return owning.Converter().convert(self)

    @classmethod
    def _object_class(cls) -> type[Resource]:
        return Resource


FILE = readers.Reader(
    4, lambda memory, at: ResourceView(memory, to, NOTHING_AHEAD) if (to := readers.TARGET.read(memory, at)) else None
)
