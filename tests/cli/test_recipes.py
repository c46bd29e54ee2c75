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


@pytest.mark.parametrize("title", RECIPES)
def test_recipe(title, capsys, world, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    content, commands = re.search(
        r"```\w+\n(.*?)```\n\n(.*?)\n$", RECIPES[title], re.S | re.M
    ).groups()
    for command in commands.split("guildgraph ")[1:]:
        words = shlex.split(command)
        Path(words[2]).write_text(content, encoding="utf-8")
        done = call(capsys, *words, "--world", world)
        assert (done.status, "Warning" in done.err) == (0, False), done.err
        assert f"Read 1 file(s) as {words[1]}" in done.err
    for query, parameters, expected in EXPECTED[title]:
        found = gg.query(query, parameters, world=world)
        assert found[list(expected)].to_dict("list") == expected
