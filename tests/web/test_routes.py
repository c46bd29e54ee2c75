"""The explorer in this process, which is quicker and lets a test change the environment."""

import io
import re
from html import unescape
from urllib.parse import urlencode, urlsplit

import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.api.explorer import Explorer
from guildgraph.engine.pseudonyms import IdMask
from guildgraph.engine.reading.profiles import Profiles
from guildgraph.engine.reading.world import reading
from guildgraph.model.names import guild_label
from guildgraph.model.time import Period
from guildgraph.web.app import create_app
from support.commands import call
from support.samples import clique
from support.small_world import BLUE, MARKED, RED


def client(**options):
    return create_app(Explorer(**options), "key").test_client()


def follows(path):
    """Tables by themselves are all alike, so only those of a world and a guild are opened."""
    return not re.match(r"/(player|team|community)/[\w-]+\?", path)


def crawl(client, first):
    """Every address that can be reached, but for other orders, with its reply."""
    replies, waiting = {}, [f"{first}&token=key"]
    while waiting:
        if (path := waiting.pop()) not in replies and not path.startswith("/worlds"):
            while "Retry-After" in (reply := client.get(path)).headers:
                pass
            replies[path] = reply
            links = map(unescape, re.findall(r'<a [^>]*href="(/[^"]*)"', reply.text))
            waiting += [x for x in links if not re.search("sort=", x) and follows(x)]
    return replies


def test_search_finds_names_as_people_type_them(world):
    nameless = "2009-12-20-10063"
    roster = {"player": ["Zoë", "zoltan", "10063"], "guild": ["103", "2103", nameless]}
    gg.load_roster(pd.DataFrame(roster), world=world)

    def found(kind, text):
        query = {"world": world, "q": text, "token": "key"}
        return client().get(f"/search/{kind}s.csv", query_string=query).text.split()[1:]

    assert found("player", "zoe") == ["Zoë"]
    assert found("guild", "guild 103") == ["103", "2103"]
    assert found("guild", guild_label(nameless)) == found("guild", nameless) == [nameless]


@pytest.mark.slow
def test_every_link_works_and_a_table_s_csv_is_that_of_its_command(small, capsys):
    replies = crawl(client(), f"/world?{urlencode({'world': small})}")
    assert [path for path, reply in replies.items() if reply.status_code != 200] == []
    kinds = {urlsplit(path).path for path in replies}
    assert {"/guild", "/player", "/team", "/community", "/world/guilds.csv"} <= kinds
    for path, reply in replies.items():
        assert reply.text.count("<table") == reply.text.count(">CSV</a>"), path

    twin = replies[f"/guild/members.csv?{urlencode({'world': small, 'id': RED})}&token=key"].text
    words = ["show", "guild", RED, "--world", small, "--part", "members", "--format", "csv"]
    assert twin == call(capsys, *words).out
    assert f"'{MARKED}" in pd.read_csv(io.StringIO(twin))["player"].tolist()


def test_pseudonyms_cover_pages_addresses_search_and_downloads(small):
    hidden = client(pseudonyms=True)
    replies = crawl(hidden, f"/guild?{urlencode({'world': small, 'id': RED})}")
    assert sum(path.startswith("/player?") for path in replies) == 7
    for path, reply in replies.items():
        assert reply.status_code == 200
        assert "secret" not in path + reply.text

    def found(text):
        query = {"world": small, "q": text, "token": "key"}
        return hidden.get("/search/players.csv", query_string=query).text

    alias = gg.player(MARKED, world=small, pseudonyms=True)["summary"]["player"][0]
    assert found(alias[-9:]).split() == ["player", alias]
    assert "player-" not in found(MARKED)
    query = {"world": small, "id": MARKED, "token": "key"}
    assert hidden.get("/player", query_string=query).status_code == 404


def test_a_stopped_server_is_not_started_and_the_page_says_how(small, monkeypatch, tmp_path):
    monkeypatch.setenv("GUILDGRAPH_HOME", str(tmp_path))
    monkeypatch.delenv("NEO4J_URI", raising=False)
    reply = client().get("/world", query_string={"world": small, "token": "key"})
    assert (reply.status_code, "guildgraph db start" in reply.text) == (503, True)
    assert list(tmp_path.iterdir()) == []


def test_a_world_of_over_two_weeks_is_warmed_up_and_compares_a_player_s_weeks(world):
    days = [clique("ab", 1), clique("ab", 10), clique("abc", 20)]
    gg.load_interactions(pd.concat(days), activity="mail", world=world)
    Explorer().warm_up(world)
    with reading(world) as source:
        weeks = Profiles(source, Period(), IdMask()).player_page("a")["weeks"]
    assert weeks.to_numpy().tolist() == [["Players contacted", 1, 2, 1]]


def test_what_is_missing_wrong_or_busy_gets_advice(small, world):
    site = client()

    def answer(path, **query):
        reply = site.get(path, query_string=query | {"token": "key"})
        return reply.status_code, unescape(reply.text)

    status, text = answer("/guild", world=small, id=BLUE[:-1])
    assert (status, f"Did you mean {BLUE!r}" in text) == (404, True)
    assert answer("/world", world="none such")[0] == answer("/team", world=small, id=99)[0] == 404
    assert answer("/team", world=small, id="x")[0] == answer("/guild", world=small)[0] == 400
    assert "ISO 8601" in answer("/world", world=small, to="soon")[1]

    gg.load_interactions(clique("abc", 1), activity="mail", world=world)
    gg.query("MATCH (w:World {world: $world}) SET w.state = 'loading'", world=world, write=True)
    status, text = answer("/world", world=world)
    assert (status, "Wait for it, or run it again" in text) == (503, True)
