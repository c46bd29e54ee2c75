"""Rosters as people keep them."""

import json

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from guildgraph.loaders.kinds import KINDS
from guildgraph.loaders.memberships import MembershipReplay
from guildgraph.model.errors import InputError
from guildgraph.model.tables import MEMBERSHIPS, PRESENCE, table
from guildgraph.model.time import FOREVER, UNDATED
from support.reading import frame, load, read_roster, records, utc, write


def memberships(rows):
    replay = MembershipReplay(table(MEMBERSHIPS), since=UNDATED)
    replay.add(table(PRESENCE), rows)
    return sorted(records(replay.intervals()))


def june(day):
    return utc(f"2024-06-{day}")


MOVED = [
    ("a", "Bats", june(13), FOREVER),
    ("b", "Bats", june(13), june(20)),
    ("b", "Elks", june(20), FOREVER),
]
GUILDS = {13: {"Bats": ["a", "b"], "Elks": []}, 20: {"Bats": ["a"], "Elks": ["b"]}}


def as_csv(guilds):
    rows = [f"{player},{guild},2020-01-01\n" for guild in guilds for player in guilds[guild]]
    return "player,guild,joined\n" + ",,\nplayer,guild,joined\n".join(rows)


@pytest.mark.parametrize(
    ("name", "save", "options"),
    [
        ("roster-2024-06-{}.csv", as_csv, {}),
        ("202406{}_members.csv", as_csv, {}),
        ("2024-06-{}/all.csv", as_csv, {}),
        ("roster {}.06.2024.csv", as_csv, {}),
        ("roster-19990101/day=2024-06-{}/19990101.csv", as_csv, {}),
        ("202406{}.csv", as_csv, {"sql": "SELECT player, guild, filedate AS time FROM input"}),
        ("202406{}.json", json.dumps, {"layout": "groups"}),
        ("202406{}.json", json.dumps, {"mapping": {"guild": "key", "player": "value"}}),
    ],
)
def test_a_file_a_day_gives_snapshots_alone_and_together(tmp_path, name, save, options):
    files = [write(tmp_path, save(guilds), name.format(day)) for day, guilds in GUILDS.items()]
    together = frame(read_roster, tmp_path, **options)
    assert memberships(together) == MOVED
    alone = KINDS["roster"].merge(*(frame(read_roster, file, **options) for file in files))
    assert_frame_equal(alone, together)


@pytest.mark.parametrize("name", ["20240613T063000", "2024-06-13_06-30", "2024-06-13 0630"])
def test_a_name_may_have_a_time_of_day(tmp_path, name):
    rows = frame(read_roster, write(tmp_path, "player,guild\na,G\n", f"{name}.csv"))
    assert list(rows["time"]) == [june("13 06:30")]


@pytest.mark.parametrize("name", ["20240613T06", "2024061306", "2024/06/13/06/all"])
def test_a_name_may_have_an_hour(tmp_path, name):
    rows = frame(read_roster, write(tmp_path, "player,guild\na,G\n", f"{name}.csv"))
    assert list(rows["time"]) == [june("13 06:00")]


def test_an_undated_file_among_dated_ones_is_refused(tmp_path):
    for name in ("2024-06-13.csv", "latest.csv"):
        write(tmp_path, "player,guild\na,G\n", name)
    with pytest.raises(InputError, match=r"latest\.csv has no date in its name"):
        frame(read_roster, tmp_path)


def test_a_month_in_a_name_is_its_first_day(tmp_path):
    rows = frame(read_roster, write(tmp_path, "player,guild\na,G\n", "roster_2024_06.csv"))
    assert list(rows["time"]) == [june("01")]


def test_an_end_under_another_name_is_not_overlooked():
    rows = spells("a,G,2024-06-13,2024-06-20").rename(columns={"left": "weg"})
    with pytest.raises(InputError, match="'weg' is not used"):
        frame(read_roster, rows, mapping={"start": "joined"})


def test_the_date_in_a_name_yields_to_a_column_and_to_the_user(tmp_path):
    own = write(tmp_path, "player,guild,snapshot\na,G,2024-06-13\n", "19990101.csv")
    assert list(frame(read_roster, own)["time"]) == [june(13)]
    plain = write(tmp_path, "player,guild\na,G\n", "20240613.csv")
    assert list(frame(read_roster, plain, mapping={"time": "-"})["time"]) == [UNDATED]
    sql = "SELECT player, guild FROM input"
    assert list(frame(read_roster, plain, sql=sql)["time"]) == [june(13)]
    with pytest.raises(InputError, match="filedate AS time"):
        frame(read_roster, tmp_path, sql=sql)


@pytest.mark.parametrize("header", ["joined,left", "Start Date,End Date", "valid_from,valid_to"])
@pytest.mark.parametrize("lasting", ["", "NULL", "9999-12-31", "present"])
def test_spells(tmp_path, header, lasting):
    rows = ["a,Bats,2024-06-13,{}", "b,Elks,2024-06-20,{}", "b,Bats,2024-06-13,2024-06-20"]
    content = "\n".join([f"player,guild,{header}", *rows, "c,Bats,2024-06-13,2024-06-13"])
    path = write(tmp_path, content.replace("{}", lasting), "export-20240630.csv")
    trace, found = load(read_roster, path)
    assert memberships(found) == MOVED
    assert (trace.rows_kept, trace.dropped) == (3, {"no time in a guild": 1})


def spells(*rows):
    return pd.DataFrame(
        [row.split(",") for row in rows], None, ["player", "guild", "joined", "left"]
    )


def test_a_later_export_ends_a_spell():
    loads = (frame(read_roster, spells(f"a,G,2024-06-13,{end}")) for end in ("", "2024-06-20"))
    assert memberships(KINDS["roster"].merge(*loads)) == [("a", "G", june(13), june(20))]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (["a,G,2024-06-13,2024-06-12"], {}, "is before the start"),
        (["a,G,2024-06-13,2024-06-20", "a,H,2024-06-14,2024-06-15"], {}, "one guild at a time"),
        (["a,G,2024-06-13,", "a,H,2024-06-13,"], {}, "one guild at a time"),
        (["a,G,2024-06-13,2024-06-20"], {"mapping": {"time": "joined"}}, "'left' is not used"),
        (
            ["a,G,2024-06-13,2024-06-20"],
            {"mapping": {"time": "joined"}, "layout": "changes"},
            "'left' is not used",
        ),
    ],
)
def test_spells_that_would_be_misread_are_refused(rows, options, message):
    with pytest.raises(InputError, match=message):
        frame(read_roster, spells(*rows), **options)
