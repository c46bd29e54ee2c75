"""Sides, spans and events as logs spell them, and columns that must not pass in silence."""

import pandas as pd
import pytest

from guildgraph.loaders.kinds import events
from guildgraph.loaders.session_log import derive_logged
from guildgraph.model.errors import InputError
from guildgraph.model.time import UNDATED
from support.reading import (
    frame,
    load,
    read_interactions,
    read_presence,
    read_roster,
    read_sessions,
    records,
    utc,
    write,
)

EIGHT, TEN_PAST = "2025-02-03 20:00", "2025-02-03 20:10"


def match(side="team", names=("north", "south"), times=f"{EIGHT},{TEN_PAST}", header="start,end"):
    rows = [f"m,{player},{names[player > 'b']},ctf,{times}" for player in "abcd"]
    return "\n".join([f"match,player,{side},mode,{header}", *rows])


def groups(rows):
    return sorted("".join(sorted(each)) for _, each in derive_logged(rows).groupby("run")["player"])


def told(reader, path, **options):
    return " ".join(load(reader, path, **options)[0].warnings)


@pytest.mark.parametrize("side", ["side", "Team", "team_id", "TeamName", "Team Number"])
@pytest.mark.parametrize("names", [("Red", "Blue"), ("0", "1")])
def test_a_side_splits_a_session(tmp_path, side, names):
    assert groups(frame(read_sessions, write(tmp_path, match(side, names)))) == ["ab", "cd"]


def test_rows_kept_without_their_side_take_it_from_a_later_load(tmp_path):
    path = write(tmp_path, match())
    both = [frame(read_sessions, path, mapping={"side": "-"}), frame(read_sessions, path)]
    assert groups(both[0]) == ["abcd"]
    assert groups(pd.concat(both)) == ["ab", "cd"]


@pytest.mark.parametrize("name", ["faction", "won", "squad_no", "lager"])
def test_an_unused_side_is_refused(tmp_path, name):
    path = write(tmp_path, match(name))
    with pytest.raises(InputError, match=f"'{name}' is not used.*--map side=NAME.*--map side=-"):
        frame(read_sessions, path)
    assert groups(frame(read_sessions, path, mapping={"side": name})) == ["ab", "cd"]
    assert groups(frame(read_sessions, path, mapping={"side": "-"})) == ["abcd"]


@pytest.mark.parametrize("camps", ["111222" * 2, "112233" * 2, "11122211122"])
def test_sides_may_be_three_or_a_player_short(camps):
    rows = pd.DataFrame({"player": range(len(camps)), "lager": list(camps), "time": EIGHT})
    rows = rows.assign(match=rows.index // 6)
    with pytest.raises(InputError, match="'lager' is not used"):
        frame(read_sessions, rows, activity="cup")


def games(hours=(10, 11, 12, 13), **columns):
    """Two series of two games, each of half an hour."""
    rows = pd.DataFrame({"start": [f"2025-02-03 {hour}:00" for hour in hours], **columns})
    pairs = [["a", "b"], ["a", "b"], ["c", "d"], ["c", "d"]]
    return rows.assign(player=pairs, duration=1800, mode="cup").explode("player")


@pytest.mark.parametrize(
    "columns",
    [
        {"game": [1, 2, 1, 2], "GameID": list("wxyz")},
        {"match_id": list("ssuu"), "game_id": list("wxyz")},
        {"match_id": list("ssuu"), "game": list("wxyz")},
        {"match": list("wxyz"), "lobby": list("stuv")},
    ],
)
def test_the_session_is_the_column_that_the_rows_bear_out(columns):
    assert groups(frame(read_sessions, games(**columns))) == ["ab", "ab", "cd", "cd"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (games(game=[1, 2, 1, 2]), "'game', but the rows of one id lie hours apart"),
        (games(match=list("ssuu")), "'match', but .* a player twice"),
        (
            games((10, 11, 10, 11), match_id=list("stst"), party_id=list("wxyz")),
            "'match_id', 'party_id', but more than one",
        ),
    ],
)
def test_what_is_no_session_or_not_the_only_one_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        frame(read_sessions, rows)
    assert len(frame(read_sessions, rows, mapping={"session": rows.columns[1], "side": "-"})) == 8


