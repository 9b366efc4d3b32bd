"""A schema of many files as as many FlatBuffers schemas, for timing flatc."""

from collections import defaultdict
from pathlib import Path

from benchmarks.peers.shapes import Kind, Record, shapes_of
from benchmarks.rendering import render
from polyglot import ir


def write_modules(schema: ir.Schema, folder: Path) -> list[Path]:
    """Each type stays in its file. A subtype is a table with its own fields, and a file includes only what it needs."""
    shapes = shapes_of(schema, {})
    records = list(shapes.records.values())
    records += (Record(name=one.name, members=one.own) for table in shapes.tables.values() for one in table.variants)
    fixed = {
        name
        for name, record in shapes.records.items()
        if all(member.kind is Kind.NUMBER and not (member.many or member.optional) for member in record.members)
    }
    homes = {one.name: Path(one.location.file).stem for one in (*schema.enums, *schema.structs) if one.location}
    enums_of, records_of = defaultdict(list), defaultdict(list)
    for enum in schema.enums:
        enums_of[homes[enum.name]].append(enum)
    for record in records:
        records_of[homes[record.name]].append(record)

    folder.mkdir(parents=True)
    for module, held in records_of.items():
        used = (member for record in held for member in record.members if member.kind is not Kind.REFERENCE)
        includes = sorted({homes[member.declared] for member in used if member.declared} - {module})
        text = render("schemas/module.fbs", includes=includes, enums=enums_of[module], records=held, fixed=fixed)
        (folder / f"{module}.fbs").write_text(text)
    return sorted(folder.iterdir())
