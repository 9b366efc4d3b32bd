"""Seeded random data for any schema: as source files, and as the readings that they must build into.

Values are plain Python, so that a test can change them: a struct is a dict by field name, in which a field may be
missing; a pointer or a file is a path or None; a map is a dict; an enum, flags or `fixed` is its integer.
Nothing here uses the builder.
"""

import json
import math
import struct
from dataclasses import dataclass
from random import Random

import xxhash

from polyglot import ir
from tests.support.random_schemas import NAME, TEXTS, decimal_text, random_number, random_schema, typedef_text
from tests.support.small_projects import write_project

RESOURCES = {"empty.bin": b"", "folder/bytes.bin": bytes(range(256)), "note.txt": b"note"}
JSON_TEXTS = ["1", '"\u00e9"', "[]", '{"b":[true,null,2.5],"a":{}}']
MAX_DEPTH = 4


def random_project(seed, **sizes):
    random = Random(seed)
    return RandomProject.fill(random_schema(random, **sizes), random)


@dataclass
class RandomProject:
    schema: ir.Schema
    objects: dict
    """The struct's name and the value of each object, by path. Those at `rows-<struct>/<n>` are kept in tables."""
    name: str = "Random"

    @classmethod
    def fill(cls, schema, random, name="Random"):
        return cls(schema, DataMaker(schema, random).objects(), name)

    def write(self, folder):
        """Writes the project into an empty folder, which it returns."""
        files = {"polyglot.toml": f'name = "{self.name}"\n'}
        files |= {f"data/res/{path}": content for path, content in RESOURCES.items()}
        objects = {}
        for path, (name, value) in self.objects.items():
            data = self.source(ir.StructType(name), value)
            if not path.startswith("rows-"):
                objects[path] = name, data
                continue
            prefix = path.partition("/")[0]
            table = f"data/{prefix}.jsonl"
            if table not in files:
                files["polyglot.toml"] += f'[[tables]]\nfile = "{table}"\ntype = "{name}"\npath = "{prefix}/{{row}}"\n'
            files[table] = files.get(table, "") + json.dumps(data, ensure_ascii=False) + "\n"
        return write_project(folder, typedef_text(self.schema), objects, files=files)

    def expected(self):
        """As `polyglot.conformance.comparison.compare` takes them."""
        return {path: (name, self.reading(ir.StructType(name), value)) for path, (name, value) in self.objects.items()}

    def source(self, type_, value):
        """The value as an object file spells it."""
        match type_:
            case _ if value is None:
                return None
            case ir.ScalarType(ir.Scalar.FIXED):
                return decimal_text(value)
            case ir.ScalarType():
                return value if math.isfinite(value) else repr(value)
            case ir.BigIntType():
                return str(value)
            case ir.TextType(ir.Text.JSON):
                return json.loads(value)
            case ir.EnumType(name):
                enum = self.schema.enum[name]
                if enum.is_flags:
                    return [member.name for member in enum.members if member.value & value]
                return next(member.name for member in enum.members if member.value == value)
            case ir.StructType(name):
                return {field: self.source(self.schema.field(name, field).type, one) for field, one in value.items()}
            case ir.OptionalType(item):
                return self.source(item, value)
            case ir.ArrayType(item) | ir.FixedArrayType(item):
                return [self.source(item, one) for one in value]
            case ir.MapType(key_type, item):
                keys = (self.source(key_type, key) for key in value)
                keys = ("|".join(key) if isinstance(key, list) else str(key) for key in keys)
                return {key: self.source(item, one) for key, one in zip(keys, value.values(), strict=True)}
            case _:
                return value

    def reading(self, type_, value):
        match type_:
            case _ if value is None:
                return None
            case ir.ScalarType(scalar) if scalar.is_float:
                return int.from_bytes(struct.pack(f"<{scalar.code}", value), "little")
            case ir.VectorType(vector):
                return [self.reading(ir.ScalarType(vector.scalar), one) for one in value]
            case ir.CurveType():
                return [self.reading(ir.VectorType(ir.Vector.VEC4), key) for key in value]
            case ir.FileType():
                return [value, len(RESOURCES[value]), xxhash.xxh64_intdigest(RESOURCES[value])]
            case ir.PointerType():
                return [value, self.objects[value][0]]
            case ir.StructType(name):
                return [
                    self.reading(field.type, value[field.name] if field.name in value else self.omitted(field))
                    for field in self.schema.fields[name]
                ]
            case ir.OptionalType(item):
                return self.reading(item, value)
            case ir.ArrayType(item) | ir.FixedArrayType(item):
                return [self.reading(item, one) for one in value]
            case ir.MapType(key_type, item):
                keys = sorted(value, key=lambda key: _folded(key_type, key))
                return [[key, self.reading(item, value[key])] for key in keys]
            case _:
                return value

    def omitted(self, field):
        """The value of a field that is not given."""
        return self._blank(field.type) if field.default is None else field.default

    def _blank(self, type_):
        match type_:
            case ir.StructType() | ir.MapType():
                return {}
            case ir.ArrayType() | ir.CurveType():
                return []
            case ir.FixedArrayType(item, length):
                return [self._blank(item)] * length
            case _:
                return self.schema.zero(type_)


