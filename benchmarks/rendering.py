"""The templates from which every side's schema and program are made."""

from functools import cache
from pathlib import Path

import jinja2

from benchmarks.programs.walking import Spelling
from polyglot.targets.naming import pascal_case
from polyglot.targets.rendering import templates

TEMPLATES = Path(__file__).absolute().parent / "templates"

_SCALARS = "bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64"
_SCALAR_NAMES = {
    "fbs": "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64",
    "proto": "bool sint32 sint32 sint32 sint64 uint32 uint32 uint32 uint64 float double",
    "capnp": "Bool Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64 Float32 Float64",
    "cpp": "bool int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t float double",
    "csharp": "bool sbyte short int long byte ushort uint ulong float double",
}


def render(name: str, **values: object) -> str:
    return _environment().get_template(f"{name}.j2").render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = templates(TEMPLATES)
    environment.globals["Spelling"] = Spelling
    environment.filters["pascal"] = pascal_case
    for language, names in _SCALAR_NAMES.items():
        environment.filters[language] = dict(zip(_SCALARS.split(), names.split(), strict=True)).__getitem__
    return environment
