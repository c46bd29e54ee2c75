"""The options of `predict` and `evaluate`, checked and turned into the guild game's inputs."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

from ...analytics.communities.options import DetectionOptions
from ...analytics.compiled import Int32s
from ...analytics.game import prediction
from ...analytics.game.inputs import GameInputs, skill_levels
from ...analytics.game.play import MAX_ROUNDS
from ...analytics.game.rules import ALPHA, Rules
from ...analytics.game.trial import plan_trials
from ...analytics.network.network import Network
from ...model import progress
from ...model.errors import NoDataError, UsageError
from ...model.ties import NONE
from ...model.time import FOREVER, Moment, Period, iso
from ..reading.scope import at_least, read_network
from ..reading.world import Names, World, listed

log = logging.getLogger("guildgraph")

WeightedNames = str | Sequence[str] | Mapping[str, float | None] | None
"""Activities, or activities with weights. Without any weight, they are learned."""


class TieOptions(TypedDict, total=False):
    """Which ties count. Each key is described in docs/prediction.md under the flag of its name."""

    world: str
    activities: WeightedNames
    start: Moment | None
    end: Moment | None
    min_messages: float


class PredictOptions(TieOptions, total=False):
    known: int | None
    centrality: str | None
    game: str
    skills: str | None
    attributes: Names
    alpha: float | None
    threshold: float
    max_rounds: int
    seed: int
    pseudonyms: bool


@dataclass(kw_only=True)
class TieRequest:
    world: str = "default"
    activities: WeightedNames = None
    start: Moment | None = None
    end: Moment | None = None
    min_messages: float = 0

    def __post_init__(self) -> None:
        self.period = Period.parse(self.start, self.end)
        if not 0 <= self.min_messages < math.inf:
            raise UsageError(f"--min-messages must be 0 or more, not {self.min_messages}.")
        given = self.activities if isinstance(self.activities, Mapping) else {}
        self.weights = {name: weight for name, weight in given.items() if weight is not None}
        for name, weight in self.weights.items():
            if not (weight == 0 or 1e-6 <= weight <= 1e6):
                raise UsageError(
                    f"The weight of --activity {name} must be 0 or from 1e-6 to 1e6, not {weight}."
                )
        if given and all(weight == 0 for weight in given.values()):
            raise UsageError("At least one --activity needs a weight above 0.")

    def network(self, world: World, *, guilded_only: bool = False) -> Network:
        named = listed(self.activities)
        world.choose(named)
        if world.guilds_before(self.period.end).empty:
            moment = "" if self.period.end == FOREVER else f" at {iso(self.period.end)}"
            raise NoDataError(
                f"No player of world {world.name!r} has a guild{moment}. Load at least one member "
                "of each guild with `guildgraph load roster`, or find unnamed groups with "
                "`guildgraph detect --method game`."
            )
        counted = [name for name in named if self.weights.get(name) != 0]
        network = read_network(world, self.period, counted, DetectionOptions(), with_hostile=False)
        if guilded_only:
            network = network.among(network.guild_codes != NONE)
        network = network.with_layers([x.at_least(self.min_messages) for x in network.layers])
        if not network.layers:
            raise NoDataError("No tie is left. Lower --min-messages, or leave out --guilded-only.")
        return network

    def inputs(self, world: World, network: Network, skills: bool, attributes: Names) -> GameInputs:
        levels = skill_levels(network, world.attributes(), listed(attributes)) if skills else None
        return GameInputs.of(network, self.weights, levels)


@dataclass(kw_only=True)
class PredictRequest(TieRequest):
    known: int | None = None
    centrality: str | None = None
    game: str = "weighted"
    skills: str | None = None
    attributes: Names = None
    alpha: float | None = None
    threshold: float = 0.0
    max_rounds: int = MAX_ROUNDS
    seed: int = 0
    pseudonyms: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        alpha = ALPHA if self.alpha is None else self.alpha
        self.rules = Rules(self.game, self.skills, alpha, self.threshold, self.max_rounds)
        check_skill_options(self.skills, self.alpha, self.attributes)
        at_least(1, self.known, "--known")
        if self.known is None and self.centrality:
            raise UsageError("--centrality chooses the known members, so it needs --known.")

    def play(self, world: World) -> tuple[Network, Int32s, prediction.Prediction]:
        """The network, each player's known guild, and the prediction."""
        with progress.task("Predicting guilds"):
            network = self.network(world)
            inputs = self.inputs(world, network, bool(self.skills), self.attributes)
            seeds = inputs.roster
            if self.known is not None:
                settings = [self.known], [self.centrality or "degree"], [self.rules]
                seeds = plan_trials(inputs, *settings, seed=self.seed)[0].seeds
            found = prediction.predict(inputs, seeds, self.rules, self.seed)
        if len(found.weights) > 1:
            weights = (f"{name}={round(weight, 2):g}" for name, weight in found.weights.items())
            log.info("Activities' weights: %s.", ", ".join(weights))
        if not found.converged:
            log.warning(
                "The game hit its cap of %d round(s) before equilibrium. Raise --max-rounds.",
                self.max_rounds,
            )
        return network, seeds, found


def check_skill_options(skills: object, alpha: object, attributes: object) -> None:
    if not skills and (alpha not in (None, 1) or attributes):
        raise UsageError("--alpha and --attribute need --skills diversity or --skills homophily.")
