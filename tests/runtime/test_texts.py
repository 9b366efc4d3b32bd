import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from polyglot.runtime.texts import TextIndex, Texts

STRINGS = st.lists(
    st.builds(lambda run, end: "x" * run + end, st.sampled_from([0, 7, 30, 31, 32, 64]), st.text("a\0é", max_size=2))
)
QUICK = settings(derandomize=True, deadline=None, max_examples=100)


@QUICK
@given(STRINGS, STRINGS, st.booleans())
def test_an_index_agrees_with_a_list_even_if_all_hashes_collide(keys, wanted, collide):
    ours, theirs = Texts.of(keys), Texts.of(wanted)
    if collide:
        ours.hashes[:] = theirs.hashes[:] = np.uint64(2**64 - 1)
    index = TextIndex(ours)
    assert index.firsts.tolist() == [keys.index(key) for key in keys]
    assert index.find(theirs).tolist() == [keys.index(key) if key in keys else -1 for key in wanted]


@QUICK
@given(STRINGS, STRINGS, st.randoms(use_true_random=False))
def test_joining_and_taking_keep_the_strings_and_their_hashes(first, second, random):
    strings = [*first, *second, ""]
    joined = Texts.join([Texts.of(first), Texts.of(second), Texts.of([""])])
    picks = random.choices(range(len(strings)), k=5)
    for rows in picks, sorted(set(picks)):
        taken = joined.take(np.array(rows))
        assert list(taken) == [strings[row] for row in rows]
        assert taken.hashes.tolist() == Texts.of(list(taken)).hashes.tolist()
