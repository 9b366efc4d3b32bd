"""Which object a pointer's text stands for."""

from tests.support.building import built, errors
from tests.support.small_projects import write_project

SCHEMA = """
Reward {}
Item : Reward { [key] string Id }
Spell : Reward { [key] i32 Number }
Quest { ptr[] Reward Rewards }
"""


def project(folder, rewards, **more):
    objects = {
        "sword": ("Quest", {"Rewards": rewards}),
        "items/a": ("Item", {"Id": "sword"}),
        "spells/a": ("Spell", {"Number": 7}),
    }
    return write_project(folder, SCHEMA, objects | more)


def test_keys_of_subtypes_win_over_a_path_of_the_wrong_type(tmp_path):
    objects = built(project(tmp_path, ["sword", 7, "items/a", None]))
    assert objects["sword"]["Rewards"] == ["items/a", "spells/a", "items/a", None]


def test_a_key_of_two_subtypes_is_refused(tmp_path):
    [message] = errors(project(tmp_path, ["7"], other=("Item", {"Id": "7"})))
    assert message.endswith("'7' is both the key of 'other' and the key of 'spells/a'")
