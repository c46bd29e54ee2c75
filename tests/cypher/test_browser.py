import pytest
from playwright.sync_api import expect

import guildgraph.api as gg
from guildgraph.cypher.named import named_queries
from support.chromium import open_tab
from support.village import load_village

PATIENCE = 60_000


@pytest.mark.local_server
def test_log_in_and_draw_a_guild_from_the_guide(server, world, tmp_path):
    load_village(world)
    gg.detect(world=world, activities="raid", window="1d")
    with open_tab() as tab:
        page = tab.page
        page.set_default_timeout(PATIENCE)
        page.goto(gg.db_browser())
        page.get_by_test_id("password").fill(server.start().password)
        page.get_by_test_id("connect").click()
        guide = page.get_by_test_id("carousel").filter(has=page.locator("pre.runnable"))
        guide.wait_for()
        page.screenshot(path=tmp_path / "guide.png")

        guide.locator("pre.runnable").click()
        page.get_by_test_id("editor-Run").click()
        parameters = page.get_by_test_id("rawParamData")
        expect(parameters).to_contain_text('"activity": null', timeout=PATIENCE)

        for name, value in {"world": world, "guild": "Bears"}.items():
            page.get_by_test_id("activeEditor").locator("textarea").focus()
            page.keyboard.insert_text(f":param {name} => '{value}'")
            page.get_by_test_id("editor-Run").click()
            expect(parameters.first).to_contain_text(f'"{value}"', timeout=PATIENCE)

        for _ in range(1 + list(named_queries()).index("guild-graph")):
            guide.get_by_test_id("nextSlide").click()
        guide.locator("pre.runnable").click()
        page.get_by_test_id("editor-Run").click()
        nodes = page.locator("svg g.node")
        expect(nodes).to_have_count(4, timeout=PATIENCE)
        page.screenshot(path=tmp_path / "graph.png")

        captions = sorted(text.replace(" ", "") for text in nodes.all_text_contents())
        community = gg.communities(world=world).set_index("player")["community"]["dan"].iloc[-1]
        assert captions == ["Bears", "cat", "dan", f"raid{community}"]
        assert nodes.filter(has_text="Bears").locator("circle[fill='#F79767']").count() == 1
        assert tab.outside == []
