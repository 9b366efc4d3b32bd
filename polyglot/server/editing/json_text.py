"""Changes JSON text as little as it takes to hold another value."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from polyglot.sources.lenient import Loose, Node, Number, Word, parse_located

type Splice = tuple[int, int, str]
"""A stretch of text, and what takes its place."""

_COMMA = re.compile(r"(?:\s++|//[^\r\n]*+|/\*.*?\*/)*+,", re.DOTALL)
_REMARK = re.compile(r"(?:[ \t]*+,)?([ \t]*+(?://[^\r\n]*+|/\*[^\r\n]*?\*/[ \t]*+)?)(?=[\r\n])")
_LINE_END = re.compile(r"\r\n?|\n")
_SPACES = re.compile(r"[ \t]*")
_BARE = re.compile(r"(?!(?:true|false|null)\Z)[A-Za-z_](?:[\w#.-]|/(?![/*]))*", re.ASCII)


def can_be_bare(text: str) -> bool:
    return bool(_BARE.fullmatch(text))


def dumps(value: Loose) -> str:
    """On one line."""
    match value:
        case dict():
            return f"{{{', '.join(f'{dumps(str(key))}: {dumps(item)}' for key, item in value.items())}}}"
        case list():
            return f"[{', '.join(map(dumps, value))}]"
        case Number():
            return value.text
        case Word():
            return str(value)
        case _:
            return json.dumps(value, ensure_ascii=False)


def same(one: Loose, other: Loose) -> bool:
    """Unlike `==`, it tells `true` from `1`, a bare word from text, and one order of keys from another."""
    return one is other or dumps(one) == dumps(other)


def spliced(text: str, splices: Iterable[Splice]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end, replacement in sorted(splices, key=lambda splice: splice[:2]):
        pieces += text[done:start], replacement
        done = end
    return "".join(pieces) + text[done:]


def line_end(text: str) -> str:
    found = _LINE_END.search(text)
    return found[0] if found else "\n"


def patched(text: str, value: Loose) -> str:
    """A pass adds to or removes from each container at most once, so that no two splices overlap."""
    while splices := list(_changes(text, parse_located(text), value)):
        text = spliced(text, splices)
    return text


def _changes(text: str, node: Node, new: Loose) -> Iterator[Splice]:
    if same(node.value, new):
        return
    if isinstance(node.value, list) and isinstance(new, list):
        yield from _list_changes(text, node, new)
    elif isinstance(node.value, dict) and isinstance(new, dict) and list(node.value) == list(new):
        firsts = {str(key.value): child for key, child in zip(node.keys[::-1], node.children[::-1], strict=True)}
        for key, item in new.items():
            yield from _changes(text, firsts[key], item)
    elif isinstance(node.value, dict) and isinstance(new, dict) and node.value.keys() != new.keys():
        yield from _key_changes(text, node, list(node.value), new)
    else:
        yield node.start, node.end, dumps(new)


def _key_changes(text: str, node: Node, old: list[str], new: dict[str, Loose]) -> Iterator[Splice]:
    written = [str(key.value) for key in node.keys]
    if (gone := next((key for key in old if key not in new), None)) is None:
        colon = text[node.keys[-1].end : node.children[-1].start] if old else ": "
        colon = colon if colon.strip(" \t") == ":" else ": "
        known = set(old)
        members = [f"{_key(text, node, key)}{colon}{dumps(item)}" for key, item in new.items() if key not in known]
        yield from insertion(text, node, len(written), members)
    elif len(old) == len(new) and (renamed := list(new)[old.index(gone)]) not in old:
        key = node.keys[written.index(gone)]
        yield key.start, key.end, _key(text, node, renamed)
    else:
        yield from removal(text, node, written.index(gone), written.index(gone) + 1)


def _key(text: str, node: Node, key: str) -> str:
    return key if node.keys and text[node.keys[-1].start] != '"' and can_be_bare(key) else dumps(str(key))


def _list_changes(text: str, node: Node, new: list[Loose]) -> Iterator[Splice]:
    old = node.children
    first, end, new_end = 0, len(old), len(new)
    while first < min(end, new_end) and same(old[first].value, new[first]):
        first += 1
    while first < min(end, new_end) and same(old[end - 1].value, new[new_end - 1]):
        end, new_end = end - 1, new_end - 1
    if end > new_end:
        yield from removal(text, node, new_end, end)
    elif end < new_end:
        yield from insertion(text, node, end, list(map(dumps, new[end:new_end])))
    elif sorted(dumps(child.value) for child in old[first:end]) == sorted(map(dumps, new[first:end])):
        yield from _reordering(text, old[first:end], new[first:end])
    else:
        for child, item in zip(old[first:end], new[first:end], strict=True):
            yield from _changes(text, child, item)


def _reordering(text: str, old: Sequence[Node], new: list[Loose]) -> Iterator[Splice]:
    """An element takes its own text along, and the comment at the end of its line."""
    waiting: dict[str, list[Node]] = {}
    for child in reversed(old):
        waiting.setdefault(dumps(child.value), []).append(child)
    remarks = {child.start: found for child in old if (found := _REMARK.match(text, child.end))}
    for child, item in zip(old, new, strict=True):
        moved = waiting[dumps(item)].pop()
        yield child.start, child.end, text[moved.start : moved.end]
        if len(remarks) == len(old):
            yield *remarks[child.start].span(1), remarks[moved.start][1]


def _start(node: Node, position: int) -> int:
    return (node.keys or node.children)[position].start


def _line_start(text: str, offset: int) -> int:
    after_feed = text.rfind("\n", 0, offset) + 1
    return max(after_feed, text.rfind("\r", after_feed, offset) + 1)


def _after_spaces(text: str, offset: int) -> int:
    found = _SPACES.match(text, offset)
    return found.end() if found else offset


def _indent(text: str, offset: int) -> str:
    start = _line_start(text, offset)
    return text[start : _after_spaces(text, start)]


def _starts_line(text: str, offset: int) -> bool:
    return _after_spaces(text, _line_start(text, offset)) == offset


def insertion(text: str, node: Node, position: int, items: Sequence[str]) -> Iterator[Splice]:
    """Adds elements or members to a container, laid out like their neighbour."""
    if not node.children:
        inside = ", ".join(items)
        if (spread := _LINE_END.search(text, node.start, node.end)) or (text[node.start] == "{" and "\n" in text):
            outer = line_end(text) + _indent(text, node.start)
            inner = outer + ("\t" if "\n\t" in text else "    ")
            inside = inner + f",{inner}".join(items) + ("" if spread else outer)
        yield node.start + 1, node.start + 1, inside
        return
    neighbour = _start(node, max(position - 1, 0))
    own_line = _starts_line(text, neighbour)
    is_tight = len(node.children) > 1 and text[_start(node, 1) - 1] == ","
    gap = line_end(text) + _indent(text, neighbour) if own_line else "" if is_tight else " "
    if position == 0:
        yield neighbour, neighbour, "".join(f"{item},{gap}" for item in items)
        return
    end = node.children[position - 1].end
    comma, remark = _COMMA.match(text, end), _REMARK.match(text, end)
    if not comma:
        yield end, end, ","
    at = max(comma.end() if comma else end, remark.end() if remark and own_line else end)
    yield at, at, gap + f",{gap}".join(items) + ("," if comma else "")


def removal(text: str, node: Node, first: int, end: int) -> Iterator[Splice]:
    """Takes out some neighbouring elements or members, and one comma. Comments around them stay."""
    start, stop = _start(node, first), node.children[end - 1].end
    comma = _COMMA.match(text, stop)
    if comma and not comma[0][:-1].strip():
        stop = comma.end()
    elif comma or (first and end == len(node.children) and (comma := _COMMA.match(text, node.children[first - 1].end))):
        yield comma.end() - 1, comma.end(), ""
    after = _after_spaces(text, stop)
    if _starts_line(text, start) and (line := _LINE_END.match(text, after)):
        yield _line_start(text, start), line.end(), ""
    elif end == len(node.children) and not _starts_line(text, start):
        yield len(text[:start].rstrip(" \t")), stop, ""
    else:
        yield start, after, ""
