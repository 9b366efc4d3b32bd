"""Keeps the snapshots of the open files' projects, and converts places to and from the protocol's."""

from collections.abc import Mapping
from pathlib import Path

from lsprotocol import types as lsp
from pygls import uris
from pygls.lsp.server import LanguageServer

from polyglot.diagnostics import Diagnostic, Location
from polyglot.lsp.snapshot import Snapshot, Unit, read_unit, unit_of
from polyglot.project.loading import SCHEMA_SUFFIX
from polyglot.syntax.lexer import plain_lines

_SEVERITIES = {
    "error": lsp.DiagnosticSeverity.Error,
    "warning": lsp.DiagnosticSeverity.Warning,
    "note": lsp.DiagnosticSeverity.Information,
}


class Documents:
    def __init__(self, server: LanguageServer) -> None:
        self.server = server
        self.snapshots: dict[str, Snapshot] = {}
        """By the URI of an open schema."""
        self._uris: dict[str, str] = {}
        """By file name: clients spell a URI in more than one way, and must get their own back."""
        self._sources: dict[str, str] = {}
        self._lines: dict[str, list[str]] = {}
        self._published: dict[str, list[lsp.Diagnostic]] = {}

    def refresh(self) -> None:
        """Analyses again, and publishes the diagnostics that changed."""
        units: dict[Unit, dict[Path, str]] = {}
        self._uris = {}
        for document in self.server.workspace.text_documents.values():
            if document.uri.startswith("file:") and document.path.lower().endswith(SCHEMA_SUFFIX):
                path = Path(document.path)
                self._uris[str(path)] = document.uri
                units.setdefault(unit_of(path), {})[path] = document.source
        self.snapshots, self._sources, self._lines = {}, {}, {}
        found: dict[str, list[lsp.Diagnostic]] = {uri: [] for uri in self._uris.values()}
        for unit, edited in units.items():
            snapshot = read_unit(unit, edited)
            self.snapshots |= {self._uris[str(path)]: snapshot for path in edited}
            self._sources |= snapshot.sources
            for diagnostic in snapshot.diagnostics:
                place = self.location(diagnostic.location or Location(str(next(iter(edited)))))
                found.setdefault(place.uri, []).append(self._diagnostic(diagnostic, place.range))
        self._publish(found)

    def cursor(self, uri: str, position: lsp.Position) -> Location:
        file = next(file for file, known in self._uris.items() if known == uri)
        at = self.server.workspace.position_codec.position_from_client_units(self.lines(file), position)
        return Location(file, at.line + 1, at.character + 1)

    def location(self, place: Location) -> lsp.Location:
        line, start = max(place.line - 1, 0), max(place.column - 1, 0)
        lines = self.lines(place.file)
        text = lines[line] if line < len(lines) else " " * (start + place.length)
        units = self.server.workspace.position_codec.client_num_units
        span = lsp.Range(
            lsp.Position(line, units(text[:start])), lsp.Position(line, units(text[: start + place.length]))
        )
        return lsp.Location(self._uris.get(place.file) or uris.from_fs_path(place.file) or place.file, span)

    def lines(self, file: str) -> list[str]:
        if file not in self._lines:
            self._lines[file] = plain_lines(self._sources[file]).split("\n") if file in self._sources else []
        return self._lines[file]

    def _diagnostic(self, diagnostic: Diagnostic, span: lsp.Range) -> lsp.Diagnostic:
        related = [
            lsp.DiagnosticRelatedInformation(self.location(note.location), note.message)
            for note in diagnostic.notes
            if note.location
        ]
        severity = _SEVERITIES[diagnostic.severity]
        return lsp.Diagnostic(span, diagnostic.message, severity, source="polyglot", related_information=related)

    def _publish(self, found: Mapping[str, list[lsp.Diagnostic]]) -> None:
        """An open file is always told, since its text may have moved under diagnostics that look the same."""
        for uri in sorted({*self._published, *found}):
            if uri in self.snapshots or found.get(uri, []) != self._published.get(uri):
                self.server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, found.get(uri, [])))
        self._published = dict(found)
