from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from guildgraph.loaders.groups.familiarity import HISTORY, familiarity
from guildgraph.model.time import DAY, HOUR


@pytest.mark.parametrize("seed", range(3))
def test_it_is_the_plain_cosine_of_the_hours_before(seed):
    random, today = np.random.default_rng(seed), 30 * DAY
    run = random.integers(60, size=600)
    history = pd.DataFrame({"run": run, "player": random.integers(40, size=600)})
    history["end"] = today - run * 8 * HOUR
    history["start"] = history["end"] - random.integers(1, HOUR, 600)
    player, block = random.integers(45, size=120), random.integers(5, size=120) // 4
    start = today + random.integers(2 * HOUR, size=120)
    end = start + random.integers(1, 3 * HOUR, 120)

    spent = np.zeros((120, 60))
    for visit in range(120):
        own = history[(history["player"] == player[visit])]
        own = own[own["end"] > start[visit] - HISTORY * DAY]
        np.add.at(spent[visit], own["run"], own["end"] - own["start"])
    shares = np.sqrt(spent / (spent.sum(axis=1, keepdims=True) + 3 * HOUR))
    expected = np.zeros((120, 120))
    for one, other in permutations(range(120), 2):
        if block[one] == block[other] and start[one] < end[other] and start[other] < end[one]:
            expected[one, other] = shares[one] @ shares[other]
    assert np.count_nonzero(expected) > 32 * 120  # More than the kernel's first arrays hold.
    found = familiarity(history, player, start, end, block).toarray()
    np.testing.assert_allclose(found, expected, atol=0.002)
