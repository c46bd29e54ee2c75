"""A server's `db.temporal.timezone` must change nothing."""

import re
from datetime import datetime
from pathlib import Path

import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.cypher import named
from guildgraph.cypher.database import connect
from guildgraph.cypher.jobs import world_job
from guildgraph.cypher.time_zone import convert_to_utc
from support.graph import assert_same, rows, snapshot
from support.samples import clique, presence


def test_every_statement_that_makes_a_time_names_its_zone():
    files = list(Path(named.__file__).parent.rglob("*.cypher"))
    made = [(f.name, x) for f in files for x in re.findall(r"datetime\(\{.*?\}", f.read_text())]
    assert len(made) > 50
    assert [each for each in made if "timezone: 'Z'" not in each[1]] == []


@pytest.mark.parametrize(
    "noon",
    [
        pd.Timestamp("2024-01-01 12:00"),
        pd.Timestamp("2024-01-01 12:00").to_datetime64(),
        pd.Timestamp("2024-01-01 21:00", tz="Asia/Tokyo"),
        datetime.fromisoformat("2024-01-01 12:00"),
    ],
)
def test_a_time_as_a_parameter_is_in_utc(world, noon):
    gg.load_interactions(clique("ab", 1), activity="mail", world=world)
    cypher = "MATCH ({world: $world})-[r {at: $t}]->() WHERE r.at IN $map.all RETURN count(r)"
    assert gg.query(cypher, {"t": noon, "map": {"all": [noon]}}, world=world).iloc[0, 0] == 1


def test_times_that_an_earlier_release_stored_in_another_zone_are_converted(world):
    gg.load_presence(presence(("abc", "Karazhan", "01-05 20:00", "01-05 21:00", "G")), world=world)
    gg.load_interactions(clique("abc", 5), activity="mail", world=world)
    gg.detect(world=world, jobs=1)
    before = snapshot(world)
    times = [
        f"MATCH {pattern} UNWIND keys(e) AS key WITH e, key WHERE e[key] IS :: ZONED DATETIME "
        for pattern in ("(e {world: $world})", "({world: $world})-[e]->()")
    ]
    for each in times:
        rezone = "SET e[key] = datetime({datetime: e[key], timezone: '-05:00'})"
        gg.query(each + rezone, world=world, write=True)
    with world_job(connect(), world) as job:
        convert_to_utc(job)
    for each in times:
        assert rows(world, each + "RETURN DISTINCT e[key].timezone") == [["Z"]]
    assert_same(snapshot(world), before)
