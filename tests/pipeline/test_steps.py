import io
import os
import shutil
import sys
import textwrap

import pytest
from PIL import Image

import polyglot
from polyglot.cli.main import main
from polyglot.pipeline.steps import helpers
from tests.support.building import built, errors
from tests.support.places import EVERY_TYPE, GAME
from tests.support.small_projects import write_project

SCHEMA = """
Node rtti {
    [key] string Id
    [range(0, 100)] i32 Value
    [build-config] i32 Size
    [no-in] string Note
    [no-out] ptr Node Source
    ptr Node Next
    ptr Leaf Leaf
    file Data
    [group(server)] ptr Leaf Secret
    [group(server)] file SecretData
}
Big : Node { f32 Weight }
Leaf { string Text; file Data }
Holder { [no-in] ptr! Leaf Leaf }
""".replace(";", "\n")
OBJECTS = {
    "a": ("Node", {"Id": "first", "Value": 1, "Next": "second", "SizeDefault": 4, "SizeMobile": 2}),
    "b": ("Big", {"Id": "second", "Value": 2, "Data": "b.txt"}),
}


def project(folder, steps, objects=OBJECTS, toml="", files=None, prelude=""):
    """`steps` has the body of a step for each type. The first body starts on line 6."""
    plugin = f"import polyglot\nfrom small_build import *\n{prelude}\n" + "".join(
        f'@polyglot.step("{struct}")\ndef on_{struct.lower()}(it, context):\n'
        f"{textwrap.indent(textwrap.dedent(body).strip(), '    ')}\n"
        for struct, body in steps.items()
    )
    files = {"steps.py": plugin, "data/res/b.txt": "bytes", **(files or {})}
    return write_project(folder, SCHEMA, objects, f'configs = ["Mobile"]\nplugins = ["steps.py"]\n{toml}', files)


def notes(folder, **options):
    return {path: data["Note"] for path, data in built(folder, **options).items() if "Note" in data}


@pytest.fixture
def runs(capsys, monkeypatch):
    """The paths that steps have printed since the last call. No helper process starts, whose prints would be missed."""
    monkeypatch.setattr(helpers, "PATIENCE", 1000)
    return lambda: sorted(capsys.readouterr().out.split())


def test_steps_run_for_subtypes_and_see_others_as_they_were_written(tmp_path):
    steps = {
        "Big": 'it.note += f" big {it.data.data}"',
        "Node": 'it.value += 10\nit.note = f"{context.path} {it.next and (type(it.next).__name__, it.next.value)}"',
    }
    assert notes(project(tmp_path, steps)) == {"a": "a ('Big', 2)", "b": "b None big b'bytes'"}
    assert [data["Value"] for data in built(tmp_path).values()] == [11, 12]


def test_what_a_context_reads(tmp_path):
    body = """
    import copy
    found = context.find("b"), context.find("b", Leaf), context.find("x"), context.find("a")
    assert found == (it.next, None, None, it) if it.next else True
    assert copy.copy(context.all(Big)[0]).value == 2 == copy.deepcopy(context.all("Node"))[1].value
    names = context.resource_names("**/*.txt")
    it.note = f"{[context.path_of(one) for one in context.all(Node)]} {names} {context.resource(names[1]).data}"
    context.warning("look")
    """
    project(tmp_path, {"Node": body}, files={"data/res/c/d.txt": "d", "data/res/.hidden.txt": ""})
    assert notes(tmp_path)["a"] == "['a', 'b'] ['b.txt', 'c/d.txt'] b'd'"
    assert [(one.message, one.location.file[-6:]) for one in polyglot.check(tmp_path)] == [
        ("look", "a.json"),
        ("look", "b.json"),
    ]


def test_configurations(tmp_path):
    project(tmp_path, {"Node": "it.note = f\"{context.config} {context.configured(it, 'size')}\""})
    assert [notes(tmp_path, config=config)["a"] for config in ("Default", "Mobile")] == ["Default 4", "Mobile 2"]
    assert errors(tmp_path, config="Mobil") == ["unknown configuration 'Mobil'; did you mean 'Mobile'?"]


def test_added_objects_go_through_their_own_steps(tmp_path):
    steps = {
        "Big": 'it.leaf = context.add("x", Leaf(text="new", data=context.add_resource("x.bin", b"abc")))',
        "Leaf": 'it.text += f" {context.path} {it.data and it.data.data}"',
        "Holder": "it.leaf = Leaf()",
    }
    objects = built(project(tmp_path, steps, OBJECTS | {"h": ("Holder", {})}))
    assert (objects["b"]["Leaf"], objects["b-x"]["Text"]) == ("b-x", "new b-x b'abc'")
    assert (objects["b-x"]["Data"]["path"], objects["b-x"]["Data"]["size"]) == ("b-x.bin", 3)
    assert (objects["h"], objects["h-Leaf"]["Text"]) == ({"Leaf": "h-Leaf"}, " h-Leaf None")
    assert list(built(tmp_path, packages={"main": ["b-x"]})) == ["b-x"]


