"""Naming players' guilds from a few known members of each."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ..analytics.compiled import Int32s
from ..analytics.game import prediction
from ..analytics.game.explanation import candidates
from ..analytics.game.kernel import NONE
from ..analytics.game.play import MAX_ROUNDS
from ..analytics.game.rules import ALPHA, Rules
from ..analytics.game.seeds import choose_seeds, standing
from ..cypher.players import replace_properties
from ..model import progress
from ..model.errors import NoDataError, UsageError
from ..model.time import Moment, Period
from ._internal.evidence import Activities, Evidence, check_skill_options
from ._internal.world import World, reading, writing

log = logging.getLogger("guildgraph")


def predict(
    *,
    world: str = "default",
    activities: Activities = None,
    start: Moment | None = None,
    end: Moment | None = None,
    min_messages: float = 0,
    known: int | None = None,
    centrality: str | None = None,
    game: str = "weighted",
    skills: str | None = None,
    attributes: str | Sequence[str] | None = None,
    alpha: float | None = None,
    threshold: float = 0.0,
    max_rounds: int = MAX_ROUNDS,
    seed: int = 0,
) -> pd.DataFrame:
    """Give every player a guild or none, and store `predicted_guild` and `predicted_confidence`.

    The known members are the roster at the period's end, or with `known` only that many of each
    guild, the highest by `centrality`. `activities` may map names to weights. `skills` is
    `diversity` or `homophily`, and `alpha` the network's share of the utility beside them.

    Returns player, guild, confidence and known. Confidence is the chance that the guild is right,
    given that the player is in one of the known guilds.
    """
    rules = Rules(game, skills, ALPHA if alpha is None else alpha, threshold, max_rounds)
    check_skill_options(skills, alpha, attributes)
    request = _Request(
        activities, Period.parse(start, end), min_messages, known, centrality, attributes, seed
    )
    with writing(world, "prediction") as (source, job):
        evidence, seeds, found = request.play(source, rules)
        guilds, confidence = evidence.names(found.guilds), found.confidence.round(3)
        stored = {"predicted_guild": guilds, "predicted_confidence": confidence}
        replace_properties(job, pd.DataFrame(stored, evidence.players))
    columns = {"guild": guilds, "confidence": confidence, "known": seeds != NONE}
    return pd.DataFrame({"player": evidence.players, **columns})


def explain(
    player: str,
    *,
    world: str = "default",
    activities: Activities = None,
    start: Moment | None = None,
    end: Moment | None = None,
    min_messages: float = 0,
    known: int | None = None,
    centrality: str | None = None,
    game: str = "weighted",
    skills: str | None = None,
    attributes: str | Sequence[str] | None = None,
    alpha: float | None = None,
    threshold: float = 0.0,
    max_rounds: int = MAX_ROUNDS,
    seed: int = 0,
) -> pd.DataFrame:
    """The guilds that one player weighed in `predict` with the same options. Stores nothing.

    Returns a row for each, best first: whether it was chosen, its utility, the network's and the
    skills' parts of that, and the player's contacts in it, closest first.
    """
    rules = Rules(game, skills, ALPHA if alpha is None else alpha, threshold, max_rounds)
    check_skill_options(skills, alpha, attributes)
    request = _Request(
        activities, Period.parse(start, end), min_messages, known, centrality, attributes, seed
    )
    with reading(world) as source:
        (number,) = source.numbers(pd.Series([str(player)])).tolist()
        if number == NONE:
            raise NoDataError(f"World {world!r} has no player {player!r}.")
        evidence, seeds, found = request.play(source, rules)
    rows = candidates(found, seeds, number)
    if seeds[number] != NONE:
        log.info("Player %r is a known member, and stays whatever the utilities.", player)
    elif rows.empty:
        log.info("Player %r has no contact who has a guild.", player)
    contacts = [evidence.players[some].tolist() for some in rows["contacts"]]
    return rows.assign(
        guild=evidence.names(rows["guild"].to_numpy()), contacts=pd.Series(contacts, dtype=object)
    )


@dataclass(frozen=True)
class _Request:
    activities: Activities
    period: Period
    min_messages: float
    known: int | None
    centrality: str | None
    attributes: str | Sequence[str] | None
    seed: int

    def __post_init__(self) -> None:
        if self.known is None and self.centrality:
            raise UsageError("--centrality chooses the known members, so it needs --known.")
        if self.known is not None and self.known < 1:
            raise UsageError(f"--known must be 1 or more to name guilds, not {self.known}.")

    def play(self, world: World, rules: Rules) -> tuple[Evidence, Int32s, prediction.Prediction]:
        with progress.task("Predicting guilds"):
            evidence = Evidence.read(world, self.activities, self.period, self.min_messages)
            levels = evidence.skills(world, self.attributes) if rules.skills else None
            seeds = evidence.roster
            if self.known is not None:
                graph = prediction.backbone(evidence.layers, rules, self.seed)
                scores = standing(graph, self.centrality or "degree", self.seed)
                seeds = choose_seeds(seeds, scores, self.known, self.seed)
            found = prediction.predict(evidence.layers, seeds, rules, levels=levels, seed=self.seed)
        if len(found.weights) > 1:
            weights = (f"{name}={weight:.2g}" for name, weight in found.weights.items())
            log.info("Activities' weights: %s.", ", ".join(weights))
        if not found.converged:
            log.warning(
                "The game hit its cap of %d round(s) before equilibrium. Raise --max-rounds.",
                rules.max_rounds,
            )
        return evidence, seeds, found
