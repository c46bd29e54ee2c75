"""One question has one answer: by any route to a period's communities, and in the report."""

import html
import re
import uuid

import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.analytics.communities.options import METHODS
from guildgraph.loaders.simulate import SimulatedWorld
from guildgraph.model.names import with_guild_labels
from guildgraph.model.words import UNKNOWN, number, percent

PERIOD = {"start": "2024-01-02T07:30", "end": "2024-01-06"}


@pytest.fixture(scope="module")
def realm(server):
    """Simulated sessions and messages, and attacks that join everyone to anyone."""
    world, planted = f"test-{uuid.uuid4().hex[:12]}", SimulatedWorld(players=250, days=7, seed=3)
    messages = planted.messages
    attacks = messages.assign(target=messages["target"].sample(frac=1, random_state=0).array)
    gg.load_presence(planted.presence, world=world)
    gg.load_interactions(messages, activity="messages", world=world)
    gg.load_interactions(attacks, activity="attacks", world=world)
    return world


def parts(rows):
    return set(rows.groupby("community")["player"].agg(frozenset))


@pytest.mark.parametrize("period", [{}, PERIOD], ids=["all", "period"])
@pytest.mark.parametrize("activity", ["messages", "party"])
@pytest.mark.parametrize("method", METHODS)
def test_detect_graph_and_find_communities_give_one_partition(realm, method, activity, period):
    options = {"world": realm, "activities": activity, "method": method, "seed": 5, **period}
    gg.detect(window="all", **options)
    graph = gg.graph(**options)
    found = gg.find_communities(graph, method=method, seed=5)
    assert dict(found.to_numpy()) == dict(graph.nodes(data="community"))
    assert parts(found) == parts(gg.communities(world=realm, activities=activity))


def test_the_combined_graph_has_no_hostile_tie_and_gives_its_own_communities(realm):
    graph = gg.graph(world=realm)
    friendly = set(gg.layers(world=realm).query("stance == 'friendly'")["activity"]) - {"all"}
    assert graph.adj == gg.graph(world=realm, activities=sorted(friendly)).adj
    assert dict(gg.find_communities(graph).to_numpy()) == dict(graph.nodes(data="community"))
    assert gg.graph(world=realm, activities=["attacks", *friendly]).size() > graph.size()


@pytest.fixture(scope="module")
def page(realm, tmp_path_factory):
    """Each section of the report as its text and its tables by name, whose cells are text."""
    gg.detect(world=realm, window="2d")
    for forecast in (gg.forecast_leavers, gg.forecast_guilds, gg.recommend_guilds):
        forecast(world=realm)
    source = gg.report(tmp_path_factory.mktemp("page") / "1.html", world=realm, seed=5).read_text()

    def inside(tag, part):
        return re.findall(rf"<{tag}\b[^>]*>(.*?)</{tag}>", part, re.DOTALL)

    def text(part):
        return " ".join(html.unescape(re.sub("<[^>]*>", "", part)).split())

    def tables(part):
        named = re.findall(
            r'<table[^>]* data-name="(\w+)">.*?<tbody>(.*?)</tbody>', part, re.DOTALL
        )
        found = {name: [] for name, _ in named}
        for name, body in named:
            found[name].append([list(map(text, inside("td", row))) for row in inside("tr", body)])
        return {name: each[0] if len(each) == 1 else each for name, each in found.items()}

    sections = re.findall(r'<section id="(\w+)">(.*?)</section>', source, re.DOTALL)
    return {name: (text(x), tables(x)) for name, x in sections}


def cells(rows, *columns):
    """A column is a name, a share `name%`, or a name with decimals as in `name.2`."""

    def cell(row, column):
        name, _, decimals = column.rstrip("%").partition(".")
        if isinstance(value := row[name], str | list):
            more = f" and {len(value) - 8} more" if len(value) > 8 else ""
            return (
                with_guild_labels(value) if isinstance(value, str) else ", ".join(value[:8]) + more
            )
        if "guild" in name and pd.isna(value) and "%" not in column:
            return "none" if "player" in row else UNKNOWN
        return percent(value) if "%" in column else number(value, int(decimals or 0))

    return [[cell(row, column) for column in columns] for row in rows.to_dict("records")]


def test_the_report_s_networks_are_those_of_analyze_layers(realm, page):
    layers = gg.layers(world=realm, seed=5).query("stance == 'friendly'")
    communities = gg.layers(by_community=True, world=realm, seed=5)
    text, tables = page["networks"]

    sizes = ("players", "ties", "components", "largest_component", "mean_path.2", "clustering.2")
    measures = page["measures"][1]
    assert measures["shape"] == cells(layers, "activity", *sizes, "communities", "modularity.2")
    coefficients = ("guild_coefficient.2", "guild_coefficient_shuffled.2")
    assert measures["coefficient"] == cells(layers, "activity", *coefficients)
    for activity in layers["activity"]:
        largest = communities[communities["activity"] == activity].head(5)
        columns = ("community_name", "players", "guilds", "main_guild", "main_guild_share%")
        assert cells(largest, *columns) in tables["communities"]
    nodes = pd.DataFrame(data for _, data in gg.graph(world=realm, seed=5).nodes(data=True))
    split = nodes.groupby(["guild", "community"]).size().groupby("guild")
    guilds = split.agg(players="sum", communities="size", together=lambda x: x.max() / x.sum())
    guilds = guilds.reset_index().sort_values("players", ascending=False, kind="stable")
    assert cells(guilds.head(5), "guild", "players", "communities", "together%") in tables["guilds"]
    shares = ("main_guild_share_shuffled%", "main_guild_share%")
    assert page["guild_fit"][1]["fit"] == cells(layers[:-1], "activity", "guilded", *shares)
    covered = {row[0]: row[:3] for row in page["coverage"][1]["activities"]}
    layers = layers.assign(guilded=layers["guilded"] / layers["players"])
    assert [covered[x] for x in layers["activity"][:-1]] == cells(
        layers[:-1], "activity", "players", "guilded%"
    )
    assert f"{layers['players'].iloc[-1]} players played with someone" in page["findings"][0]
    assert not re.search(r"#\d|attacks", text + page["overlap"][0] + page["flow"][0])


