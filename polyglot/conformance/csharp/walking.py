"""Writes the half of the C# walker that names each type, field and lookup, as a user's program would."""

from pathlib import Path
from typing import assert_never

from msgspec import Struct

from polyglot import ir
from polyglot.conformance.witness import Form
from polyglot.targets.csharp.lookups import LookupNames, key_type, lookup_names
from polyglot.targets.csharp.models import is_frozen
from polyglot.targets.csharp.names import Names
from polyglot.targets.csharp.spelling import NAME, Spelling, is_value
from polyglot.targets.rendering import Job, templates

WALKER_FOLDER = Path(__file__).parent / "walker"


class _Kind(Struct, frozen=True, kw_only=True):
    name: str
    id: str
    view: str
    owned: str
    field_count: int
    view_fields: list[str]
    object_fields: list[str]
    questions: list[tuple[int, str]]


def walker_source(job: Job) -> str:
    writer = _Writer(job)
    lookups = map(writer.lookup, job.schema.indexes, lookup_names(job.schema), strict=True)
    template = templates(WALKER_FOLDER).get_template("walker.cs.j2")
    return template.render(root=writer.names.root, kinds=list(map(writer.kind, job.schema.structs)), lookups=lookups)


class _Writer:
    """Its statements find the walker in `w`, a view or an object in `v`, and the question in `q`."""

    def __init__(self, job: Job) -> None:
        self.schema = job.schema
        self.names = Names(job.name, job.schema)
        self.spelling = Spelling(job.schema, self.names)

    def kind(self, struct: ir.StructDef) -> _Kind:
        fields = [(one.type, f"v.{self.names.field[struct.name][one.name]}") for one in self.schema.fields[struct.name]]
        return _Kind(
            name=struct.name,
            id=self.names.type_id(struct.name),
            view=self.spelling.view(ir.StructType(struct.name)),
            owned=self.spelling.owned(ir.StructType(struct.name)),
            field_count=len(fields),
            view_fields=[self.write(*field, Form.VIEW) for field in fields],
            object_fields=[
                self.write(type_, _thawed(type_, value) if struct.model else value, Form.OBJECT)
                for type_, value in fields
            ],
            questions=[(position, asked) for position, field in enumerate(fields) if (asked := self.ask(*field))],
        )

    def write(self, type_: ir.Type, value: str, form: Form, depth: int = 0) -> str:
        """Statements that write the reading of a value."""
        local = f"x{depth}"
        match type_:
            case ir.ScalarType() | ir.EnumType() if (scalar := self.schema.scalar_of(type_)).is_integer:
                call = "Signed((long)" if scalar.limits[0] else "Unsigned((ulong)"
                return f"w._json.{call}{value});"
            case ir.ScalarType() | ir.EnumType() | ir.TextType() | ir.VectorType() | ir.CurveType() | ir.FileType():
                return f"w._json.Put({value});"
            case ir.BigIntType():
                return f"w._json.Big({value});"
            case ir.SubtypeType():
                return f"w._json.Put({self.names.root}Schema.NameOf({value}));"
            case ir.PointerType():
                return f"w.Pointer({value});"
            case ir.StructType(name):
                loop = f"int {local} = 0; {local} < {len(self.schema.fields[name])}; {local}++"
                return _listed(f"for ({loop}) Kind{self.schema.struct[name].id}.Read(w, {value}, {local});")
            case ir.ArrayType(item) | ir.FixedArrayType(item):
                return _listed(f"foreach (var {local} in {value}) {{ {self.write(item, local, form, depth + 1)} }}")
            case ir.MapType(key, item):
                entries = value if form is Form.VIEW else f"InOrder({value}, (a, b) => {_comparison(key)})"
                parts = ((key, f"{local}.Key"), (item, f"{local}.Value"))
                pair = _listed(" ".join(self.write(*part, form, depth + 1) for part in parts))
                return _listed(f"foreach (var {local} in {entries}) {{ {pair} }}")
            case ir.OptionalType(item):
                present = f"{value}.Value" if form is Form.VIEW or is_value(item) else value
                return f"if ({value} is null) w._json.Null(); else {{ {self.write(item, present, form, depth)} }}"
            case _:
                assert_never(type_)

    def ask(self, type_: ir.Type, value: str) -> str | None:
        """Statements that answer a question about a field, if it is of a type that has any."""
        if isinstance(type_, ir.CurveType):
            return f"w._json.Put({value}.Evaluate(q.Single()));"
        if not isinstance(type_, ir.MapType):
            return None
        found = self.either(f"{value}.TryGetValue", [type_.key], "out item")
        written = self.write(type_.item, "item", Form.VIEW)
        return f"{self.spelling.view(type_.item)} item; " + _listed(f"if ({found}) {{ {written} }}")

    def lookup(self, index: ir.Index, names: LookupNames) -> str:
        keys = [key_type(self.schema.field(index.struct, name)) for name in index.fields]
        if index.kind is ir.IndexKind.INDEX:
            exact = f"Paths({self.either(f'Package.{names.exact}', keys)}, view => view);"
        else:
            found = self.either(f"Package.{names.exact}", keys, "out one")
            exact = f"{self.spelling.view(ir.StructType(index.struct))} one; Paths({found}, one);"
        if not names.range:
            return exact
        ranged = self.either(f"Package.{names.range}", [*keys, keys[-1]])
        return f"if (isRange) Paths({ranged}, view => view); else {{ {exact} }}"

    def either(self, method: str, keys: list[ir.Type], *rest: str) -> str:
        """A call that takes its keys from the question, with text in the encoding that it asks for."""
        as_bytes, as_strings = (
            f"{method}({', '.join([*(self.key(key, text) for key in keys), *rest])})"
            for text in ("q.Bytes()", "q.Text()")
        )
        return as_strings if as_bytes == as_strings else f"q.InUtf8 ? {as_bytes} : {as_strings}"

    def key(self, type_: ir.Type, text: str) -> str:
        match type_:
            case ir.TextType():
                return text
            case ir.PointerType():
                return f"Cast<{self.spelling.view(type_)}>(w.Package.Find(q.Bytes()))"
            case ir.SubtypeType():
                return "w.TypeNamed(q.Text())"
            case ir.ScalarType(scalar) if not scalar.is_integer:
                return _KEYS[scalar]
            case _:
                return f"({self.spelling.view(type_)})q.Integer()"


_KEYS = {
    ir.Scalar.BOOL: "q.Integer() != 0",
    ir.Scalar.F32: "q.Single()",
    ir.Scalar.F64: "q.Double()",
    ir.Scalar.FIXED: "Runtime::Fixed.FromMillionths(q.Integer())",
}


def _thawed(type_: ir.Type, value: str) -> str:
    """A node's property as a plain object would hold it."""
    if isinstance(type_, ir.ArrayType | ir.MapType):
        return f"Thawed({value})" if is_frozen(type_.item) else value
    return f"{value}.Copy()" if is_frozen(type_) else value


def _listed(statements: str) -> str:
    return f"w._json.Begin(); {statements} w._json.End();"


def _comparison(key: ir.Type) -> str:
    if isinstance(key, ir.TextType):
        return f"CompareText(a, b, {'true' if key == NAME else 'false'})"
    return "a < b ? -1 : a > b ? 1 : 0"
