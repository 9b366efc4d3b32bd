"""Passes the changes between two versions of a view on to a tree, and leaves what the program itself has set."""

from typing import cast

from polyglot.runtime.model.node import Node
from polyglot.runtime.model.replication import Replicator
from polyglot.runtime.saving.errors import ModelError
from polyglot.runtime.views import View


class Follower:
    def __init__(self, node: Node, view: View) -> None:
        if not isinstance(node, view._object_class()) or node._id != view._id:
            raise TypeError(f"a {type(node).__name__} cannot follow a {type(view).__name__}")
        self.kind = type(view)
        self._node = node
        self._as_built = cast("Node", view.to_object())
        self._differences = Replicator(self._as_built, view._bindings.schema.groups)

    def catch_up(self, view: View) -> None:
        self._as_built.assign(cast("Node", view.to_object()))
        if delta := self._differences.delta():
            try:
                self._node.load_bytes(delta, patch=True)
            except ModelError:
                # The program has rearranged the very children that changed.
                self._node.assign(self._as_built)
