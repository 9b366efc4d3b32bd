from polyglot.cli.main import main


def test_check_fails_until_the_project_is_formatted(tmp_path, capsys):
    (tmp_path / "polyglot.toml").write_text('name = "Game"\nschemas = ["types"]')
    (tmp_path / "types").mkdir()
    path, outside = tmp_path / "types" / "a.typedef", tmp_path / "b.typedef"
    path.write_text("A{int  X}")
    outside.write_text("B{}")
    assert main(["fmt", "--check", str(tmp_path)]) == 1
    assert "a.typedef: error: this file is not formatted" in capsys.readouterr().err
    assert path.read_text() == "A{int  X}"
    assert main(["fmt", str(tmp_path)]) == 0
    assert (path.read_text(), outside.read_text()) == ("A { int X }\n", "B{}")
    assert main(["fmt", "--check", str(tmp_path)]) == 0


def test_a_syntax_error_leaves_every_file_alone(tmp_path, capsys):
    (tmp_path / "a.typedef").write_text("A{}")
    (tmp_path / "b.typedef").write_text("B{ int }")
    assert main(["fmt", str(tmp_path)]) == 1
    assert "b.typedef:1:8: error" in capsys.readouterr().err
    assert (tmp_path / "a.typedef").read_text() == "A{}"


def test_a_link_and_a_mode_survive(tmp_path):
    real, link = tmp_path / "real.txt", tmp_path / "a.typedef"
    real.write_text("A{}")
    real.chmod(0o640)
    link.symlink_to(real)
    assert main(["fmt", str(link)]) == 0
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "A {}\n", 0o640)