def test_steps_run_only_for_what_is_reached_after_steps(tmp_path, runs):
    objects = {name: ("Node", {"Id": f"#{name}", "Next": "dropped", "Source": "source"}) for name in "ab"}
    objects |= {name: ("Node", {"Id": f"#{name}"}) for name in ("dropped", "source", "found")}
    cache = tmp_path / "cache"
    body = 'print(context.path)\nit.next = context.find("found") if context.path == "a" else None'
    assert list(built(project(tmp_path, {"Node": body}, objects), packages={"main": ["a"]}, cache=cache)) == [
        "a",
        "found",
    ]
    assert runs() == ["a", "found"]
    polyglot.check(tmp_path, cache=cache)
    assert runs() == ["b", "dropped", "source"]


def test_a_changed_key_moves_neither_pointers_nor_paths(tmp_path):
    table = '[[tables]]\nfile = "rows.csv"\ntype = "Node"'
    project(tmp_path, {"Node": "it.id = it.id.upper()"}, {}, table, {"rows.csv": "Id,Next\nx,y\ny,x\n"})
    objects = built(tmp_path)
    assert {path: (one["Id"], one["Next"]) for path, one in objects.items()} == {
        "rows/x": ("X", "rows/y"),
        "rows/y": ("Y", "rows/x"),
    }


def test_group_data_stays_in_its_group(tmp_path):
    body = """
    it.secret = context.add("hidden", Leaf(text="SECRET"))
    it.secret_data = context.add_resource("hidden.bin", b"SECRET")
    context.add("loose", Leaf(text="SECRET"))
    if context.path == "s":
        it.leaf = context.add("leaf", Leaf(text="SECRET", data=it.secret_data))
    """
    server = '{"type": "Node", "group": "server", "data": {}}'
    project(tmp_path, {"Node": body}, files={"data/objs/s.json": server})
    for packages in (None, {"main": ["**", "s-leaf"]}):
        client = polyglot.build(tmp_path, packages=packages).packages["main"]
        assert b"SECRET" not in client and b"hidden" not in client
    assert {"a-hidden", "s-leaf"} < built(tmp_path, groups=["server"]).keys()
    write_project(
        tmp_path, SCHEMA, {"c": ("Leaf", {"Data": "s-hidden.bin"})}, 'configs=["Mobile"]\nplugins=["steps.py"]'
    )
    (error,) = errors(tmp_path, polyglot.check)
    assert "the resource 's-hidden.bin' does not exist" in error


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("1 / 0", "steps.py:6:5: the step 'on_big' failed on 'b': ZeroDivisionError: division by zero"),
        ("raise SystemExit(3)", "steps.py:6:5: the step 'on_big' failed on 'b': SystemExit: 3"),
        ("it.valeu = 1", "steps.py:6:5: the step 'on_big' failed on 'b': AttributeError:"),
        ("it.value = 1.5", "steps.py:4:1: the step 'on_big' failed on 'b': Value: expected an int, found 1.5"),
        ("it.value = 2**40", "Value: 1099511627776 does not fit i32"),
        ("it.weight = 1e40", "Weight: 1e+40 is too large for f32"),
        ("it.next = Leaf()", "Next: expected a Node or a subtype, found a value of type Leaf"),
        ("it.data.data = b''", "Data: these bytes are not those of the resource"),
        ("context.resource(1)", "TypeError: expected a path or a name, found a value of type int"),
        ("return it", "it returns a value"),
        ("context.find('a').value = 5", "it changed 'a', but a step may change only its own object"),
        ("context.all(Node)[0].value = 5", "it changed 'a'"),
        ("context.resource('../../steps.py')", "must be a path within"),
        ("context.add('x', context.find('a'))", "this object is 'a' already"),
        ("context.add('x', Leaf()), context.add('x', Leaf())", "there is an object 'b-x' already"),
        ("context.add_resource('../x', b'')", "is not a plain tag"),
        ("it.next = Big(id=context.path)", "added objects have added others 8 times over"),
        ("it.value = 101", "b.json:1:51: Value: 101 is outside the range 0 to 100 (after build steps)"),
        ("it.id = 'first'", "the key 'first' is also that of 'a'"),
        ("it.next = Node(value=-1)", "(in 'b-Next', which a build step added)"),
    ],
)
def test_failures(tmp_path, body, expected):
    (error,) = errors(project(tmp_path, {"Big": body}))
    assert expected in error


