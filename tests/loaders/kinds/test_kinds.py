"""The rules of interactions, sessions, rosters, players and zones."""

import pandas as pd
import pytest

from guildgraph.loaders.kinds.zone_table import read_zones
from guildgraph.loaders.memberships import MembershipReplay
from guildgraph.model import tables
from guildgraph.model.errors import InputError, LimitError
from guildgraph.model.frames import TEXT
from guildgraph.model.limits import GROUP_SIZE
from guildgraph.model.tables import MEMBERSHIPS, PRESENCE, table
from guildgraph.model.time import FOREVER, UNDATED
from support.reading import (
    frame,
    load,
    read_interactions,
    read_players,
    read_presence,
    read_roster,
    read_sessions,
    records,
    utc,
    write,
)

ONE, TWO, THREE = "2009-12-01", "2009-12-02", "2009-12-03"


def has_shape(rows, shape):
    return rows.dtypes.equals(tables.table(shape).dtypes)


def test_repeats_add_within_a_file_and_overlap_between_files(tmp_path):
    header, row = "time,source,target\n", f"{ONE},a,b\n"
    write(tmp_path, header + row * 3 + f"{ONE},a,a\n{ONE},b,a\n", "1.csv")
    write(tmp_path, header + row * 2, "2.csv")
    trace, rows = load(read_interactions, tmp_path)
    assert records(rows) == [(utc(ONE), "a", "b", 3.0), (utc(ONE), "b", "a", 1.0)]
    assert (trace.rows_read, trace.dropped) == (7, {"self-interaction": 1})
    assert has_shape(rows, tables.INTERACTION_LOG)


@pytest.mark.parametrize("count", ["0", "-2", "", "inf", "1e30", '"1,200"'])
def test_a_count_must_be_plainly_positive(tmp_path, count):
    with pytest.raises(InputError, match="line 2: count"):
        frame(read_interactions, write(tmp_path, f"source,target,count\na,b,{count}\n"))


def test_decimal_commas(tmp_path):
    def counts(*values):
        text = "source;target;count\n" + "".join(f"a;{n};{v}\n" for n, v in enumerate(values))
        return list(frame(read_interactions, write(tmp_path, text))["count"])

    assert counts("0,5", "1,125") == counts("0.5", "1.125") == [0.5, 1.125]
    with pytest.raises(InputError, match="thousands separator"):
        counts("2", "1.125")


def test_a_column_of_times_is_not_overlooked(tmp_path):
    path = write(tmp_path, f"source,target,posted\na,b,{ONE}\n")
    with pytest.raises(InputError, match=r"'posted' is not used.*--map time=NAME"):
        frame(read_interactions, path)
    assert list(frame(read_interactions, path, mapping={"time": "posted"})["time"]) == [utc(ONE)]
    assert list(frame(read_interactions, path, mapping={"time": "-"})["time"]) == [UNDATED]


DAILY = ["mail-2009-12-0{}.csv", "2009120{}.txt", "2009-12-{}.csv", "mail_{}_Dec_2009.csv"]
DAILY += ["2009-12-0{}/mail.csv", "2009/12/0{}/mail.csv", "2009/12/0{}.csv"]


@pytest.mark.parametrize("name", DAILY)
@pytest.mark.parametrize("options", [{}, {"sql": "SELECT *, filedate AS time FROM input"}])
def test_daily_interactions_take_the_date_in_their_name(tmp_path, name, options):
    for day in (1, 2):
        write(tmp_path, "source,target\na,b\n", name.format(day))
    assert list(frame(read_interactions, tmp_path, **options)["time"]) == [utc(ONE), utc(TWO)]
    assert list(frame(read_interactions, tmp_path, mapping={"time": "-"})["time"]) == [UNDATED]


def test_the_date_in_a_name_hides_no_times_in_the_rows(tmp_path):
    path = write(tmp_path, "source,target,time\na,b,20:15\n", f"{ONE}.csv")
    assert list(frame(read_interactions, path)["time"]) == [utc(f"{ONE} 20:15")]
    path = write(tmp_path, f"source,target,posted\na,b,{TWO}\n", f"{ONE}.csv")
    with pytest.raises(InputError, match=r"'posted' is not used.*time=NAME or --map time=filedate"):
        frame(read_interactions, path)
    assert list(frame(read_interactions, path, mapping={"time": "filedate"})["time"]) == [utc(ONE)]


