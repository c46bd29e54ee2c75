import re
import shlex
import uuid
from itertools import combinations

import pandas as pd
import pytest

import guildgraph.api as gg
from support.chromium import assert_readable, open_tab
from support.commands import call
from support.small_world import BLUE, DAYS, RED, chats, presence

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


@pytest.fixture(scope="module")
def small(server):
    world = f"test-{uuid.uuid4().hex[:12]} <i>'s"
    gg.load_presence(presence(), world=world)
    gg.detect(world=world, window="1d", jobs=1)
    return world


@pytest.fixture(scope="module")
def tab():
    with open_tab() as tab:
        yield tab


def shown(tab, path):
    """The page, once it is known to be whole and to stand alone."""
    page = tab.page
    page.goto(path.as_uri())
    assert_readable(tab)
    assert page.locator("script, details").count() == 0
    return page


def test_findings_come_first_and_names_stay_text(small, tab, capsys, tmp_path):
    out = tmp_path / "report.html"
    assert call(capsys, "report", "--out", out, "--world", small).status == 0
    page = shown(tab, out)
    assert page.locator("section").first.get_attribute("id") == "findings"
    claims = page.locator(".findings .claim").all_inner_texts()
    assert {
        "7 players played with someone.",
        "Most community-mates stay together from one window to the next.",
        "Found 1 lasting crew across guilds.",
        "Players of several activities are online 1.3 times as long.",
        "88% of the period was not recorded.",
    } <= set(claims)
    assert small in page.title()
    assert page.locator("#networks figure").count() == 3
    assert page.locator("#overlap figure").count() == 1
    assert page.locator("#flow figure").count() == 2
    raid_guilds = page.locator("#networks h3:has-text('raid') ~ .scroll").first
    assert raid_guilds.locator("td.name").all_inner_texts()[:2] == [RED, BLUE]
    assert "c, d, e" in page.inner_text("#crews")


def test_each_finding_s_numbers_are_in_its_section_and_jargon_is_in_the_last(small, tab, tmp_path):
    page = shown(tab, gg.report(tmp_path / "report.html", world=small))
    findings = page.locator(".findings li").all()
    assert len(findings) >= 5
    for finding in findings:
        section = page.inner_text(finding.locator(".claim").get_attribute("href"))
        period = finding.locator("small").inner_text()
        assert "Mar 2024" in period
        said = finding.inner_text().removesuffix(period)
        assert [x for x in re.findall(r"\d[\d,.]*%?", said) if x not in section] == []
    assert page.locator(".contents a").all_inner_texts() == page.locator("h2").all_inner_texts()[1:]
    plain, measures = page.inner_text("main").lower().rsplit("for researchers", 1)
    for word in ("modularity", "coefficient", "clustering"):
        assert (word in plain, word in measures) == (False, True)
    assert "Of the 7 players who played with someone, 43% did so in two" in page.inner_text(
        "#overlap"
    )


def test_a_forecast_without_a_backtest_is_not_said_to_be_tested(world, tab, tmp_path):
    gg.load_presence(presence(), world=world)
    gg.forecast_leavers(world=world)
    text = shown(tab, gg.report(tmp_path / "report.html", world=world)).inner_text("#leavers")
    assert "It has no backtest" in text
    assert not re.search("tested|AUC", text)


def test_a_world_of_matches_leads_with_line_ups_and_who_played_whom(world, tab, tmp_path):
    sides = {"Owls": "abc", "Foxes": "def", "Moths": "ghi", "Newts": "jkl", "Wrens": "mno"}
    games = [*combinations(sides, 2), ("Owls", "Foxes")] * 4
    rows = [
        (n, DAYS[0] + pd.Timedelta(hours=3 * n), 600, side, "z" if (n, x) == (0, "c") else x)
        for n, game in enumerate(games)
        for side in game
        for x in sides[side]
    ]
    matches = pd.DataFrame(rows, columns=["session", "end", "duration", "side", "player"])
    gg.load_sessions(matches, activity="league", world=world)
    page = shown(tab, gg.report(tmp_path / "report.html", world=world))
    assert page.locator(".findings .claim").all_inner_texts()[:2] == [
        "Found 5 standing line-ups.",
        "Foxes and Owls met 8 times.",
    ]
    assert "in the 44 latest matches" in page.inner_text("#teams")
    owls = page.locator("[data-name=teams] tr", has_text="Owls").locator("td").all_inner_texts()
    assert owls[:4] == ["Owls", "league", "a, b, c", "z"]
    assert "inferred" not in page.inner_text("main")


def test_a_report_from_a_late_day_has_no_figure_from_before(small, tab, tmp_path):
    page = shown(tab, gg.report(tmp_path / "report.html", world=small, start="2024-03-03"))
    assert set(page.locator(".findings small").all_inner_texts()) == {"3 Mar 2024"}
    assert "inferred" in page.inner_text("#findings")


@pytest.mark.slow
def test_its_commands_work_as_pasted(small, tab, capsys, tmp_path):
    period = {"start": "2024-03-01", "end": "2024-03-04"}
    page = shown(tab, gg.report(tmp_path / "report.html", world=small, seed=3, **period))
    lines = [shlex.split(line) for line in sorted(set(page.locator("code").all_inner_texts()))]
    assert all(line[line.index("--world") + 1] == small for line in lines)
    assert ["analyze", "crews", "--world", small, "--from", "2024-03-01T00:00:00Z"] in [
        x[1:7] for x in lines
    ]
    for _, *words in lines:
        if words[0] != "explore":
            assert call(capsys, *words).status == 0, words


def test_a_report_repeats_and_stores_nothing(small, tmp_path):
    def everything():
        nodes = "MATCH (n:Player|Community|Run {world: $world})"
        return gg.query(f"{nodes} RETURN size(keys(n)), COUNT {{ (n)--() }}", world=small).sum()

    before = everything()
    assert before.all()
    first, second = (gg.report(tmp_path / name, world=small) for name in ("1.html", "2.html"))
    assert first.read_bytes() == second.read_bytes()
    assert everything().equals(before)


@pytest.mark.parametrize("dated", [True, False])
def test_three_players_without_guilds_or_history(world, tab, tmp_path, dated):
    rows = chats("abc") if dated else chats("abc").drop(columns="time")
    gg.load_interactions(rows, activity="chat", world=world)
    page = shown(tab, gg.report(tmp_path / "report.html", world=world))
    assert "3 players in 1 community" in page.inner_text("#networks")
    assert "communities" in page.inner_text(".uncomputed")
    assert page.locator("#flow, #guild_fit, #overlap, #teams").count() == 0
    assert re.search("cannot support .*guild-mates playing together", page.inner_text("footer"))
    assert "1970" not in page.inner_text("body")


def test_prediction_quality_is_what_evaluate_finds(world, tab, tmp_path):
    gg.load_interactions(chats("abcdef uvwxy uvz", "abcd uvwx"), activity="chat", world=world)
    gg.load_interactions(chats("eu ev ew ex"), activity="attacks", world=world)
    # z is in the first guild but talks only to the second, so 3 of the 4 hidden come out right.
    roster = pd.DataFrame({"player": list("abcdefzuvwxy"), "guild": list("111111122222")})
    gg.load_roster(roster, world=world)
    assert gg.evaluate(world=world, known=4, jobs=1)["accuracy"].item() == 0.75
    page = shown(tab, gg.report(tmp_path / "report.html", world=world))
    assert "A few known members predict the guild of 75% of the rest." in page.inner_text(
        "#findings"
    )
