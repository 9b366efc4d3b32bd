"""How a schema's names are spelt in C++: in snake_case, with underscores added until the name is free."""

from collections.abc import Iterable

from polyglot import ir
from polyglot.targets.cpp import reserved
from polyglot.targets.naming import snake_case


class Scope:
    """Hands out distinct names."""

    def __init__(self, forbidden: frozenset[str] = reserved.EVERYWHERE, taken: Iterable[str] = ()) -> None:
        self.forbidden = forbidden
        self.taken = set(taken)

    def claim(self, spelling: str) -> str:
        while spelling in self.forbidden or spelling in self.taken:
            spelling += "_"
        self.taken.add(spelling)
        return spelling


def header_name(project: str) -> str:
    return "_".join(map(snake_case, project.split("."))) + ".hpp"


class Names:
    """Every name of one generated header. Dictionaries are keyed by the schema's spelling."""

    def __init__(self, project: str, schema: ir.Schema) -> None:
        self.namespace = "::".join(
            Scope(reserved.TYPES if depth else reserved.GLOBALS).claim(snake_case(part))
            for depth, part in enumerate(project.split("."))
        )
        scope = Scope(reserved.TYPES)
        self.types = {one.name: scope.claim(snake_case(one.name)) for one in (*schema.enums, *schema.structs)}
        self.members = {enum.name: _claim_all(Scope(), enum.members) for enum in schema.enums}
        self.fields: dict[str, dict[str, str]] = {}
        """For each struct, with its inherited fields."""
        for struct in schema.structs:
            inherited = self.fields[struct.base] if struct.base else {}
            # Inside a struct its own name means the struct, and would hide a field, even an inherited one.
            taken = [*inherited.values(), *(self.types[heir.name] for heir in schema.family(struct.name))]
            forbidden = reserved.NODE_FIELDS if struct.model else reserved.EVERYWHERE
            self.fields[struct.name] = inherited | _claim_all(Scope(forbidden, taken), struct.fields)

        stems = [f"{snake_case(index.struct)}_by_{'_'.join(map(snake_case, index.fields))}" for index in schema.indexes]
        scope = Scope()
        self.lookups = [scope.claim(stem) for stem in stems]
        """By index id."""
        self.range_lookups = {
            id_: scope.claim(f"{stems[id_]}_range")
            for id_, index in enumerate(schema.indexes)
            if not schema.is_hashed(index)
        }

    def view(self, name: str) -> str:
        """An enum or a view, qualified from the root so that no other name can hide it."""
        return f"::{self.namespace}::{self.types[name]}"

    def owned(self, name: str) -> str:
        return f"::{self.namespace}::owned::{self.types[name]}"


def _claim_all(scope: Scope, declared: Iterable[ir.Member | ir.Field]) -> dict[str, str]:
    return {one.name: scope.claim(snake_case(one.name)) for one in declared}
