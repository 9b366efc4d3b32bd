"""Drives `polyglot lsp` through pygls's client, over standard input and output."""

import asyncio
import sys

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient

ITEMS = """\
enum Rarity { Common, Rare }

/// Anything <carried>.
[index(Level)]
Item
{
    [range(1, 9)] u8 Level
    /* 😋 */ Rarity Rarity = Rare
}
"""
WEAPONS = "Weapon : Item\r\n{\r\n    ptr[] Item Parts\r\n}\r\n"


class Editor:
    def __init__(self, folder):
        self.folder = folder
        self.client = LanguageClient("test", "1")
        self.diagnostics = {}
        self.runner = asyncio.Runner()

        @self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def record(params):
            self.diagnostics[params.uri.rpartition("/")[2]] = list(params.diagnostics)

    def wait(self, awaitable):
        return self.runner.run(asyncio.wait_for(awaitable, 60))

    def uri(self, name):
        return (self.folder / "schemas" / name).as_uri()

    def type(self, text):
        """Replaces the text of items.typedef, and waits until the server has dealt with it."""
        document = lsp.VersionedTextDocumentIdentifier(1, self.uri("items.typedef"))
        change = lsp.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
        self.ask("hover", lsp.HoverParams, 0, 0)

    def ask(self, method, params, line, character, **more):
        document = lsp.TextDocumentIdentifier(self.uri("items.typedef"))
        request = getattr(self.client, f"text_document_{method}_async")
        return self.wait(request(params(text_document=document, position=lsp.Position(line, character), **more)))


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my project")
    (folder / "schemas").mkdir()
    (folder / "polyglot.toml").write_text('name = "Game"')
    (folder / "schemas" / "items.typedef").write_text("Stale {}")
    (folder / "schemas" / "weapons.typedef").write_text(WEAPONS, newline="")
    editor = Editor(folder)
    client = editor.client
    editor.wait(client.start_io(sys.executable, "-m", "polyglot", "lsp", "--stdio"))
    editor.wait(client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities(), root_uri=folder.as_uri())))
    client.initialized(lsp.InitializedParams())
    item = lsp.TextDocumentItem(editor.uri("items.typedef"), "typedef", 0, ITEMS)
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
    yield editor
    editor.wait(client.shutdown_async(None))
    client.exit(None)
    editor.wait(client.stop())
    editor.runner.close()


@pytest.fixture
def editor(running):
    running.type(ITEMS)
    return running


def span(range_):
    return range_.start.line, range_.start.character, range_.end.character


def place(location):
    return location.uri.rpartition("/")[2], *span(location.range)


def test_diagnostics_follow_unsaved_text_across_files(editor):
    editor.type(ITEMS.replace("Item\n", "Thing\n").replace("= Rare", "= Rar"))
    [own] = editor.diagnostics["items.typedef"]
    assert (span(own.range), own.message) == ((7, 29, 32), "'Rarity' has no member 'Rar'; did you mean 'Rare'?")
    assert [span(one.range) for one in editor.diagnostics["weapons.typedef"]] == [(0, 9, 13), (2, 10, 14)]
    editor.type(ITEMS)
    assert editor.diagnostics == {"items.typedef": [], "weapons.typedef": []}


def test_hover(editor):
    assert editor.ask("hover", lsp.HoverParams, 4, 2).contents.value == "```typedef\nItem\n```\nAnything \\<carried\\>."
    assert "Rare = 1" in editor.ask("hover", lsp.HoverParams, 7, 30).contents.value
    assert "[range(least, greatest)]" in editor.ask("hover", lsp.HoverParams, 6, 6).contents.value
    assert editor.ask("hover", lsp.HoverParams, 1, 0) is None


def test_definition_tells_a_type_from_a_field_of_its_name(editor):
    assert place(editor.ask("definition", lsp.DefinitionParams, 7, 13)) == ("items.typedef", 0, 5, 11)
    assert place(editor.ask("definition", lsp.DefinitionParams, 7, 20)) == ("items.typedef", 7, 20, 26)
    assert place(editor.ask("definition", lsp.DefinitionParams, 3, 8)) == ("items.typedef", 6, 21, 26)


