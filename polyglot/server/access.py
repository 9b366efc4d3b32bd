"""Who may reach the server, and which groups each caller may read."""

import hashlib
import hmac
import ipaddress
import re
from collections.abc import Collection

from msgspec import Struct

from polyglot.diagnostics import fail

SHORTEST_SECRET = 16


class Grant(Struct, frozen=True):
    groups: frozenset[str] | None = None
    """None for all groups, also those that the project gets later."""

    @property
    def everything(self) -> bool:
        """Diagnostics and the editor may show any part of the project, so they need this."""
        return self.groups is None

    def covers(self, groups: Collection[str]) -> bool:
        return self.groups is None or self.groups.issuperset(groups)


class Token(Struct, frozen=True):
    """It keeps only a digest, so no message or traceback can show the secret."""

    digest: bytes
    grant: Grant

    @classmethod
    def parse(cls, text: str) -> Token:
        """`SECRET` has no group; the other forms are `SECRET:GROUP,GROUP` and `SECRET:*`."""
        secret, _, listed = text.strip().partition(":")
        if len(secret) < SHORTEST_SECRET or not re.fullmatch(r"[\w.~+/=-]+", secret, re.ASCII):
            fail(f"a token needs at least {SHORTEST_SECRET} characters, from ASCII letters, digits and . _ ~ + / = -")
        groups = frozenset(filter(None, map(str.strip, listed.split(","))))
        return cls(_digest(secret), Grant(None if "*" in groups else groups))


class Access(Struct, frozen=True):
    host: str = "127.0.0.1"
    """The address to listen on."""
    tokens: tuple[Token, ...] = ()
    names: tuple[str, ...] = ()
    """Other names by which callers know this machine."""

    def __post_init__(self) -> None:
        if not self.tokens and (self.names or not is_loopback(self.host)):
            fail("other machines could reach this server, so it needs a token: set POLYGLOT_TOKENS or pass --token")
        if len({token.digest for token in self.tokens}) < len(self.tokens):
            fail("two tokens have the same secret")

    def grant(self, secret: str) -> Grant | None:
        """None if the caller is to be refused."""
        if not self.tokens:
            return Grant()
        offered = _digest(secret)
        matches = [token.grant for token in self.tokens if hmac.compare_digest(token.digest, offered)]
        return matches[0] if matches else None

    def is_own_name(self, name: str, reached_at: str) -> bool:
        """A page elsewhere can aim a name of its own at this machine, so no other name is served."""
        return is_loopback(name) or name.lower() in map(str.lower, (self.host, reached_at, *self.names))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
