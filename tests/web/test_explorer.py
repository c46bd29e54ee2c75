"""The explorer as a user meets it: the real command, in a real browser."""

import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

import pandas as pd
import pytest
import requests
from playwright.sync_api import expect

import guildgraph.api as gg
from guildgraph.cli import explore
from guildgraph.web import server as server_module
from support import firefox
from support.chromium import PHONE, assert_readable, open_tab
from support.commands import call, finish, spawn
from support.small_world import GREEN, PLAYER, RED


@pytest.fixture(scope="module")
def large(server):
    """A guild of 3,000 that twelve of another join, and a war between two more."""
    world, players = f"test-{uuid.uuid4().hex[:12]}", [f"p{n:04}" for n in range(3_060)]
    guilds = ["Horde"] * 3_000 + [name for name in ("Few", "North", "South") for _ in range(20)]
    roster = pd.DataFrame({"time": "2024-01-01", "player": players, "guild": guilds})
    joined = roster[3_000:3_012].assign(time="2024-01-03", guild="Horde")
    gg.load_roster(pd.concat([roster, joined]), layout="changes", world=world)
    mail = {"time": "2024-01-04", "source": players, "target": players[7:] + players[:7]}
    gg.load_interactions(pd.DataFrame(mail), activity="mail", world=world)
    attacks = {
        "time": "2024-01-04",
        "source": players[-40:],
        "target": players[-20:] + players[-40:-20],
    }
    gg.load_interactions(pd.DataFrame(attacks), activity="attacks", world=world)
    gg.relations(world=world)
    return world


@contextmanager
def exploring(*options):
    process = spawn("explore", "--no-open", *options)
    try:
        yield process.stdout.readline().strip()
    finally:
        process.terminate()
        assert "Traceback" not in finish(process).err


@pytest.fixture(scope="module")
def address(small):
    with exploring("--world", small) as address:
        yield address


@pytest.fixture(scope="module")
def tab(address):
    with open_tab(touch=True) as tab:
        tab.page.goto(address)
        yield tab


def visit(tab, path, **query):
    here = urlsplit(tab.page.url)
    query["token"] = parse_qs(here.query)["token"][0]
    tab.page.goto(f"http://{here.netloc}/{path}?{urlencode(query)}")
    expect(tab.page.locator(".pending")).to_have_count(0, timeout=60_000)
    tab.page.wait_for_load_state()
    return tab.page


def test_it_needs_its_token_and_its_own_host_and_only_reads(address):
    parts, session = urlsplit(address), requests.Session()
    session.trust_env = False
    site = f"http://{parts.netloc}"
    assert parts.hostname == "127.0.0.1"
    for path in ("/", "/worlds", "/worlds/worlds.csv", "/?token=wrong", "/?token=%C3%A9"):
        assert session.get(site + path).status_code == 403
    assert session.get(address, headers={"Host": "guilds.example"}).status_code == 403

    first = session.get(address)
    assert not session.cookies, "a browser would send it to every port of the machine"
    assert first.headers["Referrer-Policy"] == "no-referrer"
    assert first.headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert "unsafe" not in first.headers["Content-Security-Policy"]
    assert session.get(f"{site}/worlds").status_code == 403
    assert session.get(f"{site}/worlds?{parts.query}").status_code == 200
    assert session.post(f"{site}/worlds?{parts.query}").status_code == 405


def test_the_browser_is_started_without_the_token(tab, address, small, monkeypatch, capsys):
    def open_in_browser(argument):
        assert urlsplit(address).query.removeprefix("token=") not in argument
        assert Path(urlsplit(argument).path).parent.stat().st_mode & 0o077 == 0
        tab.page.goto(argument)
        expect(tab.page.locator("h1")).to_have_text(small)

    monkeypatch.setattr(server_module, "serve", lambda *given: given[-1](address))
    monkeypatch.setattr(explore, "open_in_browser", open_in_browser)
    tab.page.goto("about:blank")
    assert call(capsys, "explore").status == 0
    assert tab.page.url == address