def test_references(editor):
    found = editor.ask("references", lsp.ReferenceParams, 4, 0, context=lsp.ReferenceContext(False))
    assert sorted(map(place, found)) == [("weapons.typedef", 0, 9, 13), ("weapons.typedef", 2, 10, 14)]


def test_rename_edits_every_file(editor):
    assert span(editor.ask("prepare_rename", lsp.PrepareRenameParams, 4, 1)) == (4, 0, 4)
    changes = editor.ask("rename", lsp.RenameParams, 4, 1, new_name="Thing").changes
    assert {uri: [(*span(edit.range), edit.new_text) for edit in edits] for uri, edits in changes.items()} == {
        editor.uri("items.typedef"): [(4, 0, 4, "Thing")],
        editor.uri("weapons.typedef"): [(0, 9, 13, "Thing"), (2, 10, 14, "Thing")],
    }


@pytest.mark.parametrize(("name", "why"), [("weapon", "differs only in case"), ("2x", "cannot be a name")])
def test_a_rename_that_would_break_the_schema_is_refused(editor, name, why):
    with pytest.raises(JsonRpcException, match=why):
        editor.ask("rename", lsp.RenameParams, 4, 1, new_name=name)


def test_rename_does_not_capture_a_built_in_type(editor):
    editor.type("Item {}\nBox { vec2 At }")
    with pytest.raises(JsonRpcException, match="another meaning"):
        editor.ask("rename", lsp.RenameParams, 0, 1, new_name="vec2")


MODEL = "W model root { [strict] B Bag }\nB model { map<string, B> Bags\n string Id\n"


@pytest.mark.parametrize(
    ("text", "offered", "absent"),
    [
        ("S {\n  ‸\n}", {"Weapon", "Rarity", "u8", "ptr"}, {"link", "key"}),
        ("S {\n  ptr[] We‸\n}", {"Weapon", "S"}, {"Rarity", "u8"}),
        ("S {\n  map<string, ‸\n}", {"Weapon", "f32"}, set()),
        ("S {\n  [key, no-o‸]\n}", {"no-out", "range"}, {"rtti", "u8"}),
        ("S {\n  [hidden] Rarity Item = ‸\n}", {"Common", "Rare"}, {"Item"}),
        ("[index(Level, ‸)]\nS : Item { int Own }", {"Level", "Own"}, {"Parts"}),
        ("S : ‸\n{\n}", {"Item"}, {"Rarity"}),
        ("S ‸\n{\n}", {"rtti", "model"}, {"Item"}),
        ("enum E : ‸ { A }", {"u8"}, {"f32"}),
        (MODEL + " link B Id -> Bag.‸\n}", {"Bags", "Id"}, {"Bag"}),
        ("S {\n  int ‸\n}", set(), {"Item"}),
        ("S {\n  // ‸\n}", set(), {"Item"}),
    ],
)
def test_completion_on_an_unfinished_line(editor, text, offered, absent):
    before = (ITEMS + text.partition("‸")[0]).split("\n")
    editor.type(ITEMS + text.replace("‸", ""))
    items = editor.ask("completion", lsp.CompletionParams, len(before) - 1, len(before[-1]))
    labels = {item.label for item in items or ()}
    assert offered <= labels
    assert not absent & labels
    if "no-o" in text:
        assert span(items[0].text_edit.range)[1:] == (8, 12)


def test_formatting(editor):
    editor.type("Item {\nint  X }")
    document = lsp.TextDocumentIdentifier(editor.uri("items.typedef"))
    params = lsp.DocumentFormattingParams(document, lsp.FormattingOptions(4, True))
    [edit] = editor.wait(editor.client.text_document_formatting_async(params))
    assert edit.new_text == "Item\n{\n    int X\n}\n"
