"""Sections for analyses and columns that no page knows by name."""

import pandas as pd

from guildgraph.model.results import Provenance, Result, Status
from guildgraph.model.roles import columns
from guildgraph.model.time import DAY, Period
from guildgraph.report.answers import Answer, lay_out, left_out, not_current


def answer(name, rows, roles, state="fresh"):
    made = Provenance(1, "1", {}, period=Period(DAY, 3 * DAY))
    result = Result(name, made, {name: pd.DataFrame(rows)}, {name: roles})
    return Answer(Status(name, state), f"analyze {name}", result=result)


DUELS = answer(
    "duels",
    {"odds": [0.25, 0.5], "winner": ["ann", "bob"], "seconds": [["bob"], []], "host": "7"},
    columns(share="odds", player="winner", players="seconds", guild="host"),
)


def test_an_unknown_analysis_gets_a_section_with_links_and_its_period():
    (section,) = lay_out({"duels": DUELS})
    assert (section.title, section.period) == ("Duels", "2 Jan 1970 to 3 Jan 1970")
    first = [cell.items[0] for cell in next(section.blocks[0].cells())]
    assert [words for words, _ in first] == ["ann", "25%", "bob", "Guild 7"]
    assert [link and link.page for _, link in first] == ["player", None, "player", "guild"]


def test_a_page_of_one_player_has_the_rows_that_name_them():
    found = [len(DUELS.about("player", name).result["duels"]) for name in ("ann", "bob", "7")]
    assert found == [1, 2, 0]


def test_each_state_is_said_in_its_own_way():
    answers = {x: Answer(Status(x, x)) for x in ("stale", "missing", "unavailable")}
    answers["duels"] = DUELS.about("player", "cat")
    said = [*not_current(answers), *left_out(answers, lay_out(answers))]
    assert [x.style for x in said] == ["stale", "uncomputed", "none", "note"]


def test_estimates_are_drawn_with_their_intervals():
    rows = {"arm": list("aabb"), "day": [1, 2, 1, 2], "kept": 0.5, "low": 0.4, "high": 0.7}
    roles = columns(text="arm", count="day", share="kept low high")
    curves = lay_out({"x": answer("x", rows, roles)})[0].blocks[0]
    assert list(curves.legend) == ["a", "b"]
    rows = pd.DataFrame(rows).drop(columns="day")
    lines = lay_out({"x": answer("x", rows, roles)})[0].blocks[0]
    assert "a: 50% (40% to 70%)" in [label.text for label in lines.narrow.labels]


def test_an_experiment_s_name_makes_a_plain_address():
    name = "experiment é/1"
    (section,) = lay_out({name: answer(name, {"arm": ["a"]}, columns(text="arm"))})
    assert (section.title, section.blocks[0].name) == ("Experiment é/1", "experiment--e9-2f1")
