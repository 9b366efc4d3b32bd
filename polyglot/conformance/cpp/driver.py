"""The program that reads packages through a generated header."""

from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from pathlib import Path

from msgspec import Struct

from polyglot import ir
from polyglot.conformance.cpp.toolchain import Toolchain, compile_program
from polyglot.targets.cpp import header_name
from polyglot.targets.cpp.names import Names
from polyglot.targets.cpp.nodes import build_nodes
from polyglot.targets.cpp.types import key_type
from polyglot.targets.rendering import Job, templates

_HEADERS = ("driver_io.hpp", "driver_readings.hpp", "driver_session.hpp")
_OPENING = ("opening.hpp", "opening.cpp")
_PLAYER_HEADERS = ("player_core.hpp", "player_stage.hpp")
_FOLDER = "conform-driver"
"""No project's header can have a name with a hyphen, so this keeps ours apart from it."""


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


def compile_driver(job: Job, generated: Path, toolchain: Toolchain, player_units: Sequence[str] = ()) -> list[str]:
    """The command that runs it. With the player's units, the same program also plays scripts."""
    sources = driver_sources(job, plays=bool(player_units))
    player = _bundled(*_PLAYER_HEADERS, *player_units) if player_units else {}
    return [*toolchain.runner, str(compile_with_shared_opening(sources, generated, toolchain, player))]


def compile_with_shared_opening(
    sources: Mapping[str, str], generated: Path, toolchain: Toolchain, common: Mapping[str, str]
) -> Path:
    """As `compile_program`, but the code that opens a package comes from the cache."""
    opening = f'#include "{_FOLDER}/opening.hpp"\n'
    sources = {name: opening + text if name.endswith(".cpp") else text for name, text in sources.items()}
    return compile_program(sources, generated, toolchain, {**common, **_bundled(*_OPENING)})


def driver_sources(job: Job, *, plays: bool = False) -> dict[str, str]:
    schema = job.schema
    names = Names(job.name, schema)
    nodes = reversed(build_nodes(names, schema).items())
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
            links=[(names.owned(struct), link) for struct, node in nodes for link in node.links] if plays else None,
        )
    )
    return {"main.cpp": main} | _bundled(*_HEADERS)


def _bundled(*names: str) -> dict[str, str]:
    return {f"{_FOLDER}/{name}": (files(__package__) / name).read_text("utf-8") for name in names}
