"""Generated Python and a package for it, in memory."""

import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from polyglot import ir
from polyglot.analysis.compiler import compile_schema
from polyglot.pipeline.building import build
from polyglot.targets.python import load
from polyglot.targets.rendering import Job


def job_of(text, name="Sample"):
    return Job(name=name, schema=ir.select(compile_schema({"sample.typedef": text})))


@cache
def built(project):
    """The generated package of a project, and the bytes of its `main` package."""
    result = build(project)
    return load(Job(name="Sample", schema=result.schema)), bytes(result.packages["main"])


def built_from(text, objects=None, tables=None):
    """`objects` gives a type and data for each path; `tables`, the rows of each type."""
    files = {"schemas/sample.typedef": text, "polyglot.toml": 'name = "Sample"\n'}
    for path, (struct, data) in (objects or {}).items():
        files[f"data/objs/{path}.json"] = json.dumps({"type": struct, "data": data})
    for struct, rows in (tables or {}).items():
        files[f"data/{struct.lower()}.json"] = json.dumps(rows)
        files["polyglot.toml"] += f'[[tables]]\nfile = "data/{struct.lower()}.json"\ntype = "{struct}"\n'
    with TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(content, "utf-8")
        return built(Path(folder))
