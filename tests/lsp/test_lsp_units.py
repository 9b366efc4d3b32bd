from polyglot.lsp.snapshot import read_unit, unit_of


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def messages(path):
    return [diagnostic.message for diagnostic in read_unit(unit_of(path), {path: path.read_text()}).diagnostics]


def test_a_putki_module_sees_the_types_of_the_top_project(tmp_path):
    files = {"putki-compiler.config": "name:Top\ndep:ui", "src/a.typedef": "Texture {}"}
    write(tmp_path, files | {"ui/putki-compiler.config": "name:Ui", "ui/src/b.typedef": "Font { ptr Texture T }"})
    assert messages(tmp_path / "ui/src/b.typedef") == []


def test_a_file_in_no_project_sees_its_neighbours(tmp_path):
    write(tmp_path, {"a.typedef": "A { B B; C C }", "b.typedef": "B {}", "deeper/c.typedef": "C {}"})
    assert messages(tmp_path / "a.typedef") == ["unknown type 'C'"]


def test_broken_settings_are_reported_and_the_schema_is_still_checked(tmp_path):
    write(tmp_path, {"polyglot.toml": "", "schemas/a.typedef": "A { Zzz B }"})
    assert messages(tmp_path / "schemas/a.typedef") == ["the key 'name' is missing", "unknown type 'Zzz'"]
