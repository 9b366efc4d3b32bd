"""Python's spelling of the schema's names. A reserved name gets a trailing underscore."""

import builtins
import keyword
import sys
from collections.abc import Container

from polyglot.ir import Index
from polyglot.targets.naming import pascal_case, snake_case

_KEYWORDS = frozenset(keyword.kwlist)
_RESERVED_ATTRIBUTES = _KEYWORDS | {
    "self",
    "to_object",
    "to_bytes",
    "to_json",
    "from_bytes",
    "from_json",
    "load_bytes",
    "load_json",
}
_RESERVED_IN_NODES = _RESERVED_ATTRIBUTES | {
    *("parent", "root", "key", "collection", "full_key", "path", "descend", "bind", "bind_field", "flush", "deferred"),
    *("unlocked", "on_init", "on_loaded", "reset", "copy", "assign", "attach_package", "validate", "content_hash"),
    *("describe", "get", "set"),
}
_RESERVED_CLASSES = _KEYWORDS | {*dir(builtins), "WindowsError", "Package", "PackageError", "ModelError"}
_RESERVED_PACKAGES = _KEYWORDS | sys.stdlib_module_names | {"msgspec", "numpy", "polyglot", "xxhash"}


def unreserved(name: str, reserved: Container[str]) -> str:
    while name in reserved:
        name += "_"
    return name


def package_name(project: str) -> str:
    """`Studio.Game` is `studio_game`."""
    return unreserved(snake_case(project), _RESERVED_PACKAGES)


def class_name(name: str) -> str:
    return unreserved(pascal_case(name), _RESERVED_CLASSES)


def view_name(name: str) -> str:
    return f"{pascal_case(name)}View"


def attribute_name(name: str) -> str:
    return unreserved(snake_case(name), _RESERVED_ATTRIBUTES)


def node_attribute_name(name: str) -> str:
    """A field in the object of a `model` type, which has more members of its own than a view has."""
    return unreserved(snake_case(name), _RESERVED_IN_NODES)


def lookup_name(index: Index, *, is_range: bool = False) -> str:
    return "_".join(map(snake_case, (index.struct, "by", *index.fields))) + "_range" * is_range


def docstring(text: str, indent: str) -> str:
    """A literal that holds any text, for a line that already has the indent."""
    lines = [_escaped(line.rstrip()) for line in text.strip().split("\n")]
    if len(lines) == 1:
        return f'"""{lines[0]}"""'
    return "\n".join([f'"""{lines[0]}', *(line and indent + line for line in lines[1:]), f'{indent}"""'])


def string_literal(text: str) -> str:
    return f'"{_escaped(text)}"'


def _escaped(text: str) -> str:
    text = text.replace("\\", "\\\\").replace('"', '\\"')
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
