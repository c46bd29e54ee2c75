"""Change logs to spells, stays and links."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from guildgraph.loaders.groups.derive import REACH, check_crowds, derive
from guildgraph.loaders.session_log import derive_logged
from guildgraph.loaders.spells import EVENT_REACH, derive_links
from guildgraph.model.errors import LimitError
from guildgraph.model.limits import ZONE_CROWD
from guildgraph.model.tables import INTERACTION_LOG, PRESENCE, SESSION_LOG, ending_in, table
from guildgraph.model.time import DAY, FOREVER, HOUR, MINUTE, Period
from support.reading import records, utc
from support.traces import ZONES, results_of, sessions_of

T = utc("2024-03-01")


def logins(*events):
    """Each is an hour, a player, an event and perhaps a zone."""
    rows = pd.DataFrame([(*each, None)[:4] for each in events])
    rows.columns = ["time", "player", "event", "zone"]
    return table(PRESENCE, dict(rows.assign(time=(T + rows["time"] * HOUR).round())))


def minutes_online(*events):
    online = derive(logins(*[(hour, "a", event) for hour, event in events]), ZONES).online
    return [seconds / MINUTE for seconds in online["seconds"]]


@pytest.mark.parametrize(
    ("events", "minutes"),
    [
        ([(20, "end"), (18, "start")], [120]),
        ([(23, "start"), (25, "end")], [60, 60]),
        ([(12, "start"), (84, "end")], [720, 1440, 1440, 720]),
        ([(18, "start")], [10]),
        ([(18, "end")], []),
        ([(18, "start"), (42, "start"), (43, "end")], [10, 60]),
        ([(18, "start"), (19, "end"), (20, "end")], [60]),
        ([(18, "start"), (18, "start"), (19, "end")], [60]),
        ([(18, "start"), (19, "start"), (19, "end"), (20, "end")], [120]),
        ([(18, "start"), (18, "end")], []),
        ([(18, "start"), (20, "move")], [130]),
        ([(18, "start"), (18 + 8 * 24, "end")], [10]),
    ],
)
def test_time_online(events, minutes):
    assert minutes_online(*events) == minutes


def test_spells_in_an_instanced_zone_give_groups_with_exact_times():
    rows = logins(
        *[(18, player, "start", "Nagrand") for player in "abcd"],
        *[(18.51, player, "move", "Karazhan") for player in "ab"],
        *[(21, player, "move", "Karazhan") for player in "cd"],
        *[(20, player, "end") for player in "ab"],
        *[(23, player, "end") for player in "cd"],
    )
    played = derive(rows, ZONES).played
    assert sorted(map(sorted, played.groupby("run")["player"].agg(list))) == [
        ["a", "b"],
        ["c", "d"],
    ]
    assert played["start"].min() == T + 18 * HOUR + 30 * MINUTE + 36


def test_a_crowd_of_spells_is_refused():
    players = [f"p{number}" for number in range(ZONE_CROWD + 1)]
    columns = {
        "time": T + HOUR,
        "player": players,
        "zone": "Karazhan",
        "event": "spell",
        "since": T,
    }
    with pytest.raises(LimitError, match="10,001 players are in 'Karazhan'"):
        check_crowds(table(PRESENCE, columns), ZONES)
    check_crowds(table(PRESENCE, columns | {"zone": "Nagrand"}), ZONES)


def joins(*events):
    """Each is a minute, a session, a player and an event."""
    rows = pd.DataFrame(events, columns=["start", "session", "player", "event"])
    start = T + rows["start"] * MINUTE
    return table(SESSION_LOG, dict(rows.assign(start=start, end=start + 1, activity="party")))


def stays(*events):
    played = derive_logged(joins(*events))
    minutes = {edge: (played[edge] - T) // MINUTE for edge in ("start", "end")}
    return sorted(records(played.assign(**minutes), "session", "player", "start", "end"))


def test_a_missing_leave_or_join_is_the_edge_of_the_session():
    whole = [(0, "g", "a", "start"), (60, "g", "a", "end")]
    assert stays(*whole, (10, "g", "b", "start"))[1] == ("g", "b", 10, 60)
    assert stays(*whole, (40, "g", "b", "end"))[1] == ("g", "b", 0, 40)
    assert stays(*whole, (70, "g", "a", "end")) == [("g", "a", 0, 60)]


def test_a_missing_leave_ends_at_the_next_join_elsewhere():
    events = [(0, "g", "a", "start"), (0, "g", "b", "start"), (60, "g", "a", "end")]
    assert ("g", "b", 0, 20) in stays(*events, (20, "h", "b", "start"))


def test_a_leave_need_not_name_the_session():
    assert stays((0, "g", "a", "start"), (30, "", "a", "end"), (40, "", "b", "end")) == [
        ("g", "a", 0, 30)
    ]


def test_a_stay_of_days_counts_on_each():
    found = stays((600, "g", "a", "start"), (3000, "g", "a", "end"))
    assert found == [("g", "a", 600, 2880), ("g", "a", 2880, 3000)]


@pytest.mark.parametrize("seed", range(3))
def test_a_day_depends_only_on_the_events_within_reach(seed):
    random, count = np.random.default_rng(seed), 400
    hour = random.integers(30 * 24, size=count)
    player = random.choice(list("abcdefgh"), count, p=[0.3, 0.3, 0.2, 0.1, 0.04, 0.03, 0.02, 0.01])
    event, session = random.choice(["start", "end"], count), random.choice(["g", "h", "i"], count)
    session = np.where((event == "end") & (random.random(count) < 0.2), "", session)
    zone = random.choice(["Karazhan", "Nagrand"], count)
    online = logins(*zip(hour, player, np.where(hour % 5, event, "move"), zone, strict=True))
    parties = joins(*zip(hour * 60, session, player, event, strict=True))
    whole, played = derive(online, ZONES), derive_logged(parties)
    for day in (12, 15, 17):
        near = random.permutation(np.flatnonzero(abs(hour // 24 - day) <= REACH + EVENT_REACH))
        near, day = np.append(near, near[:9]), T // DAY + day
        earlier = [ending_in(whole.by_times, Period(end=day * DAY))]
        part = derive(online.iloc[near], ZONES, earlier, day * DAY)
        assert all([*results_of(whole, day)[:3], sessions_of(played, day)])
        assert results_of(part, day) == results_of(whole, day)
        assert sessions_of(derive_logged(parties.iloc[near]), day) == sessions_of(played, day)


def links(events):
    rows = pd.DataFrame(events, columns=["time", "source", "target", "event"])
    return records(derive_links(table(INTERACTION_LOG, dict(rows.assign(count=1)))))


def test_either_player_ends_a_friendship_but_only_their_own_following():
    assert links([(1, "a", "b", "start"), (2, "b", "a", "start"), (5, "b", "a", "end")]) == [
        ("a", "b", 1, 5)
    ]
    follows = [(1, "a", "b", "follow"), (2, "b", "a", "follow"), (3, "a", "b", "unfollow")]
    assert links(follows) == [("a", "b", 1, 3), ("b", "a", 2, FOREVER)]
    assert links([*follows, (9, "a", "b", "end")]) == [("a", "b", 1, 3), ("b", "a", 2, 9)]


@given(
    st.lists(
        st.tuples(st.integers(1, 6), st.permutations("abc"), st.sampled_from(["start", "end"])),
        max_size=14,
    )
)
def test_links_against_a_replay(events):
    found = links([(time, source, target, event) for time, (source, target, _), event in events])
    friends = set()
    for now in range(1, 7):
        added, removed = (
            {frozenset(pair[:2]) for time, pair, event in events if (time, event) == (now, which)}
            for which in ("start", "end")
        )
        friends = (friends | (added - removed)) - (removed - added)
        held = [frozenset(pair) for *pair, start, end in found if start <= now < end]
        assert sorted(map(sorted, held)) == sorted(map(sorted, friends))
