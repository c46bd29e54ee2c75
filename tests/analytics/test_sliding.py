import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from guildgraph.analytics.communities.sliding import SlidingWindow
from guildgraph.model.ties import Ties
from guildgraph.model.time import Period


@given(st.lists(st.integers(0, 60), max_size=50), st.integers(1, 15), st.integers(1, 15))
def test_the_changes_add_up_to_each_window(times, length, step):
    times = np.sort(np.array(times, np.int64))
    rows = np.arange(len(times), dtype=np.int32)
    ties = Ties(rows, rows, np.ones(len(rows), np.int64))
    sliding, held, taken = SlidingWindow(), np.zeros(len(rows)), 0
    for start in range(0, 60, step):
        upto = np.searchsorted(times, start + length + 3)
        sliding.extend(times[taken:upto], ties[taken:upto])
        taken = upto
        change = sliding.move_to(Period(start, start + length))
        np.add.at(held, change.source, change.weight)
        assert held.tolist() == ((start <= times) & (times < start + length)).tolist()