def test_the_report_s_overlaps_and_bridges_are_those_of_their_commands(realm, page):
    (links, players, impact), pairs = page["overlap"][1].values(), page["measures"][1]["jaccard"]
    overlaps, bridges = gg.overlap(top=10_000, world=realm, seed=5), gg.bridges(world=realm, seed=5)
    named = overlaps.assign(
        one=overlaps["activity"] + ": " + overlaps["community_name"],
        other=overlaps["other_activity"] + ": " + overlaps["other_community_name"],
        pair=overlaps["activity"] + " and " + overlaps["other_activity"],
    )
    most = named.sort_values("shared", ascending=False, kind="stable").head(10)
    assert links == cells(most, "one", "other", "shared", "overlap%")
    each = named.drop_duplicates("pair")
    assert [row[:2] for row in pairs] == cells(each, "pair", "maximum%")
    assert [row[2] for row in pairs] == [f"{mean:.2%}" for mean in each["mean"]]
    columns = ("player", "guild", "community_names", "contacts", "sole_links", "cut_off")
    assert players[:10] == cells(bridges.players.head(10), *columns)
    shares = bridges.impact.eval("share = largest_component / players")
    assert [row[1:] for row in impact] == cells(shares, "players", "components", "share%")


def test_the_report_s_crews_time_online_and_events_are_those_of_their_commands(realm, page):
    crews = gg.crews(world=realm, seed=5).head(5)
    shown = [[*row[:4], row[-1]] for row in page["crews"][1]["crews"][:5]]
    assert shown == cells(crews, "guilds", "activity", "players", "days", "members")
    hours = gg.engagement(world=realm)
    hours = hours.assign(**hours.filter(like="minutes") / 60)
    columns = ("players", "minutes", "median_minutes.1", "minutes_per_player.1")
    assert [row[1:] for row in page["engagement"][1]["hours"]] == cells(hours, *columns)
    events = gg.events(world=realm).query("activity != 'attacks'")
    kinds = ["born", "grow", "shrink", "merge", "split", "end"]
    counts = pd.crosstab(events["activity"], events["event"]).reindex(columns=kinds, fill_value=0)
    assert sorted(page["flow"][1]["events"]) == cells(counts.reset_index(), "activity", *kinds)


def test_the_report_s_prediction_is_that_of_evaluate_and_predict(realm, page):
    text, (accuracy, bands) = page["prediction"][0], page["prediction"][1].values()
    scores = gg.evaluate(world=realm, known=4, seed=5)
    assert [[row[1] for row in accuracy]] == cells(scores, "accuracy%", "baseline%", "vote%")
    assert f"the other {scores['hidden'].item()} were predicted" in text
    roster = pd.Series(dict(gg.graph(world=realm).nodes(data="guild"))).dropna()
    found = gg.predict(world=realm, known=4, seed=5).set_index("player").loc[roster.index]
    sure = found.assign(right=found["guild"] == roster).query("not known and confidence >= 0.9")
    assert bands[0] == [
        "90% or more",
        str(len(sure)),
        *map(percent, sure[["confidence", "right"]].mean()),
    ]


def test_the_report_s_forecasts_are_those_of_their_commands(realm, page):
    players = gg.forecast_leavers(world=realm, store=False).table
    for question in ("leave", "quit"):
        rows = cells(players, "player", "guild", f"{question}_probability%", f"{question}_reasons")
        assert (shown := page["leavers"][1][question])
        reasons = {tuple(row[:3]): row[3] for row in rows}
        assert all(reasons[tuple(row[:3])] in row for row in shown)
    guilds = gg.forecast_guilds(world=realm, store=False).table.query("members >= 5").head(5)
    assert [row[:4] for row in page["guilds"][1]["failing"][:5]] == cells(
        guilds, "guild", "fail_probability%", "members", "active_members"
    )
    best = gg.recommend_guilds(world=realm, store=False).table.nlargest(5, "probability")
    assert [row[:3] for row in page["recommend"][1]["recommended"]] == cells(
        best, "player", "guild", "probability%"
    )


def test_the_report_s_guilds_are_those_of_their_commands(realm, page):
    largest = gg.query("guilds", world=realm).head(10)
    assert page["largest"][1]["guilds"][:10] == cells(largest, "guild", "members")
    changes = gg.changes(world=realm).drop_duplicates("topic")
    assert len(changes) > 0
    for row in changes.itertuples():
        assert f"{row.finding} {row.evidence}" in page["changes"][0]