def test_a_number_within_a_series_is_no_session_though_the_games_are_at_once():
    rows = games((10, 11, 10, 11), game=[1, 2, 1, 2], series=list("ssuu"))
    with pytest.raises(InputError, match=r"sessions span several 'series'.*--sql"):
        frame(read_sessions, rows, mapping={"side": "-"})


def test_a_player_may_return_to_a_session_that_goes_on():
    times = [("20:00", "22:00"), ("20:00", "20:10"), ("21:50", "22:00")]
    start, end = ([f"2025-02-03 {each[at]}" for each in times] for at in (0, 1))
    rows = pd.DataFrame({"party": "g", "player": list("abb"), "start": start, "end": end})
    assert len(frame(read_sessions, rows, activity="party")) == 3


def test_an_id_outranks_a_name_unless_the_column_has_our_own():
    rows = pd.DataFrame({"user": "Ann", "user_id": ["1", "2"], "guild": "G"})
    assert list(frame(read_roster, rows)["player"]) == ["1", "2"]
    rows.columns = ["player", "player_id", "guild"]
    assert list(frame(read_roster, rows[:1])["player"]) == ["Ann"]
    with pytest.raises(InputError, match="one 'player' has more than one 'player_id'"):
        frame(read_roster, rows)


def test_presence_may_name_an_instance_but_a_match_table_is_no_presence():
    sweep = pd.DataFrame({"time": EIGHT, "player": ["a", "b"], "zone": "Keep", "group": 1})
    assert len(frame(read_presence, pd.concat([sweep, sweep.assign(time=TEN_PAST)]))) == 4
    with pytest.raises(InputError, match=r"load sessions.*--map session=-"):
        frame(read_presence, sweep)


@pytest.mark.parametrize(
    ("header", "times"),
    [
        ("Start Time,Duration", f"{EIGHT},600"),
        ("finished_at,duration (s)", f"{TEN_PAST},600"),
        ("timestamp,gameDuration", f"{EIGHT},599.7"),
        ("match_start,duration_ms", f"{EIGHT},600000"),
        ("end,Length (min)", f"{TEN_PAST},10"),
        ("start,duration", f"{EIGHT},0:10:00"),
        ("start,duration", f"{EIGHT},PT10M"),
        ("date,start,end,duration", f"2025-02-03,{EIGHT},{TEN_PAST},5"),
    ],
)
def test_any_two_of_start_end_and_duration(tmp_path, header, times):
    rows = frame(read_sessions, write(tmp_path, match(header=header, times=times)))
    assert set(records(rows, "start", "end")) == {(utc(EIGHT), utc(TEN_PAST))}


def test_a_frame_may_hold_durations_as_such():
    columns = {"session": ["m"], "player": "a", "start": EIGHT, "duration": pd.Timedelta("10min")}
    rows = frame(read_sessions, pd.DataFrame(columns), activity="ctf")
    assert records(rows, "activity", "end") == [("ctf", utc(TEN_PAST))]


@pytest.mark.parametrize(
    ("duration", "reason"),
    [("-5", "below zero"), ("9:38", "as in 0:09:38"), ("", "is empty"), ("1e300", "24 hours")],
)
def test_bad_durations(tmp_path, duration, reason):
    path = write(tmp_path, match(header="start,duration", times=f"{EIGHT},{duration}"))
    with pytest.raises(InputError, match=f"line 2: duration .*{reason}"):
        frame(read_sessions, path)


def test_a_single_time_is_a_minute_unless_an_end_was_overlooked(tmp_path):
    rows = frame(read_sessions, write(tmp_path, match(header="time", times=EIGHT)))
    assert set(rows["end"] - rows["start"]) == {60}
    path = write(tmp_path, match(header="start,over"))
    with pytest.raises(InputError, match=r"'over' is not used.*--map end=NAME"):
        frame(read_sessions, path)
    assert set(frame(read_sessions, path, mapping={"end": "-"})["end"]) == {utc(EIGHT) + 60}


