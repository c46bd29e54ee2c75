"""The report. Its tables come from the code that the commands run."""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from ..analytics.communities.options import DetectionOptions
from ..analytics.game.inputs import GameInputs
from ..analytics.game.trial import plan_trials, run_trial
from ..analytics.measures.coverage import activity_coverage, daily_players
from ..analytics.measures.events import events_within
from ..analytics.measures.layers import community_makeup, community_ties, members
from ..analytics.measures.overlap import overlaps
from ..analytics.network.network import Network
from ..cypher.runs import read_runs
from ..cypher.worlds import is_simulated
from ..engine.analyses.analysis import Analysis
from ..engine.analyses.core import covered
from ..engine.analyses.networks import BRIDGES, ENGAGEMENT, LAYERS, OVERLAP
from ..engine.pseudonyms import IdMask, id_mask
from ..engine.reading.dataset import Dataset, dataset
from ..engine.reading.detections import read_history
from ..engine.reading.profiles import Profiles
from ..engine.runner import current
from ..engine.staleness import COMMUNITIES, communities_status
from ..model import progress
from ..model.files import atomic_write
from ..model.results import Result
from ..model.roles import Role
from ..model.tables import by_activity
from ..model.time import Moment
from ..model.words import span
from ..report.answers import Answer, Answers, lay_out, teams_first
from ..report.blocks import Section
from ..report.commands import Options
from ..report.page import render_report
from ..report.sections import (
    coverage,
    engagement,
    flow,
    guild_fit,
    guilds,
    measures,
    networks,
    overlap,
    prediction,
)
from ._pages import ALWAYS, answer, has_inferred_groups, is_worked_out, page_statuses

_KNOWN_MEMBERS = 4
_MOST_SECTIONS = 20
_ALWAYS = (*ALWAYS, "teams", "crews")
_OF_THE_NETWORK = ("layers", "overlap", "bridges", "engagement", "events", "prediction")
"""These have sections of their own, with pictures of the network."""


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
    with dataset(world, start, end) as data:
        write_report(data, Path(out), seed=seed, pseudonyms=pseudonyms)
    return Path(out)


def write_report(data: Dataset, out: Path, *, seed: int = 0, pseudonyms: bool = False) -> None:
    world, sections = data.world, []
    mask = id_mask(world, pseudonyms)
    network = data.season().network(None, DetectionOptions(seed=seed))
    with progress.task("Writing the report", _MOST_SECTIONS) as advance:
        answers = _answers(data, mask)
        largest = guilds.guilds(Profiles(world, data.asked, mask).table("guilds"))
        found = [*teams_first(lay_out(answers)), largest]
        for section in chain(found, _of_the_network(data, network, mask, seed)):
            sections.append(section)
            advance(1)
    options = Options(world.name, data.asked, seed, pseudonyms)
    simulated, inferred = is_simulated(world.database, world.name), has_inferred_groups(world)
    if answers[COMMUNITIES].status.state == "missing":
        sections = [section for section in sections if section.name != flow.NAME]
    page = render_report(
        options, covered(data), sections, answers, simulated=simulated, inferred=inferred
    )
    world.check_unchanged()
    with atomic_write(out) as part:
        part.write_text(page, "utf-8")


def _answers(data: Dataset, mask: IdMask) -> Answers:
    return {COMMUNITIES: Answer(communities_status(data.world))} | {
        name: answer(status, data, mask, anew=is_worked_out(status, data.asked, _ALWAYS))
        for name, status in page_statuses(data.world, data.asked).items()
        if name not in _OF_THE_NETWORK
    }


def _of_the_network(
    data: Dataset, everything: Network, mask: IdMask, seed: int
) -> Iterator[Section]:
    def result(analysis: Analysis[Any]) -> Result | None:
        found = current(analysis, data, seed=seed)
        return found and mask.result(found)

    def of_season(*sections: Section) -> Iterator[Section]:
        return (replace(x, period=span(period) * (period != covered(data))) for x in sections)

    period = covered(data.season())
    watched = coverage.coverage(
        period, activity_coverage(everything), daily_players(everything), data.observed(period)
    )
    network = everything.with_layers(everything.together)
    if not (network.layers and (described := result(LAYERS))):
        yield from of_season(networks.only_hostile(), watched)
        return

    layers = described["layers"].query("stance == 'friendly'")
    # `network.whole` is the same layer, but would find its communities again.
    shown = [*network.layers, everything.whole] if len(network.layers) > 1 else network.layers
    layers = layers.head(len(shown)).reset_index(drop=True)
    pictured = [
        networks.Activity(
            mask.table(members(x, network).drop(columns="player"), {"guild": Role.GUILD}),
            mask.table(community_makeup(x, network), LAYERS.tables["communities"]),
            community_ties(x),
        )
        for x in shown
    ]
    pairs, overlapping = None, overlap.no_overlap()
    if bridges := result(BRIDGES):
        pairs = mask.table(overlaps(network, top=None), OVERLAP.tables["overlap"])
        named = zip(network.layers, pictured, strict=False)
        communities = by_activity({layer.activity: each.communities for layer, each in named})
        overlapping = overlap.overlap(communities, pairs, bridges["players"], bridges["impact"])
    online = result(ENGAGEMENT)
    fit = guild_fit.guild_fit(layers.head(len(network.layers)))
    yield from of_season(networks.networks(pictured, layers), fit)
    yield _flow(data, network, mask)
    yield from of_season(
        overlapping,
        engagement.engagement(online["engagement"] if online else None),
        _prediction(network, seed),
        watched,
        measures.measures(layers, pairs),
    )


def _flow(data: Dataset, network: Network, mask: IdMask) -> Section:
    world, flows = data.world, []
    runs = read_runs(world.database, world.name)
    for activity in world.choose([layer.activity for layer in network.layers]):
        if activity.name in runs and runs[activity.name].finished:
            history = read_history(data, activity)
            if len(windows := history.within(data.asked)) > 1:
                events = events_within(history.events, data.asked)
                flows.append(flow.Flow(activity.name, windows, history.stays, events))
    return flow.flow(flows, network.guilds.dropna().map(mask.text))


def _prediction(network: Network, seed: int) -> Section:
    (trial,) = plan_trials(GameInputs.of(network), [_KNOWN_MEMBERS], seed=seed)
    result = run_trial(trial)
    return prediction.prediction(result.scores, result.hidden)
