import subprocess
import sys

from tests.support.places import GAME


def test_a_project_with_its_own_editor_builds_without_the_browser_library():
    blocked = "import sys; sys.modules |= dict.fromkeys(['nicegui', 'fastapi', 'tomlkit'])"
    code = f"{blocked}; import polyglot; print(list(polyglot.build(sys.argv[1], cache=False).packages))"
    result = subprocess.run([sys.executable, "-c", code, GAME], capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("['main']\n", "")
