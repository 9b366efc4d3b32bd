"""The IR to one C++ header, with the runtime beside it."""

from polyglot.resources import bundled
from polyglot.targets.cpp.model import build_header
from polyglot.targets.cpp.names import header_name
from polyglot.targets.rendering import GENERATED_MARK, Job, templates

__all__ = ["generate", "header_name"]

RUNTIME_VERSION = 1
"""POLYGLOT_RUNTIME_VERSION in the runtime that the templates are written for."""


def generate(job: Job) -> dict[str, str]:
    template = templates("cpp").get_template("header.hpp.j2")
    header = template.render(header=build_header(job), mark=GENERATED_MARK, runtime_version=RUNTIME_VERSION)
    return {header_name(job.name): header} | (_runtime() if job.runtime else {})


def _runtime() -> dict[str, str]:
    root = bundled("runtime-cpp")
    return {
        path.relative_to(root).as_posix(): f"// {GENERATED_MARK}\n{path.read_text('utf-8')}"
        for path in sorted((root / "polyglot").rglob("*.hpp"))
    }
