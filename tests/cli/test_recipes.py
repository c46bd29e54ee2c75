"""Every recipe in the manual, run as it is printed."""

import re
import shlex
from pathlib import Path

import pytest

import guildgraph.api as gg
from support.commands import call

PAGE = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text(encoding="utf-8")
RECIPES = dict(section.split("\n", 1) for section in PAGE.split("\n## ")[1:])

ANA = {"player": "ana"}
TWO_SIDES = [
    ("teammates", ANA, {"teammate": ["ben"]}),
    ("opponents", ANA, {"opponent": ["cy", "dee"], "sessions": [1, 1]}),
]
EXPECTED = {
    "A match table": [*TWO_SIDES, ("teammates", ANA, {"activity": ["match"], "hours": [1 / 6]})],
    "A match on each row": TWO_SIDES,
    "A kill feed": [("teammates", ANA, {"sessions": [2], "hours": [2 / 60]})],
    "Parties joined and left": [("teammates", ANA, {"teammate": ["ben"], "hours": [0.5]})],
    "Logins and logouts": [("time-online", {}, {"days": [2], "hours": [2.5]})],
    "Spells online": [("time-online", {}, {"hours": [1.5]})],
    "Friends added and removed": [
        ("contacts", ANA, {"contact": ["ben"]}),
        ("contacts", ANA | {"to": "2025-02-05"}, {"contact": ["ben", "cy"]}),
    ],
    "A list of friends on each row": [("contacts", ANA, {"contact": ["ben", "cy"]})],
    "Trades with an amount": [("contacts", ANA, {"sent": [250]})],
    "Ratings for and against": [
        ("contacts", ANA, {"activity": ["distrust", "trust"], "sent": [9, 4]})
    ],
    "A world dump without a header": [("guilds", {}, {"guild": ["3"], "members": [2]})],
    "An attendance sheet": [("teammates", ANA, {"teammate": ["ben", "cy"], "sessions": [1, 1]})],
    "A server's log": [("time-online", {}, {"player": ["ana"], "hours": [1.5]})],
    "An SQL dump": [("guilds", {}, {"guild": ["Owls"], "members": [2]})],
    "Spells in a guild": [("player-guilds", {"player": "ben"}, {"guild": ["Owls", "Foxes"]})],
    "One guild's own log": [("guilds", {}, {"guild": ["Owls"], "members": [1]})],
    "Guilds with their members": [("guilds", {}, {"guild": ["Owls", "Foxes"], "members": [2, 1]})],
    "A guild on each line": [("guilds", {}, {"members": [3, 2]})],
}


LOG = "[18:00:00{0}: {1}ana{2} joined the game{3}\n[19:30:00] [Server/INFO]: ana left the game\n"
ROWS = "(1,'Elm;','ana','Owls'),\n(2,'Ash','ben','Owls'),\n(3,'Jo\\'s','cy','');\n"
RESPELLED = [
    ("A server's log", LOG.format("] [Server/INFO]", "\x1b[33;1m", "", "\x1b[m")),
    ("A server's log", LOG.format(" INFO]", "§e", "§r", "")),
    ("A server's log", LOG.format(".250] [main/INFO] [core/]", "", " (formerly known as a)", "")),
    ("An SQL dump", "INSERT INTO `towns` VALUES\n" + ROWS + "INSERT INTO ships VALUES (1,2,3,4);"),
    ("An SQL dump", "-- towns\ninsert into world.towns (id, name, owner, clan) values " + ROWS),
]


def run_recipe(capsys, title, world, content=None):
    """The words and the outcome of each of its commands."""
    sample, commands = re.search(
        r"```\w+\n(.*?)```\n\n(.*?)\n$", RECIPES[title], re.S | re.M
    ).groups()
    for command in commands.split("guildgraph ")[1:]:
        words = shlex.split(command)
        Path(words[2]).write_text(content or sample, encoding="utf-8")
        yield words, call(capsys, *words, "--world", world)


@pytest.mark.parametrize(("title", "content"), [*((x, None) for x in RECIPES), *RESPELLED])
def test_recipe(title, content, capsys, world, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for words, done in run_recipe(capsys, title, world, content):
        assert (done.status, "Warning" in done.err) == (0, False), done.err
        assert f"Read 1 file(s) as {words[1]}" in done.err
    for query, parameters, expected in EXPECTED[title]:
        found = gg.query(query, parameters, world=world)
        assert found[list(expected)].to_dict("list") == expected


@pytest.mark.parametrize(
    ("title", "content", "cause"),
    [
        ("A server's log", LOG.format("]", "Sir ", "", ""), "row 1: player is empty"),
        ("An attendance sheet", "player,2025-03-03\nana,x\nben,late\n", "lists: late"),
    ],
)
def test_a_recipe_drops_nothing_that_it_cannot_read(
    title, content, cause, capsys, world, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    ((_, done),) = run_recipe(capsys, title, world, content)
    assert (done.status, cause in done.err) == (1, True), done.err


def test_run_keeps_a_roster_and_says_what_a_report_lacks(world, tmp_path, capsys):
    (path := tmp_path / "guilds.csv").write_text("player,guild\nana,Owls\nben,Owls\n")
    done = call(capsys, "run", path, "--world", world, "--out", tmp_path / "report.html")
    assert (done.status, (tmp_path / "report.html").exists()) == (0, False)
    assert re.search(r"Loaded 2 rows of roster.*no report.*Add sessions", done.err, re.DOTALL)
    assert gg.query("guilds", world=world)["members"].tolist() == [2]
