import pandas as pd
import pytest

from guildgraph.loaders.groups.zones import find_zones, unknown_zones, wow_zones
from guildgraph.model.tables import ZONES, table


def look_up(name):
    zones = wow_zones()
    (row,) = find_zones([name], zones)
    assert row >= 0
    return tuple(zones.fillna({"size": 0}).loc[row, ["activity", "size"]])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Molten Core", ("raid", 40)),
        (" KARAZHAN ", ("raid", 10)),
        ("zul\N{RIGHT SINGLE QUOTATION MARK}gurub", ("raid", 20)),
        ("Hyjal", ("raid", 25)),
        ("Deadmines", ("party", 5)),
        ("Coilfang:The Slave Pens", ("party", 5)),
        ("warsong_gulch", ("battleground", 10)),
        ("Dalaran競技場", ("arena", 5)),
        ("Dalaran", ("world", 0)),
        ("Gates of Ahn'Qiraj", ("world", 0)),
        ("Blackrock Mountain", ("world", 0)),
    ],
)
def test_zones_are_found_however_they_are_spelled(name, expected):
    assert look_up(name) == expected


def test_each_spelling_names_one_zone_and_only_open_zones_lack_a_size():
    zones = wow_zones()
    assert find_zones(zones["zone"].str.upper(), zones).tolist() == list(range(len(zones)))
    assert zones["size"].isna().equals(zones["activity"] == "world")


def test_an_exact_name_beats_a_similar_one():
    zones = table(ZONES, {"zone": ["Pit 1 1", "Pit 11"], "activity": ["raid", "party"]})
    assert find_zones(["Pit 11", "Pit 1 1"], zones).tolist() == [1, 0]


def test_unknown_zones_are_listed_once_each():
    assert unknown_zones(["Moon", "karazhan", "Atlantis", "Moon"], wow_zones()) == [
        "Atlantis",
        "Moon",
    ]


@pytest.mark.parametrize("name", ["2006-04.csv.gz", "2008-06-07.csv.gz", "kaggle-2008-01-01.csv"])
def test_every_zone_of_the_real_traces_is_known(real_data, name):
    rows = pd.read_csv(real_data / "wowah" / name, usecols=["zone"], skipinitialspace=True)
    assert unknown_zones(rows["zone"].unique(), wow_zones()) == []
