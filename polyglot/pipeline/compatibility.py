"""Judges whether released programs and today's project can read each other's data."""

import struct
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from polyglot import ir
from polyglot.diagnostics import Diagnostic, Location, Report, fail
from polyglot.packing.contents import open_unlinked
from polyglot.pipeline.building import build
from polyglot.project.loading import load_project
from polyglot.project.settings import Project
from polyglot.runtime.image import Image, read_image
from polyglot.runtime.matching import Matching, match
from polyglot.runtime.repacking import ConversionError, repack


def compat(
    released: Path | str,
    project: Project | Path | str = ".",
    *,
    packages: Mapping[str, Sequence[str]] | None = None,
    allow_stale: bool = False,
) -> tuple[Diagnostic, ...]:
    """Raises `InputError` with every incompatibility, and otherwise returns the build's warnings.

    The project is built for the released package's groups, and the readers' own conversion is tried both ways.
    """
    settings = project if isinstance(project, Project) else load_project(Path(project))
    place = Location(str(released))
    old_image = open_unlinked(Path(released))
    try:
        old = ir.decode_schema(old_image.encoded_schema, defaults=True)
    except ValueError, IndexError, struct.error:
        fail("the package is damaged: its schema has a default that does not fit its field", place)
    built = build(settings, packages=packages, groups=old.groups, allow_stale=allow_stale)
    new, report = built.schema, Report()
    report.diagnostics += built.warnings
    if old_image.encoded_schema == ir.encode_schema(new):
        return tuple(report.diagnostics)

    matching = Matching(old, new)
    judged = set()
    for subject, message, location in _schema_faults(matching):
        judged.add(subject)
        report.error(message, location or place)
    for message, location in _renamed_members(old, new):
        report.error(message, location or place)
    for subject, fault in _conversion_faults(old_image, new):
        if subject not in judged:
            report.error(f"this project cannot read {released}: {subject}: {fault}", _place_of(new, subject) or place)
    for name, data in built.packages.items():
        for subject, fault in _conversion_faults(read_image(data), old):
            if (current := _current_name(matching, subject)) not in judged:
                message = f"released programs cannot read the package '{name}': {subject}: {fault}"
                report.error(message, _place_of(new, current) or place)
    report.raise_if_failed()
    return tuple(report.diagnostics)


def _conversion_faults(image: Image, schema: ir.Schema) -> Iterator[tuple[str, str]]:
    """`Struct.Field`, and what is wrong with it."""
    try:
        repack([image], schema, link=False)
    except ConversionError as error:
        for subject, _, fault in (fault.partition(": ") for fault in error.faults):
            yield subject, fault


def _schema_faults(matching: Matching) -> Iterator[tuple[str, str, Location | None]]:
    """What is wrong whatever the data: what released programs would miss in silence, and what never converts."""
    old, new = matching.stored, matching.wanted
    advice = "If it was renamed, add [alias({})]; to remove it, first release it as [deprecated]"
    reported: set[int] = set()
    for was in old.structs:
        if was.name not in matching.structs:
            if not was.deprecated:
                yield was.name, f"the released type {was.name} is gone. {advice.format(was.name)}", None
            continue
        now = new.struct[matching.structs[was.name]]
        kept = {field.name: new.field(now.name, name) for name, field in matching.fields(was.name, now.name).items()}
        for field in old.fields[was.name]:
            current = kept.get(field.name)
            if current is None and not field.deprecated:
                message = f"the released field {was.name}.{field.name} is gone, so released programs would read its "
                fault = f"{was.name}.{field.name}", f"{message}default. {advice.format(field.name)}", now.location
            elif current and not _ever_converts(matching, field.type, current.type):
                message = f"{now.name}.{current.name} was {field.type}, which cannot be read as {current.type}"
                fault = f"{now.name}.{current.name}", message, current.location
            else:
                continue
            # An inherited field is the same object in every subtype, and is reported for the first.
            if id(field) not in reported:
                reported.add(id(field))
                yield fault


def _renamed_members(old: ir.Schema, new: ir.Schema) -> Iterator[tuple[str, Location | None]]:
    """Without a fallback, readers refuse such a member where it is used. With one, they would misread it quietly."""
    for name, was in match(old.enums, new.enums).items():
        now = new.enum[name]
        kept = match(was.members, now.members)
        still_known = {member.value for member in kept.values()}
        gone = {member.value: member.name for member in was.members if member.value not in still_known}
        for member in now.members if was.fallback or now.fallback else ():
            if member.name not in kept and (before := gone.get(member.value)):
                message = f"the released member {was.name}.{before} is gone and {member.name} has its number, so each "
                advice = f"If it was renamed, add [alias({before})]; if not, give {member.name} another number"
                yield f"{message}side would read the fallback. {advice}", member.location


def _ever_converts(matching: Matching, old: ir.Type, new: ir.Type) -> bool:
    old, new = (type_.item if isinstance(type_, ir.OptionalType) else type_ for type_ in (old, new))
    match old, new:
        case ir.MapType(old_key, old_item), ir.MapType(new_key, new_item):
            return _ever_converts(matching, old_key, new_key) and _ever_converts(matching, old_item, new_item)
        case ir.FixedArrayType(_, old_length), ir.FixedArrayType(_, new_length) if old_length != new_length:
            return False
        case ir.ArrayType(old_item) | ir.FixedArrayType(old_item), ir.ArrayType(item) | ir.FixedArrayType(item):
            return _ever_converts(matching, old_item, item)
        case _:
            return matching.can_convert(old, new)


def _current_name(matching: Matching, subject: str) -> str:
    """Today's `Struct.Field` for a released one."""
    was, _, field = subject.partition(".")
    if (now := matching.structs.get(was)) is None:
        return subject
    return next((f"{now}.{name}" for name, old in matching.fields(was, now).items() if old.name == field), subject)


def _place_of(schema: ir.Schema, subject: str) -> Location | None:
    name, _, wanted = subject.partition(".")
    if name not in schema.struct:
        return None
    return next((field for field in schema.fields[name] if field.name == wanted), schema.struct[name]).location
