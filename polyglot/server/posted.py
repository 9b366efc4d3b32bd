"""Compiles posted schemas, as a process of its own: an `Order` comes on standard input, and a `Reply` goes out."""

import io
import sys
import zipfile
from contextlib import suppress

import msgspec
from msgspec import Struct

from polyglot.analysis.compiler import compile_schema
from polyglot.diagnostics import Diagnostic, InputError, Report
from polyglot.pipeline.generating import render
from polyglot.project.loading import select_groups
from polyglot.project.names import config_name_fault, project_name_fault
from polyglot.targets.rendering import Job

_MOST_MEMORY = 2 << 30
_MOST_DIAGNOSTICS = 1000


class Order(Struct, frozen=True):
    schemas: dict[str, str]
    groups: list[str]
    configs: list[str]
    putki: bool
    name: str = "Game"
    languages: list[str] = []
    runtime: bool = True


class Reply(Struct, frozen=True):
    ok: bool
    diagnostics: tuple[Diagnostic, ...]
    archive: bytes = b""


def fulfil(order: Order) -> Reply:
    report = Report()
    for fault in filter(None, [project_name_fault(order.name), *map(config_name_fault, order.configs)]):
        report.error(fault)
    sources = {label: text.removeprefix("\ufeff") for label, text in order.schemas.items()}
    archive = io.BytesIO()
    try:
        report.raise_if_failed()
        configs = list(dict.fromkeys(["Default", *order.configs]))
        whole = compile_schema(sources, putki=order.putki, configs=configs, report=report)
        job = Job(name=order.name, schema=select_groups(whole, order.groups), runtime=order.runtime)
        with zipfile.ZipFile(archive, "w") as files:
            for language in dict.fromkeys(order.languages):
                for name, text in render(language, job, whole).items():
                    # An entry made this way has no date, so equal orders give equal archives.
                    files.writestr(zipfile.ZipInfo(f"{language}/{name}"), text, zipfile.ZIP_DEFLATED)
    except InputError as error:
        return Reply(False, error.diagnostics[:_MOST_DIAGNOSTICS])
    return Reply(True, tuple(report.diagnostics[:_MOST_DIAGNOSTICS]), archive.getvalue())


def main() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    reply = fulfil(msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Order))
    sys.stdout.buffer.write(msgspec.msgpack.encode(reply))


if __name__ == "__main__":
    main()
