"""Which of a package's structs, fields and members are which of a reader's. See docs/updates-format.md."""

from collections.abc import Sequence
from functools import cached_property

from polyglot import ir

type Named = ir.StructDef | ir.EnumDef | ir.Field | ir.Member


def match[T: Named](stored: Sequence[T], wanted: Sequence[T]) -> dict[str, T]:
    """The stored item for each wanted name that has one."""
    found: dict[str, T] = {}
    taken: set[int] = set()
    for with_aliases in (False, True):
        positions: dict[str, list[int]] = {}
        for position, item in enumerate(stored):
            for spelling in _spellings(item, with_aliases):
                positions.setdefault(spelling, []).append(position)
        for item in wanted:
            if item.name not in found:
                candidates = {one for spelling in _spellings(item, with_aliases) for one in positions.get(spelling, ())}
                if free := candidates - taken:
                    taken.add(min(free))
                    found[item.name] = stored[min(free)]
    return found


def _spellings(item: Named, with_aliases: bool) -> list[str]:
    return [name.replace("_", "").lower() for name in (item.name, *(item.aliases if with_aliases else ()))]


class Matching:
    """A package's schema, `stored`, seen from a reader's, `wanted`."""

    def __init__(self, stored: ir.Schema, wanted: ir.Schema) -> None:
        self.stored, self.wanted = stored, wanted
        self.structs = {struct.name: name for name, struct in match(stored.structs, wanted.structs).items()}
        """The reader's name for each stored struct that it knows."""
        self._fields: dict[tuple[str, str], dict[str, ir.Field]] = {}

    @cached_property
    def becomes(self) -> dict[str, str | None]:
        """What an object of each stored struct is read as: its match, or that of its nearest base that has one."""
        becomes: dict[str, str | None] = {}
        for struct in self.stored.structs:
            becomes[struct.name] = self.structs.get(struct.name) or (becomes[struct.base] if struct.base else None)
        return becomes

    def fields(self, stored: str, wanted: str) -> dict[str, ir.Field]:
        if (stored, wanted) not in self._fields:
            self._fields[stored, wanted] = match(self.stored.fields[stored], self.wanted.fields[wanted])
        return self._fields[stored, wanted]

    def can_convert(self, stored: ir.Type, wanted: ir.Type) -> bool:
        """Whether a single value of one type can ever be one of the other. Containers are not looked into."""
        match stored, wanted:
            case ir.StructType(old), ir.StructType(new):
                known = {self.structs.get(struct.name) for struct in self.stored.lineage(old)}
                return any(struct.name in known for struct in self.wanted.lineage(new))
            case ir.EnumType(old), ir.EnumType(new):
                return self.stored.enum[old].is_flags == self.wanted.enum[new].is_flags
            case ir.TextType(old_text), ir.TextType(new_text):
                return (old_text is ir.Text.JSON) == (new_text is ir.Text.JSON)
            case ir.ScalarType() | ir.BigIntType(), ir.ScalarType() | ir.BigIntType():
                scalars = [type_.scalar for type_ in (stored, wanted) if isinstance(type_, ir.ScalarType)]
                through_integer = any(scalar.is_integer for scalar in scalars) and ir.Scalar.BOOL not in scalars
                return stored == wanted or through_integer or sum(scalar.is_float for scalar in scalars) == 2
            case ir.ArrayType() | ir.FixedArrayType(), ir.ArrayType() | ir.FixedArrayType():
                return True
            case ir.VectorType(), _:
                return stored == wanted
            case _:
                return type(stored) is type(wanted)


class MemberMatching:
    def __init__(self, stored: ir.EnumDef, wanted: ir.EnumDef) -> None:
        self.stored = stored
        values = {member.name: member.value for member in wanted.members}
        matches = {member.name: values[name] for name, member in match(stored.members, wanted.members).items()}
        self.known = [(member.value, matches[member.name]) for member in stored.members if member.name in matches]
        self.fallback = values[wanted.fallback] if wanted.fallback else matches.get(stored.fallback or "")
        self._by_value = dict(reversed(self.known))

    def convert(self, value: int) -> int | None:
        """None if the reader has no member for it."""
        if not self.stored.is_flags:
            return self._by_value.get(value, self.fallback)
        covered = result = 0
        for old, new in self.known:
            if value & old == old:
                covered, result = covered | old, result | new
        if covered == value:
            return result
        return None if self.fallback is None else result | self.fallback

    def name(self, value: int) -> str:
        return next((member.name for member in self.stored.members if member.value == value), str(value))