def test_the_activity_comes_from_the_flag_before_any_column(tmp_path):
    assert set(frame(read_sessions, write(tmp_path, match()), activity="x")["activity"]) == {"x"}
    with pytest.raises(InputError, match="--activity NAME"):
        frame(read_sessions, write(tmp_path, match().replace("mode", "notes")))


def test_letter_case_splits_no_session_and_is_told(tmp_path):
    path = write(tmp_path, match().replace("b,north,ctf", "b,NORTH,CTF"))
    trace, rows = load(read_sessions, path)
    assert groups(rows) == ["ab", "cd"]
    assert "'CTF' and 'ctf' differ only by letter case" in trace.warnings[0]


@pytest.mark.parametrize(
    ("vocabulary", "event", "values"),
    [
        (events.ONLINE, "start", "login|LOG_IN|PlayerLoggedIn|sign-in|session_start|online|1|True"),
        (events.ONLINE, "end", "Logout|log off|SESSION_ENDED|disconnected|timed out|out|0|quit"),
        (events.ONLINE, "move", "zone_change|heartbeat"),
        (events.ONLINE, "other", "login_failed"),
        (events.ONLINE, None, "purchase||2"),
        (events.PARTY, "start", "joined|PARTY_JOIN|MemberAdded|created|invite_accepted"),
        (events.PARTY, "end", "left|party.leave|Kicked|disbanded|dropped|leaving"),
        (events.PARTY, "other", "invite|join_declined"),
        (events.FRIENDSHIP, "start", "add|FRIEND_ADDED|friend|request accepted|+"),
        (events.FRIENDSHIP, "end", "removed|Unfriend|friend_deleted|blocked|-"),
        (events.FRIENDSHIP, "unfollow", "unfollowed|un-follow"),
        (events.FRIENDSHIP, "other", "friend_request|declined|unblock"),
    ],
)
def test_event_words(vocabulary, event, values):
    assert {value: vocabulary.meaning(value) for value in values.split("|")} == dict.fromkeys(
        values.split("|"), event
    )


LOGS = {
    "presence": f"time,user,map,what\n{EIGHT},a,Keep,Sign In\n{TEN_PAST},a,Keep,Sign Out\n",
    "sessions": f"time,party,user,type\n{EIGHT},g,a,JOINED\n{TEN_PAST},g,a,LEFT\n",
    "interactions": f"time,user_id,friend_id,op\n{EIGHT},a,b,added\n{TEN_PAST},b,a,unfriended\n",
}
READERS = {"presence": read_presence, "sessions": read_sessions, "interactions": read_interactions}


@pytest.mark.parametrize("kind", LOGS)
def test_a_change_log_is_read_only_as_one(tmp_path, kind):
    path, reader = write(tmp_path, LOGS[kind]), READERS[kind]
    with pytest.raises(InputError, match="--layout changes"):
        frame(reader, path)
    trace, rows = load(reader, path, "changes", activity="x")
    assert (list(rows["event"]), trace.warnings) == (["start", "end"], [])
    assert frame(reader, path, mapping={"event": "-"}, activity="x")["event"].isna().all()


def test_events_without_a_partner_are_told(tmp_path):
    text = LOGS["presence"] + "2025-02-03 23:00,a,Keep,login\n2025-02-04 01:00,a,Keep,logout\n"
    assert not told(read_presence, write(tmp_path, text), layout="changes")
    text += f"{EIGHT},b,Keep,login\n{EIGHT},c,Keep,logout\n"
    assert "2 event(s) have no partner" in told(
        read_presence, write(tmp_path, text), layout="changes"
    )


def test_a_logout_without_details_leaves_no_guild(tmp_path):
    path = write(tmp_path, f"time,player,event,guild\n{EIGHT},a,login,G\n{TEN_PAST},a,logout,\n")
    assert frame(read_presence, path, "changes")["guild"].dropna().tolist() == ["G"]


