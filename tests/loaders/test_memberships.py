import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from guildgraph.loaders.memberships import MembershipReplay, match_groups
from guildgraph.model.tables import MEMBERSHIPS, PRESENCE, ROSTER, table
from guildgraph.model.time import FOREVER

sightings = st.lists(
    st.tuples(st.integers(1, 12), st.sampled_from("abc"), st.sampled_from(["", "G", "H"])),
    max_size=20,
)


def shaped(shape, rows, **constant):
    return table(
        shape, dict(pd.DataFrame(rows, columns=["time", "player", "guild"]).assign(**constant))
    )


@given(sightings, sightings, sightings)
def test_intervals_agree_with_replaying_every_second(seen, changes, snapshots):
    replay = MembershipReplay(table(MEMBERSHIPS), since=0)
    roster = [
        shaped(ROSTER, changes, layout="changes"),
        shaped(ROSTER, snapshots, layout="members"),
    ]
    replay.add(shaped(PRESENCE, seen), pd.concat(roster, ignore_index=True))
    intervals = replay.intervals()

    guilds = {}
    for now in range(1, 13):
        for source in (seen, changes, snapshots):
            news = {player: guild for time, player, guild in sorted(source) if time == now}
            guilds = news if news and source is snapshots else guilds | news
        held = intervals[(intervals["start"] <= now) & (now < intervals["end"])]
        assert sorted(zip(held["player"], held["guild"], strict=True)) == sorted(
            (player, guild) for player, guild in guilds.items() if guild
        )


def members(**groups):
    return {player: name for name, players in groups.items() for player in players}


def test_the_larger_part_of_a_split_keeps_the_name():
    assert match_groups(members(G="abcde"), members(x="ab", y="cde")) == {"y": "G"}


def test_a_guild_that_grows_overnight_keeps_its_name():
    assert match_groups(members(G="ab"), members(x="abcdefghij")) == {"x": "G"}


def test_a_straggler_does_not_inherit_a_guild_that_merged_away():
    today = members(x="abcdstuvwxyz", y="e")
    assert match_groups(members(G="abcde", H="stuvwxyz"), today) == {"x": "H"}


@pytest.mark.parametrize(
    ("minutes", "guilds", "expected"),
    [
        ([0, 10, 20], "G-G", [("G", 0, None)]),
        ([0, 10, 60, 3000], "G--G", [("G", 0, None)]),
        ([0, 10, 20], "G--", [("G", 0, 10)]),
        ([0, 10, 70, 80], "G--G", [("G", 0, 10), ("G", 80, None)]),
        ([0, 10, 11_000], "G-G", [("G", 0, 10), ("G", 11_000, None)]),
        ([0, 10, 20], "G-H", [("G", 0, 10), ("H", 20, None)]),
        ([0, 10, 20], "GHG", [("G", 0, 10), ("H", 10, 20), ("G", 20, None)]),
        ([0, 10, 15, 20], "G-!G", [("G", 0, 10), ("G", 20, None)]),
    ],
)
@pytest.mark.parametrize("at_once", [True, False])
def test_only_a_short_blank_between_sightings_in_one_guild_is_no_departure(
    minutes, guilds, expected, at_once
):
    """`-` is a blank in presence, and `!` a logged departure from G."""
    names = [{"-": "", "!": "G"}.get(guild, guild) for guild in guilds]
    rows = pd.DataFrame({"time": [60 * m for m in minutes], "player": "a", "guild": names})
    rows = rows.assign(layout=["departure" if guild == "!" else None for guild in guilds])
    replay = MembershipReplay(table(MEMBERSHIPS), since=0)
    for part in [rows] if at_once else [rows[i : i + 1] for i in range(len(rows))]:
        replay.add(part[part["layout"].isna()], part.dropna())
    spells = replay.intervals().sort_values("start")[["guild", "start", "end"]].to_numpy()
    assert [(g, s // 60, None if e == FOREVER else e // 60) for g, s, e in spells] == expected
