"""How moves between guilds are named, on cases small enough to work out by hand."""

import numpy as np
import pandas as pd
import pytest

from guildgraph.analytics.guilds.active import ActiveDays
from guildgraph.analytics.guilds.moves import find_moves
from guildgraph.model.tables import MEMBERSHIPS, table
from guildgraph.model.time import DAY, FOREVER

END = 40 * DAY


def memberships(*groups):
    """From each group's size and its guilds by day, such as `(5, {1: "A", 10: "B"})`."""
    rows = []
    for number, (size, guilds) in enumerate(groups):
        times = [*(day * DAY for day in guilds), FOREVER]
        spells = list(zip(guilds.values(), times, times[1:], strict=False))
        rows += [(f"{number}-{x}", *spell) for x in range(size) for spell in spells if spell[0]]
    return table(MEMBERSHIPS, dict(pd.DataFrame(rows, columns=list(MEMBERSHIPS))))


def moves(*groups, active=None):
    found = find_moves(memberships(*groups, (20, {1: "Old"}), (200, {1: "Rest"})), END, active)
    return found[["event", "guild", "other", "players"]].fillna("").to_numpy().tolist()


@pytest.mark.parametrize(
    ("went", "stayed", "other", "event"),
    [
        (18, 2, "Old", "merged"),
        (6, 14, "Old", "poached"),
        (18, 2, "New", "renamed"),
        (11, 9, "New", "split"),
    ],
)
def test_a_move_is_named_by_what_it_leaves(went, stayed, other, event):
    assert moves((went, {1: "A", 10: other}), (stayed, {1: "A"})) == [[event, "A", other, went]]


def test_two_guilds_that_found_a_third_merge_into_it():
    found = moves((10, {1: "A", 10: "New"}), (10, {1: "B", 10: "New"}))
    assert found == [["merged", "A", "New", 10], ["merged", "B", "New", 10]]


def test_scattering_is_a_collapse_and_coming_back_is_nothing():
    assert moves((9, {1: "A", 10: None}), (1, {1: "A"})) == [["collapsed", "A", "", 9]]
    assert moves((9, {1: "A", 10: None, 11: "A"}), (1, {1: "A"})) == []


def test_a_merger_over_two_days_is_one_row():
    found = moves((12, {1: "A", 10: "Old"}), (10, {1: "A", 11: "Old"}))
    assert found == [["merged", "A", "Old", 22]]


def test_a_break_up_is_one_row_with_its_destinations():
    parts = [(size, {1: "A", 10: to}) for size, to in ((8, "X"), (7, "Y"), (6, "Old"), (2, None))]
    found = find_moves(memberships(*parts, (90, {1: "Old"})), END, None)
    (row,) = found.to_dict("records")
    assert (row["event"], row["players"], row["stayed"]) == ("collapsed", 23, 0)
    assert row["destinations"] == ["X", "Y", "Old"]
    assert "8 to X, 7 to Y and 6 to Old" in row["evidence"]


def test_the_last_to_leave_a_scattering_guild_make_no_merger():
    groups = (7, {1: "A", 10: "Old"}), (2, {1: "A", 10: None}), (6, {1: "A", 12: "New"})
    assert moves(*groups) == [["collapsed", "A", "", 15]]


def test_a_first_sighting_is_no_join():
    """Most of A is first seen after the move, and all of B after its first recruits."""
    groups = (8, {1: "A", 3: "B"}), (2, {1: "A"}), (30, {9: "A"}), (5, {2: "B"}), (200, {1: "Rest"})
    spells = memberships(*groups)
    players = pd.Index(spells["player"])
    players, number = players.unique(), players.unique().get_indexer(players)
    rows = pd.DataFrame(
        {"player": number, **dict.fromkeys(["day", "first", "last"], spells["start"])}
    )
    first = pd.DataFrame({"player": np.unique(number), "guilded": True})
    (row,) = find_moves(spells, END, ActiveDays(players, rows, first)).to_dict("records")
    assert (row["event"], row["guild_size"], row["stayed"]) == ("poached", 40, 32)


def test_the_first_to_go_and_those_who_paused_on_the_way_belong_to_the_move():
    groups = (1, {1: "A", 8: "Old"}), (6, {1: "A", 10: "Old"}), (2, {1: "A", 10: None, 12: "Old"})
    (move,) = find_moves(memberships(*groups, (90, {1: "Old"})), END, None).to_dict("records")
    assert (move["at"], move["players"], move["first_movers"]) == (10 * DAY, 9, ["0-0"])
    assert move["evidence"].startswith("9 of its 9 members went from 9 Jan 1970 to 13 Jan 1970, 6 ")


def test_a_few_who_switch_between_two_large_and_restless_guilds_make_no_move():
    restless = [(2, {1: f"G{x}", 10: f"G{x + 1}"}) for x in range(40)]
    assert moves((3, {1: "A", 10: "Rest"}), (200, {1: "A"}), *restless) == []


def test_members_who_were_not_seen_do_not_count_as_staying():
    groups = (10, {1: "A", 20: "Old"}), (30, {1: "A"})
    players = pd.Index(
        memberships(*groups, (20, {1: "Old"}), (200, {1: "Rest"}))["player"].unique()
    )
    seen = np.flatnonzero(~players.str.startswith("1-"))
    rows = pd.DataFrame({"player": seen}).assign(
        **dict.fromkeys(["day", "first", "last"], 19 * DAY)
    )
    assert moves(*groups) == [["poached", "A", "Old", 10]]
    assert moves(*groups, active=ActiveDays(players, rows)) == [["merged", "A", "Old", 10]]
