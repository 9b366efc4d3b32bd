"""Packages with what a reader must make of them, for testing a reader in another language."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from polyglot import ir
from polyglot.conformance.questions import Case
from polyglot.conformance.readings import Readings
from polyglot.files import write_files


class Vectors:
    """Collects the files, so that all are written at once or none is."""

    def __init__(self, schema: ir.Schema) -> None:
        # Read back from its embedded form, it has only what a package says of itself.
        self._files = {"schema.json": _pretty(ir.decode_schema(ir.encode_schema(schema)))}
        self._cases: list[dict[str, str]] = []

    def add_valid(self, name: str, package: bytes, objects: Readings, cases: Sequence[Case]) -> None:
        file, expected = f"valid/{name}", f"valid/{name.removesuffix('.pkg')}.json"
        self._files[file] = package
        self._files[expected] = msgspec.json.encode(
            {
                "objects": [
                    {"path": path, "type": type_, "fields": fields} for path, (type_, fields) in objects.items()
                ],
                "questions": [{"ask": question, "answer": answer} for question, answer in cases],
            }
        )
        self._cases.append({"package": file, "verdict": "ok", "expected": expected})

    def add_invalid(self, name: str, package: bytes, reason: str) -> None:
        self._files[f"invalid/{name}"] = package
        self._cases.append({"package": f"invalid/{name}", "verdict": reason})

    def write(self, folder: Path) -> None:
        files = self._files | {"manifest.json": _pretty({"schema": "schema.json", "cases": self._cases})}
        write_files({folder / name: content for name, content in files.items()}, durable=False)


def _pretty(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"
