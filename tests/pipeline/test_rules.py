import re

import pytest

import polyglot
from tests.support.building import errors
from tests.support.places import GAME, ROOT
from tests.support.small_projects import write_project

SCHEMA = """
enum Rarity { Common, Rare }
flags Element { Fire, Ice }
Drop { f32 Chance }
Item rtti {
    i32 BasePrice
    ptr[] Item Parts
    Drop[] Drops
}
Weapon : Item {
    fixed Damage = 1.5
    Rarity Rarity = Rare
    Element Elements
    map<Rarity, u8?> Caps
    curve Falloff
    json Extra
}
"""
OBJECTS = {
    "gem": ("Item", {"BasePrice": 9}),
    "sword": (
        "Weapon",
        {"BasePrice": 5, "Parts": ["gem"], "Drops": [{"Chance": 2}], "Elements": "Ice", "Caps": {"Rare": None}},
    ),
}


def with_rule(folder, body, struct="Item", objects=OBJECTS, **files):
    plugin = f'import polyglot\n\n@polyglot.rule("{struct}")\ndef fair(item, context):\n    {body}\n'
    return write_project(folder, SCHEMA, objects, 'plugins = ["rules.py"]', {"rules.py": plugin, **files})


def test_a_rule_follows_pointers_and_reports_at_a_field(tmp_path):
    body = """if item.base_price < sum(part.base_price for part in item.parts):
        context.error(item, "too cheap", "base_price")
        context.warning(item.drops[0], "odd", "chance")"""
    assert errors(with_rule(tmp_path, body)) == [
        "sword.json:1:42: BasePrice: too cheap",
        "sword.json:1:84: Drops[0].Chance: odd",
    ]
    assert polyglot.build(tmp_path, packages={"main": ["gem"]}).warnings == ()


def test_what_a_rule_sees(tmp_path):
    seen = "item.damage, item.rarity, item.elements, dict(item.caps), item.falloff, item.extra, context.type_of(item)"
    more = "item.parts[0] == context.find('gem'), context.find('x'), list(map(context.path_of, context.all('Item')))"
    (warning,) = polyglot.check(with_rule(tmp_path, f"context.warning(item, str([{seen}, {more}]))", "Weapon"))
    assert warning.message == (
        "[Decimal('1.5'), 'Rare', frozenset({'Ice'}), {'Rare': None}, (), None, 'Weapon', True, None, ['gem', 'sword']]"
    )


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("1 / 0", "rules.py:5:5: the rule 'fair' failed on 'gem': ZeroDivisionError"),
        ("item.base_prize", "rules.py:5:5: the rule 'fair' failed on 'gem': AttributeError: Item has no field"),
        ("item.base_price = 1", "rules.py:5:5: the rule 'fair' failed on 'gem': AttributeError: cannot set"),
        ("raise SystemExit(0)", "rules.py:5:5: the rule 'fair' failed on 'gem': SystemExit"),
        ("return False", "rules.py:3:1: the rule 'fair' returns a value"),
        ("if", "rules.py:5:7: this plugin failed: SyntaxError"),
        ("pass\nimport no_such_module", "rules.py:6:1: this plugin failed: ModuleNotFoundError"),
        ("pass\npolyglot.rule('Itme')(fair)", "rules.py:6:1: unknown type 'Itme'; did you mean 'Item'?"),
    ],
)
def test_a_faulty_plugin_is_named_by_its_line(tmp_path, body, expected):
    (found,) = errors(with_rule(tmp_path, body))
    assert found.startswith(expected)


def test_a_rule_is_not_misled_by_a_value_that_is_already_reported(tmp_path):
    objects = {"a": ("Item", {"Parts": ["gone"]}), "b": ("Item", {"BasePrice": "1"})}
    found = errors(with_rule(tmp_path, "[part.parts for part in item.parts] or 1 / item.base_price", objects=objects))
    assert [error.split(": ")[1] for error in found] == ["Parts[0]", "BasePrice"]


def test_a_wrong_value_that_stops_a_rule_is_reported_even_if_not_packaged(tmp_path):
    with_rule(tmp_path, "context.find('b').base_price", objects={"a": ("Item", {}), "b": ("Item", {"BasePrice": "1"})})
    assert errors(tmp_path, packages={"main": ["a"]})[0].startswith("b.json:1:40: BasePrice: expected")


def test_a_module_beside_a_plugin_is_read_afresh(tmp_path):
    for limit in "12":
        body = "context.warning(item, limits.LIMIT)\nimport limits"
        with_rule(tmp_path, body, "Weapon", **{"limits.py": f"LIMIT = '{limit}'"})
        assert [one.message for one in polyglot.check(tmp_path)] == [limit]


def test_the_rule_in_the_manual(tmp_path):
    folder = GAME.copy(tmp_path / "game")
    (folder / "rules.py").write_text(re.findall(r"```python\n(.*?)```", (ROOT / "docs/data.md").read_text(), re.S)[0])
    manifest = folder / "polyglot.toml"
    manifest.write_text(manifest.read_text().replace("plugins = [", 'plugins = ["rules.py", '))
    assert polyglot.check(folder) == ()
    sword = folder / "data/objs/items/sword.json"
    sword.write_text(sword.read_text().replace('"Price": 1200', '"Price": 1'))
    assert ["Price: its parts sell for" in error for error in errors(folder)] == [True]
