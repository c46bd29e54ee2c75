"""The report. Its tables come from the code that the commands run."""

import os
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
from ..cypher import forecasts
from ..cypher.worlds import is_simulated
from ..model import progress
from ..model.tables import by_activity
from ..model.time import UNDATED, Moment, Period
from ..report.page import Section, render
from ..report.sections import (
    changes,
    coverage,
    crews,
    engagement,
    flow,
    forecast,
    guild_fit,
    networks,
    overlap,
    prediction,
)
from ._internal.guild_questions import GuildQuestions
from ._internal.pseudonyms import RealIds
from ._internal.scope import Selection, selecting
from ._internal.world import World

_KNOWN_MEMBERS = 4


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
        progress.task("Writing the report"),
        selecting(world=world, start=start, end=end, seed=seed, pseudonyms=pseudonyms) as selection,
    ):
        asked = Period.parse(start, end)
        sections = [_changes(selection, asked), *_sections(selection, asked, seed)]
        simulated = is_simulated(selection.world.database, world)
    path = Path(out)
    page = render(world, selection.period, sections, simulated=simulated)
    path.write_text(selection.shown.text(page), "utf-8")
    return path


def _sections(selection: Selection, asked: Period, seed: int) -> list[Section]:
    world, everything, shown = selection.world, selection.network, selection.shown
    observed = world.coverage(selection.period).observed
    covered = coverage.coverage(
        selection.period, activity_coverage(everything), daily_players(everything), observed
    )
    network = everything.with_layers(everything.together)
    if not network.layers:
        return [networks.only_hostile(), _forecast(world, asked, shown), covered]
    layers, guilds = describe_layers(network), len(network.guild_ids)
    pictured = [
        networks.Activity(members(x, network), community_makeup(x, network), community_ties(x))
        for x in network.layers_and_whole
    ]
    return [
        networks.networks(pictured, layers),
        _overlap(network, shown),
        _flow(world, network, asked),
        guild_fit.guild_fit(layers.head(len(network.layers))),
        _prediction(network, seed),
        _forecast(world, asked, shown),
        crews.crews(
            shown.table(cross_guild_crews(network, MIN_DAYS)) if guilds else None, MIN_DAYS
        ),
        engagement.engagement(selection.engagement() if selection.minutes.any() else None),
        covered,
    ]


def _changes(selection: Selection, asked: Period) -> Section:
    """The last week is compared with the one before, even if that lies before the period."""
    if selection.period.end == UNDATED + 1:
        return changes.changes(None, selection.period)
    questions = GuildQuestions(selection.world, Period(end=asked.end))
    network = questions.network(UNDATED) if asked.start else selection.everyone
    return changes.changes(questions.changes(network), questions.last_week)


def _overlap(network: Network, shown: RealIds) -> Section:
    if len(network.layers) == 1:
        return overlap.no_overlap()
    communities = by_activity({x.activity: community_makeup(x, network) for x in network.layers})
    pairs = overlaps(network, top=None)
    return overlap.overlap(
        communities, pairs, shown.table(bridge_players(network)), bridge_impact(network)
    )


def _flow(world: World, network: Network, period: Period) -> Section:
    flows = []
    for activity in world.choose([layer.activity for layer in network.layers]):
        if (run := world.run(activity)) and run.finished:
            history = world.history(activity)
            if len(windows := history.within(period)) > 1:
                events = events_within(history.events(), period)
                flows.append(
                    flow.Flow(activity.name, windows, history.stays, events, history.outdated)
                )
    return flow.flow(flows, network.guilds)


def _prediction(network: Network, seed: int) -> Section:
    (trial,) = plan_trials(GameInputs.of(network), [_KNOWN_MEMBERS], seed=seed)
    result = run_trial(trial)
    return prediction.prediction(result.scores, result.hidden)


def _forecast(world: World, period: Period, shown: RealIds) -> Section:
    place = (world.database, world.name)
    stored = {
        made.kind: forecast.Stored(
            **vars(made),
            outdated=outdated,
            rows=shown.table(forecasts.read_rows(*place, made.kind)),
        )
        for made, outdated in forecasts.read_records(*place)
        if period.start < made.at <= period.end
    }
    return forecast.forecast(stored)
