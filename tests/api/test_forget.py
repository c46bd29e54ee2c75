from functools import partial

import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.loaders.player_list import read_player_list
from support.commands import call
from support.graph import everything, rows
from support.interruptions import cut_short
from support.samples import clique, frame, presence, small_world

ERASED = "Aaron Erased"
TEAM = [ERASED, "bo", "cy", "di"]


def test_no_trace_is_left_and_the_same_files_do_not_bring_one_back(world, tmp_path):
    evenings = [(TEAM, "Karazhan", f"01-0{d} 20:00", f"01-0{d} 21:00") for d in range(1, 5)]
    (tmp_path / "guilds-2024-01-01.txt").write_text(f"{ERASED}\tbo\tcy\n")

    def load():
        gg.load_presence(presence(*evenings), world=world)
        gg.load_interactions(clique(TEAM, 2), activity="mail", world=world)
        gg.load_interactions(clique(TEAM[1:], 2), activity="mail", world=world, replace=True)
        gg.load_roster(tmp_path, layout="groups", world=world)
        gg.load_players(frame("player skill", (ERASED, 5)), world=world)

    load()
    gg.detect(world=world, window="1d")
    gg.predict(world=world)
    assert ERASED in everything(world)
    erased = gg.forget([ERASED, "stranger"], world=world)
    assert erased.to_numpy().tolist() == [[ERASED, True], ["stranger", False]]
    assert ERASED not in everything(world)
    checkpoints = "MATCH (w:RunWindow {world: $world, activity: 'raid'}) RETURN count(w.checkpoint)"
    assert rows(world, checkpoints) == [[0]]

    gg.drop_load(3, world=world)
    load()
    gg.load_interactions(clique(["bo", "stranger"], 3), activity="mail", world=world)
    gg.detect(world=world, window="1d")
    stored = everything(world)
    assert ERASED not in stored
    assert "stranger" not in stored
    assert gg.query("guilds", world=world)["guild"].tolist() == ["2024-01-01-bo"]


def test_a_stale_result_does_not_keep_a_guild_s_former_name(world, tmp_path):
    gg.load_interactions(clique(TEAM, 2), activity="mail", world=world)
    for day, members in ((2, f"{ERASED}\tbo\tcy"), (1, "bo\tcy")):
        (file := tmp_path / f"guilds-2024-01-0{day}.txt").write_text(members)
        gg.load_roster(file, layout="groups", world=world)
        if day == 2:
            gg.predict(world=world)
    predicted = "MATCH (p:Player {world: $world, id: 'di'}) RETURN p.predicted_guild"
    assert rows(world, predicted) == [[f"2024-01-02-{ERASED}"]]
    assert gg.query("guilds", world=world)["guild"].tolist() == ["2024-01-01-bo"]
    gg.forget(ERASED, world=world)
    assert ERASED not in everything(world)


@pytest.mark.slow
@pytest.mark.parametrize("names_a_guild", [True, False])
def test_no_result_keeps_a_trace(world, tmp_path, names_a_guild):
    planted = small_world()
    members = planted.presence[planted.presence["guild"] != ""]["player"]
    renamed = {members.mode()[0]: "A-erased" if names_a_guild else "z-erased"}
    seen = planted.presence.replace({"player": renamed})
    gg.load_presence(seen.drop(columns="guild"), world=world)
    gg.load_interactions(planted.messages.replace(renamed), activity="mail", world=world)
    for day, of_day in seen[seen["guild"] != ""].groupby(seen["time"].dt.date):
        guilds = of_day.drop_duplicates("player").groupby("guild")["player"].agg(" ".join)
        (tmp_path / f"guilds-{day}.txt").write_text("\n".join(guilds))
    gg.load_roster(tmp_path, layout="groups", world=world)
    gg.update(world=world)
    assert gg.query("guilds", world=world)["guild"].str.contains("erased").any() == names_a_guild
    gg.forget(renamed.values(), world=world)
    assert "-erased" not in everything(world)


def test_other_players_keep_their_results(world):
    gg.load_interactions(clique(TEAM, 1), activity="mail", world=world)
    gg.load_roster(frame("player guild", ("bo", "Larks")), world=world)
    gg.predict(world=world)
    gg.forget(ERASED, world=world)
    assert (
        rows(world, "MATCH (p:Player {world: $world}) RETURN p.predicted_guild") == [["Larks"]] * 3
    )


def test_a_player_deleted_by_hand_is_kept_out_once_forgotten(world, capsys, tmp_path):
    gg.load_players(frame("player skill", ("a", 5), ("b", 1), ("c", 2)), world=world)
    gg.query("MATCH (p:Player {world: $world, id: 'a'}) DELETE p", world=world, write=True)
    (tmp_path / "ids.txt").write_text("c\n")
    done = call(capsys, "forget", "a", "--file", tmp_path / "ids.txt", "--world", world, "--yes")
    assert "cannot reach backups" in done.err
    gg.load_players(frame("player skill", ("b", 2)), world=world)
    assert rows(world, "MATCH (p:Player {world: $world}) RETURN p.id") == [["b"]]


@pytest.mark.parametrize(
    "content",
    [
        "Sir Bob\n007\nuser\n",
        '\ufeffPlayer ID\r\n"Sir Bob"\r\n\r\n 007 \r\nuser',
        "Erasure requests\nasked;character\n2024-01-01;Sir Bob\n2024-01-02;007\n2024-01-02;user\n",
    ],
)
def test_a_list_of_players_may_be_saved_in_any_usual_way(tmp_path, content):
    (tmp_path / "ids.csv").write_text(content, encoding="utf-8", newline="")
    ids = read_player_list([" Zoe\u0308 "], tmp_path / "ids.csv", "utf-8")
    assert sorted(ids) == ["007", "Sir Bob", "Zo\u00eb", "user"]


def test_ids_are_read_as_a_load_reads_them(world):
    gg.load_players(frame("player skill", ("12.0", 1), ("13", 1), ("1.50", 1)), world=world)
    assert gg.forget(["12.0", 13.0, "1.5"], world=world).to_numpy().tolist() == [
        ["1.5", False],
        ["12", True],
        ["13", True],
    ]


@pytest.mark.parametrize(("first", "known"), [("User", []), ("Player", []), ("player", ["player"])])
@pytest.mark.parametrize("name", ["ids.txt", "ids.tsv"])
def test_a_first_line_that_may_be_a_player_is_not_skipped(tmp_path, name, first, known):
    (file := tmp_path / name).write_text(f"{first}\nbo\n")
    with pytest.raises(gg.InputError, match="a header or a player"):
        read_player_list([], file, "utf-8", known)
    file.write_text(f"player_id\n{first}\nbo\n")
    assert sorted(read_player_list([], file, "utf-8", known)) == sorted([first, "bo"])


@pytest.mark.parametrize("imported", [None, "mark"])
def test_a_player_is_kept_out_of_a_world_whose_first_load_was_cut_short(world, imported):
    load = partial(gg.load_interactions, clique(TEAM, 1), activity="mail", world=world)
    assert cut_short(load, writes=4)
    marked = "MATCH (w:World {world: $world}) SET w.imported = $mark RETURN w.state"
    assert gg.query(marked, {"mark": imported}, world=world, write=True).iloc[0, 0] == "loading"
    gg.forget(ERASED, world=world)
    load()
    stored = everything(world)
    assert (ERASED in stored, "'bo'" in stored) == (False, True)


def test_nobody_to_forget_is_a_mistake():
    with pytest.raises(gg.UsageError, match="--file"):
        read_player_list(pd.Series([" "]), None, "utf-8")
