"""A `Difference` as text for a terminal, or as Markdown for a pull request."""

import re
from collections.abc import Iterator

import msgspec
from msgspec import UNSET

from polyglot.diagnostics import printable
from polyglot.packing.diffing import Difference, FieldChange, Renumbering

MAX_MARKDOWN_SIZE = 60_000
"""GitHub refuses a comment of more than 65,536 characters."""

_MAX_MARKDOWN_VALUE = 200


def as_text(difference: Difference) -> str:
    lines = [f"schema: {line}" for line in difference.schema]
    lines += (f"- {gone.path} ({gone.type})" for gone in difference.removed)
    lines += (f"+ {new.path} ({new.type}) {_json(new.data)}" for new in difference.added)
    for changed in difference.changed:
        lines += (f"~ {changed.path} ({changed.type})", *(f"    {_field(field)}" for field in changed.fields))
    lines += ("renumbered: {} -> {}".format(*_ranges(run)) for run in difference.renumbered)
    return "".join(f"{printable(line)}\n" for line in [*lines, _summary(difference)])


def as_markdown(difference: Difference) -> str:
    lines = [f"**{_summary(difference)}**"]
    size = 0
    for line in _markdown_lines(difference):
        if (size := size + len(line) + 1) > MAX_MARKDOWN_SIZE:
            lines += ("", "The rest is left out. `polyglot diff` lists everything.")
            break
        lines.append(line)
    return "\n".join(lines) + "\n"


def _markdown_lines(difference: Difference) -> Iterator[str]:
    sections = {
        "Schema": (["Change"], ([line] for line in difference.schema)),
        "Changed": (
            ["Object", "Field", "Old", "New"],
            ([one.path, f.field, _json(f.old), _json(f.new)] for one in difference.changed for f in one.fields),
        ),
        "Removed": (["Object", "Type"], ([gone.path, gone.type] for gone in difference.removed)),
        "Added": (["Object", "Type", "Data"], ([new.path, new.type, _json(new.data)] for new in difference.added)),
        "Renumbered": (["Old", "New"], (list(_ranges(run)) for run in difference.renumbered)),
    }
    for title, (header, rows) in sections.items():
        for position, row in enumerate(rows):
            if not position:
                yield from ("", f"### {title}", "", f"| {' | '.join(header)} |", "| --- " * len(header) + "|")
            yield f"| {' | '.join(map(_code, row))} |"


def _code(text: str) -> str:
    """A code span in a table cell, where no text can become markup or a mention."""
    if not text:
        return ""
    text = printable(text if len(text) <= _MAX_MARKDOWN_VALUE else text[:_MAX_MARKDOWN_VALUE] + "...")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    space = " " * ("`" in text)
    # Renderers disagree on whether a pipe after an escaped backslash ends the cell, so such a run is kept odd.
    return fence + space + re.sub(r"(\\*)\|", r"\1\1\\|", text) + space + fence


def _summary(difference: Difference) -> str:
    if not difference:
        return "No differences"
    counts = (
        f"{len(difference.added):,} added, {len(difference.removed):,} removed, {len(difference.changed):,} changed"
    )
    moved = sum(run.count for run in difference.renumbered)
    return counts + (f", {moved:,} renumbered" if moved else "") + ("; the schema differs" if difference.schema else "")


def _field(change: FieldChange) -> str:
    if change.old is UNSET:
        return f"{change.field}: added {_json(change.new)}"
    if change.new is UNSET:
        return f"{change.field}: removed {_json(change.old)}"
    return f"{change.field}: {_json(change.old)} -> {_json(change.new)}"


def _ranges(run: Renumbering) -> Iterator[str]:
    for first in (run.old_first, run.new_first):
        yield f"{run.prefix}{first}" + (f"..{first + run.count - 1}" if run.count > 1 else "")


def _json(value: object) -> str:
    return "" if value is UNSET else msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
