"""Packages whose checksum is right and whose content is not."""

import struct
from random import Random

import pytest

from polyglot.runtime.api import Converter, PackageError, Reason
from polyglot.runtime.container import Kind
from polyglot.runtime.image import read_image, seal
from tests.support.places import EVERY_TYPE, GAME
from tests.support.python_bindings import built, built_from

SCHEMA = """
enum Gaps : u8 { A, B = 5 }
flags Bits : u8 { A = 1, B = 4 }
Base { i32 Value }
Derived : Base { i64 More }
Row
{
    [key] string Id
    [index] i32 Order
    bool Flag
    Gaps Gaps
    Bits Bits
    type<Derived> Kind
    string Text
    string Blank
    i32[] Numbers
    Base? Boxed
    map<i32, u8> ByNumber
    map<name, u8> ByName
    ptr! Base Sure
    ptr Row Next
}
"""
ROWS = 5000
"""More than one block."""


@pytest.fixture(scope="module")
def sample():
    row = {"Text": "été", "Numbers": [1, 2], "Boxed": {}, "Sure": "derived", "Next": "r0"}
    row |= {"ByNumber": {"-1": 0, "1": 0}, "ByName": {"same head a": 0, "Same Head B": 0}}
    rows = [row | {"Id": f"r{number}", "Order": -number} for number in range(ROWS)]
    return built_from(SCHEMA, {"base": ("Base", {}), "derived": ("Derived", {})}, {"Row": rows})


class Forgery:
    def __init__(self, package):
        self.data = bytearray(package)
        self.image = read_image(package)

    def field(self, name, row=ROWS - 1):
        schema = self.image.schema
        return self.start("Row") + row * schema.struct["Row"].size + schema.field("Row", name).offset

    def start(self, name):
        return self.image.section(Kind.OBJECTS, self.image.schema.struct[name].id).position

    def section(self, kind, id_=0):
        return self.image.section(kind, id_).position

    def target(self, span):
        return span + struct.unpack_from("<i", self.data, span)[0]

    def put(self, position, layout, *values):
        struct.pack_into("<" + layout, self.data, position, *values)

    def add(self, position, *amounts):
        before = struct.unpack_from(f"<{len(amounts)}i", self.data, position)
        self.put(position, f"{len(amounts)}i", *map(sum, zip(before, amounts, strict=True)))

    def aim(self, pointer, target):
        self.put(pointer, "i", target - pointer - 1)

    def full_tag(self):
        return next(at for at in range(self.section(Kind.HASH_TAGS, 1), len(self.data)) if self.data[at])

    def second_name(self):
        return self.target(self.target(self.field("ByName")) + 12)


