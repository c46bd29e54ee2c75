"""Guild prediction: quality on Travian, skills, and scale."""

import random
from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any

import igraph
import leidenalg
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import triu

import guildgraph.api as gg
from guildgraph.analytics.communities.options import DetectionOptions
from guildgraph.analytics.communities.tracking import Tracker
from guildgraph.analytics.game.inputs import GameInputs
from guildgraph.analytics.game.prediction import predict
from guildgraph.analytics.game.rules import Rules
from guildgraph.analytics.game.trial import plan_trials
from guildgraph.analytics.network.adjacency import (
    among,
    degrees,
    reweigh,
    shared_neighbours,
    unweighted,
)
from guildgraph.analytics.network.encounters import Encounters
from guildgraph.analytics.network.network import Layer, Network
from guildgraph.analytics.scores import nmi
from guildgraph.engine.analyses.game_options import TieRequest
from guildgraph.engine.runner import asking
from guildgraph.loaders.simulate import SimulatedWorld, Skills
from guildgraph.model.ties import UNIT, Ties
from guildgraph.model.time import WEEK

from . import travian
from .raids import TRACES
from .timing import compare, ready
from .worlds import scratch_worlds, wowah_world

Numbers = NDArray[np.int64]

KNOWN = (1, 4, 10)
WEEK_ENDS = (7, 14, 21)
RESOLUTIONS = (0.25, 0.5, 1, 2, 4)


def run() -> pd.DataFrame:
    """Accuracy on hidden allied players with a tie, over the weeks ending on days 7, 14 and 21."""
    world = travian.world()
    weeks = [
        _beside_peers(world, KNOWN, activities="messages", **travian.days(day - 6, day))
        for day in WEEK_ENDS
    ]
    return _best_settings(pd.concat(weeks))


def co_play() -> pd.DataFrame:
    """On each WoWAH trace, from all of its activities.

    `guildless` is the share of tied players without a guild who are given one all the same, and
    `with_roster` that share when all members are known.
    """
    tables = {}
    for trace in TRACES:
        scores = gg.evaluate(world=(world := wowah_world(trace)), known=KNOWN[:2])
        guilds = pd.Series(dict(gg.graph(world=world).nodes(data="guild")))
        found = [gg.predict(world=world, known=x).set_index("player") for x in (1, 4, None)]
        guildless = [x["guild"][guilds.index[guilds.isna()]].notna().mean() for x in found]
        columns = ["known", "accuracy", "baseline", "vote", "calibration_error"]
        tables[trace] = scores[columns].assign(guildless=guildless[:2], with_roster=guildless[2])
    return pd.concat(tables, names=["trace"]).reset_index(level="trace")


def _beside_peers(world: str, known: Sequence[int], **period: Any) -> pd.DataFrame:
    """The peers get the same known members, and each weighting of the ties, ours among them."""
    rows = []
    for game in ("weighted", "paper"):
        scores = gg.evaluate(world=world, known=known, game=game, **period)
        rows += scores.assign(method=f"{game} game", setting="").to_dict("records")
    with asking(TieRequest, world=world, **period) as (data, request):
        inputs = GameInputs.of(request.network(data))
    tied = np.flatnonzero(degrees(inputs.contacts))
    for trial in plan_trials(inputs, known):
        weightings = {
            "unweighted": unweighted(inputs.contacts),
            "amount": inputs.contacts,
            "shared neighbours": reweigh(inputs.contacts, 1.0 + shared_neighbours(inputs.contacts)),
            "ours": predict(inputs, trial.seeds, Rules()).guess.graph,
        }
        roster, seeds = inputs.roster[tied], trial.seeds[tied]
        start = np.full(len(tied), -1)
        start[seeds >= 0] = pd.factorize(seeds[seeds >= 0])[0]
        for ties, weights in weightings.items():
            upper = triu(among(weights, tied)).tocoo()
            graph = igraph.Graph(len(tied), np.column_stack(upper.coords))
            for (method, setting), peer in _PEERS.items():
                labels = peer(graph, start, upper.data.tolist())
                guild_of = dict(zip(labels[seeds >= 0], seeds[seeds >= 0], strict=True))
                right = pd.Series(labels).map(guild_of).to_numpy() == roster
                accuracy = right[(roster >= 0) & (seeds < 0)].mean()
                settings = {"method": method, "setting": ties + setting, "known": trial.known}
                rows.append({**settings, "accuracy": accuracy})
    return pd.DataFrame(rows)


def _best_settings(rows: pd.DataFrame) -> pd.DataFrame:
    means = rows.groupby(["known", "method", "setting"])[["accuracy", "calibration_error"]].mean()
    ranked = means.reset_index().sort_values(["known", "accuracy"], ascending=[True, False])
    return ranked.drop_duplicates(["known", "method"], ignore_index=True)


