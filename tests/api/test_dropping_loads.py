"""Dropping loads, and what survives a drop or a replacement."""

import pandas as pd
import pytest

import guildgraph.api as gg
from support.commands import call
from support.corrections import EVENING, warnings
from support.graph import assert_same, rows, snapshot
from support.interruptions import cut_short_until_done
from support.samples import clique, frame, presence


def test_an_attribute_goes_when_emptied_or_dropped_and_uncovers_what_presence_said(world):
    found = "MATCH (p:Player {world: $world, id: 'a'}) RETURN p.skill, p.level, p.own"
    gg.load_presence(EVENING.assign(level=60), world=world)
    gg.load_players(frame("player skill level", ("a", 5, 70), ("z", 1, 1)), world=world)
    gg.query("MATCH (p:Player {world: $world}) SET p.own = 1", world=world, write=True)
    gg.load_players(frame("player skill", ("a", None), ("b", 2)), world=world)
    assert rows(world, found) == [[None, 70, 1]]
    gg.drop_load(3, world=world)
    assert rows(world, found) == [[5, 70, 1]]
    gg.drop_load(2, world=world)
    assert rows(world, found) == [[None, 60, 1]]
    assert gg.worlds(world=world).set_index("world").loc[world, "players"] == 3


def test_a_zone_table_and_a_stance_go_with_their_load(world):
    gg.load_presence(EVENING, world=world)
    gg.load_interactions(clique("ab", 5), activity="duels", world=world)
    before = snapshot(world)
    gg.load_presence(EVENING, world=world, zones=frame("zone activity", ("Karazhan", "heist")))
    gg.load_interactions(clique("ab", 5), activity="duels", world=world, stance="friendly")
    listed = gg.activities(world=world)[["activity", "stance"]]
    assert listed.to_numpy().tolist() == [["duels", "friendly"], ["heist", "friendly"]]
    gg.drop_load(3, world=world)
    gg.drop_load(4, world=world)
    assert_same(snapshot(world), before)


def test_a_stance_is_told_and_holds_until_the_next_word_on_it(world, capsys, tmp_path):
    clique("ab", 1).to_csv(file := tmp_path / "sieges.csv", index=False)
    load = ["load", "interactions", file, "--activity", "sieges", "--world", world]
    assert "Stance: friendly for 'sieges'" in call(capsys, *load).err
    call(capsys, "activities", "set", "sieges", "--stance", "hostile", "--world", world)
    assert "Stance: hostile for 'sieges'" in call(capsys, *load).err
    assert "Stance: friendly for 'sieges'" in call(capsys, *load, "--stance", "friendly").err
    gg.drop_load(2, world=world)
    assert (
        "sieges,hostile"
        in call(capsys, "activities", "list", "--world", world, "--format", "csv").out
    )


def test_a_drop_erases_the_results_that_knew_the_load_and_redoes_only_later_windows(world):
    days = pd.concat(clique("abcd", day) for day in range(1, 7))
    gg.load_interactions(days, activity="mail", world=world)
    gg.load_roster(frame("player guild", ("a", "Larks")), world=world)
    gg.predict(world=world)
    gg.detect(world=world, window="1d")
    before = snapshot(world)
    assert any("predicted" in properties for _, properties in before)
    gg.load_interactions(clique("axy", 5), activity="mail", world=world)
    gg.detect(world=world, window="1d")
    gg.drop_load(3, world=world)
    assert rows(world, "MATCH (r:Run {world: $world}) RETURN r.outdated_from") == [["01-05 12:00"]]
    gg.detect(world=world, window="1d")
    assert_same(snapshot(world), before)
    gg.drop_load(2, world=world)
    assert not any("predicted" in properties for _, properties in snapshot(world))


def test_loads_are_listed_once_and_dropped_by_number(world, capsys, tmp_path):
    clique("abc", 1).to_csv(file := tmp_path / "mail.csv", index=False)
    for _ in range(2):
        assert gg.load_interactions(file, activity="mail", world=world).loc[0, "load"] == 1
    (listed,) = gg.loads(world=world).to_dict("records")
    assert list(listed.values())[:5] == [1, "interactions", "mail", [str(file)], 3]
    assert list(listed)[5:] == ["start", "end", "loaded_at"]
    assert "no load 7" in call(capsys, "loads", "drop", 7, "--world", world, "--yes").err
    assert call(capsys, "loads", "drop", 1, "--world", world, "--yes").status == 0
    assert call(capsys, "loads", "list", "--world", world, "--format", "json").out == "[]\n"
    assert not snapshot(world)


