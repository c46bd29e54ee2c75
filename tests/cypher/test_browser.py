"""Neo4j Browser with our style and guide."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import guildgraph.api as gg
from guildgraph.cypher.named import named_queries
from support.chromium import PHONE, open_tab
from support.samples import clique
from support.village import load_village

PATIENCE = 30_000
_LETTER_HEIGHTS = (
    "all => all.map(x => x.getScreenCTM().a * parseFloat(getComputedStyle(x).fontSize))"
)

pytestmark = pytest.mark.local_server


class Browser:
    def __init__(self, page, password):
        self.page = page
        page.set_default_timeout(PATIENCE)
        page.goto(gg.db_browser())
        page.get_by_test_id("password").fill(password)
        page.get_by_test_id("connect").click()
        self.guide = page.get_by_test_id("guidesDrawer")
        self.guide.locator("details").first.wait_for()

    def run(self, text=None):
        self.page.get_by_test_id("activeEditor").locator("textarea").focus()
        if text:
            self.page.keyboard.insert_text(text)
        self.page.keyboard.press("Control+Enter")

    def run_from_guide(self, name):
        entry = self.guide.locator("details").filter(has=self.page.get_by_text(name, exact=True))
        if not entry.locator("pre").is_visible():
            entry.locator("summary").press("Enter")
        entry.locator("pre").click()
        self.run()

    def wait_for_parameter(self, text):
        expect(self.page.get_by_test_id("rawParamData").first).to_contain_text(
            text, timeout=PATIENCE
        )


def test_choose_worlds_and_draw_guilds_from_a_guide_that_stays(server, world):
    load_village(village := f"{world} <b>'\"")
    gg.detect(world=village, activities="raid", window="1d")
    members = [f"p{number}" for number in range(357)]
    spells = [("2024-01-01", "103"), ("2024-01-02", ""), ("2024-01-03", "103")]
    roster = pd.concat(pd.DataFrame({"time": x, "player": members, "guild": y}) for x, y in spells)
    gg.load_roster(roster, layout="changes", world=world)
    gg.load_interactions(clique(members[:50], 4), activity="mail", world=world)

    with open_tab() as tab:
        page, browser = tab.page, Browser(tab.page, server.start().password)
        frame = page.get_by_test_id("frame").first
        nodes, lines = frame.locator("svg g.node"), frame.locator("svg g.relationship")
        index = browser.guide.locator("[data-query] summary b")
        assert index.all_inner_texts() == list(named_queries())
        assert (
            "guildgraph analyze moves" in browser.guide.locator("[data-query=moves]").text_content()
        )

        browser.run_from_guide(village)
        browser.wait_for_parameter('"guild": "')
        browser.run(":param guild => 'Bears'")
        browser.wait_for_parameter('"Bears"')
        browser.run_from_guide("guild-graph")
        expect(nodes).to_have_count(4, timeout=PATIENCE)
        captions = sorted(text.replace(" ", "") for text in nodes.all_text_contents())
        community = gg.communities(world=village).set_index("player")["community"]["dan"].iloc[-1]
        assert captions == ["Bears", "cat", "dan", f"raid{community}"]
        assert nodes.filter(has_text="Bears").locator("circle[fill='#F79767']").count() == 1

        browser.run_from_guide(world)
        browser.wait_for_parameter('"guild": "103"')
        browser.run(":param guild => 103")
        browser.wait_for_parameter('"guild": 103')
        browser.run_from_guide("guild-graph")
        expect(nodes).to_have_count(13, timeout=PATIENCE)
        # Neither the members' ended spells nor their mail is drawn.
        page.wait_for_timeout(1_000)
        assert lines.count() == 12
        captions = nodes.locator("text").evaluate_all(_LETTER_HEIGHTS)
        assert min(captions) >= 8
        frame.get_by_test_id("cypherFrameSidebarTable").click()
        expect(frame).to_contain_text("12 of 357 members")
        expect(frame).to_contain_text("p356")

        for number in range(16):
            browser.run(f":param step => {number}")
            browser.wait_for_parameter(f'"step": {number}')
        page.set_viewport_size({"width": PHONE, "height": 800})
        expect(index.first).to_be_visible()
        assert tab.outside == []
