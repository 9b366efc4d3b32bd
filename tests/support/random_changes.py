"""Seeded compatible changes to a random schema, and what data of one version must read as in the other.

Nothing here uses a reader's matching or conversion. A declaration is known by its first name: its alias, if it has one.
"""

from msgspec.structs import replace

from polyglot import ir
from tests.support.random_projects import DataMaker, RandomProject
from tests.support.random_schemas import SchemaMaker

WIDER = dict(
    zip(["i8", "i16", "i32", "u8", "u16", "u32", "f32"], ["i32", "i32", "i64", "i16", "u64", "i64", "f64"], strict=True)
)
NEW_MEMBER = "NewMember"


def with_names(schema, rename, *, alias=False):
    """The schema with other names for its structs and enums."""

    def type_of(type_):
        match type_:
            case ir.StructType(name) | ir.EnumType(name) | ir.SubtypeType(name):
                return type(type_)(rename(name))
            case ir.PointerType(target, nullable):
                return ir.PointerType(rename(target), nullable)
            case ir.MapType(key, item):
                return ir.MapType(type_of(key), type_of(item))
        return replace(type_, item=type_of(type_.item)) if hasattr(type_, "item") else type_

    def declared(one):
        aliases = (one.name,) if alias and rename(one.name) != one.name else tuple(map(rename, one.aliases))
        return replace(one, name=rename(one.name), aliases=aliases)

    structs = (
        replace(
            declared(one),
            base=one.base and rename(one.base),
            fields=tuple(replace(field, type=type_of(field.type)) for field in one.fields),
            indexes=tuple(replace(index, struct=rename(index.struct)) for index in one.indexes),
        )
        for one in schema.structs
    )
    return ir.lay_out(map(declared, schema.enums), structs)


class Evolution:
    def __init__(self, old, random):
        self.old, self.random = old, random
        self.maker = SchemaMaker(random, len(old.structs))
        self.maker.enums, self.maker.field_count = old.enums, 10_000
        structs = {one.name: self.changed_struct(one) for one in old.structs}
        for one in old.structs:
            self.move_a_field_to_the_base(structs, one.name)
            if random.random() < 0.2:
                fields = (self.new_field(),)
                structs[f"Sub{one.name}"] = ir.StructDef(name=f"Sub{one.name}", base=one.name, fields=fields)
        changed = ir.lay_out(map(self.changed_enum, old.enums), structs.values())
        names = {one.name: f"A{one.name}" for one in (*old.enums, *old.structs) if random.random() < 0.3}
        self.narrow = with_names(changed, lambda name: names.get(name, name), alias=True)
        """The new schema before any field is widened. Data that fits it fits the old one."""
        self.new = ir.lay_out(self.narrow.enums, map(self.widened_struct, self.narrow.structs))

    def new_project(self, random):
        return RandomProject(self.new, _NarrowData(self, random).objects())

    def renamed(self, one):
        return replace(one, name=f"A{one.name}", aliases=(one.name,)) if self.random.random() < 0.25 else one

    def changed_enum(self, enum):
        values = [member.value for member in enum.members]
        members = [self.renamed(member) for member in enum.members]
        if self.random.random() < 0.6:
            members.append(ir.Member(name=NEW_MEMBER, value=0))
            values.append(next(1 << bit for bit in range(7) if 1 << bit not in values))
        if self.random.random() < 0.6:
            self.random.shuffle(values)
        members = [replace(member, value=value) for member, value in zip(members, values, strict=True)]
        return replace(enum, members=tuple(members), fallback=members[0].name)

    def new_field(self):
        while _may_need_a_target(type_ := self.maker.type()):
            pass
        return self.maker.field(type_)

    def changed_struct(self, struct):
        random, indexed = self.random, _indexed(struct)
        kept = [
            self.renamed(field)
            for field in struct.fields
            if field.name in indexed or _may_need_a_target(field.type) or random.random() < 0.85
        ]
        names = {_identity(field): field.name for field in kept}
        fields = kept + [self.new_field() for _ in range(random.choice([0, 0, 1, 3]))]
        random.shuffle(fields)
        indexes = [
            replace(index, fields=tuple(names[name] for name in index.fields))
            for index in struct.indexes
            if index.kind is not ir.IndexKind.INDEX or random.random() < 0.8
        ]
        if (indexable := [field.name for field in fields if ir.types.can_be_indexed(field.type)]) and not indexed:
            indexes.append(ir.Index(struct=struct.name, kind=ir.IndexKind.INDEX, fields=(random.choice(indexable),)))
        return replace(struct, fields=tuple(fields), indexes=tuple(indexes))

    def move_a_field_to_the_base(self, structs, name):
        struct = structs[name]
        free = [one for one in struct.fields if one.name not in _indexed(struct) and not _may_need_a_target(one.type)]
        if struct.base and free and self.random.random() < 0.5:
            structs[name] = replace(struct, fields=tuple(one for one in struct.fields if one is not free[0]))
            structs[struct.base] = replace(structs[struct.base], fields=(*structs[struct.base].fields, free[0]))

    def widened_struct(self, struct):
        fields = (replace(one, type=self.widened(one.type, one.name in _indexed(struct))) for one in struct.fields)
        return replace(struct, fields=tuple(fields))

    def widened(self, type_, stays_bare):
        chance = self.random.random
        match type_:
            case ir.ScalarType(scalar) if scalar in WIDER and chance() < 0.5:
                return ir.ScalarType(ir.Scalar(WIDER[scalar]))
            case ir.FixedArrayType(item) if chance() < 0.4:
                return ir.ArrayType(self.widened(item, False))
            case ir.OptionalType(item):
                return ir.OptionalType(self.widened(item, True))
            case ir.MapType(key, item):
                return ir.MapType(self.widened(key, True), self.widened(item, False))
            case ir.ArrayType(item) | ir.FixedArrayType(item):
                type_ = replace(type_, item=self.widened(item, False))
        stays_bare |= isinstance(type_, ir.PointerType | ir.FileType)
        return type_ if stays_bare or chance() < 0.85 else ir.OptionalType(type_)


