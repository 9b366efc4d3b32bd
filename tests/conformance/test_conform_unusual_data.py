"""Sound data in any form that the builder accepts must raise no false alarm."""

import json

import pytest

from polyglot.conformance.harness import conform
from tests.support.small_projects import write_project

SCHEMA = """
enum Size { Small, [alias(Big)] Large }
flags Trait { Hot, Wet }
Spot { i32 X = 4\n i32 Y }
Row
{
    [key] i32 Id
    string Text = "none"
    f32 Weight = 2
    bool Done
    Size Size
    Trait Traits
    i32? Maybe = 7
    i32[] List
    Spot Spot
    json Extra
    ptr Row Next
    [group(server)] i32 Secret
}
Tree { Tree[] Children }
World model root { [strict] Room Hall\n map<string, Room> Rooms }
Room model { i32 Guests = 1 }
"""


def conforms(root, files, settings="", **options):
    report = conform(write_project(root, SCHEMA, toml=settings, files=files), languages=["python"], **options)
    assert report.ok, str(report)
    return report.objects


@pytest.mark.parametrize("path", ["rows/{Id}", "rows/{row}", "{Size}-{Id}/row"])
@pytest.mark.parametrize(
    "table",
    [
        '\ufeffid,TEXT,maybe\r\n01,"two\r\nlines",\r\n2.0, padded ,3\r\n',
        "Id;Weight;Done\n1;1,5;ja\n2;2.5;0\n",
        "Prices,,\nId,Text,Size\n1,a,big\n2,b,LARGE\n",
        "Id, Text\n1, a\n2, b\n",
        "Id,Text,Secret\n# a note,,\n1,,5\n,,\n2\n",
        'Id,Traits,List,Spot.Y,Extra,Next\n1,Hot|Wet,"1, 2",3,"{ ""a"": 1.50 }", 2\n2,Hot,5,,null,\n',
        "Id,Weight,Done\n1,1.00000005960464477539062500001,TRUE\n2,-0,x\n",
    ],
)
def test_tables(table, path, tmp_path):
    settings = f'[[tables]]\nfile = "rows.csv"\ntype = "Row"\npath = "{path}"\n'
    assert conforms(tmp_path, {"rows.csv": table}, settings) == 2


@pytest.mark.parametrize(
    ("text", "objects"),
    [
        ('// A note.\n{type: "row", data: {id: 1e2, Text: "a: // b, ]", /* c */ Size: 1, List: [1, 2.0,],},}', 1),
        ('{"type": "Row", "data": {"Weight": -0, "Extra": [-0, 1E3, 2.50], "Traits": "Hot, Wet", "Maybe": null}}', 1),
        ('{"type": "Row", "data": {"Next": {"type": "Row", "data": {"Id": 1, "Next": 0}}}}', 2),
        ('{"type": "Row", "data": {"Next": "#a"}, "aux": [{"ref": "#a", "type": "Row", "data": {"Id": 1}}]}', 2),
        ('{"type": "Row", "group": "server", "data": {}}', 0),
        ('{"type": "World", "data": {"Rooms": {"attic": {"Guests": 2}}}}', 3),
    ],
)
def test_object_files(text, objects, tmp_path):
    assert conforms(tmp_path, {"data/objs/one.json": text}) == objects


def test_arrays_nested_as_deeply_as_the_format_allows(tmp_path):
    tree = {}
    for _ in range(64):
        tree = {"Children": [tree]}
    assert conforms(tmp_path, {"data/objs/tree.json": json.dumps({"type": "Tree", "data": tree})}) == 1


def test_a_group_that_only_data_names(tmp_path):
    files = {"data/objs/one.json": '{"type": "Row", "group": "editor", "data": {}}'}
    assert conforms(tmp_path, files, groups=["editor"]) == 1
