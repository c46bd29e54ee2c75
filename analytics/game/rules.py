"""The two utilities: the paper's as printed, and the weighted one that is the default."""

from dataclasses import dataclass, replace

import numpy as np

from ...model.errors import LimitError, UsageError
from ...model.limits import MAX_ROUNDS, PAPER_SKILL_PLAYERS
from ..compiled import Flags, Floats
from ..network.adjacency import Adjacency, degrees, owners, rows, shared_neighbours
from .kernel import Affinity, Distances, Spread
from .play import Game

GAMES = ("auto", "weighted", "attendance", "paper")
SKILL_MODES = ("diversity", "homophily")
ALPHA = 0.5

_IDENTICAL = 0.01
"""Homophily is 1/D, so the paper's game takes D to be at least this share of its typical size."""

_SKILL_SCALE = {"homophily": -0.5, "diversity": 0.6}
"""Average ties that one standard deviation, squared, of one skill is worth at an alpha of 0.5."""


@dataclass(frozen=True, slots=True)
class Rules:
    """`alpha` is the network's share of the utility. It applies only with `skills`."""

    game: str = "auto"
    skills: str | None = None
    alpha: float = ALPHA
    threshold: float = 0.0
    max_rounds: int = MAX_ROUNDS

    def __post_init__(self) -> None:
        if self.game not in GAMES:
            raise UsageError(f"--game must be one of {', '.join(GAMES)}, not {self.game!r}.")
        if self.skills not in (None, *SKILL_MODES):
            raise UsageError(f"--skills must be {' or '.join(SKILL_MODES)}, not {self.skills!r}.")
        if not 0 <= self.alpha <= 1:
            raise UsageError(f"--alpha must be from 0 to 1, not {self.alpha}.")
        if not self.threshold >= 0:
            raise UsageError(f"--threshold must be 0 or more, not {self.threshold}.")
        if self.max_rounds < 1:
            raise UsageError(f"--max-rounds must be 1 or more, not {self.max_rounds}.")

    @property
    def network_share(self) -> float:
        return 1.0 if self.skills is None else self.alpha


def weighted_game(
    graph: Adjacency, rules: Rules, levels: Floats | None = None, resolution: float = 1
) -> Game:
    """A guild is worth the closeness of one's ties to it, less what chance would give.

    With closeness c, its row sums k and their total 2W, two guild-mates are worth
    c[i, j] - resolution k[i] k[j] / 2W: the paper's first and last cases, with weights.

    Skills enter as what the player adds to the guild's sum of squares of standardised skills, as in
    Ward's clustering: about the squared distance to its mean. Diversity seeks that and homophily
    avoids it. Unlike a sum of distances it does not grow with the guild, and it has no units. Being
    unlike a guild is no reason to pick it, so diversity only chooses among contacts' guilds.
    """
    share = rules.network_share
    strength: Floats = graph.sum(axis=1)
    mass = strength * np.sqrt(resolution * share / (strength.sum() or 1.0))
    game = Game(Affinity(*rows(graph), share * graph.data, mass))
    if rules.skills is None or levels is None or share == 1:
        return game
    level, has = _centred(levels)
    deviation = level[has].std(axis=0)
    level /= np.where(deviation > 1e-12 * np.nanmax(np.abs(levels), axis=0), deviation, np.inf)
    weight = (1 - share) * _SKILL_SCALE[rules.skills]
    # Under homophily a guild beats having none if it is nearer than the average of everyone.
    belonging = max(-weight, 0.0) * (level**2).sum(axis=1)
    anywhere = rules.skills == "homophily" or share == 0
    return replace(game, spread=Spread(level, has, weight, belonging, anywhere))


def paper_game(graph: Adjacency, rules: Rules, levels: Floats | None = None) -> Game:
    """Equations 1 to 3 of Alvari, Lakkaraju, Sukthankar and Whetzel (2014), on unweighted ties.

    Every pair is charged the last case of equation 2, which a guild's total degree gives at once.
    Pairs within two steps get that back along with their own case.
    """
    share, degree = rules.network_share, degrees(graph).astype(np.float64)
    ends, tied = max(graph.nnz, 1), max(int(np.count_nonzero(degree)), 1)
    chance = degree[owners(graph)] * degree[graph.indices] / ends
    shared = shared_neighbours(graph)
    similarity = np.where(shared > 0, shared * (1 - chance), chance)
    affinity = Affinity(*rows(graph), share * (similarity + chance), degree * np.sqrt(share / ends))
    game = Game(affinity, path_reward=share / tied, unit=2 / ends)
    if rules.skills is None or levels is None or share == 1:
        return game
    level, has = _centred(levels)
    if has.sum() > PAPER_SKILL_PLAYERS:
        raise LimitError(
            f"The paper's game compares the skills of every pair, and takes at most "
            f"{PAPER_SKILL_PLAYERS:,} players, not {has.sum():,}. Use --game weighted."
        )
    highest = np.nanmax(np.abs(levels), axis=0)
    level /= levels.shape[1] * np.sqrt(np.where(highest > 0, highest, 1.0))
    if rules.skills == "diversity":
        return replace(game, distances=Distances(level, has, 1 - share, False, 0.0))
    typical = float(np.sqrt(2 * level[has].var(axis=0).sum())) or 1.0
    return replace(game, distances=Distances(level, has, 1 - share, True, _IDENTICAL * typical))


def _centred(levels: Floats) -> tuple[Floats, Flags]:
    """Levels about their means, and who has any. A player is average in a skill that they lack."""
    level = np.ascontiguousarray(np.nan_to_num(levels - np.nanmean(levels, axis=0)))
    return level, np.isfinite(levels).sum(axis=1) > 0
