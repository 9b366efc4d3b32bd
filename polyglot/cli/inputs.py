import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import xxhash

from polyglot import __version__
from polyglot.cli import options
from polyglot.files import write_files
from polyglot.project.inputs import inputs

EXAMPLE = """\
polyglot inputs game
polyglot inputs game --schemas --depfile bindings.d --target bindings.stamp"""

_DEPFILE_ESCAPES = str.maketrans({" ": "\\ ", "#": "\\#", "$": "$$"})


def add_arguments(parser: ArgumentParser) -> None:
    options.add_project(parser)
    parser.add_argument("--schemas", action="store_true", help="only what generate reads")
    parser.add_argument("--packages-in", metavar="OUT", type=Path, help="also the packages in this folder")
    parser.add_argument("--depfile", metavar="FILE", type=Path, help="write them as a rule for Make or Ninja")
    parser.add_argument("--target", type=Path, help="the target of that rule")
    parser.add_argument("--digest", metavar="FILE", type=Path, help="keep a file that changes just when they do")


def run(arguments: Namespace) -> int:
    if (arguments.depfile is None) != (arguments.target is None):
        arguments.usage_error("--depfile and --target go together")
    paths = inputs(arguments.project, schemas_only=arguments.schemas)
    if arguments.packages_in:
        paths += sorted(arguments.packages_in.absolute().glob("*.pkg"))
    if arguments.depfile:
        target, *words = (path.as_posix().translate(_DEPFILE_ESCAPES) for path in (arguments.target, *paths))
        write_files({arguments.depfile: os.fsencode(" \\\n  ".join([f"{target}:", *words]) + "\n")}, durable=False)
    if arguments.digest:
        states = [(str(path), (state := path.stat()).st_size, state.st_mtime_ns) for path in paths if path.is_file()]
        digest = xxhash.xxh3_128_hexdigest(ascii((__version__, states)).encode())
        write_files({arguments.digest: f"{digest}\n".encode()}, durable=False)
    if not (arguments.depfile or arguments.digest):
        sys.stdout.buffer.writelines(os.fsencode(path) + b"\n" for path in paths)
    return 0
