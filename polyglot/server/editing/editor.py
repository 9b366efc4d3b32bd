"""What a user can do to a project's objects."""

import json
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from polyglot import ir
from polyglot.pipeline.session import Session
from polyglot.server.editing import naming
from polyglot.server.editing.catalog import Catalog
from polyglot.server.editing.change import Change, unreadable_users
from polyglot.server.editing.containers import grown
from polyglot.server.editing.drafts import Drafts
from polyglot.server.editing.errors import EditError
from polyglot.server.editing.json_text import line_end, same
from polyglot.server.editing.roots import packages_needing
from polyglot.server.editing.sheets import SheetTable
from polyglot.server.editing.sources import ObjectFile, TableSource
from polyglot.server.editing.spelling import typed_in
from polyglot.server.editing.values import INSIDE, Record, Steps, Value, put
from polyglot.sources.lenient import Loose

_IN_USE = "'{}' is in use"
_UNREADABLE = "files that cannot be read mention '{}'; mend them first"


class Editor:
    """For one thread. A method that edits raises `EditError`, or returns the path that the object then has."""

    def __init__(self, session: Session) -> None:
        self.drafts = Drafts(session)
        self._session = session
        self._catalog: Catalog | None = None
        self._revision = -1
        self._seen: dict[Path, int] = {}

    def catalog(self) -> Catalog:
        """Raises `InputError` while the settings or the schema are wrong."""
        if self._catalog is None or self._revision != self._session.revision:
            self._catalog = Catalog(self._session.project(), self._session.graph(), self.drafts, self._catalog)
            self._revision = self._session.revision
        return self._catalog

    def set(self, path: str, steps: Steps, new: Loose) -> str:
        return self.edit(path, steps, lambda _: new)

    def type_in(self, path: str, steps: Steps, text: str) -> str:
        return self.edit(path, steps, lambda value: typed_in(value.type, text))

    def edit(self, path: str, steps: Steps, make: Callable[[Value], Loose], run: object = None) -> str:
        """Replaces a value by what `make` gives for it. Edits with the same `run` may be undone as one."""
        value = self._unlocked(path, steps)
        new = make(value)
        return value.record.path if new is value.raw else self._store(value, value.replaced(new), run)

    def reset(self, path: str, steps: Steps) -> str:
        """Leaves a field to its default."""
        value = self._unlocked(path, steps)
        return self._store(value, value.omitted())

    def point(self, path: str, steps: Steps, target: str) -> str:
        """Aims a pointer, by key if that is how it is written, or if it is in a table."""
        return self.edit(path, steps, lambda pointer: self.reference(pointer, target))

    def reference(self, pointer: Value, target: str) -> Loose:
        """How to write a target in a pointer, or in a new element of a container of pointers."""
        catalog, record = self.catalog(), pointer.record
        if target.startswith(f"{record.path}#"):
            return target.removeprefix(record.path)
        like = next((one for one in pointer.pointers() if catalog.target(one) is not None), None)
        by_path = catalog.find(str(like.typed)) is not None if like else record.source.table is None
        type_ = ir.innermost(pointer.type)
        assert isinstance(type_, ir.PointerType)
        if not by_path and (index := catalog.schema.key_of(type_.target)):
            number, keys = catalog.number(target), catalog.keys(index).keys
            key = keys[number - catalog.graph.family(index.struct)[0].first]
            if isinstance(key, str | int) and catalog.find(str(key)) is None and catalog.by_key(index, key) == number:
                return key
        return target

    def add_part(self, path: str, steps: Steps, struct: str) -> str:
        """Gives a pointer a new object of its own: an aux object in an object file, or else an inline one.

        An array or map of pointers gets one more.
        """
        pointer = value = self._unlocked(path, steps)
        if not isinstance(value.type, ir.PointerType):
            pointer = replace(value.record, tree=value.replaced(grown(value))).at(steps).children()[-1]
        record, type_ = pointer.record, pointer.type
        assert isinstance(type_, ir.PointerType)
        if not pointer.schema.is_a(struct, type_.target) or not (type_.child or pointer.schema.struct[struct].as_aux):
            raise EditError(f"a {struct} cannot be made here")
        if type_.child or record.source.table:
            record = replace(record, tree=pointer.replaced({"type": struct, "data": {}}))
            part = record.at((*pointer.steps, INSIDE))
        else:
            refs = naming.variants(f"#{struct.lower()}")
            ref = next(ref for ref in refs if self.catalog().find(record.path + ref) is None)
            tree = pointer.replaced(ref)
            assert isinstance(tree, dict)
            entries = [*tree.get("aux", ()), {"ref": ref, "type": struct, "data": {}}]
            record = replace(record, tree={**tree, "aux": entries})
            part = record.at((ref,))
        return self._store(value, naming.with_fresh_keys(self.catalog(), record, struct.lower(), [part]).tree)

    def set_text(self, path: str, text: str) -> str:
        """For an object file that cannot be read as objects."""
        source = self.catalog().object_file(path)
        content = source.encoded(text.replace("\n", line_end(source.text)))
        self.drafts.apply(f"edit {path}", {source.file: content}, run=path)
        return path

    def create(self, struct: str, path: str) -> str:
        """A new object file."""
        catalog = self.catalog()
        if not catalog.schema.struct[struct].as_file:
            raise EditError(f"a {struct} cannot be a file of its own")
        tree = {"type": struct, "data": {}}
        content = json.dumps(tree, indent=4).encode() + b"\n"
        source = ObjectFile(catalog.converter, naming.new_file(catalog, path), content)
        return self._add(f"create {path}", Record(catalog.converter, path, struct, source, 0, tree))

    def create_row(self, struct: str, table: int) -> str:
        catalog = self.catalog()
        source, row = catalog.table(table).with_row(struct)
        record = Record(catalog.converter, "", struct, source, row, source.read(row, struct))
        if isinstance(source, SheetTable):
            # A row of empty cells is no object.
            for name, slot in source.sheet.roots[struct].parts.items():
                if isinstance(slot.type, ir.ScalarType | ir.EnumType):
                    record = replace(record, tree=(value := record.at((name,))).replaced(value.raw))
        return self._add(f"create a {struct}", record)

    def duplicate(self, path: str, new_path: str = "") -> str:
        """A row's copy goes to the end of its table, and needs no path."""
        catalog, record = self.catalog(), self._current(path)
        if isinstance(record.source, TableSource):
            source, row = record.source.with_row(record.struct, record.row)
            return self._add(f"duplicate {path}", replace(record, source=source, row=row))
        tree = record.tree
        for pointer in record.pointers():
            if isinstance(pointer.raw, str) and pointer.raw.startswith(f"{path}#"):
                tree = put(tree, pointer.written, pointer.raw.removeprefix(path))
        file = ObjectFile(catalog.converter, naming.new_file(catalog, new_path), record.source.content)
        return self._add(f"duplicate {path}", replace(record, path=new_path, source=file, tree=tree))

    def rename(self, path: str, new_path: str) -> str:
        """For an object file or an aux object. A row is renamed by editing its key."""
        if new_path == path:
            return path
        record = self._current(path)
        catalog, change = self.catalog(), Change(self.catalog())
        if record.source.table:
            raise EditError("a row's path comes from its table's settings; edit its key instead")
        if users := unreadable_users(catalog, path):
            raise EditError(_UNREADABLE.format(path), users)
        file, tree = record.source.file, record.tree
        if path == record.path:
            file = naming.new_file(catalog, new_path)
        elif new_path.startswith(f"{record.path}#") and new_path[len(record.path) + 1 :].isidentifier():
            tree = put(tree, (*self._aux(record, path).keys[:2], "ref"), new_path.removeprefix(record.path))
        else:
            raise EditError("an aux object's name has only letters, digits and '_'")
        change.put(record, tree)
        change.follow({path: new_path}, {})
        contents = change.contents()
        self.drafts.apply(
            f"rename {path}", contents | {record.source.file: None} | {file: contents[record.source.file]}
        )
        return new_path if path == record.path else record.path

    def delete(self, path: str) -> None:
        catalog = self.catalog()
        number = catalog.number(path)
        owner, own = catalog.owner(number), catalog.with_parts([path])
        users = [user for user in catalog.users(own) if user != owner]
        if path != owner:
            pointers = catalog.record(path).pointers()
            users += [one.path for one in pointers if catalog.target(one) == number and not one.path.startswith(path)]
        if users := [*users, *unreadable_users(catalog, path), *packages_needing(catalog, path)]:
            raise EditError(_IN_USE.format(path), users)
        if number >= catalog.graph.count and path == owner:
            self.drafts.apply(f"delete {path}", {catalog.object_file(path).file: None})
            return
        record = self._current(path)
        change = Change(self.catalog())
        if path != owner:
            assert isinstance(record.tree, dict)
            gone = self._aux(record, path).keys[1]
            change.put(record, {**record.tree, "aux": [one for at, one in enumerate(record.tree["aux"]) if at != gone]})
        elif record.source.table:
            change.remove_row(record)
            change.follow({}, {})
        self.drafts.apply(f"delete {path}", change.contents() or {record.source.file: None})

    def _current(self, path: str) -> Record:
        """A row is found by its line, so the session must have seen the very text that is about to be edited."""
        record = self.catalog().record(path)
        source = record.source
        if source.read_only:
            raise EditError(f"{source.file.name} is a workbook; edit it in a spreadsheet program")
        if source.table and not self.drafts.holds(source.file) and self._seen.get(source.file) != hash(source.content):
            self._seen[source.file] = hash(source.content)
            self._session.changed([source.file])
            return self.catalog().record(path)
        return record

    def _unlocked(self, path: str, steps: Steps) -> Value:
        if (value := self._current(path).at(steps)).locked:
            raise EditError("this field is read-only")
        return value

    @staticmethod
    def _aux(record: Record, path: str) -> Value:
        if (aux := next((one for one in record.aux if one.path == path), None)) is None:
            raise EditError(f"'{path}' is not an aux object")
        return aux

    def _add(self, label: str, record: Record) -> str:
        word = record.path.rpartition("/")[2] if not record.source.table else f"new_{record.struct.lower()}"
        record = naming.with_fresh_keys(self.catalog(), record, word, record.objects())
        source, content = record.source, record.source.write({record.row: (record.struct, record.tree)})
        path = source.holding(content).paths[record.row] if isinstance(source, TableSource) else record.path
        if self.catalog().find(path) is not None:
            raise EditError(f"another object has the path '{path}'")
        self.drafts.apply(label, {source.file: content})
        return path

    def _store(self, value: Value, tree: Loose, run: object = None) -> str:
        record = value.record
        after = replace(record, tree=tree)
        _refuse_new_faults(value, after)
        self._refuse_moving_parts(value, after)
        change, path = Change(self.catalog()), record.path
        change.put(record, tree)
        if value.is_name:
            path = change.follow({}, self._new_key(value, after)).get(path, path)
        self.drafts.apply(f"edit {value.path}", change.contents(), run)
        return path

    def _new_key(self, value: Value, after: Record) -> dict[int, str | int]:
        catalog = self.catalog()
        value = value if value.field else value.parent or value
        index = catalog.schema.key_of(value.parent.struct) if value.is_key and value.parent else None
        if (
            not value.parent
            or not index
            or len(index.fields) > 1
            or (number := catalog.find(value.parent.path)) is None
        ):
            return {}
        new = after.at(value.steps)
        key = new.typed if isinstance(new.type, ir.ScalarType) and new.type.scalar.is_integer else new.raw
        if key in ("", None) or not isinstance(key, str | int):
            raise EditError("a key cannot be empty")
        if (other := catalog.by_key(index, key)) not in (None, number):
            raise EditError(f"'{catalog.graph.path_of(other)}' has this key")
        if isinstance(value.raw, str) and value.raw and (users := unreadable_users(catalog, value.raw)):
            raise EditError(_UNREADABLE.format(value.raw), users)
        return {number: key}

    def _refuse_moving_parts(self, value: Value, after: Record) -> None:
        """An inline object's path is its place, so whatever points at one would be left with another."""
        catalog = self.catalog()
        inline = {one.path: one.raw for one in value.pointers() if one.inline}
        kept = {one.path: one.raw for one in after.at(value.steps).pointers() if one.inline} if inline else {}
        for path in (path for path, raw in inline.items() if not same(raw, kept.get(path))):
            number = catalog.find(path)
            users = [] if number is None else catalog.users(catalog.with_parts([path]))
            pointers = (
                one for user in users for one in catalog.record(user).pointers() if catalog.target(one) == number
            )
            if found := [
                one.path for one in pointers if path not in kept or one.typed in (path, path[path.index("#") :])
            ]:
                raise EditError(_IN_USE.format(path), found)


def _refuse_new_faults(value: Value, after: Record) -> None:
    """What does not fit its type is never written. Ranges, patterns and rules are left to the builder."""
    judged = value
    for outer in value.parent, value.parent and value.parent.parent:
        if outer and isinstance(outer.type, ir.CurveType):
            judged = outer
    faults = [fault for fault in after.at(judged.steps).faults if "required" not in fault.message]
    had_parts = judged.parts is not None and len(faults) <= len(judged.faults)
    if faults and not had_parts:
        raise EditError(faults[0].message)