FAULTS = [
    (r"Row\.Flag holds a value.*element 4999", lambda f: f.put(f.field("Flag"), "B", 2)),
    (r"Row\.Gaps holds a value", lambda f: f.put(f.field("Gaps"), "B", 3)),
    (r"Row\.Bits holds a value", lambda f: f.put(f.field("Bits"), "B", 2)),
    (r"Row\.Kind holds a value", lambda f: f.put(f.field("Kind"), "H", 0)),
    (r"Derived holds a value", lambda f: f.put(f.start("Derived"), "H", 0)),
    (r"Row\.Boxed\[\] holds a value", lambda f: f.put(f.target(f.field("Boxed")), "H", 1)),
    (r"Row\.Text starts inside a character", lambda f: f.add(f.field("Text"), 1, -1)),
    (r"Row\.Text is not followed by a zero", lambda f: f.add(f.field("Text"), 0, -2)),
    (r"Row\.Text leaves the text", lambda f: f.put(f.field("Text") + 4, "I", 2**32 - 1)),
    (r"Row\.Text leaves the text", lambda f: f.put(f.field("Text"), "i", -(2**31))),
    (r"Row\.Blank has an offset", lambda f: f.put(f.field("Blank"), "i", 4)),
    (r"not UTF-8", lambda f: f.put(f.target(f.field("Text")), "3s", b"\xed\xa0\x80")),
    (r"Row\.Numbers is not the next array", lambda f: f.add(f.field("Numbers"), -4)),
    (r"Row\.Numbers has arrays that do not cover", lambda f: f.add(f.field("Numbers"), 0, -1)),
    (r"Row\.Numbers has arrays that do not cover", lambda f: f.add(f.field("Numbers", 0), 0, 2**30)),
    (r"Row\.Boxed is an optional with several", lambda f: f.add(f.field("Boxed"), 0, 1)),
    (r"Row\.ByNumber\[\]\.key is not above", lambda f: f.put(f.target(f.field("ByNumber")), "i", 1)),
    (r"Row\.ByName\[\]\.key is not above", lambda f: f.put(f.second_name() + 10, "c", b"A")),
    (r"Row\.ByName\[\]\.key is not above", lambda f: f.put(f.second_name(), "c", b"r")),
    (r"Row\.Sure does not point", lambda f: f.put(f.field("Sure"), "i", 0)),
    (r"Row\.Sure does not point", lambda f: f.aim(f.field("Sure"), f.start("Derived") + 8)),
    (r"Row\.Sure does not point", lambda f: f.aim(f.field("Sure"), f.start("Derived") + 1)),
    (r"Row\.Sure does not point", lambda f: f.aim(f.field("Sure"), f.start("Row"))),
    (r"Row\.Next does not point", lambda f: f.add(f.field("Next"), 4)),
    (r"Row\.Next does not point", lambda f: f.add(f.field("Next"), ROWS * f.image.schema.struct["Row"].size)),
    (r"paths do not point at objects in order", lambda f: f.aim(f.section(Kind.PATHS) + 8, f.start("Derived"))),
    (r"two paths", lambda f: f.aim(f.section(Kind.PATHS) + 20, f.start("Row"))),
    (r"has no path", lambda f: f.add(f.section(Kind.RUNS) + 12, -1)),
    (r"run 0 does not fit", lambda f: f.add(f.section(Kind.RUNS) + 12, 1)),
    (r"run 0 has no way to name", lambda f: f.put(f.section(Kind.RUNS) + 16, "I", 2**32 - 1)),
    (r"sorted does not point", lambda f: f.aim(f.section(Kind.SORTED, 1), f.start("Base"))),
    (r"sorted does not point", lambda f: f.put(f.section(Kind.SORTED, 1), "i", 0)),
    (r"tags differ", lambda f: f.put(f.full_tag(), "B", 0)),
]


@pytest.mark.parametrize(("message", "forge"), FAULTS)
def test_each_rule(sample, message, forge):
    module, package = sample
    forgery = Forgery(package)
    forge(forgery)
    seal(forgery.data)
    with pytest.raises(PackageError, match=message) as caught:
        module.open(forgery.data)
    assert caught.value.reason is Reason.DAMAGED


def test_the_package_that_is_forged_is_sound(sample):
    module, package = sample
    assert module.open(package).row_by_id("r4999").by_name["SAME HEAD B"] == 0


def test_strings_that_add_up_to_too_much():
    module, package = built_from("Row { string Text }", tables={"Row": [{"Text": "x" * 100_000}] + [{}] * 1000})
    forgery = Forgery(package)
    text = forgery.target(forgery.field("Text", 0))
    for row in range(1, 1001):
        forgery.put(forgery.field("Text", row), "iI", text - forgery.field("Text", row), 100_000)
    seal(forgery.data)
    with pytest.raises(PackageError, match="add up"):
        module.open(forgery.data)


@pytest.mark.parametrize("project", [GAME, EVERY_TYPE], ids=["game", "every-type"])
def test_whatever_opens_can_be_read(project):
    module, package = built(project)
    random, first = Random(1), read_image(package).sections[0].position
    opened = 0
    for _ in range(600):
        data = bytearray(package)
        at = random.randrange(first, len(data))
        data[at] = random.choice([0, 1, 0x80, 0xFF, (data[at] + random.choice([-8, -4, -1, 1, 4, 8])) % 256])
        seal(data)
        try:
            forged = module.open(data)
        except PackageError as error:
            assert error.reason is Reason.DAMAGED
            continue
        opened += 1
        converter = Converter()
        for kind in module.views.by_id:
            for view in forged.all(kind):
                converter.convert(view)
                forged.find(kind, forged.path_of(view))
    assert 100 < opened < 500
