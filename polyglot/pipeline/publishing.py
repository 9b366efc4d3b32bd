"""Writes a build's packages, and the patches that lead to them from a release, all or nothing."""

import re
from collections.abc import Buffer, Collection, Mapping
from pathlib import Path

from msgspec.structs import replace

from polyglot.diagnostics import InputError, Location, Report, fail
from polyglot.files import write_files
from polyglot.pipeline.results import BuildResult
lazy from polyglot.packing.contents import open_unlinked
lazy from polyglot.packing.patches import make_patch
lazy from polyglot.runtime.image import read_image


def file_name(package: str, groups: Collection[str] = (), locale: str | None = None) -> str:
    """Such as `main.pkg`, `main.server.pkg` or `main.server.de.pkg`."""
    return ".".join([package, *sorted(set(groups)), *filter(None, [locale]), "pkg"])


def publish(result: BuildResult, out: Path, locale: str | None = None, patch_from: Path | None = None) -> BuildResult:
    """Returns the result with its files. `patch_from` is a released package, or a folder of them."""
    files = {name: out / file_name(name, result.schema.groups, locale) for name in result.buffers}
    contents: dict[Path, Buffer] = {file: result.buffers[name] for name, file in files.items()}
    report, patches, outdated = Report(), {}, []
    for name, released in (_released(patch_from, files, out, report) if patch_from else {}).items():
        try:
            earlier = _earlier_patches(released)
            old, new = open_unlinked(released, earlier), read_image(result.buffers[name], trusted=True)
            file = files[name].with_suffix(f".{len(earlier) + 1}.patch")
            if old.data == new.data:
                outdated.append(file)
            else:
                patches[name], contents[file] = file, make_patch(old, new)
        except InputError as error:
            report.diagnostics += [
                replace(one, location=one.location or Location(str(released))) for one in error.diagnostics
            ]
    report.raise_if_failed()
    write_files(contents)
    # An earlier build's patch would undo nothing that is released, but lead to data that is gone.
    for file in outdated:
        file.unlink(missing_ok=True)
    return replace(result, files=files, patches=patches, warnings=(*result.warnings, *report.diagnostics))


def _released(source: Path, files: Mapping[str, Path], out: Path, report: Report) -> dict[str, Path]:
    place = Location(str(source))
    if not source.exists():
        fail("there is no such package or folder", place)
    if source.is_dir():
        found = {name: source / file.name for name, file in files.items() if (source / file.name).is_file()}
        for name in files.keys() - found.keys() if found else ():
            report.warning(f"there is no {files[name].name} here, so '{name}' gets no patch and ships whole", place)
    else:
        found = {name: source for name, file in files.items() if file.name == source.name or len(files) == 1}
    if not found:
        fail(
            f"this is or holds none of the packages being built ({', '.join(one.name for one in files.values())})",
            place,
        )
    if out.is_dir() and out.samefile(source if source.is_dir() else source.parent):
        fail("the build would replace the release that its patches start from; choose another output folder", place)
    return found


def _earlier_patches(released: Path) -> list[Path]:
    """`main.1.patch`, `main.2.patch` and so on, beside `main.pkg`."""
    pattern = re.compile(rf"{re.escape(released.stem)}\.([1-9][0-9]*)\.patch")
    found = {int(match[1]): file for file in released.parent.iterdir() if (match := pattern.fullmatch(file.name))}
    for number in range(1, len(found) + 1):
        if number not in found:
            fail(
                "this patch is missing, though later ones are here",
                Location(str(released.with_suffix(f".{number}.patch"))),
            )
    return [found[number] for number in sorted(found)]