def test_an_endless_loop_of_additions_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr("polyglot.pipeline.steps.workspace.MAX_ADDED", 50)
    (error,) = errors(project(tmp_path, {"Big": "for n in range(10**9): context.add(str(n), Leaf())"}))
    assert "at most 50 objects" in error


def test_checks_come_after_steps_and_wrong_values_before(tmp_path):
    objects = {"a": ("Node", {"Id": "x", "Value": 500, "Source": "b"}), "b": ("Node", {"Id": "y"})}
    project(tmp_path, {"Node": "it.value = it.source.value if it.source else 0"}, objects)
    assert built(tmp_path)["a"]["Value"] == 0
    (tmp_path / "data/objs/b.json").write_text('{"type": "Node", "data": {"Value": "x"}}')
    assert errors(tmp_path, packages={"main": ["a"]})[-1] == 'b.json:1:36: Value: expected a whole number, found "x"'
    (error,) = errors(project(tmp_path / "unset", {"Node": "pass"}, {"h": ("Holder", {})}))
    assert error.endswith("Leaf: it must point at a Leaf, but it is [no-in], and no build step has set it")


def test_every_type_survives_a_step(tmp_path):
    folder = shutil.copytree(EVERY_TYPE, tmp_path / "project")
    schema = polyglot.load_schema(polyglot.load_project(folder))
    expected = polyglot.build(folder).packages
    bases = [struct.name for struct in schema.structs if not struct.base]
    (folder / "steps.py").write_text(f"import polyglot\nfor name in {bases}:\n polyglot.step(name)(lambda *_: None)")
    settings = folder / "polyglot.toml"
    settings.write_text(f'plugins = ["steps.py"]\n{settings.read_text()}')
    with pytest.MonkeyPatch.context() as patch:
        # Equal objects are not sent back, so that the way back into columns would go untried.
        finish = "polyglot.pipeline.steps.workspace.Workspace.finish"
        patch.setattr(finish, lambda self: self.result.objects.update({self._job.path: self._encoded(self._job.path)}))
        result = polyglot.build(folder, cache=False)
    assert result.stepped and result.packages == expected
    assert not polyglot.build(folder).stepped