def _folded(type_, key):
    if not isinstance(key, str):
        return key
    return key.encode().lower() if type_ == NAME else key.encode()


class DataMaker:
    def __init__(self, schema, random):
        self.schema = schema
        self.random = random
        self.used = {}
        pointers = (ir.innermost(field.type) for one in schema.structs for field in one.fields)
        needed = {
            pointer.target for pointer in pointers if isinstance(pointer, ir.PointerType) and not pointer.nullable
        }
        self.paths = {}
        for one in schema.structs:
            folder = random.choice(["files", "files", "rows"])
            count = random.choice([1, 2, 5, 12] if one.name in needed else [0, 1, 2, 5, 12])
            self.paths[one.name] = [f"{folder}-{one.name}/{number}" for number in range(1, count + 1)]

    def objects(self):
        return {path: (name, self.object(name)) for name, paths in self.paths.items() for path in paths}

    def object(self, name):
        value = self.value(ir.StructType(name))
        for index in self.schema.indexes:
            if index.kind is not ir.IndexKind.INDEX and self.schema.is_a(name, index.struct):
                field = self.schema.field(name, index.fields[0])
                value[field.name] = self.unused(field)
        return value

    def unused(self, field):
        used = self.used.setdefault(field.name, set())
        while _folded(field.type, key := self.value(field.type)) in used:
            pass
        used.add(_folded(field.type, key))
        return key

    def value(self, type_, depth=0):
        random = self.random
        count = random.choice([0, 1, 2, 3]) if depth < MAX_DEPTH else 0
        match type_:
            case ir.ScalarType(scalar):
                return random_number(random, scalar)
            case ir.TextType(ir.Text.JSON):
                return random.choice(JSON_TEXTS)
            case ir.TextType(ir.Text.ASSET):
                return random.choice(list(RESOURCES))
            case ir.TextType():
                return random.choice(TEXTS) + random.choice(["", "", f"Key{random.randrange(1000)}"])
            case ir.VectorType(vector):
                if vector.scalar.is_float:
                    return [random.randint(0, 1000) / 1000 for _ in vector.components]
                return [random_number(random, vector.scalar) for _ in vector.components]
            case ir.BigIntType():
                return random.choice([1, -1]) * random.getrandbits(random.choice([0, 7, 8, 64, 200]))
            case ir.CurveType():
                times = sorted(random.sample(range(-50, 50), count * 2))
                return [[time / 10, *(random.randint(-999, 999) / 100 for _ in range(3))] for time in times]
            case ir.FileType():
                return random.choice([None, *RESOURCES])
            case ir.EnumType(name):
                enum = self.schema.enum[name]
                return random.getrandbits(64) & enum.mask if enum.is_flags else random.choice(enum.members).value
            case ir.SubtypeType(base):
                return random.choice(self.schema.family(base)).name
            case ir.PointerType(target, nullable):
                paths = [path for one in self.schema.family(target) for path in self.paths[one.name]]
                return random.choice(paths) if not nullable or (paths and count) else None
            case ir.StructType(name):
                given = (field for field in self.schema.fields[name] if random.random() < 0.85 or _is_needed(field))
                return {field.name: self.value(field.type, depth + 1) for field in given}
            case ir.OptionalType(item):
                return self.value(item, depth + 1) if count else None
            case ir.ArrayType(item):
                return [self.value(item, depth + 1) for _ in range(count)]
            case ir.FixedArrayType(item, length):
                return [self.value(item, depth + 1) for _ in range(length)]
            case ir.MapType(key_type, item):
                keys = {_folded(key_type, key): key for key in (self.value(key_type) for _ in range(count * 2))}
                return {key: self.value(item, depth + 1) for key in keys.values()}
        raise TypeError(type_)


def _is_needed(field):
    """It may hold a pointer that cannot be null."""
    return isinstance(ir.innermost(field.type), ir.PointerType | ir.StructType)
