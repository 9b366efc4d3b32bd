"""The manual's commands and Python samples run, and its links lead somewhere.

Its C#, C++ and schema samples are compiled by the tests of those targets.
"""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from polyglot.cli.main import main
from tests.support.places import GAME, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+) ?(.*)\n((?:.*\n)*?)```$", re.MULTILINE)
TESTED_ELSEWHERE = re.compile(r"polyglot (conform|serve|lsp)|--scheduler|--from |path/to|while True|tests\.support")
"""They are slow, never end, or need what the page cannot supply."""


def check_as_plugin(code, folder):
    shutil.copytree(GAME, folder)
    (folder / "sample.py").write_text(code, encoding="utf-8")
    settings = folder / "polyglot.toml"
    settings.write_text(settings.read_text().replace("plugins = [", 'plugins = ["sample.py", '))
    assert main(["check", str(folder)]) == 0, code


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_samples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "schemas", tmp_path / "schemas")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "out/python"))
    text = page.read_text(encoding="utf-8")
    if "polyglot generate game" in text and "polyglot init game" not in text:
        assert main(["init", "game"]) == 0
    blocks = BLOCK.findall(text)
    for (language, file, code), following in zip(blocks, [*blocks[1:], ("",)], strict=False):
        if file:
            with (tmp_path / file).open("a", encoding="utf-8") as stream:
                stream.write(f"\n{code}" if stream.tell() else code)
        elif language == "sh":
            for line in code.splitlines():
                if line.startswith("cp -r "):
                    shutil.copytree(*line.split()[2:])
                elif line.startswith("polyglot ") and not TESTED_ELSEWHERE.search(line):
                    assert main(shlex.split(line, comments=True)[1:]) == 0, line
        elif language == "python" and re.search(r"@polyglot\.(rule|step|packages|editor)", code):
            check_as_plugin(code, tmp_path / f"plugin{len(code)}")
        elif language == "python" and not TESTED_ELSEWHERE.search(code) and "polyglot.conform(" not in code:
            done = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8")
            assert done.returncode == 0, code + done.stderr
            if following[0] == "text" and f"{code}```\n\n```text" in text:
                assert done.stdout == following[2]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub("`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings], anchor


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