def test_a_sweep_is_dated_by_its_name_only_when_asked(tmp_path):
    path = write(tmp_path, "player,zone\na,Keep\n", "online-20091201T2010.csv")
    with pytest.raises(InputError, match="no time column"):
        frame(read_presence, path)
    rows = frame(read_presence, path, mapping={"time": "filedate"})
    assert list(rows["time"]) == [utc(f"{ONE} 20:10")]


def session(player="a", start=f"{ONE} 23:00", end=f"{TWO} 00:00"):
    columns = {"session": "007", "player": player, "activity": "raid", "start": start, "end": end}
    return pd.DataFrame(columns, index=range(1 if isinstance(player, str) else len(player)))


def test_sessions_are_filed_by_their_last_second():
    parts = [session(), session("b", end=f"{TWO} 00:00:01"), session("c", end=f"{ONE} 23:00")]
    with read_sessions(parts) as trace:
        days = dict(trace.days())
    assert {day: list(rows["player"]) for day, rows in days.items()} == {
        utc(ONE): ["a"],
        utc(TWO): ["b"],
    }
    assert trace.dropped == {"no time played": 1}
    assert has_shape(days[utc(ONE)], tables.SESSION_LOG)


def test_limits_on_sessions():
    with pytest.raises(InputError, match="is before the start"):
        frame(read_sessions, session(end=ONE))
    with pytest.raises(InputError, match="limit of 24 hours"):
        frame(read_sessions, session(end=THREE))
    assert len(frame(read_sessions, session(range(GROUP_SIZE)))) == GROUP_SIZE
    with pytest.raises(LimitError, match="1,001 players"):
        frame(read_sessions, session(range(GROUP_SIZE + 1)))


def test_an_undated_roster(tmp_path):
    rows = frame(read_roster, write(tmp_path, "player,guild\na,0\nb,NA\nc,-1\nd,\nc,-1\n"))
    assert records(rows, "player", "guild") == [("a", "0"), ("b", "NA"), ("c", ""), ("d", "")]
    assert set(records(rows, "time", "layout")) == {(UNDATED, "members")}
    assert has_shape(rows, tables.ROSTER)
    with pytest.raises(InputError, match="player 'a' is in guild 'G' and in guild 'H'"):
        frame(read_roster, write(tmp_path, "player,guild\na,G\na,H\n"))


def dated(*lines, header="time,player,guild"):
    return pd.DataFrame([line.split(",") for line in lines], columns=header.split(","))


def test_snapshots_may_lose_players():
    rows = dated(f"{ONE},a,G", f"{ONE},b,G", f"{ONE},c,G", f"{TWO},a,G", f"{THREE},a,H")
    assert len(frame(read_roster, rows)) == 5


@pytest.mark.parametrize(
    "log",
    [
        dated(f"{ONE},a,G", f"{TWO},b,G", f"{THREE},a,"),
        dated(*(f"{ONE},{n},G" for n in range(9)), f"{TWO},1,H"),
        dated(f"{ONE},a,G,Joined", header="time,player,guild,what"),
    ],
)
def test_a_log_of_changes_is_not_taken_for_snapshots(log):
    with pytest.raises(InputError, match="--layout changes"):
        frame(read_roster, log)
    assert len(frame(read_roster, log, "changes")) == len(log)


def changes(*lines):
    """The player's guild from each moment on at which it changes."""
    rows = frame(read_roster, dated(*lines, header="time,player,guild,event"), "changes")
    replay = MembershipReplay(table(MEMBERSHIPS), since=0)
    replay.add(table(PRESENCE), rows)
    held = replay.intervals()
    guilds = dict.fromkeys(held["end"], "") | dict(zip(held["start"], held["guild"], strict=True))
    return sorted(pair for pair in guilds.items() if pair[0] != FOREVER)


