"""The scopes that a thread is in, and the guards that they open."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

from polyglot.runtime.model.shapes import Slot
from polyglot.runtime.model.tree import Core
from polyglot.runtime.saving.errors import Refusal

if TYPE_CHECKING:
    from polyglot.runtime.model.events import Notice

type Opener = Core | Literal["everything"] | None


class _Scopes(threading.local):
    opener: Opener = None
    queue: list[Notice] | None = None
    """Inside a deferred scope, the events that wait for its end."""


scopes = _Scopes()
in_use: list[None] = []
"""An element for each open scope of any thread. While it is empty, a write need not look at its own thread's."""


@contextmanager
def opened_by(opener: Opener) -> Iterator[None]:
    outer, scopes.opener = scopes.opener, opener
    in_use.append(None)
    try:
        yield
    finally:
        in_use.pop()
        scopes.opener = outer


def check_guards(core: Core, slot: Slot | None) -> None:
    """Those above the node, and that of its field if one is given."""
    if not (core.guarded or (slot and slot.field.readonly)) or (opener := scopes.opener) == "everything":
        return
    guard = slot
    for owner in core.route:
        if guard and guard.field.readonly:
            const = guard.field.const_owner
            if not (isinstance(opener, Core) and _opens(opener, owner, const)):
                who = f"a {const}" if const else "its node"
                fault = f"{owner.shape.name}.{guard.name} is readonly outside the unlocked scope of {who}"
                raise core.refusal(Refusal.READONLY, slot, fault)
        guard = owner.slot


def _opens(opener: Core, owner: Core, const: str | None) -> bool:
    return opener.shape.catalog is owner.shape.catalog and opener.shape.is_a(const) if const else opener is owner
