"""Damages one text file of the sample project, and builds it. The outcome must be an error, or a sound package."""

import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

import polyglot
from fuzz.sample import PROJECT
from polyglot.runtime.opening import open_stored

FILES = {
    "schema": ("schemas/sample.typedef",),
    "json": ("data/objs/values.json", "data/objs/containers.json", "data/objs/world.json"),
    "csv": ("data/rows.csv", "data/numbers.csv"),
    "toml": ("polyglot.toml",),
}
"""Each target, and the files that it damages."""

_PIECES = (
    *"\"'{}[]<>(),;:=#*?!|\\\n\r\t\0 -.\ufeff\U0010ffff",
    *("//", "/*", '""', "[]", "{}", "null", "true", "nan", "0", "-1", "1e999", "0x", "9" * 30, "9" * 5000, "\\ud800"),
    *("[" * 2000, '{"a":' * 2000, "(" * 2000, "{row}", "{Id}", "ptr ", "model ", "[key] ", "\\u0000", "x" * 300),
)
_TEXTS = st.sampled_from(_PIECES).map(str.encode) | st.text(max_size=4).map(str.encode) | st.binary(max_size=2)
_BATCH = 25


def explore(target: str, failures: Path, *, first_seed: int, seconds: int = 0, runs: int = -1) -> tuple[int, int]:
    """How many projects were tried, and how many were built. Raises on the smallest failure that it can find.

    The damaged file is then in `failures`.
    """
    tried = built = 0
    deadline = time.monotonic() + seconds
    with TemporaryDirectory() as scratch:
        project = Path(shutil.copytree(PROJECT, Path(scratch, "project")))

        def attempt(name: str, data: st.DataObject) -> None:
            nonlocal tried, built
            sound = (PROJECT / name).read_bytes()
            (project / name).write_bytes(_damaged(sound, data))
            tried += 1
            try:
                built += builds(project)
            except Exception:
                failures.mkdir(parents=True, exist_ok=True)
                shutil.copy(project / name, failures)
                raise
            finally:
                (project / name).write_bytes(sound)

        while (runs < 0 or tried < runs) and (not seconds or time.monotonic() < deadline):
            count = _BATCH if runs < 0 else min(_BATCH, runs - tried)
            configured = settings(
                max_examples=count, deadline=None, database=None, suppress_health_check=list(HealthCheck)
            )
            test = given(st.sampled_from(FILES[target]), st.data())(attempt)
            seed(f"{first_seed}/{tried}")(configured(test))()
    return tried, built


def builds(project: Path) -> bool:
    try:
        result = polyglot.build(project, cache=False)
    except polyglot.InputError as error:
        assert all(diagnostic.render() for diagnostic in error.diagnostics)
        return False
    for package in result.packages.values():
        open_stored(package)
    return True


def _damaged(content: bytes, data: st.DataObject) -> bytes:
    # Hypothesis favours small integers, which would put most damage in the first line.
    random = data.draw(st.randoms(use_true_random=True))
    for _ in range(data.draw(st.integers(1, 3))):
        at, source = random.randrange(len(content) + 1), random.randrange(len(content) + 1)
        piece = data.draw(_TEXTS | st.just(content[source : source + random.randrange(12)]))
        content = content[:at] + piece + content[at + random.choice((0, 0, 1, 1, 3, 9)) :]
    return content
