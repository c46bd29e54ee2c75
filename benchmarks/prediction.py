"""Guild prediction: quality on Travian, skills, and scale."""

import random
from collections.abc import Callable
from itertools import product

import igraph
import leidenalg
import numpy as np
import pandas as pd
from numpy.typing import NDArray

import guildgraph.api as gg
from guildgraph.analytics.communities.tracking import Tracker
from guildgraph.analytics.game.inputs import GameInputs
from guildgraph.analytics.game.prediction import predict
from guildgraph.analytics.game.rules import Rules
from guildgraph.analytics.game.trial import calibration_error, plan_trials
from guildgraph.analytics.network.network import Layer, Network
from guildgraph.analytics.scores import nmi
from guildgraph.loaders.simulate import Skills, simulate
from guildgraph.model.ties import UNIT, Ties
from guildgraph.model.time import WEEK

from . import travian
from .timing import compare, ready
from .worlds import scratch_worlds

Numbers = NDArray[np.int64]
Peer = Callable[[igraph.Graph, Numbers, list[float] | None], Numbers]

KNOWN = (1, 4, 10)
WEEK_ENDS = (7, 14, 21)


def run() -> pd.DataFrame:
    """Accuracy on hidden allied players with a tie, over the weeks ending on days 7, 14 and 21.

    The peers get the same known members, and each shows the best of three weightings of the ties.
    """
    rows = []
    with travian.loaded("messages") as world:
        for day, known in product(WEEK_ENDS, KNOWN):
            week = _Week(day)
            for game in ("weighted", "paper"):
                found = gg.predict(
                    world=world, known=known, game=game, **travian.days(day - 6, day)
                )
                rows.append({"method": f"{game} game", "known": known, **week.score(found)})
            given = found.set_index("player")["known"]
            for (name, peer), weighting in product(_PEERS.items(), week.weightings):
                accuracy = week.score_peer(peer, given, weighting)
                rows.append({"method": name, "known": known, "ties": weighting, **accuracy})
    means = pd.DataFrame(rows).groupby(["method", "known", "ties"], dropna=False).mean()
    best = (
        means.reset_index()
        .sort_values("accuracy")
        .drop_duplicates(["method", "known"], keep="last")
    )
    return best.sort_values(["known", "accuracy"], ascending=[True, False], ignore_index=True)


def claims() -> pd.DataFrame:
    """The paper's seed experiment on the second week, without players who have no alliance."""
    with travian.loaded("messages") as world:
        tables = {
            game: gg.evaluate(
                world=world,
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
        simulated = simulate(seed=seed, skills=planted)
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
        layer = Layer("messages", guilds.index, times, edges, "interactions")
        (trial,) = plan_trials(GameInputs.of(Network(guilds, [layer])), known=[4])
        return predict(trial.inputs, trial.seeds, Rules()).groups.astype(np.int64)

    def detected() -> Numbers:
        tracker = Tracker(ids, "game")
        tracker.update(edges, window=0)
        return tracker.communities

    graph = igraph.Graph(players, np.column_stack([source, target])).simplify()

    def leiden() -> Numbers:
        return np.array(graph.community_leiden("modularity").membership)

    work = {"igraph Leiden": leiden, "predict": predicted, "detect --method game": detected}
    contenders = {name: ready(each) for name, each in work.items()}
    return compare(contenders, repeats=repeats, quality=lambda found: {"nmi": nmi(guild, found)})


class _Week(travian.Week):
    def score(self, predicted: pd.DataFrame) -> dict[str, float]:
        found = predicted.set_index("player").reindex(self.players)
        known = found["known"].to_numpy()
        alliance_of = dict(zip(found["guild"][known], self.alliance[known], strict=True))
        hidden = ~known & (self.alliance >= 0)
        right = (found["guild"].map(alliance_of).to_numpy() == self.alliance)[hidden]
        error = calibration_error(found["confidence"].to_numpy()[hidden], right)
        return {"accuracy": right.mean(), "calibration_error": error}

    def score_peer(self, peer: Peer, given: "pd.Series[bool]", weighting: str) -> dict[str, float]:
        known = given.reindex(self.players).to_numpy()
        seeds = np.full(len(known), -1)
        seeds[known] = pd.factorize(self.alliance[known])[0]
        labels = peer(self.graph, seeds, self.weightings[weighting])
        alliance_of = dict(zip(labels[known], self.alliance[known], strict=True))
        right = pd.Series(labels).map(alliance_of).to_numpy() == self.alliance
        return {"accuracy": right[~known & (self.alliance >= 0)].mean()}


def _propagate(graph: igraph.Graph, seeds: Numbers, weights: list[float] | None) -> Numbers:
    igraph.set_random_number_generator(random.Random(0))
    found = graph.community_label_propagation(weights, seeds.tolist(), (seeds >= 0).tolist())
    return np.array(found.membership)


def _leiden(graph: igraph.Graph, seeds: Numbers, weights: list[float] | None) -> Numbers:
    start = seeds.copy()
    start[seeds < 0] = seeds.max() + 1 + np.arange((seeds < 0).sum())
    partition = leidenalg.ModularityVertexPartition(graph, start.tolist(), weights)
    optimiser = leidenalg.Optimiser()
    optimiser.set_rng_seed(0)
    optimiser.optimise_partition(partition, is_membership_fixed=(seeds >= 0).tolist())
    return np.array(partition.membership)


_PEERS: dict[str, Peer] = {"igraph label propagation": _propagate, "leidenalg": _leiden}
