"""Runs the passes that turn schema text into the IR."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from polyglot.analysis.attributes import check_groups
from polyglot.analysis.audiences import check_subtype_defaults
from polyglot.analysis.enums import lower_enum
from polyglot.analysis.indexes import check_indexes
from polyglot.analysis.links import lower_links
from polyglot.analysis.models import check_models
from polyglot.analysis.names import Names, folded
from polyglot.analysis.resolving import can_be_hidden
from polyglot.analysis.scope import Declared, RejectedError, Scope
from polyglot.analysis.structs import lower_structs
from polyglot.analysis.structure import check_nesting, check_sizes, link_bases
from polyglot.diagnostics import Diagnostic, InputError, Location, Report
from polyglot.ir import Schema, encode_schema, lay_out, limits
from polyglot.syntax import nodes as n
from polyglot.syntax.parser import parse_all

_KNOWN_DIRECTIVE = re.compile(r"[#%]\s*include\b|@inline-editor\b")
_FOREIGN_KEYWORDS = ("struct", "class", "table", "message", "model")
_MOST_GROWTH = 8
"""Bytes of embedded schema that one character of source can cause."""


def compile_schema(
    sources: Mapping[str, str],
    *,
    putki: bool = False,
    configs: Sequence[str] = ("Default",),
    report: Report | None = None,
    cache_key: str | None = None,
) -> Schema:
    """The whole schema, with every group and all that is `no-out`, from the text of each file by its name.

    Raises InputError with every error. Warnings go to `report`. For `cache_key`, see `parse_all`.
    """
    scope = Scope(sources, putki)
    schema = analyse(scope, parse_all(sources, cache_key), configs)
    report = report or Report()
    report.diagnostics += scope.diagnostics
    if schema is None:
        raise InputError(report.diagnostics)
    return schema


def analyse(scope: Scope, trees: Mapping[str, n.File], configs: Sequence[str]) -> Schema | None:
    """None if there are errors. Either way, `scope` then holds all that was found."""
    schema = None
    with suppress(RejectedError):
        names = _declare(scope, trees)
        structs = link_bases(scope)
        for declared in scope.declared.values():
            if not declared.is_struct:
                scope.enter(declared)
                scope.enums[declared.name] = lower_enum(scope, declared)
        lower_structs(scope, structs, configs)
        _check_type_names(scope, names)
        check_groups(scope)
        check_subtype_defaults(scope)
        check_indexes(scope)
        check_models(scope)
        lower_links(scope)
        if check_nesting(scope):
            schema = lay_out(scope.enums.values(), scope.structs.values(), scope.groups)
            check_sizes(scope, schema)
    if schema and not _failed(scope):
        _check_encoded_size(scope, schema)
    scope.diagnostics.sort(key=_place)
    return None if _failed(scope) else schema


def _failed(scope: Scope) -> bool:
    return any(diagnostic.severity == "error" for diagnostic in scope.diagnostics)


def _place(diagnostic: Diagnostic) -> tuple[str, int, int]:
    location = diagnostic.location or Location("")
    return location.file, location.line, location.column


def _declare(scope: Scope, trees: Mapping[str, n.File]) -> Names:
    names = Names(scope, "type")
    for scope.file, tree in sorted(trees.items()):
        scope.unread.update(tree.unread)
        for problem in tree.problems:
            scope.error(problem.token, problem.message)
        for directive in tree.directives:
            if not (scope.putki or _KNOWN_DIRECTIVE.match(directive.text)):
                scope.error(directive, "this line means nothing here; a comment starts with //")
        for node in tree.declarations:
            _declare_one(scope, node, names)
    structs = [declared for declared in scope.declared.values() if declared.is_struct]
    if len(structs) > limits.MAX_STRUCTS:
        raise scope.reject(structs[limits.MAX_STRUCTS].location, f"a schema has at most {limits.MAX_STRUCTS:,} structs")
    return names


def _declare_one(scope: Scope, node: n.Declaration, names: Names) -> None:
    name, location = node.name.text, scope.locate(node.name)
    following = [one.name.text for one in node.attributes if one.name.line == node.name.line]
    if name in _FOREIGN_KEYWORDS and following and following[0][0].isupper():
        scope.error(location, f"a struct starts with its name: write '{following[0]}{' model' * (name == 'model')}'")
        scope.unread.add(following[0])
    elif not can_be_hidden(name):
        scope.error(location, f"'{name}' is built in, and cannot be a type's name")
    else:
        names.declare(name, location)
        scope.declared.setdefault(name, Declared(node, location, incomplete=node.incomplete))


def _check_type_names(scope: Scope, names: Names) -> None:
    for struct in scope.structs.values():
        if taken := names.taken.get(folded(f"{struct.name}View")):
            message = f"'{taken[0]}' is the name of the view that is generated for '{struct.name}' at {struct.location}"
            scope.error(taken[1], message, struct.location)
    for lowered in (*scope.enums.values(), *scope.structs.values()):
        names.add_aliases(lowered.aliases, scope.declared[lowered.name].location)


def _check_encoded_size(scope: Scope, schema: Schema) -> None:
    """Encodes only a schema that could be too large."""
    could_be = sum(map(len, scope.sources.values())) * _MOST_GROWTH > limits.MAX_SCHEMA_SIZE
    if could_be and len(encode_schema(schema)) > limits.MAX_SCHEMA_SIZE:
        scope.error(None, f"the schema would take more than {limits.MAX_SCHEMA_SIZE:,} bytes in a package")
