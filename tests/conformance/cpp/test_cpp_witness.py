"""The compiled driver: its verdicts, its crashes, and the compiler that makes it."""

import sys
from collections import Counter
from contextlib import closing
from random import Random

import pytest

from polyglot import ir
from polyglot.conformance.comparison import compare
from polyglot.conformance.cpp.toolchain import Toolchain, compile_program, find_toolchain
from polyglot.conformance.cpp.witness import create
from polyglot.conformance.readings import dataset_readings
from polyglot.conformance.witness import Find, Form, Load, MapGet
from polyglot.diagnostics import InputError
from polyglot.pipeline.building import build
from polyglot.runtime.container import HEADER
from polyglot.runtime.errors import PackageError
from polyglot.runtime.image import KnownSchema, directory_position, read_image, seal
from polyglot.runtime.opening import open_image, open_stored
from polyglot.targets.rendering import Job
from tests.support.cpp_programs import CHECKED, generated, strict
from tests.support.places import EVERY_TYPE
from tests.support.small_projects import write_project

FORGERIES = 600


@pytest.fixture(scope="module")
def every_type(tmp_path_factory):
    return build(EVERY_TYPE, tmp_path_factory.mktemp("every-type"))


@pytest.fixture(scope="module", params=CHECKED)
def witness(request, every_type, tmp_path_factory):
    job = Job(name="EveryType", schema=every_type.schema)
    with closing(create(job, generated(job, tmp_path_factory.mktemp("headers")), strict(request.param))) as made:
        yield made


def test_views_objects_and_answers_are_those_of_the_data(witness, every_type):
    expected = dataset_readings(every_type.schema, every_type.datasets["main"])
    outcome = compare(every_type.schema, [witness], Load(every_type.files["main"]), expected)
    assert outcome.ok and outcome.objects == len(expected), str(outcome)


def forgery(package, image, random):
    """One changed byte, with a fingerprint and checksum to match. Every section is as likely, however small."""
    schema_size = len(image.encoded_schema)
    places = [range(one.position, one.position + one.size) for one in image.sections if one.size]
    places += [range(HEADER.size, HEADER.size + schema_size)] * 20
    places += [range(directory_position(schema_size), image.sections[0].position)] * 20
    data, at = bytearray(package), random.choice(random.choice(places))
    data[at] = (
        random.choice([0, 1, data[at] + 1, data[at] - 1, data[at] + 4, data[at] - 8, random.randrange(256)]) % 256
    )
    data[24:32] = ir.fingerprint(bytes(data[HEADER.size : HEADER.size + schema_size])).to_bytes(8, "little")
    seal(data)
    return data, at


def python_verdict(data, known):
    try:
        image = open_stored(data, known=known, groups=())
        open_image(data, schema=known.schema, encoded_schema=known.encoded, trusted=True)
    except PackageError as error:
        return str(error.reason)
    return "ok" if image.encoded_schema == known.encoded else "converted"


def test_forged_packages_get_python_s_verdict_and_those_that_open_can_be_read(witness, every_type, tmp_path):
    package = every_type.packages["main"]
    image, random, verdicts = read_image(package), Random(1), Counter()
    known = KnownSchema(image.encoded_schema, every_type.schema)
    for number in range(FORGERIES):
        data, at = forgery(package, image, random)
        load = Load(tmp_path / f"{number % 2}.pkg")  # The driver still maps the one before.
        load.package.write_bytes(data)
        reason, message = witness.verdict(load)
        expected = python_verdict(data, known)
        assert reason == expected.replace("converted", "ok"), f"byte {at} set to {data[at]}: {message}"
        verdicts[expected] += 1
        if reason == "ok":
            assert len(list(witness.read(load, Form.OBJECT))) == len(list(witness.read(load, Form.VIEW)))
    assert min(verdicts["ok"], verdicts["damaged"], verdicts["converted"]) > FORGERIES // 50


def test_a_crash_names_the_object_or_question_and_the_witness_goes_on(tmp_path):
    objects = {"a": ("Row", {}), "b": ("Row", {"Map": {"1": 2, "3": 4}}), "c": ("Row", {})}
    built = build(write_project(tmp_path, "Row { map<u8, u8> Map }", objects), tmp_path / "out")
    job, load = Job(name="Small", schema=built.schema), Load(built.files["main"])
    span = generated(job, tmp_path / "cpp") / "polyglot" / "detail" / "relative.hpp"
    fault = "const T* data() const noexcept { if (sizeof(T) == 2 && count_ == 2) __builtin_trap();"
    span.write_text(span.read_text().replace("const T* data() const noexcept {", fault))
    with closing(create(job, tmp_path / "cpp")) as witness:
        for form in Form:
            with pytest.raises(InputError, match=r"the C\+\+ reader crashed while reading b \("):
                witness.read(load, form)
        with pytest.raises(InputError, match=r"crashed while answering MapGet\(struct='Row', path='b'"):
            witness.answer(load, [Find("Row", "a"), MapGet("Row", "b", "Map", 1), Find("Row", "c")])
        assert witness.answer(load, [Find("Row", "c")]) == [["c", "Row"]]
        with pytest.raises(InputError, match="refuses this package: cannot read"):
            witness.read(Load(tmp_path / "absent.pkg"), Form.VIEW)


def test_a_missing_compiler_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("CXX", "no-such-compiler --flag")
    with pytest.raises(InputError, match="'no-such-compiler', which CXX names, was not found"):
        find_toolchain()
    monkeypatch.delenv("CXX")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"no C\+\+ compiler was found"):
        find_toolchain()


def test_a_program_is_compiled_again_only_if_its_input_changes(monkeypatch, tmp_path):
    monkeypatch.setenv("POLYGLOT_CACHE", str(tmp_path / "cache"))
    log, header = tmp_path / "log", tmp_path / "headers" / "value.hpp"
    header.parent.mkdir()
    logging = f"import subprocess, sys; open({str(log)!r}, 'a').write('x'); sys.exit(subprocess.call(sys.argv[1:]))"
    compiler = (sys.executable, "-c", logging, *find_toolchain().compiler)

    def runs_for(value, *flags):
        log.write_text("")
        header.write_text(f"#define VALUE {value}\n")
        source = '#include "value.hpp"\nint main() { return VALUE; }'
        assert compile_program({"main.cpp": source}, header.parent, Toolchain(compiler, flags)).is_file()
        return len(log.read_text())

    assert runs_for(0) == 2  # It is also asked for its version.
    assert [runs_for(0), runs_for(1), runs_for(1, "-O1"), runs_for(0)] == [0, 1, 1, 0]
    with pytest.raises(InputError, match=r"does not compile(.|\n)*undeclared_name"):
        runs_for("undeclared_name")