def test_users_own_properties_return_with_replaced_rows(world):
    def load(players, **options):
        gg.load_presence(
            presence((players, "Karazhan", "01-05 20:00", "01-05 21:00", players)), **options
        )
        gg.load_interactions(clique(players, 5), activity="mail", **options)
        added = clique(players, 5).assign(event="add")
        gg.load_interactions(added, activity="friends", layout="changes", **options)

    load("abc", world=world)
    annotate = """
    MATCH (p:Player {world: $world})-[r]->(other)
    SET r.note = [p.id, type(r)], p.note = p.id, other.seen = date('2024-02-01')
    """
    gg.query(annotate, world=world, write=True)
    before = snapshot(world)
    assert any("note" in properties for _, properties in before)
    load("xyz", world=world, replace=True)
    assert not any("note" in properties for _, properties in snapshot(world))
    for number in (4, 5, 6):
        gg.drop_load(number, world=world)
    assert_same(snapshot(world), before)
    assert rows(world, "MATCH (s:SavedProperties {world: $world}) RETURN count(s)") == [[0]]


def test_users_own_data_stays_on_what_survives_a_rebuild(world, caplog):
    late = presence(
        ("d", "Karazhan", "01-05 20:00", "01-05 21:00"),
        ("a", "Durotar", "01-05 19:50", "01-05 19:50", "Larks"),
    )
    gg.load_presence(EVENING, world=world)
    gg.detect(world=world)
    annotate = """
    MATCH (n:Session|Community|OnlineDay {world: $world}) SET n.note = 'mine'
    CREATE (:Remark {world: $world})-[:ON]->(n)
    WITH count(*) AS nodes
    MATCH (:Player {world: $world, id: 'a'})-[r:PLAYED|MEMBER_OF]->() SET r.note = 'mine'
    """
    gg.query(annotate, world=world, write=True)
    gg.load_presence(late, world=world)
    gg.detect(world=world)
    nodes = """
    MATCH (:Remark {world: $world})-->(n {note: 'mine'})
    RETURN labels(n)[0] AS label, COUNT { (n)<--(:Player) } ORDER BY label
    """
    assert rows(world, nodes) == [["Community", 4], ["OnlineDay", 0], ["Session", 4]]
    assert rows(world, "MATCH (c:Community {world: $world})-[:FOUND_BY]->() RETURN c.note") == [
        ["mine"]
    ]
    noted = "MATCH (:Player {world: $world})-[r {note: 'mine'}]->() RETURN type(r) AS t ORDER BY t"
    assert rows(world, noted) == [["MEMBER_OF"], ["PLAYED"]]
    warnings(caplog)
    gg.drop_load(1, world=world)
    assert "session(s) that carried data of your own" in warnings(caplog)


@pytest.mark.parametrize("job", ["replace", "drop", "forget"])
def test_a_correction_that_is_cut_short_again_and_again_ends_like_any_other(world, job):
    late = presence(("abx", "Karazhan", "01-05 20:30", "01-05 20:50", "Owls"))
    corrections = {
        "replace": lambda name: gg.load_presence(late, world=name, replace=True),
        "drop": lambda name: gg.drop_load(2, world=name),
        "forget": lambda name: gg.forget("a", world=name),
    }
    for name in (world, f"{world}-calm"):
        gg.load_presence(EVENING, world=name)
        gg.load_presence(late.assign(player=late["player"].str.upper()), world=name)
    corrections[job](f"{world}-calm")
    assert cut_short_until_done(lambda: corrections[job](world)) > 3
    assert_same(snapshot(world), snapshot(f"{world}-calm"))
    listed = (gg.loads(world=name).drop(columns="loaded_at") for name in (world, f"{world}-calm"))
    pd.testing.assert_frame_equal(*listed)
