"""The options of `predict` and `evaluate`, checked and turned into the guild game's inputs."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypedDict

from ...model import limits, progress
from ...model.errors import NoDataError, UsageError
from ...model.ties import NONE
from ...model.time import FOREVER, Moment, Period, iso
from ..options import Options, at_least
from ..reading.dataset import Dataset
from ..reading.world import Names, listed
from .core import covered

if TYPE_CHECKING:
    from ...analytics.compiled import Int32s
    from ...analytics.game.inputs import GameInputs
    from ...analytics.game.prediction import Prediction
    from ...analytics.game.rules import Rules
    from ...analytics.network.network import Network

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


@dataclass(frozen=True, kw_only=True)
class TieRequest(Options):
    activities: WeightedNames = None
    start: Moment | None = None
    min_messages: float = 0

    @property
    def weights(self) -> dict[str, float]:
        given = self.activities if isinstance(self.activities, Mapping) else {}
        return {name: weight for name, weight in given.items() if weight is not None}

    def __post_init__(self) -> None:
        if not 0 <= self.min_messages < math.inf:
            raise UsageError(f"--min-messages must be 0 or more, not {self.min_messages}.")
        for name, weight in self.weights.items():
            if not (weight == 0 or 1e-6 <= weight <= 1e6):
                raise UsageError(
                    f"The weight of --activity {name} must be 0 or from 1e-6 to 1e6, not {weight}."
                )
        if self.weights and all(self.weights.get(name) == 0 for name in listed(self.activities)):
            raise UsageError("At least one --activity needs a weight above 0.")

    def covered(self, data: Dataset) -> Period:
        return covered(data.season(listed(self.activities)))

    def network(self, data: Dataset, *, guilded_only: bool = False) -> "Network":
        need_members(data, self)
        counted = [name for name in listed(self.activities) if self.weights.get(name) != 0]
        network = data.season(listed(self.activities)).network(counted, with_hostile=False)
        if guilded_only:
            network = network.among(network.guild_codes != NONE)
        network = network.with_layers([x.at_least(self.min_messages) for x in network.layers])
        if not network.layers:
            raise NoDataError("No tie is left. Lower --min-messages, or leave out --guilded-only.")
        return network

    def inputs(
        self, data: Dataset, network: "Network", skills: bool, attributes: Names
    ) -> "GameInputs":
        from ...analytics.game.inputs import GameInputs, skill_levels

        levels = skill_levels(network, data.attributes, listed(attributes)) if skills else None
        return GameInputs.of(network, self.weights, levels)


@dataclass(frozen=True, kw_only=True)
class PredictRequest(TieRequest):
    known: int | None = None
    centrality: str | None = None
    game: str = "auto"
    skills: str | None = None
    attributes: Names = None
    alpha: float | None = None
    threshold: float = 0.0
    max_rounds: int = limits.MAX_ROUNDS
    seed: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_skill_options(self.skills, self.alpha, self.attributes)
        at_least(1, self.known, "--known")
        if self.known is None and self.centrality:
            raise UsageError("--centrality chooses the known members, so it needs --known.")

    def rules(self) -> "Rules":
        from ...analytics.game.rules import ALPHA, Rules

        alpha = ALPHA if self.alpha is None else self.alpha
        return Rules(self.game, self.skills, alpha, self.threshold, self.max_rounds)

    def play(self, data: Dataset) -> tuple["Network", "Int32s", "Prediction"]:
        """The network, each player's known guild, and the prediction."""
        from ...analytics.game import prediction
        from ...analytics.game.trial import plan_trials

        rules = self.rules()
        with progress.task("Predicting guilds"):
            network = self.network(data)
            inputs = self.inputs(data, network, bool(self.skills), self.attributes)
            seeds = inputs.roster
            if self.known is not None:
                settings = [self.known], [self.centrality or "degree"], [rules]
                seeds = plan_trials(inputs, *settings, seed=self.seed)[0].seeds
            found = prediction.predict(inputs, seeds, rules, self.seed)
        if len(found.weights) > 1:
            weights = (f"{name}={round(weight, 2):g}" for name, weight in found.weights.items())
            log.info("Activities' weights: %s.", ", ".join(weights))
        log.info("%s", found.choice)
        if not found.guess.converged:
            log.warning(
                "The game hit its cap of %d round(s) before equilibrium. Raise --max-rounds.",
                self.max_rounds,
            )
        return network, seeds, found


def need_members(data: Dataset, options: TieRequest) -> None:
    data.world.choose(listed(options.activities))
    if data.guilds.isna().all():
        moment = "" if data.asked.end == FOREVER else f" at {iso(data.asked.end)}"
        raise NoDataError(
            f"No player of world {data.world.name!r} has a guild{moment}. Load at least one member "
            "of each guild with `guildgraph load roster`, or find unnamed groups with "
            "`guildgraph detect --method game`."
        )


def check_skill_options(skills: object, alpha: object, attributes: object) -> None:
    if not skills and (alpha not in (None, 1) or attributes):
        raise UsageError("--alpha and --attribute need --skills diversity or --skills homophily.")
