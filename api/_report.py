"""The report: each function here gathers the results for one of its sections."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ..analytics.measures.bridges import bridge_impact, bridge_players
from ..analytics.measures.guild_fit import guild_makeup
from ..analytics.measures.layers import (
    community_ties,
    describe_layers,
    members,
)
from ..analytics.measures.overlap import overlaps
from ..analytics.measures.predictability import predict_hidden
from ..cypher import forecasts
from ..cypher.worlds import is_simulated
from ..model import progress
from ..model.time import DAY, UNDATED, Moment, Period
from ..report.page import Section, render
from ..report.sections import (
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
from ._analyze import CREW_DAYS
from ._internal.study import Study, studying
from .lineage import events_in

_KNOWN_MEMBERS = 4


def report(
    out: str | os.PathLike[str],
    *,
    world: str = "default",
    start: Moment | None = None,
    end: Moment | None = None,
    seed: int = 0,
) -> Path:
    """Write a period's report as one HTML file that works offline. Nothing is stored in Neo4j."""
    with (
        progress.task("Writing the report"),
        studying(world=world, start=start, end=end, seed=seed) as study,
    ):
        layers = describe_layers(study.network)
        communities = [
            guild_makeup(layer.communities, study.guilds).reset_index()
            for layer in study.network.layers_and_whole
        ]
        activities = layers.head(len(study.network.layers))
        sections = [
            _networks(study, layers, communities),
            _overlap(study, communities),
            _flow(study, Period.parse(start, end)),
            guild_fit.guild_fit(activities),
            _prediction(study, seed),
            _forecast(study, Period.parse(start, end)),
            _crews(study),
            engagement.engagement(study.engagement() if study.minutes.any() else None),
            _coverage(study, activities),
        ]
        simulated = is_simulated(study.world.database, world)
    path = Path(out)
    path.write_text(render(world, study.period, sections, simulated=simulated), encoding="utf-8")
    return path


def _networks(study: Study, layers: pd.DataFrame, communities: Sequence[pd.DataFrame]) -> Section:
    network = study.network
    activities = [
        networks.Activity(members(layer, network), its_communities, community_ties(layer))
        for layer, its_communities in zip(network.layers_and_whole, communities, strict=True)
    ]
    return networks.networks(activities, layers)


def _overlap(study: Study, communities: Sequence[pd.DataFrame]) -> Section:
    network = study.network
    if len(network.layers) == 1:
        return overlap.no_overlap()
    names = [layer.activity for layer in network.layers]
    return overlap.overlap(
        pd.concat(communities[:-1], keys=names, names=["activity"]).reset_index(level="activity"),
        overlaps(network, top=None),
        bridge_players(network),
        bridge_impact(network),
    )


def _flow(study: Study, period: Period) -> Section:
    histories = []
    for activity in study.world.choose(list(study.dated_ties)):
        run = study.world.run(activity)
        if not (run and run.finished):
            continue
        history = study.world.history(activity)
        windows = history.windows
        ends = windows["end"][(windows["start"] >= period.start) & (windows["end"] <= period.end)]
        if len(ends) > 1:
            events = events_in(history, Period(ends.min(), ends.max()))["event"].value_counts()
            histories.append(
                flow.History(
                    activity.name,
                    run.options.window_seconds,
                    ends.tolist(),
                    history.stays,
                    events,
                    outdated=run.outdated_from is not None,
                )
            )
    return flow.flow(histories, study.guilds)


def _prediction(study: Study, seed: int) -> Section:
    hidden = predict_hidden(study.network, study.dated_ties, _KNOWN_MEMBERS, seed)
    return prediction.prediction(hidden, _KNOWN_MEMBERS)


def _forecast(study: Study, period: Period) -> Section:
    place = (study.world.database, study.world.name)
    stored = {
        made.kind: forecast.Stored(
            made.at,
            made.horizon,
            made.summary,
            made.modelled,
            outdated,
            forecasts.read_rows(*place, made.kind),
        )
        for made, outdated in forecasts.read_records(*place)
        if period.start < made.at <= period.end
    }
    return forecast.forecast(stored)


def _crews(study: Study) -> Section:
    return crews.crews(study.crews(CREW_DAYS) if study.guilds.notna().any() else None, CREW_DAYS)


def _coverage(study: Study, activities: pd.DataFrame) -> Section:
    players = len(study.world.players)
    spans, days, player_days = [], [], []
    for times, ties in study.dated_ties.values():
        dated = times != UNDATED
        day = times[dated] // DAY
        spans.append(Period(times[dated][0], times[-1] + 1) if dated.any() else None)
        days.append(len(pd.unique(day)))
        player_days += [pd.unique(day * players + end[dated]) for end in (ties.source, ties.target)]
    daily = pd.Series(pd.unique(np.concatenate(player_days)) // players * DAY).value_counts()
    observed = study.world.coverage(study.period).observed
    return coverage.coverage(
        study.period,
        activities.assign(period=pd.Series(spans, dtype=object), days=days),
        daily.sort_index(),
        [Period(*stretch) for stretch in observed.to_numpy().tolist()],
    )