def test_every_kind_of_page_is_readable_and_names_stay_text(tab, small):
    community = gg.query("communities", {"activity": "raid"}, world=small)["community"][0]
    pages = {
        small: ("world", {}),
        RED: ("guild", {"id": RED}),
        PLAYER: ("player", {"id": PLAYER}),
        "Team 1": ("team", {"id": 1}),
        f"Community {community}": ("community", {"activity": "raid", "id": community}),
        "<script>": ("search", {"q": "<script>"}),
        "Members": ("guild/members", {"id": GREEN}),
    }
    for title, (path, query) in pages.items():
        page = visit(tab, path, world=small, **query)
        assert page.inner_text("h1") == title
        assert page.locator("main script, main i, h1 b, td b").count() == 0
        assert_readable(tab)


def test_by_keyboard_from_search_to_a_guild_to_a_player_in_its_picture(tab, small):
    page = visit(tab, "world", world=small)
    page.keyboard.press("/")
    page.keyboard.type("ALERT")
    page.keyboard.press("Enter")
    page.get_by_role("link", name=RED).first.press("Enter")
    expect(page.locator("h1")).to_have_text(RED)
    page.wait_for_load_state()
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.locator("#tip").text_content() == PLAYER:
            break
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(PLAYER)


def test_a_picture_answers_the_pointer_and_two_taps_open_a_link(tab, large):
    page = visit(tab, "world", world=large)
    page.locator('#moves .for-wide [data-tip^="12 players"]').hover()
    expect(page.locator("#tip")).to_have_text("12 players went from Few to Horde")

    page.set_viewport_size({"width": PHONE, "height": 800})
    north = page.locator('#relations .for-narrow [data-tip="North"]')
    north.tap()
    expect(page.locator("#tip")).to_contain_text("tap again")
    north.tap()
    expect(page.locator("h1")).to_have_text("North")
    assert_readable(tab)


@pytest.mark.slow
def test_a_very_large_guild_says_what_it_leaves_out(tab, large):
    page = visit(tab, "guild", world=large, id="Horde")
    assert_readable(tab)
    assert "Of 3,012 players, 70 with many ties" in page.inner_text(".for-wide .omits")
    assert len(page.content()) < 200_000
    page.locator("#members").get_by_role("link", name="Show all").click()
    page.get_by_role("link", name="Later rows").click()
    expect(page.locator(".below")).to_contain_text("Rows 201 to 400 of 3,012")


def test_a_table_sorts_and_filters_and_its_csv_follows(tab, large):
    page = visit(tab, "world", world=large)
    names = page.locator("[data-name=guilds] td:first-child")
    page.locator("[data-name=guilds] th").get_by_role("link", name="Guild").first.click()
    expect(names).to_have_text(["Few", "Horde", "North", "South"])
    page.locator("th[aria-sort=ascending] a").click()
    expect(names).to_have_text(["South", "North", "Horde", "Few"])
    page.get_by_label("Rows with").fill("ÔR")
    page.get_by_label("Sort by").select_option("-members")
    page.get_by_role("button", name="Apply").click()
    expect(names).to_have_text(["Horde", "North"])
    assert_readable(tab)
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    rows = pd.read_csv(download.value.path())
    assert rows[["guild", "members"]].to_numpy().tolist() == [["Horde", 3012], ["North", 20]]
    page.get_by_label("Rows with").fill("nobody")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".below")).to_contain_text("No row matches")