class _NarrowData(DataMaker):
    """Leaves out what the old schema would rightly refuse: absent widened values, and keys that become one."""

    def __init__(self, evolution, random):
        super().__init__(evolution.narrow, random)
        self.wide = evolution.new

    def value(self, type_, depth=0):
        value = super().value(type_, depth)
        match type_:
            case ir.StructType(name):
                for field in self.schema.fields[name]:
                    if field.name not in value and field.type != self.wide.field(name, field.name).type:
                        value[field.name] = self.value(field.type, depth + 1)
            case ir.MapType(ir.EnumType(name)):
                enum = self.schema.enum[name]
                return {key: item for key, item in value.items() if NEW_MEMBER not in _members(enum, key)}
        return value


def carried(project, schema):
    """The project's objects as a reader of the other schema must give them."""
    source = project.schema
    declared = {_identity(one): one for one in (*schema.enums, *schema.structs)}

    def becomes(name):
        struct = source.struct[name]
        return declared[_identity(struct)].name if _identity(struct) in declared else becomes(struct.base)

    def carry(type_, value):
        match type_:
            case _ if value is None:
                return None
            case ir.StructType(name):
                names = {_identity(field): field.name for field in schema.fields[becomes(name)]}
                return {
                    names[_identity(field)]: carry(field.type, value.get(field.name, project.omitted(field)))
                    for field in source.fields[name]
                    if _identity(field) in names
                }
            case ir.EnumType(name):
                enum = source.enum[name]
                values = {_identity(member): member.value for member in declared[_identity(enum)].members}
                fallback = values[_identity(enum.members[0])]
                return sum({values.get(member, fallback) for member in _members(enum, value)})
            case ir.SubtypeType():
                return becomes(value)
            case ir.OptionalType(item):
                return carry(item, value)
            case ir.ArrayType(item) | ir.FixedArrayType(item):
                return [carry(item, one) for one in value]
            case ir.MapType(key_type, item):
                return {carry(key_type, key): carry(item, one) for key, one in value.items()}
        return value

    objects = {path: (becomes(name), carry(ir.StructType(name), one)) for path, (name, one) in project.objects.items()}
    return RandomProject(schema, objects)


def _identity(declaration):
    return declaration.aliases[0] if declaration.aliases else declaration.name


def _members(enum, value):
    return [_identity(one) for one in enum.members if (one.value & value if enum.is_flags else one.value == value)]


def _indexed(struct):
    return {name for index in struct.indexes for name in index.fields}


def _may_need_a_target(type_):
    while isinstance(type_, ir.FixedArrayType):
        type_ = type_.item
    inner = ir.innermost(type_)
    return isinstance(type_, ir.StructType) or (isinstance(inner, ir.PointerType) and not inner.nullable)
