"""Renders a schema as a Python package."""

import base64
import re

from polyglot.runtime.traits import traits_of
from polyglot.runtime.version import BINDINGS_VERSION
from polyglot.targets.python import model
from polyglot.targets.python.names import package_name
from polyglot.targets.python.nodes import node_class
from polyglot.targets.python.spelling import Speller
from polyglot.targets.rendering import GENERATED_MARK, Job, templates

_OPTIONAL_IMPORTS = ("_abc", "_builtins", "_enum", "_enums", "_math", "_objects", "_read", "_views", "_warnings")
_LITERAL = re.compile(r'"(?:[^"\\]|\\.)*"')


def generate(job: Job) -> dict[str, str]:
    """The runtime is never copied: generated code imports it from the installed `polyglot`."""
    schema, speller = job.schema, Speller(job.schema)
    enums = [model.enum_class(enum) for enum in schema.enums]
    views = [model.view_class(struct, speller) for struct in schema.structs]
    objects = [(node_class if struct.model else model.object_class)(struct, speller) for struct in schema.structs]
    encoded = base64.b64encode(job.encoded_schema).decode()
    traits = [f"{place!r}: {found!r}".replace("'", '"') for place, found in traits_of(schema).items()]
    modules = {
        "_schema": _module("schema", version=BINDINGS_VERSION, lines=re.findall(".{1,108}", encoded), traits=traits),
        "enums": _module("enums", classes=enums),
        "objects": _module("objects", classes=objects, has_models=any(struct.model for struct in schema.structs)),
        "views": _module("views", classes=views),
        "package": _module("package", lookups=model.lookups(speller)),
        "__init__": _module("init", enums=enums, objects=objects, views=views),
    }
    folder = package_name(job.name)
    return {f"{folder}/{name}.py": source for name, source in modules.items()} | {f"{folder}/py.typed": ""}


def _module(template: str, **context: object) -> str:
    """The body comes first, so that the head imports only what it uses."""
    environment = templates("python")
    body = environment.get_template(f"{template}.py.j2").render(context)
    code = _LITERAL.sub("", body)
    used = {name for name in _OPTIONAL_IMPORTS if re.search(rf"{name}\.(?<=\W{name}\.)", code)}
    return environment.get_template("head.py.j2").render(mark=GENERATED_MARK, module=template, used=used) + body
