"""`paretree.smallest` and `paretree.inspect`."""

import itertools

import numpy as np
import pandas as pd
import pytest

import paretree

BITS = np.array(list(itertools.product([0, 1], repeat=4)))
MAJORITY = BITS[:, :3].sum(axis=1) >= 2


def test_the_smallest_model_answers_in_the_labels_own_type(tmp_path):
    front = paretree.smallest(BITS, MAJORITY, out=tmp_path)
    assert (len(front), front[0].size, front[0].optimal) == (1, 5, True)
    assert front.report["smallest"] == {"by": "size", "found": 5, "lower_bound": 5}
    assert (paretree.load(tmp_path).predict(BITS) == MAJORITY).all()
    assert "The smallest tree with no error: size 5, proven" in repr(front)


def test_the_options_reach_the_search():
    assert paretree.smallest(BITS, MAJORITY, class_="diagram")[0].size == 4
    assert paretree.smallest(BITS, MAJORITY, ensemble=3)[0].size == 3
    assert paretree.smallest(BITS, MAJORITY, by="depth").report["smallest"]["found"] == 3
    for bad, words in [({"by": "width"}, "`by`"), ({"max_size": 3}, "max_size")]:
        with pytest.raises(ValueError, match=words):
            paretree.smallest(BITS, MAJORITY, **bad)


def test_conflicts_are_named_and_can_be_allowed():
    frame = pd.DataFrame({"colour": ["red", "blue", "red", "red"], "n": [1, 1, 1, 1], "y": list("abba")})
    with pytest.raises(ValueError, match=r"row 1 .* row 3 "):
        paretree.smallest(frame, label="y")
    assert paretree.smallest(frame, label="y", allow_floor=True)[0].errors == 1
    assert paretree.inspect(frame, label="y").floor == 1


def test_inspect_finds_the_columns_that_matter():
    found = paretree.inspect(BITS, MAJORITY, columns=list("abcd"), supports=4)
    assert (found.cells, found.support, found.minimal_supports) == (16, list("abc"), [list("abc")])
    assert "{a, b, c}" in repr(found)