def test_only_steps_whose_inputs_or_code_changed_run_again(tmp_path, runs):
    body = "print(context.path)\nit.note = helper.MARK + str(it.next.value if it.next else it.data.data)"
    files = {"helper.py": "MARK = '1'", "rules.py": ""}
    project(tmp_path, {"Node": body}, prelude="import helper", files=files)
    settings = tmp_path / "polyglot.toml"
    settings.write_text(settings.read_text().replace('"steps.py"', '"steps.py", "rules.py"'))
    cache = tmp_path / "cache"

    def after(name, old, new):
        (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
        return list(notes(tmp_path, cache=cache).values()), runs()

    assert after("rules.py", "", "") == (["12", "1b'bytes'"], ["a", "b"])
    assert after("rules.py", "", "#") == (["12", "1b'bytes'"], [])
    assert after("data/res/b.txt", "bytes", "other") == (["12", "1b'other'"], ["b"])
    assert after("data/objs/a.json", '"Value": 1', '"Value": 3') == (["12", "1b'other'"], ["a"])
    assert after("data/objs/b.json", '"Value": 2', '"Value": 4') == (["14", "1b'other'"], ["a", "b"])
    assert after("helper.py", "1", "2") == (["24", "2b'other'"], ["a", "b"])
    moved = shutil.copytree(tmp_path, tmp_path.with_name(f"{tmp_path.name}-moved"))
    assert (notes(moved, cache=moved / "cache", config="Mobile")["a"], runs()) == ("24", [])
    for entry in cache.glob("entries/*/*"):
        entry.write_bytes(entry.read_bytes().replace(b"24", b"99")[:-1] + b"?")
    assert after("rules.py", "", "") == (["24", "2b'other'"], ["a", "b"])


@pytest.mark.parametrize(
    ("prelude", "body", "file"),
    [
        ("", "import helper\nit.note = helper.MARK", "helper.py"),
        ("lazy import helper", "it.note = helper.MARK", "helper.py"),
        ("", "from kit import part\nit.note = part.MARK", "kit/part.py"),
        ("sys.path.append(str(HERE / 'tools'))\nimport helper", "it.note = helper.MARK", "tools/helper.py"),
        ("MARK = (HERE / 'mark.txt').read_text()[-2]", "it.note = MARK", "mark.txt"),
        ("", "it.note = (HERE / 'mark.txt').read_text()[-2]", "mark.txt"),
    ],
)
def test_the_cache_sees_what_steps_import_or_open(tmp_path, monkeypatch, prelude, body, file):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    prelude = f"import pathlib, sys\nHERE = pathlib.Path(__file__).parent\n{prelude}"
    for mark in "12":
        project(tmp_path, {"Node": body}, prelude=prelude, files={file: f"MARK = '{mark}'"})
        assert notes(tmp_path, cache=tmp_path / "cache") == {"a": mark, "b": mark}


def test_scratch_files_and_libraries_leave_a_step_cached(tmp_path, runs):
    body = """
        print(context.path)
        with tempfile.TemporaryDirectory() as folder:
            Image.new("L", (3, 1)).save(f"{folder}/a.png")
            it.note = str(len(pathlib.Path(folder, "a.png").read_bytes()) + len(context.resource("b.txt").data))
    """
    project(tmp_path, {"Node": body}, prelude="import pathlib, tempfile\nfrom PIL import Image")
    assert (notes(tmp_path, cache=tmp_path / "cache"), runs()) == (
        notes(tmp_path, cache=tmp_path / "cache"),
        ["a", "b"],
    )
    assert runs() == []


def test_helper_processes_share_the_work_and_may_die(tmp_path, monkeypatch):
    monkeypatch.setattr(helpers, "PATIENCE", 0)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 3)
    body = f"""
    import os, pathlib, time
    folder = pathlib.Path({str(tmp_path)!r})
    if os.getpid() != {os.getpid()}:
        try:
            (folder / "died").touch(exist_ok=False)
            os._exit(1)
        except FileExistsError:
            print("noise")
            (folder / "helped").touch()
    for _ in range(1200):
        time.sleep(0.05 * (not (folder / "helped").exists()))
    it.note = context.resource("b.txt").data.decode()
    """
    objects = {f"n{n}": ("Node", {"Id": f"#{n}"}) for n in range(6)}
    assert list(notes(project(tmp_path, {"Node": body}, objects), cache=False).values()) == ["bytes"] * 6
    assert (tmp_path / "helped").exists()


def test_packages_from_python(tmp_path):
    prelude = """
@polyglot.packages
def one_each(context):
    paths = [context.path_of(node) for node in context.all("Node")]
    return {path: polyglot.PackageSpec(roots=(path,), depends=("b",) * (path != "b")) for path in paths}
"""
    result = polyglot.build(project(tmp_path, {}, prelude=prelude))
    assert result.depends == {"a": ("b",), "b": ()}
    project(tmp_path, {}, prelude=prelude.replace('("b",) * (path != "b")', "paths"))
    assert errors(tmp_path) == ["steps.py:4:1: a package depends on itself (a -> a)"]


def test_the_command_names_the_line_and_the_object(tmp_path, capsys):
    project(tmp_path, {"Node": "helper.boom()"}, prelude="import helper", files={"helper.py": "def boom():\n    [][0]"})
    assert main(["build", str(tmp_path), "--out", str(tmp_path / "out"), "--no-cache"]) == 1
    assert capsys.readouterr().err.replace(f"{tmp_path}{os.sep}", "").splitlines()[:2] == [
        "helper.py:2:5: error: the step 'on_node' failed on 'a': IndexError: list index out of range",
        "        [][0]",
    ]
    assert not (tmp_path / "out").exists()


def test_the_example_packs_its_pictures_into_an_atlas():
    result = polyglot.build(GAME, cache=False)
    sprites = polyglot.dump(result.packages["main"])["ui/atlas"]["data"]["Sprites"]
    page = Image.open(io.BytesIO(result.datasets["main"].resources["ui/atlas-page.png"]))
    files = sorted((GAME / "data/res/sprites").glob("*.png"))
    assert len(files) > 1 and list(sprites) == [file.stem for file in files]
    for file in files:
        x, y, width, height = sprites[file.stem].values()
        with Image.open(file) as picture:
            assert page.crop((x, y, x + width, y + height)).tobytes() == picture.convert("RGBA").tobytes()


def test_the_classes_can_be_written_for_type_checkers(tmp_path):
    polyglot.generate(project(tmp_path, {}), tmp_path / "out", languages=["steps"])
    assert "size_mobile: int" in (tmp_path / "out/steps/small_build/objects.py").read_text()
