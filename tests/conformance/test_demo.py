import subprocess
import sys

from polyglot.pipeline.building import build
from polyglot.pipeline.generating import generate
from tests.support.places import GAME, ROOT

OUTPUT = """\
Ember Sword: level 7, damage 12.5
  made of blade hilt
  moves with power 55: 2 4
"""


def test_the_three_programs_print_the_same(tmp_path):
    generate(GAME, tmp_path)
    build(GAME, tmp_path)
    result = subprocess.run([sys.executable, ROOT / "examples/demo/run.py", tmp_path], capture_output=True, text=True)
    assert result.stdout == "".join(f"\n{language}\n{OUTPUT}" for language in ("Python", "C#", "C++")), result.stderr
