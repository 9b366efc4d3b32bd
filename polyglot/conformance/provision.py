"""Gets compilers and runtimes from conda-forge, once, into the user's cache folder."""

import hashlib
import shutil
import sys
from pathlib import Path
lazy import asyncio

lazy import filelock

from polyglot.diagnostics import fail
from polyglot.files import user_cache


def provision(name: str, *specs: str) -> Path:
    """The prefix in which these conda specs are installed. Several processes may ask at once."""
    digest = hashlib.sha256("\n".join(specs).encode()).hexdigest()[:8]
    prefix = user_cache("tools") / f"{name}-{digest}"
    complete = prefix / ".complete"
    if complete.exists():
        return prefix
    wanted = " ".join(specs)
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(f"{prefix}.lock"):
            if not complete.exists():
                print(f"Installing {wanted} from conda-forge into {prefix}", file=sys.stderr)
                shutil.rmtree(prefix, ignore_errors=True)
                asyncio.run(_install(prefix, specs))
                complete.touch()
    except ImportError:
        fail(f"cannot get {wanted}: py-rattler is missing; install polyglot-schema[conform]")
    except Exception as error:  # py-rattler's errors have no common base.
        fail(f"cannot get {wanted} from conda-forge: {' '.join(str(error).split())}")
    return prefix


async def _install(prefix: Path, specs: tuple[str, ...]) -> None:
    from rattler import VirtualPackage, install, solve

    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=prefix, show_progress=sys.stderr.isatty())
