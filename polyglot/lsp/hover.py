"""Describes what is under the cursor, in Markdown."""

import re
from typing import assert_never

from polyglot.analysis.attributes import SPECS, Place
from polyglot.diagnostics import Location
from polyglot.ir import EnumDef, Field, Member, StructDef
from polyglot.lsp.snapshot import Snapshot, Symbol
from polyglot.syntax import nodes as n


def hover_text(snapshot: Snapshot, cursor: Location) -> str | None:
    if (found := snapshot.name_at(cursor)) and (symbol := snapshot.symbols.get(found[1])):
        return _markdown(signature(symbol), symbol.doc)
    for declaration in snapshot.trees[cursor.file].declarations:
        for place, attributes in _attributes(declaration):
            for name in (attribute.name for attribute in attributes):
                under_cursor = name.line == cursor.line and 0 <= cursor.column - name.column <= len(name.text)
                if under_cursor and (spec := SPECS[place].get(name.text)):
                    return _markdown(f"[{spec.usage}]", spec.summary)
    return None


def signature(symbol: Symbol) -> str:
    match symbol:
        case EnumDef():
            return f"{'flags' if symbol.is_flags else 'enum'} {symbol.name} : {symbol.scalar}"
        case StructDef():
            return symbol.name + f" : {symbol.base}" * bool(symbol.base) + " model" * symbol.model
        case Field():
            return f"{symbol.type} {symbol.config[0] if symbol.config else symbol.name}"
        case Member():
            return f"{symbol.name} = {symbol.value}"
        case _:
            assert_never(symbol)


def _attributes(declaration: n.Declaration) -> list[tuple[Place, tuple[n.Attribute, ...]]]:
    return [
        ("struct" if declaration.keyword == "struct" else "enum", declaration.attributes),
        *(("field", field.attributes) for field in declaration.fields),
        *(("link", link.attributes) for link in declaration.links),
        *(("member", member.attributes) for member in declaration.members),
    ]


def _markdown(code: str, prose: str) -> str:
    """A doc comment is plain text, so what Markdown would act on is escaped."""
    escaped = re.sub(r"[][\\`*_<>#&!|~]", r"\\\g<0>", prose)
    return f"```typedef\n{code}\n```\n{escaped}".rstrip()
