"""The source of the program that reads packages through a generated header."""

from collections.abc import Iterator
from importlib.resources import files

from msgspec import Struct

from polyglot import ir
from polyglot.targets.cpp import header_name
from polyglot.targets.cpp.names import Names
from polyglot.targets.cpp.types import key_type
from polyglot.targets.rendering import Job, templates

_HEADERS = ("driver_io.hpp", "driver_readings.hpp", "driver_session.hpp")


class _Record(Struct, frozen=True):
    view: str
    owned: str
    members: list[str]


class _Lookup(Struct, frozen=True):
    method: str
    range_method: str | None
    key_types: list[str]


class _Probe(Struct, frozen=True):
    view: str
    member: str


def probed_fields(schema: ir.Schema) -> Iterator[tuple[str, str]]:
    """The maps and curves that the driver answers for, as the declaring struct and the field. It counts them from 0."""
    for struct in schema.structs:
        yield from ((struct.name, one.name) for one in struct.fields if isinstance(one.type, ir.MapType | ir.CurveType))


def driver_sources(job: Job) -> dict[str, str]:
    schema = job.schema
    names = Names(job.name, schema)
    main = (
        templates("cpp")
        .get_template("driver.cpp.j2")
        .render(
            header=header_name(job.name),
            namespace=names.namespace,
            structs=[
                _Record(names.view(one.name), names.owned(one.name), list(names.fields[one.name].values()))
                for one in schema.structs
            ],
            lookups=[
                _Lookup(
                    names.lookups[id_],
                    names.range_lookups.get(id_),
                    [key_type(names, schema.field(index.struct, field).type) for field in index.fields],
                )
                for id_, index in enumerate(schema.indexes)
            ],
            probes=[_Probe(names.view(struct), names.fields[struct][field]) for struct, field in probed_fields(schema)],
        )
    )
    # No project's header can have a name with a hyphen, so the folder keeps these apart from it.
    headers = {f"conform-driver/{name}": (files(__package__) / name).read_text("utf-8") for name in _HEADERS}
    return {"main.cpp": main} | headers
