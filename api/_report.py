"""The report. Its tables come from the code that the commands run."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from ..analytics.game.inputs import GameInputs
from ..analytics.game.trial import plan_trials, run_trial
from ..analytics.measures.bridges import bridge_impact, bridge_players
from ..analytics.measures.coverage import activity_coverage, daily_players
from ..analytics.measures.crews import MIN_DAYS, cross_guild_crews
from ..analytics.measures.events import events_within
from ..analytics.measures.layers import community_makeup, community_ties, describe_layers, members
from ..analytics.measures.overlap import overlaps
from ..analytics.network.network import Network
from ..cypher.worlds import is_simulated
from ..engine.reading.guild_questions import GuildQuestions
from ..engine.reading.profiles import Profiles
from ..engine.reading.scope import Selection, selecting
from ..engine.reading.stored_forecasts import stored_forecasts
from ..model import progress
from ..model.tables import by_activity
from ..model.time import Moment, Period
from ..report.blocks import Section
from ..report.commands import Options
from ..report.page import render_report
from ..report.sections import (
    changes,
    coverage,
    crews,
    engagement,
    flow,
    forecast,
    guild_fit,
    guilds,
    measures,
    networks,
    overlap,
    prediction,
)

_KNOWN_MEMBERS = 4
_MOST_SECTIONS = 14


def report(
    out: str | os.PathLike[str],
    *,
    world: str = "default",
    start: Moment | None = None,
    end: Moment | None = None,
    seed: int = 0,
    pseudonyms: bool = False,
) -> Path:
    """Write a period's report as one HTML file that works offline. Nothing is stored in Neo4j."""
    with (
        progress.task("Writing the report", _MOST_SECTIONS) as advance,
        selecting(world=world, start=start, end=end, seed=seed, pseudonyms=pseudonyms) as selection,
    ):
        asked, sections = Period.parse(start, end), []
        for section in chain(_of_guilds(selection, asked), _of_the_network(selection, asked, seed)):
            sections.append(section)
            advance(1)
        simulated = is_simulated(selection.world.database, world)
    path, options = Path(out), Options(world, asked, seed, pseudonyms)
    path.write_text(
        render_report(options, selection.period, sections, simulated=simulated), "utf-8"
    )
    return path


def _of_guilds(selection: Selection, asked: Period) -> Iterator[Section]:
    world, shown = selection.world, selection.shown
    # The last week is compared with the one before, even if that lies before the period.
    questions = GuildQuestions(world, asked, whole=None if asked.start else selection.everyone)
    found = {name: shown.table(table) for name, table in questions.overview().items()}
    week = questions.last_week if "changes" in found else selection.period
    yield changes.changes(found.get("changes"), week)
    yield guilds.guilds(shown.table(Profiles(world, asked).read("guilds")))
    if "relations" in found:
        yield guilds.relations(found["relations"])
    if "moves" in found:
        yield guilds.moves(found["moves"])
    yield forecast.forecast(stored_forecasts(world, asked, shown))


def _of_the_network(selection: Selection, asked: Period, seed: int) -> Iterator[Section]:
    everything, shown = selection.network, selection.shown.table
    observed = selection.world.coverage(selection.period).observed
    covered = coverage.coverage(
        selection.period, activity_coverage(everything), daily_players(everything), observed
    )
    network = everything.with_layers(everything.together)
    if not network.layers:
        yield from (networks.only_hostile(), covered)
        return

    layers = describe_layers(network)
    pictured = [
        networks.Activity(
            shown(members(x, network).drop(columns="player")),
            shown(community_makeup(x, network)),
            community_ties(x),
        )
        for x in network.layers_and_whole
    ]
    pairs, overlapping = None, overlap.no_overlap()
    if len(network.layers) > 1:
        pairs, named = (
            shown(overlaps(network, top=None)),
            zip(network.layers, pictured, strict=False),
        )
        communities = by_activity({layer.activity: each.communities for layer, each in named})
        bridges = shown(bridge_players(network)), bridge_impact(network)
        overlapping = overlap.overlap(communities, pairs, *bridges)
    lasting = shown(cross_guild_crews(network, MIN_DAYS)) if len(network.guild_ids) else None
    yield networks.networks(pictured, layers)
    yield guild_fit.guild_fit(layers.head(len(network.layers)))
    yield crews.crews(lasting, MIN_DAYS)
    yield _flow(selection, network, asked)
    yield overlapping
    yield engagement.engagement(selection.engagement() if selection.minutes.any() else None)
    yield _prediction(network, seed)
    yield covered
    yield measures.measures(layers, pairs)


def _flow(selection: Selection, network: Network, period: Period) -> Section:
    world, flows = selection.world, []
    for activity in world.choose([layer.activity for layer in network.layers]):
        if (run := world.run(activity)) and run.finished:
            history = world.history(activity)
            if len(windows := history.within(period)) > 1:
                events = events_within(history.events(), period)
                flows.append(
                    flow.Flow(activity.name, windows, history.stays, events, history.outdated)
                )
    return flow.flow(flows, network.guilds.dropna().map(selection.shown.text))


def _prediction(network: Network, seed: int) -> Section:
    (trial,) = plan_trials(GameInputs.of(network), [_KNOWN_MEMBERS], seed=seed)
    result = run_trial(trial)
    return prediction.prediction(result.scores, result.hidden)
