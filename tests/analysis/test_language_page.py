import re

import pytest

from polyglot.analysis.attributes import SPECS
from polyglot.analysis.compiler import compile_schema
from polyglot.analysis.resolving import BUILT_IN
from polyglot.syntax.formatting import format_schema
from tests.support.places import ROOT

PAGE = (ROOT / "docs" / "language.md").read_text("utf-8")


@pytest.mark.parametrize("sample", re.findall(r"```typedef\n(.*?)```", PAGE, re.DOTALL), ids=lambda text: text[:20])
def test_each_sample_compiles_and_is_formatted(sample):
    schema = compile_schema({"sample.typedef": sample})
    assert schema.enums or schema.structs
    assert format_schema(sample) == sample


def test_every_type_and_attribute_is_documented():
    code = " ".join(re.findall(r"`([^`\n]+)`", PAGE + (ROOT / "docs" / "putki.md").read_text("utf-8")))
    names = {*BUILT_IN, *(name for specs in SPECS.values() for name in specs)}
    assert names - set(re.findall(r"[\w-]+", code)) == set()
