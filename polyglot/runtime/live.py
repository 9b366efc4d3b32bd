"""Follows a package that `polyglot serve` rebuilds."""

import sys
import weakref
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

lazy from polyglot.runtime import paths
lazy from polyglot.runtime.image import KnownSchema
lazy from polyglot.runtime.live_link import Link
lazy from polyglot.runtime.memory import Memory
lazy from polyglot.runtime.model.following import Follower
lazy from polyglot.runtime.saving.errors import ModelError

if TYPE_CHECKING:
    from polyglot.runtime.model.node import Node
    from polyglot.runtime.package import Package
    from polyglot.runtime.views import View

DEFAULT_PORT = 5556


class Live[P: Package]:
    """Updates arrive in the background, and nothing that the program can see changes until it calls `poll`."""

    def __init__(
        self,
        package: P,
        url: str = f"http://127.0.0.1:{DEFAULT_PORT}",
        *,
        package_name: str = "main",
        config: str = "Default",
        locale: str = "",
        token: str = "",
        name: str = "",
    ) -> None:
        self.package = package
        """The newest, as of the last `poll`."""
        self.connected = False
        self.message = ""
        """Why the data may be out of date: a build error, a lost server or a schema that does not fit."""
        self._followers: dict[object, tuple[str, Follower]] = {}
        self._refusals = ""
        known = KnownSchema(package._bindings.encoded_schema, package._bindings.schema)
        query = {"config": config, "locale": locale, "name": name or Path(sys.argv[0]).name}
        self._link = Link(package._memory.image, known, url, package_name, token, query)
        weakref.finalize(self, self._link.close)

    def poll(self) -> bool:
        """Takes the newest data, and is true if there was any. It never waits for the network."""
        link = self._link
        self.connected, message = link.connected, link.message
        image = link.newest
        if changed := image.checksum != self.package._memory.image.checksum:
            self.package = type(self.package)(Memory(image, self.package._bindings))
            self._refusals = "\n".join(filter(None, [self._catch_up(*one) for one in list(self._followers.values())]))
        self.message = message or self._refusals
        return changed

    def newest[V: View](self, view: V) -> V | None:
        """The object of the same path in the newest package. None if it is gone, or is no longer of this type."""
        return view if view._memory is self.package._memory else self.package.find(type(view), _path(view))

    def follow(self, node: Node, view: View) -> Callable[[], object]:
        """From now on `poll` passes changes of the view on to the node. Returns the function that ends this."""
        key = object()
        self._followers[key] = _path(view), Follower(node, view)
        self._refusals = self._catch_up(*self._followers[key]) or self._refusals
        return partial(self._followers.pop, key, None)

    def close(self) -> None:
        self._link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _catch_up(self, path: str, follower: Follower) -> str:
        try:
            if view := self.package.find(follower.kind, path):
                follower.catch_up(view)
        except ModelError as error:
            return f"a tree cannot follow '{path}': {error}"
        return ""


def _path(view: View) -> str:
    if (path := paths.path_of(view)) is None:
        raise ValueError(f"this {type(view).__name__} is part of another object: follow that one")
    return path
