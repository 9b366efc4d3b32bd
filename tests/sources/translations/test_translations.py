"""Export, import, and builds for a locale."""

import pytest

from polyglot.cli.main import main
from polyglot.diagnostics import InputError
from polyglot.packing.dumping import dump
from polyglot.pipeline.building import build, check
from polyglot.pipeline.translating import export_texts, import_texts
from polyglot.sources.translations.exchange import read_exchange
from tests.support.building import built, errors
from tests.support.tables import table_project

SCHEMA = "T { loctext Title; loctext[] Hints; map<string, loctext> By; [group(server)] loctext Secret }"
CONTENT = 'Title,Hints,By.day,Secret\nSword,sharp;long,Sun,Cursed\n" <b>&""q""\n\f2 ",,,\n'


@pytest.fixture
def project(tmp_path):
    return table_project(tmp_path / "game", SCHEMA, CONTENT)


def fill(file, source, target):
    """Edits the file as a translator's text editor would."""
    text = file.read_text(encoding="utf-8")
    if file.suffix == ".po":
        edited = text.replace(f'msgid "{source}"\nmsgstr ""', f'msgid "{source}"\nmsgstr "{target}"')
    else:
        edited = text.replace(f"<source>{source}</source>", f"<source>{source}</source><target>{target}</target>")
    assert edited != text
    file.write_text(edited, encoding="utf-8")


def swedish(project):
    result = build(project, locale="sv")
    return [one["data"] for one in dump(result.packages["main"]).values()], [one.message for one in result.warnings]


def translate_sword(project, file):
    export_texts(project, file, locale="sv")
    fill(file, "Sword", "Svärd")
    import_texts(project, file)


@pytest.mark.parametrize("name", ["sv.po", "sv.xlf"])
def test_there_and_back(project, tmp_path, name):
    file = tmp_path / name
    assert main(["locale", "export", str(project), "--locale", "sv", "--out", str(file)]) == 0
    contexts = [unit.context for unit in read_exchange(file).entries]
    assert contexts == ["t/1:By[day]", "t/1:Hints[0]", "t/1:Hints[1]", "t/1:Title", "t/2:Title"]
    for source, target in ("Sword", "Svärd"), ("long", " lång "), ("Sun", "Sol"):
        fill(file, source, target)
    assert main(["locale", "import", str(file), str(project)]) == 0
    rows, warnings = swedish(project)
    assert rows[0] == {"Title": "Svärd", "Hints": ["sharp", " lång "], "By": {"day": "Sol"}}
    assert sorted(message.split()[3] for message in warnings) == ["t/1:Hints[0]:", "t/2:Title:"]
    assert build(project, tmp_path, locale="sv").files["main"].name == "main.sv.pkg"


def test_markup_and_control_characters_survive_xliff(project, tmp_path):
    file = tmp_path / "sv.xliff"
    export_texts(project, file, locale="sv")
    fill(file, ' &lt;b&gt;&amp;"q"\n2 ', "&lt;i&gt;\n")
    assert import_texts(project, file).warnings == ()
    assert swedish(project)[0][1]["Title"] == "<i>\n"


@pytest.mark.parametrize("name", ["sv.po", "sv.xlf"])
def test_a_stale_translation_is_offered_but_not_used(project, tmp_path, name):
    file = tmp_path / name
    translate_sword(project, file)
    (project / "t.csv").write_text("Title\nAxe\n")
    assert "another source text" in import_texts(project, file).warnings[0].message
    rows, [warning] = swedish(project)
    assert (rows[0]["Title"], "has changed" in warning) == ("Axe", True)
    export_texts(project, file, locale="sv")
    assert "document:1.1" not in file.read_text(encoding="utf-8")
    [entry] = read_exchange(file).entries.values()
    assert (entry.text, entry.fuzzy) == ("Svärd", True)
    import_texts(project, file)
    assert swedish(project)[0][0]["Title"] == "Axe"


def test_a_translation_follows_a_moved_row(project, tmp_path):
    translate_sword(project, tmp_path / "sv.po")
    (project / "t.csv").write_text("Title\nAxe\nSword\n")
    assert [row["Title"] for row in swedish(project)[0]] == ["Axe", "Svärd"]


def test_groups_do_not_leak(project, tmp_path):
    server, client = tmp_path / "server.po", tmp_path / "client.po"
    export_texts(project, server, locale="sv", groups=["server"])
    fill(server, "Cursed", "Förbannad")
    assert import_texts(project, server).warnings == ()
    translate_sword(project, client)
    export_texts(project, client, locale="sv")
    shipped = client.read_bytes() + build(project, locale="sv").packages["main"]
    assert not any(word.encode() in shipped for word in ("Secret", "Cursed", "Förbannad"))
    assert "Förbannad".encode() in build(project, locale="sv", groups=["server"]).packages["main"]


def test_an_export_never_replaces_work(project, tmp_path):
    file = tmp_path / "sv.po"
    export_texts(project, file, locale="sv")
    fill(file, "Sword", "Svärd")
    with pytest.raises(InputError, match="would lose"):
        export_texts(project, file, locale="sv")
    stored = import_texts(project, file).file
    with pytest.raises(InputError, match="another folder"):
        export_texts(project, stored, locale="sv")


@pytest.mark.parametrize(
    ("name", "content", "locale", "cause"),
    [
        ("a.po", b'msgid "a\n', "sv", "a.po:1:1: error: this is not a valid PO"),
        ("a.po", b'msgid "a"\nmsgstr "\xe5"\n', "sv", "UTF-8"),
        ("a.po", b'msgid "a"\nmsgstr "b"\n', None, "--locale"),
        ("a.po", b'msgid "a"\nmsgstr "b"\n', "../x", "no locale"),
        ("a.po", b'msgid ""\nmsgstr "Language: de\\n"\n', "sv", "for 'de'"),
        ("a.xlf", b"<a/>", "sv", "not a valid XLIFF"),
        ("a.xlf", b'<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0"><file/></xliff>', "sv", "1.2"),
    ],
)
def test_a_bad_file(project, tmp_path, name, content, locale, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        import_texts(project, tmp_path / name, locale=locale)


def test_a_locale_with_no_translations(project):
    with pytest.raises(InputError, match="no translations for 'sv'"):
        swedish(project)


def test_translations_are_held_to_the_checks(tmp_path):
    schema = 'T { [length(1, 5)] loctext Title; [pattern("[^!]*"), length(0, 1)] loctext[] Hints }'
    project = table_project(tmp_path / "game", schema, "Title,Hints\nSword,sharp\nAxe,blunt\n")
    export_texts(project, file := tmp_path / "sv.po", locale="sv")
    for source, target in ("Sword", "Långsvärd"), ("sharp", "vass!"), ("Axe", "Yxa"), ("blunt", "mycket slö"):
        fill(file, source, target)
    import_texts(project, file)
    expected = [
        "sv.po: the translation of t/1:Title: its length is 9, outside the allowed 1 to 5 characters",
        'sv.po: the translation of t/1:Hints[0]: "vass!" does not match the pattern [^!]*',
    ]
    assert errors(project, locale="sv") == errors(project, check) == expected
    assert list(built(project, locale="sv", packages={"main": ["t/2"]})) == ["t/2"]