@pytest.mark.parametrize(
    "text",
    [
        f"user,login_time,logout_time\na,{EIGHT},{TEN_PAST}\nb,{EIGHT},\n",
        f"session_id,user,timestamp,minutes_online\n1,a,{EIGHT},10\n2,b,{EIGHT},\n",
        f"date,user,map,start,end\n2025-02-03,a,X,{EIGHT},{TEN_PAST}\n2025-02-03,b,X,{EIGHT},\n",
    ],
)
def test_presence_as_spells(tmp_path, text):
    still_online, whole = frame(read_presence, write(tmp_path, text)).to_dict("records")
    assert (whole["since"], whole["time"] + 1) == (utc(EIGHT), utc(TEN_PAST))
    assert (still_online["event"], still_online["time"]) == ("start", utc(EIGHT))


def test_sightings_with_a_length_are_refused(tmp_path):
    path = write(tmp_path, f"time,player,zone,duration\n{EIGHT},a,Keep,600\n")
    with pytest.raises(InputError, match=r"--map duration=duration.*--map duration=-"):
        frame(read_presence, path)
    rows = frame(read_presence, path, mapping={"duration": "duration"})
    assert records(rows, "event", "zone") == [("spell", "Keep")]


@pytest.mark.parametrize(
    ("column", "values", "advice"),
    [
        ("amount", (900, 2), "--map count=amount"),
        ("Gold Sent", (900, 2), "--map 'count=Gold Sent'"),
        ("ping", (900, 2), None),
        ("item_id", (900, 2), None),
        ("x", (-31.5, 2), None),
        ("direction", ("in", "out"), None),
        ("text", ("add me", "hello"), None),
    ],
)
def test_an_ignored_amount_is_told_by_its_name(column, values, advice):
    said = told(read_interactions, pd.DataFrame({"from": "a", "to": "b", column: values}))
    assert advice in said if advice else not said


@pytest.mark.parametrize("values", [(4, -4), ("friend", "foe")])
def test_rows_for_and_against_do_not_count_alike(values):
    rows = pd.DataFrame({"from": "a", "to": "b", "opinion": values})
    with pytest.raises(InputError, match=r"--sql.*--map sign=-"):
        frame(read_interactions, rows)
    assert list(frame(read_interactions, rows, mapping={"sign": "-"})["count"]) == [2]


@pytest.mark.parametrize("none", ["0", "None", "N/A", "no guild", "4294967295", "-2"])
def test_a_guild_that_looks_like_none_is_refused(none):
    roster = pd.DataFrame({"player": range(10, 32), "guild": [none] * 20 + ["7", "8"]})
    with pytest.raises(InputError, match="--no-guild"):
        frame(read_roster, roster)
    assert frame(read_roster, roster, no_guild=[""])["guild"][0] == none
    trace, rows = load(read_roster, roster, no_guild=[none])
    assert (list(rows["guild"]), trace.warnings) == ([""] * 20 + ["7", "8"], [])


def test_a_small_guild_0_is_a_guild():
    assert "--no-guild 0" in told(
        read_roster, pd.DataFrame({"player": [*"abc"], "guild": [0, 0, 7]})
    )
    assert not told(read_roster, pd.DataFrame({"player": list("abc"), "guild": [0, 7, 7]}))


def test_groups_without_a_date_hold_for_all_time(tmp_path):
    rows = frame(read_roster, write(tmp_path, "a b c\nd e\n", "clans.txt"), "groups")
    assert set(records(rows, "time", "guild")) == {(UNDATED, "a"), (UNDATED, "d")}


def test_an_edge_list_with_a_destination(tmp_path):
    path = write(tmp_path, f"Source Destination Timestamp\n4 5 {utc(EIGHT)}\n", "edges.txt")
    assert records(frame(read_interactions, path), "time", "target") == [(utc(EIGHT), "5")]
