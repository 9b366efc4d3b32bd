"""Small programs in each language that follow one integer field through live updates."""

import sys
from pathlib import Path
from string import Template

import polyglot
from polyglot.conformance.csharp.toolchain import compile_csharp, run_command
from polyglot.targets.cpp import header_name
from polyglot.targets.cpp.names import Names as CppNames
from polyglot.targets.naming import pascal_case, snake_case
from tests.support.cpp_programs import compile_quickly
from tests.support.servers import Process

LANGUAGES = ("python", "cpp", "csharp")
SOURCES = Path(__file__).with_name("followers")


def program_for(language, project, folder, struct, field):
    """Its command, which takes a package file, an address, an object's path, a package's name and a token."""
    name = polyglot.load_project(project).name
    result = polyglot.generate(project, folder, languages=[language])
    generated = folder / language

    def source(file, **names):
        return Template((SOURCES / file).read_text()).substitute(names)

    if language == "python":
        module = next(file.parent.name for file in result.files if file.name == "views.py")
        text = source("follow.py.in", module=module, struct=pascal_case(struct), field=snake_case(field))
        (generated / "follow.py").write_text(text)
        return [sys.executable, generated / "follow.py"]
    if language == "cpp":
        namespace = CppNames(name, polyglot.load_schema(polyglot.load_project(project))).namespace
        names = {"header": header_name(name), "namespace": namespace}
        text = source("follow.cpp.in", struct=snake_case(struct), field=snake_case(field), **names)
        return [compile_quickly({"follow.cpp": text}, generated)]
    text = source("Follow.cs.in", namespace=name, struct=pascal_case(struct), field=pascal_case(field))
    (generated / "Follow.cs").write_text(text)
    options = ["-define:POLYGLOT_LIVE", "-warnaserror"]
    return run_command(compile_csharp(generated.rglob("*.cs"), folder / "Follow.exe", options=options, program=True))


def following(language, project, url, folder, struct, path, field):
    """A `Process` that follows the package `main`.

    It prints `value N` at its start and whenever the field changes, `gone` when the object is, `connected`, and
    `message TEXT` with the first line of each new message.
    """
    package = polyglot.build(project, folder / language).files["main"]
    return Process(*program_for(language, project, folder, struct, field), package, url, path, "main", "")
