import pytest
from hypothesis import given
from hypothesis import strategies as st

from guildgraph.model.errors import UsageError
from guildgraph.model.time import FOREVER, Period, parse_duration, parse_moment, spell_duration
from guildgraph.model.windows import Windows

lengths = st.integers(1, 40)


@given(st.integers(100, 200), lengths, lengths, lengths)
def test_open_windows_lie_on_a_grid_and_stop_at_the_first_to_reach_the_end(start, span, size, step):
    windows = Windows.sliding(Period(), Period(start, start + span), size, step)
    assert windows.start % step == 0
    assert windows.start <= start < windows.start + step
    assert windows.covered.end >= start + span
    assert windows.count == 1 or windows[windows.count - 2].end < start + span


@given(lengths, lengths, st.integers(0, 99))
def test_every_window_that_ends_by_the_end_is_produced(size, step, slack):
    end = 7 + size + slack
    windows = Windows.sliding(Period(7, end), Period(1, 2), size, step)
    expected = [Period(start, start + size) for start in range(7, end - size + 1, step)]
    assert [windows[index] for index in range(windows.count)] == expected
    assert windows.ended_by(FOREVER) == len(expected)
    assert windows.ended_by(expected[-1].end - 1) == len(expected) - 1


def test_times_are_utc_unless_they_say_otherwise():
    assert parse_moment("1970-01-02", "") == parse_moment("1970-01-02T08:00+08:00", "") == 86_400
    with pytest.raises(UsageError, match="--from must be before --to"):
        Period.parse("2024-02-01", "2024-01-01")


@given(st.integers(1, 10**8))
def test_durations_round_trip(seconds):
    assert parse_duration(spell_duration(seconds), "") == seconds
