"""Reads and writes PO and XLIFF 1.2 files, through translate-toolkit."""

import re
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from msgspec import Struct

from polyglot.diagnostics import InputError, Location, Report, fail
from polyglot.sources.locating import not_utf8
from polyglot.sources.translations.catalog import Translation
from polyglot.sources.translations.units import Unit

PO_SUFFIXES = (".po", ".pot")
XLIFF_SUFFIXES = (".xlf", ".xliff")

_XLIFF = "urn:oasis:names:tc:xliff:document:1.2"
_EMPTY_XLIFF = (
    f'<xliff xmlns="{_XLIFF}" version="1.2"><file original="loctext" datatype="plaintext"><body/></file></xliff>'
)
_PO_HEADER = """\
msgid ""
msgstr ""
"Project-Id-Version: {name}\\n"
"Language: {locale}\\n"
"MIME-Version: 1.0\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"Content-Transfer-Encoding: 8bit\\n"
"""
_NEEDS_REVIEW = ("needs-review", "needs-adaptation", "needs-l10n")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Exchange(Struct, frozen=True):
    """What a file holds. Units with no translation are among the entries."""

    locale: str | None
    entries: dict[Unit, Translation]


def is_xliff(path: Path) -> bool:
    if path.suffix.lower() not in PO_SUFFIXES + XLIFF_SUFFIXES:
        fail("a file of translations ends in .po, .pot, .xlf or .xliff", Location(str(path)))
    return path.suffix.lower() in XLIFF_SUFFIXES


def as_in_xml(text: str) -> str:
    """XML cannot hold most control characters."""
    return _NOT_IN_XML.sub("", text)


def read_exchange(path: Path) -> Exchange:
    store, report = _parsed(path), Report()
    entries: dict[Unit, Translation] = {}
    for unit, entry in _xliff_entries(store, path, report) if is_xliff(path) else _po_entries(store):
        earlier = entries.get(unit)
        if earlier and earlier.text and entry.text and earlier.text != entry.text:
            report.error(f"'{unit.context}' is translated twice, in different ways", Location(str(path)))
        if entry.text or not earlier:
            entries[unit] = entry
    report.raise_if_failed()
    return Exchange(store.gettargetlanguage() or None, entries)


def po_bytes(entries: Mapping[Unit, Translation], name: str, locale: str, *, into: Path | None = None) -> bytes:
    """With `into`, that file's other entries and all its comments are kept."""
    header = _PO_HEADER.format(name=name, locale=locale).encode()
    store = _parsed(into) if into else _stores()[0].parsestring(header)
    present = {_po_unit(one): one for one in store.units if not one.isheader() and not one.isobsolete()}
    for unit, entry in entries.items():
        if (one := present.get(unit)) is None:
            one = store.addsourceunit(unit.source)
            one.setcontext(unit.context)
        one.target = entry.text
        one.markfuzzy(entry.fuzzy)
        if entry.note:
            one.addnote(entry.note, origin="developer")
    return bytes(store)


def xliff_bytes(entries: Mapping[Unit, Translation], source_locale: str, locale: str) -> bytes:
    store = _stores()[1].parsestring(_EMPTY_XLIFF.encode())
    store.setsourcelanguage(source_locale)
    store.settargetlanguage(locale)
    for unit, entry in entries.items():
        one = store.UnitClass(as_in_xml(unit.source), namespace=_XLIFF)
        store.addunit(one)
        one.xmlelement.set("id", as_in_xml(unit.context))
        if entry.text:
            one.target = as_in_xml(entry.text)
        if entry.text and entry.fuzzy:
            one.markapproved(False)
            one.xmlelement.find("{*}target").set("state", "needs-review-translation")
        if entry.note:
            one.addnote(as_in_xml(entry.note), origin="developer")
    # The toolkit leaves a declaration of XLIFF 1.1 on each unit. It brings lxml with it.
    import_module("lxml.etree").cleanup_namespaces(store.document)
    return bytes(store)


def _stores() -> tuple[Any, Any]:
    try:
        from translate.storage import pypo, xliff
    except ImportError:
        fail("translations need translate-toolkit: pip install 'polyglot-schema[locale]'")
    return pypo.pofile, xliff.xlifffile


def _parsed(path: Path) -> Any:
    kind = "XLIFF 1.2" if is_xliff(path) else "PO"
    store = _stores()[is_xliff(path)]
    try:
        data = path.read_bytes()
        if not is_xliff(path):
            # The toolkit would read other bytes as Latin-1, and say nothing.
            data.decode("utf-8-sig")
        return store.parsestring(data)
    except OSError as error:
        fail(f"cannot read this file: {error.strerror}", Location(str(path)))
    except UnicodeDecodeError as error:
        raise InputError([not_utf8(str(path), error)]) from None
    except (ValueError, SyntaxError, LookupError, StopIteration, AssertionError) as error:
        line = re.search(r"line ([0-9]+)", str(error))
        cause = f": {error}" if str(error) else ""
        fail(f"this is not a valid {kind} file{cause}", Location(str(path), int(line[1]) if line else 0))


def _po_unit(one: Any) -> Unit:
    return Unit(one.getcontext(), str(one.source))


def _po_entries(store: Any) -> Iterator[tuple[Unit, Translation]]:
    for one in store.units:
        if not one.isheader() and not one.isobsolete() and one.source:
            yield _po_unit(one), Translation(str(one.target or ""), one.isfuzzy())


def _xliff_entries(store: Any, path: Path, report: Report) -> Iterator[tuple[Unit, Translation]]:
    if store.document.getroot().get("version", "").startswith("2"):
        fail("this file is XLIFF 2; save it as XLIFF 1.2", Location(str(path)))
    for element in (one.xmlelement for one in store.units):
        source, target = element.find("{*}source"), element.find("{*}target")
        if source is None:
            report.error("this unit has no source", Location(str(path), element.sourceline))
            continue
        # The toolkit folds white space where a tool has dropped xml:space, and calls all that is not approved fuzzy.
        text, state = ("", "") if target is None else ("".join(target.itertext()), target.get("state", ""))
        yield (
            Unit(element.get("id", ""), "".join(source.itertext())),
            Translation(text, state.startswith(_NEEDS_REVIEW)),
        )
