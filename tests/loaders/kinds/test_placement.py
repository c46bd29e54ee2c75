"""How files are loaded when the user has not said."""

from dataclasses import astuple

import pytest

from guildgraph.loaders.files.options import ReadOptions
from guildgraph.loaders.kinds.placement import activity_of, place
from guildgraph.model.errors import InputError
from support.reading import write

T, LATER = "2024-06-01 20:00", "2024-06-01 20:30"
PLACED = {
    "mail-20240601.csv": ("1717272000,1,2\n", "interactions", None, "mail"),
    "ties.csv": (
        f"time,user,friend,op\n{T},a,b,add\n{LATER},a,b,remove",
        "interactions",
        "changes",
        "ties",
    ),
    "seen.csv": (f"time,char,zone,clan\n{T},a,Keep,G\n", "presence", None, None),
    "auth.csv": (f"time,user,what\n{T},a,login\n{LATER},a,logout\n", "presence", "changes", None),
    "ladder.csv": (f"match,time,player,mode\nm,{T},a,ctf\nm,{T},b,ctf\n", "sessions", None, None),
    "fights.csv": (
        f"battle,start,end,player,guild\nm,{T},{LATER},a,G\nm,{T},{LATER},b,H\n",
        "sessions",
        None,
        "fights",
    ),
    "list.csv": ("player,guild\na,G\n", "roster", None, None),
    "clans.txt": ("1 7\n2 7\n", "roster", None, None),
    "links.txt": ("1 7\n2 7\n", "interactions", None, "links"),
    "2024-06-01.txt": ("1 2\n3 4 5\n6\n", "roster", "groups", None),
    "20240601.json": ('{"Bats": ["a", "b"]}', "roster", "groups", None),
    "log.csv": (f"player,guild,joined,left\na,G,{T},{LATER}\n", "roster", None, None),
    "days.csv": ("player,guild,start,end\na,G,2024-06-01,2024-06-03\n", "roster", None, None),
    "visits.csv": (f"player,guild,login,logout\na,G,{T},{LATER}\n", "presence", None, None),
    "skills.csv": ("player,mining\na,3\n", "players", None, None),
}


@pytest.mark.parametrize("name", PLACED)
def test_columns_and_names_place_a_file(tmp_path, name):
    content, *expected = PLACED[name]
    assert list(astuple(place(write(tmp_path, content, name)))) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("player,2024-06-01,2024-06-02\na,x,\n", "has 'player', '2024-06-01'.*`kind`.*`mapping`"),
        (f"time,type,user\n{T},joined,a\n{LATER},kick,a\n", "has 'time', 'type', 'user'"),
        ('{"tag": "Bats", "people": ["a", "b"]}', "no kind of data"),
        (f"time,toon,zone\n{T},a,Keep\n", "has 'time', 'toon', 'zone'"),
        ("so a came in\nso a went out again\n", "no kind of data"),
        ("source,target,time\na,b,soon\n", "'soon' is not a time"),
    ],
)
def test_a_weak_likeness_places_nothing(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        place(write(tmp_path, content, "2024-06-01" + (".json" if "{" in content else ".csv")))


def test_what_the_user_said_holds(tmp_path):
    path = write(tmp_path, f"time,toon,match,mode\n{T},a,m,ctf\n{T},b,m,ctf\n")
    options = ReadOptions(mapping={"player": "toon"})
    assert astuple(place(path, options, activity="cup")) == ("sessions", None, "cup")
    with pytest.raises(InputError, match="no zone column"):
        place(path, options, kind="presence")


@pytest.mark.parametrize(
    ("path", "activity"),
    [
        ("raids/", "raids"),
        ("raids/2024-06-01/", "raids"),
        ("raids/dt=20240601/", "raids"),
        ("raids/2024-06.csv.gz", "raids"),
        ("x/pvp_kills_20240601T120000Z.csv", "pvp_kills"),
        ("x/2024.06.01 mail.csv", "mail"),
        ("mail/run-1717272000000-part-block-0-r-00000.csv", "mail"),
        ("mail/dt=20240601/part-00000-c000.csv", "mail"),
        ("mail/data_0_1_0.csv.gz", "mail"),
        ("x/Trades_part1.csv", "Trades"),
        ("x/season2.csv", "season2"),
    ],
)
def test_a_date_is_no_part_of_an_activity(tmp_path, path, activity):
    write(tmp_path, "", path + "a.csv" * path.endswith("/"))
    assert activity_of(tmp_path / path) == activity


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("travian/attacks", ("interactions", None, "attacks")),
        ("travian/communities", ("roster", "groups", None)),
        ("wowah/kaggle-2008-01-01.csv", ("presence", None, None)),
        ("cwl", ("sessions", None, None)),
        ("albion", ("sessions", None, "albion")),
    ],
)
def test_public_data_needs_no_flags(real_data, name, expected):
    assert astuple(place(real_data / name)) == expected
