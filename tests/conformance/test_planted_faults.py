"""A fault in any one language's generated reader is caught, and named by its path.

Each language's code comes from its own slightly wrong IR, but embeds the right schema, as if its generator had erred.
"""

from importlib import import_module

import pytest
from msgspec.structs import replace

from polyglot import ir
from polyglot.conformance.harness import conform
from polyglot.conformance.witnesses import LANGUAGES
from polyglot.files import write_files
from polyglot.project.loading import load_project, load_schema
from polyglot.targets.rendering import Job
from tests.support.small_projects import write_project

FIELDS = "{\n u32 Near\n u32 Far\n i16 Depth\n ptr Target Left\n ptr Target Right\n u8 Sound\n}\n"
DATA = {"Near": 1, "Far": 2, "Depth": -3, "Left": "targets/left", "Right": "targets/right", "Sound": 4}


def with_faults(struct):
    fields = {field.name: field for field in struct.fields}
    for one, other in (("Near", "Far"), ("Left", "Right")):
        first, second = fields[one], fields[other]
        fields[one], fields[other] = replace(first, offset=second.offset), replace(second, offset=first.offset)
    fields["Depth"] = replace(fields["Depth"], type=ir.ScalarType(ir.Scalar.U16))
    return replace(struct, fields=tuple(fields.values()))


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Each language has its faults in a struct of its own, so one compile of each is enough."""
    root = tmp_path_factory.mktemp("faults")
    objects = {f"probes/{language}": (f"{language}_probe", DATA) for language in LANGUAGES}
    objects |= {f"targets/{side}": ("Target", {}) for side in ("left", "right")}
    write_project(root, "Target {}\n" + "".join(f"{language}_probe {FIELDS}" for language in LANGUAGES), objects)

    project = load_project(root)
    schema = load_schema(project)
    for language in LANGUAGES:
        structs = tuple(with_faults(one) if one.name == f"{language}_probe" else one for one in schema.structs)
        job = Job(name=project.name, schema=replace(schema, structs=structs))
        vars(job)["encoded_schema"] = ir.encode_schema(schema)
        code = import_module(f"polyglot.targets.{language}").generate(job)
        write_files({root / "out" / language / name: text.encode() for name, text in code.items()}, durable=False)
    return conform(root, generated=root / "out", scripts=0)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("field", "right", "wrong"),
    [
        pytest.param("Near", "1", "2", id="wrong offset"),
        pytest.param("Depth", "-3", "65533", id="wrong sign"),
        pytest.param("Left", '"targets/left" (Target)', '"targets/right" (Target)', id="swapped pointer"),
    ],
)
def test_it_is_named_with_each_languages_value(language, field, right, wrong, report):
    (mismatch,) = (one for one in report.mismatches if (one.path, one.field) == (f"probes/{language}", field))
    assert {reader.split()[0] for reader in mismatch.wrong} == {language}
    assert {other: mismatch.values[f"{other} views"] for other in LANGUAGES} == {
        other: wrong if other == language else right for other in LANGUAGES
    }
    assert f"main.pkg: error: probes/{language}: {field}: the readers disagree" in str(report)


def test_nothing_else_is_blamed(report):
    assert not report.ok
    assert {mismatch.field for mismatch in report.mismatches} == {"Near", "Far", "Depth", "Left", "Right"}
