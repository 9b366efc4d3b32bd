"""What a conformance run found, for people and for CI."""

from collections.abc import Mapping, Sequence
lazy from xml.etree import ElementTree

from msgspec import Struct, field

from polyglot.diagnostics import Diagnostic, Location

LANGUAGE_NAMES = {"python": "Python", "csharp": "C#", "cpp": "C++"}


class Mismatch(Struct, frozen=True):
    path: str
    """The object's path."""
    field: str
    """The field's path within it, such as `Parts[1].Level`, or what was asked."""
    values: Mapping[str, str]
    """What each reader gave, the expected value first."""
    wrong: Sequence[str]
    """The readers that gave another value, such as `cpp views`."""

    def diagnostic(self, package: str) -> Diagnostic:
        notes = tuple(
            Diagnostic("note", value + "  <- differs" * (reader in self.wrong), Location(f"    {reader}"))
            for reader, value in self.values.items()
        )
        return Diagnostic("error", f"{self.path}: {self.field}: the readers disagree", Location(package), notes=notes)


class Outcome(Struct, kw_only=True):
    """The comparison of one package."""

    package: str
    objects: int = 0
    fields: int = 0
    """The objects' fields, inherited ones included. An array, map or embedded struct counts as one."""
    questions: int = 0
    damaged_copies: int = 0
    failures: dict[str, int] = field(default_factory=dict)
    """For each reader that took part, how many objects or answers it had wrong."""
    mismatches: list[Mismatch] = field(default_factory=list)
    """The first few of each reader's failures, in detail."""
    notes: list[str] = field(default_factory=list)
    """Which checks took a sample, or covered only a part."""

    @property
    def ok(self) -> bool:
        return not any(self.failures.values())

    def diagnostics(self, reader: str | None = None) -> list[Diagnostic]:
        return [one.diagnostic(self.package) for one in self.mismatches if reader is None or reader in one.wrong]

    def summary(self) -> str:
        counts = f"{self.objects:,} objects, {self.questions:,} questions, {self.damaged_copies:,} damaged copies"
        failures = [f"{reader}: {count:,} wrong" for reader, count in self.failures.items() if count]
        return "\n  ".join([f"{self.package}: {counts}", *self.notes, *failures])

    def __str__(self) -> str:
        return "\n".join([*(diagnostic.render() for diagnostic in self.diagnostics()), self.summary()])


class ConformReport(Struct, frozen=True):
    languages: Sequence[str]
    outcomes: Sequence[Outcome]
    warnings: Sequence[Diagnostic] = ()
    """The build's."""

    @property
    def ok(self) -> bool:
        return all(outcome.ok for outcome in self.outcomes)

    @property
    def objects(self) -> int:
        return sum(outcome.objects for outcome in self.outcomes)

    @property
    def fields(self) -> int:
        return sum(outcome.fields for outcome in self.outcomes)

    @property
    def mismatches(self) -> list[Mismatch]:
        return [mismatch for outcome in self.outcomes for mismatch in outcome.mismatches]

    def diagnostics(self) -> list[Diagnostic]:
        return [*self.warnings, *(diagnostic for outcome in self.outcomes for diagnostic in outcome.diagnostics())]

    def summary(self) -> str:
        names = ", ".join(LANGUAGE_NAMES[language] for language in self.languages)
        counts = f"{self.fields} fields of {self.objects} objects"
        verdict = f"ok: {counts} read alike in {names}" if self.ok else f"failed: {counts} compared in {names}"
        return "\n".join([*(outcome.summary() for outcome in self.outcomes), verdict])

    def __str__(self) -> str:
        return "\n".join([*(diagnostic.render() for diagnostic in self.diagnostics()), self.summary()])

    def junit(self) -> bytes:
        """A suite for each package, with a case for each reader."""
        root = ElementTree.Element("testsuites", name="polyglot conform")
        for outcome in self.outcomes:
            suite = ElementTree.SubElement(root, "testsuite", name=outcome.package)
            for reader, count in outcome.failures.items():
                case = ElementTree.SubElement(suite, "testcase", classname=outcome.package, name=reader)
                if count:
                    failure = ElementTree.SubElement(case, "failure", message=f"{count} wrong")
                    failure.text = "\n".join(diagnostic.render() for diagnostic in outcome.diagnostics(reader))
            ElementTree.SubElement(suite, "system-out").text = outcome.summary()
        for element in (root, *root):
            element.set("tests", str(len(element.findall(".//testcase"))))
            element.set("failures", str(len(element.findall(".//failure"))))
        ElementTree.indent(root)
        document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
        return document
