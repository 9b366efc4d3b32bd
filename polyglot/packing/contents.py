"""What the reports share: a package, opened with all checks and unpacked to columns."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike

from msgspec import Struct

from polyglot.diagnostics import Location, fail
from polyglot.ir import Schema
from polyglot.runtime.columns import Dataset, Objects
from polyglot.runtime.datasets import object_paths
from polyglot.runtime.errors import PackageError
from polyglot.runtime.image import Image
from polyglot.runtime.opening import Source, open_image, open_stored
from polyglot.runtime.unpacking import unpack


class Contents(Struct, frozen=True, eq=False):
    schema: Schema
    dataset: Dataset
    paths: list[str]
    """By the number of the object; imports come last."""

    @classmethod
    def of(cls, schema: Schema, dataset: Dataset) -> Contents:
        paths = [path for objects in dataset.objects for path in object_paths(schema, objects)]
        return Contents(schema, dataset, paths + [one.path for one in dataset.imports])

    def sections(self) -> Iterator[tuple[int, Objects]]:
        """The objects of each struct, with the number of the first."""
        first = 0
        for objects in self.dataset.objects:
            yield first, objects
            first += objects.records.count


def open_unlinked(source: Source, patches: Sequence[Source] = ()) -> Image:
    """The package as it was built: its imports stay imports. Raises `InputError` where a reader would refuse it."""
    with _refusals(source):
        return open_stored(source, patches)


def read_contents(source: Source, patches: Sequence[Source] = (), dependencies: Sequence[Source] = ()) -> Contents:
    """With `dependencies`, their objects are included."""
    if dependencies:
        with _refusals(source):
            image = open_image(source, patches=patches, dependencies=dependencies)
    else:
        image = open_unlinked(source, patches)
    return Contents.of(image.schema, unpack(image))


@contextmanager
def _refusals(source: Source) -> Iterator[None]:
    try:
        yield
    except PackageError as error:
        fail(error.message, Location(str(source)) if isinstance(source, str | PathLike) else None)
