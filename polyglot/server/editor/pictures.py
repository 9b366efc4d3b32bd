"""A curve's plot, an image's preview, and the picture of an object's references."""

import base64
from collections.abc import Callable, Sequence, Sized
from functools import partial
from itertools import pairwise, product
from math import isfinite
from pathlib import Path

from polyglot.server.editing.catalog import References, Summary
from polyglot.server.editor.widgets import clickable, div, tag
from polyglot.sources.resources import path_objection

_MOST_NODES = 8

_IMAGES = {
    ".png": "png",
    ".jpg": "jpeg",
    ".jpeg": "jpeg",
    ".gif": "gif",
    ".webp": "webp",
    ".bmp": "bmp",
    ".svg": "svg+xml",
}
_MAX_PREVIEW_BYTES = 4 << 20
_WIDTH, _HEIGHT, _MARGIN = 420, 130, 16
_NODE_HEIGHT = 28
_GAP = 9
"""Between columns of nodes, in percent."""


def preview(folder: Path, name: str) -> None:
    """The image goes into the page itself: an `img` runs no script, and no address serves the folder."""
    file = folder / name
    kind = _IMAGES.get(file.suffix.lower())
    if kind and not path_objection(folder, name, "resource") and file.stat().st_size <= _MAX_PREVIEW_BYTES:
        tag("img", "preview", src=f"data:image/{kind};base64,{base64.b64encode(file.read_bytes()).decode()}", alt=name)


def plot(keys: Sequence[tuple[float, ...]]) -> None:
    """Each span is the Bézier curve that equals its Hermite one."""
    if not keys:
        return
    spans = []
    for (time, value, _, out), (later, next_value, into, _) in pairwise(keys):
        third = (later - time) / 3
        if isfinite(out) and isfinite(into):
            spans.append(
                [(time + third, value + out * third), (later - third, next_value - into * third), (later, next_value)]
            )
        else:
            spans.append([(later, value)] * 5 + [(later, next_value)])
    values = [keys[0][1], *(value for span in spans for _, value in span)]
    first, last, low, high = keys[0][0], keys[-1][0], min(values), max(values)

    def at(time: float, value: float) -> tuple[float, float]:
        across = (time - first) / (last - first) if last > first else 0.5
        up = (value - low) / (high - low) if high > low else 0.5
        return round(3 * _MARGIN + across * (_WIDTH - 4 * _MARGIN), 1), round(
            _HEIGHT - 1.5 * _MARGIN - up * (_HEIGHT - 2.5 * _MARGIN), 1
        )

    def points(pairs: Sequence[tuple[float, ...]]) -> str:
        return " ".join("{},{}".format(*at(*pair[:2])) for pair in pairs)

    with tag("svg", "plot", viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img", aria_label="Plot"):
        tag("path", "axes", d=f"M{points([(first, high), (first, low), (last, low)])}")
        tag("path", "curve", d=f"M{points(keys[:1])} " + " ".join(f"C{points(span)}" for span in spans))
        for x, y in (at(*key[:2]) for key in keys[:100]):
            tag("circle", cx=x, cy=y, r=3)
        for value in {low, high}:
            tag("text", "", f"{value:.3g}", x=2.5 * _MARGIN, y=at(first, value)[1] + 3, text_anchor="end")
        for time in {first, last}:
            tag("text", "", f"{time:.3g}", x=at(time, low)[0], y=_HEIGHT - 8, text_anchor="middle")


def reference_picture(name: str, users: References, targets: References, open_: Callable[[str], object]) -> None:
    """Users on the left, the object in the middle, and its targets on the right."""
    own = [("", name)]
    columns = [nodes for nodes in (_nodes(users), own, _nodes(targets)) if nodes]
    height = max(map(len, columns)) * _NODE_HEIGHT
    width = (100 + _GAP) / len(columns)

    def middles(nodes: Sized) -> list[float]:
        return [(height + (2 * position + 1 - len(nodes)) * _NODE_HEIGHT) / 2 for position in range(len(nodes))]

    with div("picture", role="group", aria_label="References").style(f"height: {height}px; gap: {_GAP}%"):
        with tag("svg", viewBox=f"0 0 100 {height}", preserveAspectRatio="none"):
            for position, (left, right) in enumerate(pairwise(columns), 1):
                x = position * width
                for start, end in product(middles(left), middles(right)):
                    tag("path", d=f"M{x - _GAP},{start} C{x - _GAP / 2},{start} {x - _GAP / 2},{end} {x},{end}")
        for nodes in columns:
            with div("nodes"):
                for path, label in nodes:
                    if path:
                        clickable("node", partial(open_, path), label, title=path)
                    else:
                        div("node own" if nodes is own else "node muted", label, title=label)


def _nodes(references: References) -> list[tuple[str, str]]:
    """Each one's path and label. Where there are many objects, a node without a path stands for a type."""
    nodes = {one.path: short_name(one) for one in references.some}
    if len(nodes) <= _MOST_NODES and len(references.some) == references.counts.total():
        return list(nodes.items())
    return [("", f"{count:,} {struct}") for struct, count in references.counts.most_common(_MOST_NODES)]


def short_name(one: Summary) -> str:
    last = one.path.rpartition("/")[2]
    return one.caption or (one.path if last.isdigit() else last)
