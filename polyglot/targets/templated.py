"""A target that is only a folder of jinja2 templates over the IR. See docs/ir.md."""

import re
import traceback
from collections.abc import Iterator, Mapping
from pathlib import Path

import jinja2

from polyglot import ir
from polyglot.diagnostics import Location, Report, fail
from polyglot.targets import naming
from polyglot.targets.rendering import GENERATED_MARK, Job, templates

_SUFFIX = ".j2"
_MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>&|#~$!@:]|^[-+=]|(?<=^\d)[.)]")


def generate(job: Job, folder: Path) -> dict[str, str]:
    """Each template gives the file of its name, or one for each struct or enum if that has `{struct}` or `{enum}`."""
    sources = sorted(path for path in folder.rglob(f"*{_SUFFIX}") if not path.name.startswith(("_", ".")))
    if not sources:
        fail(f"this target's folder has no *{_SUFFIX} template", Location(str(folder)))
    environment = templates(folder.absolute()).overlay(loader=jinja2.FileSystemLoader(folder, encoding="utf-8-sig"))
    environment.filters = environment.filters | {
        "snake": naming.snake_case,
        "pascal": naming.pascal_case,
        "upper_snake": naming.upper_case,
        "kind": lambda type_: type_.__struct_config__.tag,
        "innermost": ir.innermost,
        "declared_names": ir.declared_names,
        "markdown": lambda text: _MARKDOWN_MARKS.sub(r"\\\g<0>", " ".join(str(text).split())),
    }
    shared = {
        "name": job.name,
        "schema": job.schema,
        "fingerprint": ir.fingerprint(job.encoded_schema),
        "encoded_schema": job.encoded_schema,
        "mark": GENERATED_MARK,
    }
    files: dict[str, str] = {}
    report = Report()
    for source in sources:
        template = source.relative_to(folder).as_posix()
        try:
            for name, own in _outputs(template.removesuffix(_SUFFIX), job):
                files[name] = environment.get_template(template).render(shared, **own)
        except Exception as error:  # A template can raise anything, and it is the user's code.
            report.error(f"this template failed: {getattr(error, 'message', None) or error}", _place(error, source))
    report.raise_if_failed()
    return files


def _outputs(pattern: str, job: Job) -> Iterator[tuple[str, Mapping[str, object]]]:
    pattern = pattern.replace("{name}", naming.snake_case(job.name))
    for word, declarations in (("struct", job.schema.structs), ("enum", job.schema.enums)):
        if f"{{{word}}}" in pattern:
            yield from ((pattern.replace(f"{{{word}}}", one.name), {word: one}) for one in declarations)
            return
    yield pattern, {}


def _place(error: Exception, template: Path) -> Location:
    """jinja2 puts the lines of templates into the traceback."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.endswith(_SUFFIX)]
    return Location(frames[-1].filename, frames[-1].lineno or 0) if frames else Location(str(template))