def test_a_switch_is_read_in_whatever_order_it_was_logged():
    start, leave, join = f"{ONE},a,G,join", f"{TWO},a,G,leave", f"{TWO},a,H,join"
    switched = [(utc(ONE), "G"), (utc(TWO), "H")]
    assert changes(start, leave, join) == changes(join, leave, start) == switched
    assert changes(start, join, f"{TWO} 00:00:01,a,G,leave") == switched
    assert changes(start, join, f"{THREE},a,H,kicked") == [*switched, (utc(THREE), "")]
    assert changes(start, leave) == [switched[0], (utc(TWO), "")]
    others = [f"{TWO},a,G,{event}" for event in ("promoted", "stash", "bank_item_removed")]
    assert changes(start, *others) == switched[:1]
    assert changes(start, f"{TWO},,G,upgrade") == switched[:1]
    with pytest.raises(InputError, match="'purged' is neither join nor leave"):
        changes(f"{ONE},a,G,purged")


def test_groups(tmp_path):
    path = write(tmp_path, "3 1 2 \r\n9\r\n", f"guilds-{ONE}.txt")
    rows = frame(read_roster, path, "groups", timezone="Europe/Berlin")
    assert records(rows, "player", "guild") == [("1", "1"), ("2", "1"), ("3", "1"), ("9", "9")]
    assert set(records(rows, "time", "layout")) == {(utc(ONE) - 3600, "groups")}
    with pytest.raises(InputError, match="--layout groups"):
        frame(read_roster, tmp_path)
    with pytest.raises(InputError, match="no date in its name"):
        frame(read_roster, [path, write(tmp_path, "1 2\n", "guilds.txt")], "groups")
    with pytest.raises(InputError, match="line 2: player '1' is already on line 1"):
        frame(read_roster, write(tmp_path, "1 2\n1 3\n", f"{ONE}.txt"), "groups")


def test_attributes_get_the_type_of_their_values(tmp_path):
    write(tmp_path, "Player,Level,mining,role,pin\nb,70,1.5,NA,007\na,,n/a,tank,12\n", "1.csv")
    write(tmp_path, "player,time\na,3\n", "2.csv")
    expected = pd.DataFrame(
        {
            "player": ["a", "b"],
            "level": pd.array([None, 70], "Int64"),
            "mining": [None, 1.5],
            "pin": ["12", "007"],
            "role": ["tank", "NA"],
            "time": pd.array([3, None], "Int64"),
        }
    )
    expected = expected.astype(dict.fromkeys(["player", "pin", "role"], TEXT))
    pd.testing.assert_frame_equal(frame(read_players, tmp_path), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("player,mining\na,1\nb,2\nc,3x\n", "line 4: mining '3x' is not a number"),
        ("player,mining\na,1\na,2\n", "player 'a' has both 1.0 and 2.0 as mining"),
        ("player,community_raid\na,1\n", "guildgraph sets.*--map"),
        ("player,id\na,1\n", "guildgraph sets.*--map"),
        ("player,mining\na,1\nTotal,1\n", "line 3: player 'Total' in the last row sums up"),
        ("player,x,x\na,1,2\n", "two columns named 'x'"),
    ],
)
def test_bad_attributes(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        frame(read_players, write(tmp_path, text))


def test_an_attribute_can_be_renamed(tmp_path):
    rows = frame(read_players, write(tmp_path, "id,world\na,EU\n"), mapping={"realm": "world"})
    assert rows.to_dict("records") == [{"player": "a", "realm": "EU"}]


def test_zones(tmp_path):
    zones = read_zones(write(tmp_path, "Zone,Type,Size\nKeep,Raid,10\nTown,City,\nKeep,raid,\n"))
    assert records(zones.fillna({"size": 0})) == [("Keep", "raid", 10), ("Town", "world", 0)]
    assert has_shape(zones, tables.ZONES)
    with pytest.raises(InputError, match="zone 'Keep' has both 'raid' and 'party'"):
        read_zones(write(tmp_path, "zone,activity\nKeep,raid\nKeep,party\n"))