def claims() -> pd.DataFrame:
    """The paper's seed experiment on the second week, without players who have no alliance."""
    world = travian.world()
    tables = {
        game: gg.evaluate(
            world=world,
            activities="messages",
            experiment="seeds",
            known=(0, *KNOWN),
            game=game,
            guilded_only=True,
            **travian.days(8, 14),
        )
        for game in ("paper", "weighted")
    }
    table = pd.concat(tables, names=["game"]).reset_index(level="game")
    return table[["game", "centrality", "known", "accuracy", "nmi", "nmi_with_seeds"]]


def skills(worlds: int = 8) -> pd.DataFrame:
    """Accuracy with and without skills, on the last week of messages of simulated worlds."""
    rows = []
    patterns: tuple[Skills, ...] = ("homophily", "diversity")
    for planted, seed in product(patterns, range(100, 100 + worlds)):
        simulated = SimulatedWorld(seed=seed, skills=planted)
        messages = simulated.messages
        recent = messages["time"] > messages["time"].max() - pd.Timedelta(days=7)
        with scratch_worlds() as new_world:
            world = new_world()
            gg.load_interactions(messages[recent], activity="messages", world=world)
            gg.load_roster(simulated.guilds().reset_index(), world=world)
            gg.load_players(simulated.players, world=world)
            alone = gg.evaluate(world=world)
            helped = gg.evaluate(world=world, skills=planted)
        gain = helped["accuracy"] - alone["accuracy"]
        scores = {"network": alone["accuracy"], "with_skills": helped["accuracy"], "gain": gain}
        errors = {"calibration_error": alone["calibration_error"]}
        rows.append(pd.DataFrame({"planted": planted, "known": alone["known"], **scores, **errors}))
    groups = pd.concat(rows).groupby(["planted", "known"])
    return groups.mean().assign(gain_standard_error=groups["gain"].sem()).reset_index()


def scale(players: int = 100_000, ties: int = 1_000_000, repeats: int = 3) -> pd.DataFrame:
    """From ties in memory to labels, beside igraph's Leiden, on simulated guilds of fifty.

    Five hubs hold a tenth of the ties. Prediction knows four members a guild, and includes
    choosing them and all of the work on confidence.
    """
    rng = np.random.default_rng(0)
    guild = rng.permutation(players).astype(np.int32) // 50
    members = np.argsort(guild).reshape(-1, 50)
    source = rng.integers(players, size=ties)
    mate = members[guild[source], rng.integers(50, size=ties)]
    target = np.where(rng.random(ties) < 0.75, mate, rng.integers(players, size=ties))
    target[: ties // 10] = rng.integers(5, size=ties // 10)
    edges = Ties(source.astype(np.int32), target.astype(np.int32), np.full(ties, UNIT))
    times = np.sort(rng.integers(WEEK, 2 * WEEK, size=ties))
    edges = edges[rng.permutation(ties)]
    ids = [f"{player:07}" for player in range(players)]

    def predicted() -> Numbers:
        guilds = pd.Series(guild, ids, "str")
        layer = Layer("messages", guilds.index, [Encounters(times, edges)], "interactions")
        (trial,) = plan_trials(GameInputs.of(Network(guilds, [layer])), known=[4])
        return predict(trial.inputs, trial.seeds, Rules()).guess.groups.astype(np.int64)

    def detected() -> Numbers:
        tracker = Tracker(ids, "interactions", DetectionOptions("game"))
        tracker.update(edges, window=0)
        return tracker.communities

    graph = igraph.Graph(players, np.column_stack([source, target])).simplify()

    def leiden() -> Numbers:
        return np.array(graph.community_leiden("modularity").membership)

    work = {"igraph Leiden": leiden, "predict": predicted, "detect --method game": detected}
    contenders = {name: ready(each) for name, each in work.items()}
    return compare(contenders, repeats=repeats, quality=lambda found: {"nmi": nmi(guild, found)})


def _propagate(graph: igraph.Graph, seeds: Numbers, weights: list[float]) -> Numbers:
    igraph.set_random_number_generator(random.Random(0))
    found = graph.community_label_propagation(weights, seeds.tolist(), (seeds >= 0).tolist())
    return np.array(found.membership)


def _leiden(
    resolution: float, graph: igraph.Graph, seeds: Numbers, weights: list[float]
) -> Numbers:
    start = seeds.copy()
    start[seeds < 0] = seeds.max() + 1 + np.arange((seeds < 0).sum())
    partition = leidenalg.RBConfigurationVertexPartition(
        graph, start.tolist(), weights, resolution_parameter=resolution
    )
    optimiser = leidenalg.Optimiser()
    optimiser.set_rng_seed(0)
    optimiser.optimise_partition(partition, -1, is_membership_fixed=(seeds >= 0).tolist())
    return np.array(partition.membership)


_PEERS = {("igraph label propagation", ""): _propagate} | {
    ("leidenalg", f", resolution {each}"): partial(_leiden, each) for each in RESOLUTIONS
}
