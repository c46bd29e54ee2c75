"""The kernel against the formulas, written out pair by pair."""

from functools import partial
from itertools import product

import networkx as nx
import numpy as np
import pytest

from guildgraph.analytics.game.prediction import predict
from guildgraph.analytics.game.rules import Rules, paper_game, weighted_game
from guildgraph.analytics.network.adjacency import adjacency, owners, shared_neighbours
from guildgraph.model.errors import LimitError, UsageError
from guildgraph.model.limits import PAPER_SKILL_PLAYERS
from support.guilds import first_members, inputs_of, layer_of, planted_pairs, ties_of

PLAYERS, SIZE = 24, 6
SKILLS = [(None, 1.0), *product(["diversity", "homophily"], [0.0, 0.4])]


def example(seed):
    """Sparse enough for all four cases of similarity. The last two players have no ties."""
    rng = np.random.default_rng(seed)
    pairs = planted_pairs(rng, PLAYERS, SIZE, 55, mixing=0.3)
    levels = rng.random((PLAYERS, 3)) * [1, 10, 100]
    levels[3], levels[5] = np.nan, levels[4]
    layer = layer_of(pairs[(pairs < PLAYERS - 2).all(axis=1)], PLAYERS)
    return inputs_of(layer, levels=levels), levels, rng


def printed_utility(graph, levels, rules, guilds, i, guild):
    """Equations 1 to 3."""
    tied = graph.toarray() > 0
    degree = tied.sum(axis=1)
    n, m, t = (degree > 0).sum(), tied.sum() / 2, levels.shape[1]
    highest = np.nanmax(levels, axis=0)

    def similarity(j):
        w, chance = (tied[i] & tied[j]).sum(), degree[i] * degree[j] / (2 * m)
        if w:
            return w * (1 - chance) if tied[i, j] else w / n
        return chance if tied[i, j] else -chance

    def distance(a, b):
        return np.sqrt(((levels[a] - levels[b]) ** 2 / highest).sum()) / t

    typical = np.sqrt(2 * (np.nanvar(levels, axis=0) / highest).sum()) / t

    def skill(j):
        if rules.skills is None or np.isnan(d := distance(i, j)):
            return 0
        return d if rules.skills == "diversity" else 1 / max(d, typical / 100)

    mates = [j for j in np.flatnonzero(guilds == guild) if j != i]
    return sum(rules.alpha * similarity(j) + (1 - rules.alpha) * skill(j) for j in mates) / m


def weighted_utility(graph, levels, rules, guilds, i, guild, resolution=1):
    close = graph.toarray()
    strength = close.sum(axis=1)
    mates = [j for j in np.flatnonzero(guilds == guild) if j != i]
    network = sum(
        close[i, j] - resolution * strength[i] * strength[j] / strength.sum() for j in mates
    )
    z = (levels - np.nanmean(levels, axis=0)) / np.nanstd(levels, axis=0)
    skilled = [j for j in mates if not np.isnan(z[j]).any()]

    def squares(members):
        return len(members) * z[members].var(axis=0).sum() if members else 0

    added = squares([*skilled, i]) - squares(skilled)
    skills = 0
    if rules.skills == "homophily":
        skills = 0.5 * (z[i] @ z[i] - added)
    elif rules.skills and (rules.alpha == 0 or close[i, mates].any() or guilds[i] == guild):
        skills = 0.6 * added
    return rules.alpha * network + (1 - rules.alpha) * np.nan_to_num(skills)


GAMES = {"paper": (paper_game, printed_utility), "weighted": (weighted_game, weighted_utility)}


@pytest.mark.parametrize(("skills", "alpha"), SKILLS)
@pytest.mark.parametrize("name", GAMES)
def test_utilities_equal_the_formulas(name, skills, alpha):
    (build, formula), rules = GAMES[name], Rules(name, skills, alpha)
    for seed in range(2):
        inputs, levels, rng = example(seed)
        guilds = rng.permutation(np.arange(PLAYERS) % 5 - 1).astype(np.int32)
        game = build(inputs.closeness["messages"], rules, levels)
        for player, found in enumerate(game.utilities(guilds, range(PLAYERS))):
            plain = [
                formula(inputs.closeness["messages"], levels, rules, guilds, player, g)
                for g in range(4)
            ]
            assert found == pytest.approx(plain, abs=1e-9)


@pytest.mark.parametrize("known", [0, 2])
@pytest.mark.parametrize(("skills", "alpha"), SKILLS)
@pytest.mark.parametrize("name", GAMES)
def test_nobody_can_gain_at_the_end_and_seeds_stay(name, skills, alpha, known):
    inputs, levels, _ = example(7)
    seeds, rules = first_members(PLAYERS, SIZE, known), Rules(name, skills, alpha)
    found = predict(inputs, seeds, rules)
    assert found.guess.converged
    assert (found.guilds == seeds)[seeds >= 0].all()
    groups, founding = found.guess.groups, name == "paper" or not known
    options = {*groups[groups >= 0], *([groups.max() + 1] if founding else [])}
    formula = GAMES[name][1] if founding else partial(weighted_utility, resolution=0.2)
    for player in np.flatnonzero(seeds < 0):
        worth = {g: formula(found.guess.graph, levels, rules, groups, player, g) for g in options}
        assert max(0, *worth.values()) <= worth.get(groups[player], 0) + 1e-8


@pytest.mark.parametrize("name", GAMES)
def test_only_gains_above_the_threshold_are_taken(name):
    inputs, _, _ = example(1)
    game = GAMES[name][0](inputs.closeness["messages"], Rules(name))
    alone, order = np.arange(PLAYERS, dtype=np.int32), np.arange(PLAYERS, dtype=np.int32)
    best = game.utilities(alone, range(PLAYERS)).max()
    assert (game.play(alone, order, founding=True, threshold=best * 1.01).guilds == alone).all()
    assert (game.play(alone, order, founding=True, threshold=best * 0.99).guilds != alone).any()


def test_a_run_that_hits_its_cap_says_so():
    inputs, _, _ = example(1)
    nobody = first_members(PLAYERS, SIZE, 0)
    assert not predict(inputs, nobody, Rules(max_rounds=1)).guess.converged


def test_shared_neighbours_agree_with_networkx():
    graph = nx.barabasi_albert_graph(60, 4, seed=1)
    sparse = adjacency(ties_of(list(graph.edges)), 60)
    pairs = zip(owners(sparse), sparse.indices, strict=True)
    assert shared_neighbours(sparse).tolist() == [
        len(nx.common_neighbors(graph, *p)) for p in pairs
    ]


def test_the_papers_skills_are_refused_past_their_limit():
    players = PAPER_SKILL_PLAYERS + 1
    with pytest.raises(LimitError, match="--game weighted"):
        paper_game(
            layer_of([(0, 1)], players).graph, Rules("paper", "diversity"), np.ones((players, 1))
        )


@pytest.mark.parametrize(
    "wrong",
    [
        {"game": "x"},
        {"skills": "x"},
        {"alpha": 2},
        {"alpha": np.nan},
        {"threshold": -1},
        {"max_rounds": 0},
    ],
)
def test_a_wrong_rule_names_its_flag(wrong):
    with pytest.raises(UsageError, match="--" + next(iter(wrong)).replace("_", "-")):
        Rules(**wrong)
