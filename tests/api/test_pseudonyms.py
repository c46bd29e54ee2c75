"""With --pseudonyms, nothing that is shown names a player or gives their order away."""

import re
import uuid

import pandas as pd
import pytest

import guildgraph.api as gg
from support.commands import call
from support.samples import small_world

PSEUDONYM = re.compile(r"player-[0-9a-f]{14}")


@pytest.fixture(scope="module")
def realm(server, tmp_path_factory):
    """Players whose ids all start with `secret`, in guilds that are named after them."""
    world, planted = f"pseudonyms-{uuid.uuid4().hex}", small_world()
    presence = planted.presence.assign(player="secret-" + planted.presence["player"])
    gg.load_presence(presence.drop(columns="guild"), world=world)
    ends = {end: "secret-" + planted.messages[end] for end in ("source", "target")}
    gg.load_interactions(planted.messages.assign(**ends), activity="mail", world=world)
    members = presence[presence["guild"] != ""].drop_duplicates("player")
    roster = tmp_path_factory.mktemp("rosters") / "guilds-2024-01-01.txt"
    roster.write_text("\n".join(members.groupby("guild")["player"].agg(" ".join)))
    gg.load_roster(roster, layout="groups", world=world)
    gg.detect(world=world, window="3d")
    return world


@pytest.mark.parametrize(
    "command",
    [
        "analyze layers --by-community",
        "analyze overlap",
        "analyze bridges",
        "analyze crews --min-days 1",
        "export communities",
        "predict --known 1",
        "predict --explain PLAYER",
        "forecast leavers --horizon 2d",
        "forecast leavers --horizon 2d --features",
        "forecast guilds --horizon 2d",
        "forecast recommend --horizon 2d --all",
        "query guilds",
        "query contacts --param player=PLAYER",
        "query teammates --param player=PLAYER",
        "query time-online",
        "query MATCH(p:Player{world:$world})RETURN(p),[p.id]",
    ],
)
def test_a_table_keeps_its_rows_and_names_nobody(realm, capsys, command):
    busiest = "secret-" + small_world().messages["source"].mode()[0]
    words = [*command.replace("PLAYER", busiest).split(), "--world", realm, "--format", "csv"]
    plain, hidden = call(capsys, *words).out, call(capsys, *words, "--pseudonyms").out
    assert "secret-" in plain
    assert "secret-" not in hidden
    assert len(PSEUDONYM.findall(hidden)) == plain.count("secret-")


def test_files_name_nobody(realm, tmp_path):
    gg.forecast_leavers(world=realm, horizon="2d")
    gg.recommend_guilds(world=realm, horizon="2d")
    for path in (
        gg.report(tmp_path / "report.html", world=realm, pseudonyms=True),
        gg.export_graph(tmp_path / "graph.gexf", world=realm, pseudonyms=True),
    ):
        content = path.read_text(encoding="utf-8")
        assert "secret-" not in content
        assert PSEUDONYM.search(content)


def test_they_are_stable_keyed_and_reversible_but_not_by_their_order(realm, world):
    hidden = gg.communities(world=realm, activities="mail", pseudonyms=True)
    assert hidden["player"].nunique() > 10
    assert hidden.equals(hidden.sort_values(["window_end", "player"]))
    behind = gg.reveal(hidden["player"].tolist(), world=realm)
    revealed = hidden.assign(player=behind["player"]).sort_values(["window_end", "player"])
    plain = gg.communities(world=realm, activities="mail")
    pd.testing.assert_frame_equal(revealed.reset_index(drop=True), plain)

    gg.load_players(behind[["player"]].assign(skill=1), world=world)
    assert gg.reveal(hidden["player"].tolist(), world=world)["player"].isna().all()


def test_own_cypher_shows_no_id_of_another_world(realm, world):
    gg.load_players(pd.DataFrame({"player": ["ann"], "skill": 1}), world=world)
    cypher = "MATCH (n:Player|Guild|OnlineDay|WorldKey|TraceDay {world: $other}) RETURN n, n.id"
    hidden = gg.query(cypher, {"other": realm}, world=world, pseudonyms=True)
    named = gg.query("guilds", {"world": realm}, world=world, pseudonyms=True)
    for table in (hidden, named):
        text = repr(table.to_numpy().tolist())
        assert ("secret-" in text, bool(PSEUDONYM.search(text))) == (False, True)
    assert {node.get("secret") or node.get("rows") for node in hidden["n"]} == {None}


@pytest.mark.parametrize("row", ["secret-o'a,b,5", '"secret-a\nb",b,1'])
def test_run_names_nobody_when_it_refuses_a_file(world, tmp_path, capsys, row):
    first = pd.DataFrame({"source": ["secret-o'a"], "target": "b", "count": 500})
    gg.load_interactions(first, activity="mail", world=world)
    (file := tmp_path / "mail.csv").write_text(f"source,target,count\n{row}\n")
    done = call(capsys, "run", file, "--world", world, "--pseudonyms", "--out", tmp_path / "r.html")
    assert (done.status, "secret" in done.out + done.err) == (1, False)
    assert "hides quoted values" in done.err
