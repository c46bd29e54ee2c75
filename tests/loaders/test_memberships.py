import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from guildgraph.loaders.memberships import MembershipReplay, match_groups
from guildgraph.model.tables import MEMBERSHIPS, PRESENCE, ROSTER, table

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
