"""Answers the Language Server Protocol."""

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from polyglot import __version__
from polyglot.diagnostics import InputError, Location
from polyglot.lsp.completion import complete
from polyglot.lsp.documents import Documents
from polyglot.lsp.hover import hover_text
from polyglot.lsp.snapshot import Snapshot
from polyglot.syntax.formatting import format_schema

type AtCursor = (
    lsp.CompletionParams
    | lsp.HoverParams
    | lsp.DefinitionParams
    | lsp.ReferenceParams
    | lsp.PrepareRenameParams
    | lsp.RenameParams
)
type Change = (
    lsp.DidOpenTextDocumentParams
    | lsp.DidChangeTextDocumentParams
    | lsp.DidSaveTextDocumentParams
    | lsp.DidCloseTextDocumentParams
    | lsp.DidChangeWatchedFilesParams
)

server = LanguageServer("polyglot", __version__, text_document_sync_kind=lsp.TextDocumentSyncKind.Full)
documents = Documents(server)


def serve() -> None:
    """On standard input and output, until the client leaves."""
    server.start_io()


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
@server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _refresh(_params: Change) -> None:
    documents.refresh()


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=list("[(<.")))
def _completion(params: lsp.CompletionParams) -> list[lsp.CompletionItem] | None:
    if not (found := _at(params)):
        return None
    offers, typed = complete(*found)
    cursor = found[1]
    span = documents.location(Location(cursor.file, cursor.line, cursor.column - typed, typed)).range
    return [
        lsp.CompletionItem(
            offer.word,
            kind=lsp.CompletionItemKind[offer.kind],
            detail=offer.detail or None,
            documentation=offer.doc or None,
            text_edit=lsp.TextEdit(span, offer.word),
        )
        for offer in offers
    ]


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def _hover(params: lsp.HoverParams) -> lsp.Hover | None:
    text = hover_text(*found) if (found := _at(params)) else None
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, text)) if text else None


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def _definition(params: lsp.DefinitionParams) -> lsp.Location | None:
    return documents.location(found[2]) if (found := _name_at(params)) else None


@server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
def _references(params: lsp.ReferenceParams) -> list[lsp.Location] | None:
    if not (found := _name_at(params)):
        return None
    snapshot, _, declaration = found
    places = [declaration] * params.context.include_declaration + snapshot.references(declaration)
    return [documents.location(place) for place in places]


@server.feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(params: lsp.PrepareRenameParams) -> lsp.Range | None:
    return documents.location(found[1]).range if (found := _name_at(params)) else None


@server.feature(lsp.TEXT_DOCUMENT_RENAME)
def _rename(params: lsp.RenameParams) -> lsp.WorkspaceEdit | None:
    # Files that are not open may have changed on disk, and an edit at a stale place would damage them.
    documents.refresh()
    if not (found := _name_at(params)):
        return None
    snapshot, _, declaration = found
    try:
        snapshot.check_rename(declaration, params.new_name)
    except InputError as error:
        raise JsonRpcException(error.diagnostics[0].message, lsp.LSPErrorCodes.RequestFailed) from None
    changes: dict[str, list[lsp.TextEdit]] = {}
    for place in map(documents.location, [declaration, *snapshot.references(declaration)]):
        changes.setdefault(place.uri, []).append(lsp.TextEdit(place.range, params.new_name))
    return lsp.WorkspaceEdit(changes=changes)


@server.feature(lsp.TEXT_DOCUMENT_FORMATTING)
def _formatting(params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit] | None:
    text = server.workspace.get_text_document(params.text_document.uri).source
    try:
        formatted = format_schema(text)
    except InputError:
        return None
    whole = lsp.Range(lsp.Position(0, 0), lsp.Position(len(text.splitlines()) + 1, 0))
    return [] if formatted == text else [lsp.TextEdit(whole, formatted)]


def _at(params: AtCursor) -> tuple[Snapshot, Location] | None:
    uri = params.text_document.uri
    return (documents.snapshots[uri], documents.cursor(uri, params.position)) if uri in documents.snapshots else None


def _name_at(params: AtCursor) -> tuple[Snapshot, Location, Location] | None:
    """The snapshot, the name at the cursor, and its declaration."""
    if (found := _at(params)) and (name := found[0].name_at(found[1])):
        return found[0], *name
    return None
