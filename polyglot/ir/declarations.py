"""What a schema declares: enums, structs, fields, indexes and links."""

from enum import StrEnum

from msgspec import Struct

from polyglot.diagnostics import Location
from polyglot.ir.types import Scalar, Type

type Constant = bool | int | float | str | tuple[Constant, ...]
"""A default or a bound. An enum, flags or `fixed` is its stored integer, an f32 is already rounded,
`type<Base>` is a struct's name, and a vector or an array is a tuple."""


class _Declaration(Struct, frozen=True, kw_only=True):
    name: str
    doc: str = ""
    aliases: tuple[str, ...] = ()
    deprecated: bool = False
    location: Location | None = None


class Member(_Declaration, frozen=True, kw_only=True):
    value: int
    """For flags, the mask itself."""


class EnumDef(_Declaration, frozen=True, kw_only=True):
    members: tuple[Member, ...]
    """At least one. Several may share a value; the first of them names it."""
    scalar: Scalar = Scalar.I32
    is_flags: bool = False
    fallback: str | None = None
    """The member that stands for those that a newer schema adds."""
    group: str | None = None

    @property
    def mask(self) -> int:
        """Every bit that a member of these flags has."""
        mask = 0
        for member in self.members:
            mask |= member.value
        return mask

    @property
    def zero(self) -> int:
        """The value of a field with no default: 0 where that is valid, else the first member."""
        return 0 if self.is_flags or any(member.value == 0 for member in self.members) else self.members[0].value


class Checks(Struct, frozen=True, kw_only=True):
    """What the builder demands of a field's value. `range` and `pattern` apply to each element of a container."""

    range: tuple[Constant, Constant] | None = None
    length: tuple[int, int] | None = None
    pattern: str | None = None
    required: bool = False


class Event(Struct, frozen=True, kw_only=True):
    """What a model's field sends when it changes."""

    name: str
    bubbles: bool = False
    storage: bool = False


class Field(_Declaration, frozen=True, kw_only=True):
    type: Type
    offset: int = 0
    """From the start of the object, base included."""
    default: Constant | None = None
    checks: Checks = Checks()
    group: str | None = None
    no_out: bool = False
    no_in: bool = False
    hidden: bool = False
    config: tuple[str, str] | None = None
    """For a field that `[build-config]` made: the name as it was declared, and the configuration."""
    event: Event | None = None
    readonly: bool = False
    const_owner: str | None = None
    transient: bool = False


class IndexKind(StrEnum):
    KEY = "key"
    UNIQUE = "unique"
    INDEX = "index"


class Index(Struct, frozen=True, kw_only=True):
    """A lookup over every object of `struct` and its subtypes. A hierarchy has at most one key above any type."""

    struct: str
    kind: IndexKind
    fields: tuple[str, ...]
    location: Location | None = None


class Link(_Declaration, frozen=True, kw_only=True):
    """Resolves the key field `name` of a model to a `target`."""

    target: str
    path: tuple[str, ...] | None = None
    """Field names from the root's type to a map; None if subtypes give it, or if it resolves into a package."""
    root: str | None = None
    """The model that `path` starts from."""
    in_package: bool = False
    """The target is not a model: the key is looked up in the package that the tree is attached to."""
    nullable: bool = False


class StructDef(_Declaration, frozen=True, kw_only=True):
    base: str | None = None
    fields: tuple[Field, ...] = ()
    """Its own, in declaration order."""
    indexes: tuple[Index, ...] = ()
    links: tuple[Link, ...] = ()
    group: str | None = None
    rtti: bool = False
    no_out: bool = False
    as_file: bool = True
    """Whether an editor offers it as a file of its own."""
    as_aux: bool = True
    """Whether an editor offers it as an aux object."""
    model: bool = False
    """Also true for every subtype of a model."""
    root: bool = False

    # Filled in by `lay_out`.
    id: int = 0
    last_id: int = 0
    """Its subtypes are exactly those with an id in (id, last_id]."""
    tagged: bool = False
    """Whether its first two bytes hold its id."""
    size: int = 0
    align: int = 1
