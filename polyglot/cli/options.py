"""Arguments that several commands take."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from polyglot.cli.output import FORMATS


def add_project(parser: ArgumentParser) -> None:
    """`project` and `format`."""
    parser.add_argument("project", metavar="DIR", nargs="?", type=Path, default=Path(), help="the project's folder")
    parser.add_argument("--format", choices=FORMATS, default="text", help="how to print errors and warnings")


def add_groups(parser: ArgumentParser) -> None:
    """`groups`."""
    parser.add_argument(
        "--group",
        dest="groups",
        metavar="NAME",
        action="extend",
        type=comma_list,
        default=[],
        help="include what is marked with this group; may be repeated",
    )


def add_allow_stale(parser: ArgumentParser) -> None:
    """`allow_stale`."""
    parser.add_argument(
        "--allow-stale",
        action="store_true",
        help="for old Putki data: unknown fields and dangling nullable pointers are only warnings",
    )


def add_packages(parser: ArgumentParser) -> None:
    """`packages`: pairs of a name and its roots."""
    parser.add_argument(
        "--package",
        dest="packages",
        metavar="NAME=ROOT,ROOT",
        action="append",
        type=_package,
        default=[],
        help="this package in place of the project's own; may be repeated",
    )


def add_config(parser: ArgumentParser) -> None:
    """`config`."""
    parser.add_argument("--config", metavar="NAME", default="Default", help="the configuration for build steps")


def add_workings(parser: ArgumentParser) -> None:
    """For `workings`: the options that make no difference to the result."""
    caching = parser.add_mutually_exclusive_group()
    caching.add_argument("--cache", metavar="DIR", type=Path, default=True, help="keep the build cache in this folder")
    caching.add_argument("--no-cache", dest="cache", action="store_const", const=False, help="use no build cache")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run build steps on this Dask cluster")


def workings(arguments: Namespace) -> dict[str, Any]:
    return {"cache": arguments.cache, "scheduler": arguments.scheduler}


def comma_list(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def _package(text: str) -> tuple[str, list[str]]:
    name, _, roots = text.partition("=")
    if not name.strip() or not comma_list(roots):
        raise ArgumentTypeError(f"'{text}' is not NAME=ROOT,ROOT")
    return name.strip(), comma_list(roots)
