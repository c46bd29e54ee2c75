import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score

from guildgraph.analytics.scores import ami, nmi


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 3)), min_size=8, max_size=80))
def test_ami_and_nmi_are_those_of_scikit_learn(pairs):
    first, second = zip(*pairs, strict=True)
    assert ami(first, second) == pytest.approx(adjusted_mutual_info_score(first, second), abs=1e-9)
    expected = normalized_mutual_info_score(first, second)
    assert nmi(first, second) == pytest.approx(expected, abs=1e-9)


def test_the_same_division_scores_one_and_no_division_zero():
    assert ami([1, 1], [2, 2]) == ami([1, 2], [-1, -1]) == ami([], []) == 1
    assert ami([1, 1, 1, 1], [1, 1, 2, 2]) == pytest.approx(0)