def test_firefox_sorts_filters_and_steps(address, large):
    names = "[data-name=guilds] td:first-child"
    with firefox.open_tab(address) as tab:
        tab.follow("guildgraph")
        tab.follow(large)
        tab.follow(tab.find("[data-name=guilds] th a"))
        assert tab.texts(names) == ["Few", "Horde", "North", "South"]
        tab.find("[name=filter]").send_keys("ôr")
        tab.find("option[value=-members]").click()
        tab.follow(tab.find(".filter button"))
        assert tab.texts(f"{names}, [data-name=guilds] td.number") == [
            "Horde",
            "3,012",
            "North",
            "20",
        ]
        tab.follow("The last week")
        assert "from=2023-12-28" in tab.browser.get_url()
        assert tab.texts(names) == ["Horde", "North"]


def test_the_keyboard_reaches_every_linked_shape(tab, small):
    page = visit(tab, "guild", world=small, id=RED)
    shapes = page.locator(".for-wide a:has(path)")
    names = shapes.evaluate_all("all => all.map(x => x.ariaLabel)")
    assert len(names) >= 3
    shapes.first.focus()
    for name in names:
        assert page.evaluate("document.activeElement.ariaLabel") == name
        page.keyboard.press("Tab")


def test_stepping_by_week_holds_for_every_section(tab, world):
    """A trio raids for two weeks, nobody plays for two, and then another trio raids for two."""
    rows = [
        (f"{day}{trio}", pd.Timestamp("2024-01-01 20:00") + pd.Timedelta(days=day), 3600, player)
        for day in [*range(14), *range(28, 42)]
        for trio in ("abc" if day < 14 else "ade", "fgh", "ijk", "lmn")
        for player in trio
    ]
    sessions = pd.DataFrame(rows, columns=["session", "start", "duration", "player"])
    gg.load_sessions(sessions, activity="raid", world=world)
    gg.teams(world=world)
    page = visit(tab, "player", world=world, id="a")
    line_ups = page.locator("[data-name=teams] [data-heading=Line-up]")
    expect(line_ups).to_have_count(2)
    assert "players who may leave" in page.inner_text(".uncomputed")

    def step(words):
        with page.expect_navigation():
            page.get_by_role("link", name=words).click()
        expect(page.locator(".pending")).to_have_count(0, timeout=60_000)

    step("The last week")
    expect(line_ups).to_have_text(["a, d, e"])
    expect(page.locator("[data-name=weeks] tbody td")).to_have_text(["Sessions", "7", "7", "0"])
    page = visit(tab, "player", world=world, id="a", **{"from": "2024-01-15", "to": "2024-01-22"})
    expect(page.locator("h1")).to_have_text("No data in this period")
    step("The nearest week with data: 8 Jan 2024 to 14 Jan 2024")
    expect(line_ups).to_have_text(["a, b, c"])
    step("Week before")
    expect(page.locator(".title .kicker")).to_contain_text("1 Jan 2024 to 7 Jan 2024")

    gg.load_sessions(sessions.head(3).assign(session="late"), activity="arena", world=world)
    page = visit(tab, "player", world=world, id="a")
    assert "standing teams" in page.inner_text(".stale")


def test_worlds_and_periods_are_chosen_on_the_page(tab, small, large):
    page = visit(tab, "worlds")
    assert page.get_by_role("link", name=small).count() == 1
    page.get_by_role("link", name=large).click()
    page.locator("#largest").get_by_role("link", name="Few").click(timeout=60_000)
    expect(page.locator(".facts dd").first).to_have_text("8")
    page.get_by_label("Until before").fill("2024-01-02")
    page.get_by_role("button", name="Show").click()
    expect(page.locator(".facts dd").first).to_have_text("20")
    assert "to=2024-01-02" in page.locator("#members td a").first.get_attribute("href")


def test_a_world_without_play_says_what_to_run(tab, world):
    gg.load_players(pd.DataFrame({"player": ["ann"], "skill": 1}), world=world)
    page = visit(tab, "world", world=world)
    assert f"guildgraph run FILE --world {world}" in page.inner_text("main")
    assert_readable(tab)
    assert visit(tab, "player", world=world, id="ann").inner_text("h1") == "ann"
