"""What all the views of one open package share."""

import mmap
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from polyglot.runtime.image import Image

if TYPE_CHECKING:
    from polyglot.runtime.bindings import Bindings
    from polyglot.runtime.views import View


class Memory:
    """It refers to no view, so the bytes go as soon as the last view and the package do."""

    __slots__ = ("buffer", "data", "image", "tables", "views")

    def __init__(self, image: Image, bindings: Bindings | None = None) -> None:
        """Without `bindings` it serves lookups, which give positions, and makes no view."""
        self.image = image
        self.buffer = image.data
        self.views: Sequence[tuple[type[View], Callable[..., Any]]] = bindings.view_makers if bindings else ()
        self.tables: dict[Any, Any] = {}
        """What lookups work out on first use."""
        owner = image.data.obj
        # Slices of these decode fastest. Any other buffer, which only a trusted caller can lend, is copied.
        is_whole = isinstance(owner, bytes | bytearray | mmap.mmap) and len(owner) == len(image.data)
        self.data: bytes = owner if is_whole else bytes(image.data)  # type: ignore[assignment]
