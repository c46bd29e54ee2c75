import numpy as np
import pytest

from guildgraph.analytics.game.diffusion import diffuse
from guildgraph.analytics.game.prediction import backbone, predict
from guildgraph.analytics.game.rules import Rules
from guildgraph.analytics.game.trial import (
    Trial,
    calibration_error,
    commonest_among_contacts,
    plan_trials,
    run_trial,
)
from guildgraph.analytics.network.adjacency import degrees
from guildgraph.loaders.simulate import SimulatedWorld
from guildgraph.model.time import UNDATED
from support.guilds import (
    first_members,
    inputs_of,
    layer_of,
    planted_guilds,
    planted_pairs,
)

PLAYERS, SIZE = 400, 20
GUILDS = planted_guilds(PLAYERS, SIZE)


def planted(mixing, ties=2000, seed=0, **options):
    pairs = planted_pairs(np.random.default_rng(seed), PLAYERS, SIZE, ties, mixing)
    return layer_of(pairs, PLAYERS, **options)


def accuracy(found, seeds):
    return (found.guilds == GUILDS)[seeds < 0].mean()


def test_one_member_a_guild_names_the_rest():
    seeds = first_members(PLAYERS, SIZE, 1)
    assert accuracy(predict(inputs_of(planted(0.1)), seeds, Rules()), seeds) > 0.95


def test_players_cut_off_from_all_known_members_get_no_guild():
    seeds = np.array([0, -1, -1, -1, -1, 1], np.int32)
    found = predict(inputs_of(layer_of([(0, 1), (2, 3)], 6)), seeds, Rules())
    assert found.guilds.tolist() == [0, 0, -1, -1, -1, 1]
    assert found.confidence[[0, 2, 3, 4, 5]].tolist() == [1, 0, 0, 0, 1]
    assert 0 < found.confidence[1] < 1


def test_the_order_and_direction_of_rows_change_nothing():
    rng = np.random.default_rng(0)
    pairs, seeds = planted_pairs(rng, PLAYERS, SIZE, 1500, 0.4), first_members(PLAYERS, SIZE, 2)
    first, second = (
        predict(inputs_of(layer_of(rows, PLAYERS)), seeds, Rules())
        for rows in (pairs, rng.permutation(pairs)[:, ::-1])
    )
    assert first.guilds.tolist() == second.guilds.tolist()
    assert first.confidence.tolist() == second.confidence.tolist()
    assert accuracy(first, seeds) > 0.4


def test_recent_and_regular_ties_count_more():
    seeds = np.array([0, 1, -1], np.int32)

    def choice(contacts, days):
        layer = layer_of([(contact, 2) for contact in contacts], 3, days=days)
        return predict(inputs_of(layer), seeds, Rules()).guilds[2]

    assert choice([0, 1], days=[1, 8]) == 1
    assert choice([1, 0], days=[1, 8]) == 0
    assert choice([0, 0, 1], days=[1, 7, 8]) == 0
    assert choice([0, 0, 1], days=[1, 1, 8]) == 1
    assert choice([0, 0, 1], days=1) == 0


def test_closeness_keeps_every_tie_and_counts_undated_ones_as_newest():
    layer = layer_of([(0, 1), (0, 2), (0, 3), (0, 4)], 5, days=[UNDATED, 100, 135, 170])
    closeness = inputs_of(layer).closeness["messages"].toarray()[0, 1:]
    assert closeness / closeness[-1] == pytest.approx([1, 0.5**3, 0.5**1.5, 1])


def test_the_minimum_counts_both_directions_over_the_whole_period():
    layer = layer_of([(0, 1), (0, 2), (1, 0)], 3, days=[1, 1, 8]).at_least(2)
    assert degrees(layer.graph).tolist() == [1, 1, 0]


def test_an_activity_that_ignores_guilds_is_given_little_weight():
    layers = [planted(0.15), planted(1.0, ties=6000, seed=1, activity="trades")]
    seeds = first_members(PLAYERS, SIZE, 2)
    found = predict(inputs_of(*layers), seeds, Rules())
    assert found.weights["trades"] < 0.05 < found.weights["messages"]
    assert accuracy(found, seeds) > 0.95
    assert backbone(inputs_of(*layers), Rules(), seed=0).nnz == layers[0].graph.nnz


@pytest.mark.parametrize(("weight", "guild"), [(0.5, 0), (2.0, 1)])
def test_given_weights_decide(weight, guild):
    layers = [layer_of([(0, 2)], 3), layer_of([(1, 2)], 3, "trades")]
    inputs = inputs_of(*layers, weights={"trades": weight})
    assert predict(inputs, np.array([0, 1, -1], np.int32), Rules()).guilds[2] == guild


@pytest.mark.parametrize(("known", "error"), [(1, 0.15), (4, 0.1), (10, 0.1)])
def test_confidence_is_near_accuracy_with_ordinary_members_known(known, error):
    seeds = first_members(PLAYERS, SIZE, known)
    found = predict(inputs_of(planted(0.3)), seeds, Rules())
    sure, right = found.confidence[seeds < 0], (found.guilds == GUILDS)[seeds < 0]
    assert calibration_error(sure, right) < error
    assert sure[right].mean() > sure[~right].mean() + 0.15


def test_confidence_is_low_where_the_roster_has_nothing_to_do_with_the_ties():
    seeds = np.random.default_rng(0).permutation(first_members(PLAYERS, SIZE, 5))
    assert predict(inputs_of(planted(0.1)), seeds, Rules()).confidence[seeds < 0].mean() < 0.2


@pytest.mark.parametrize(("pattern", "gain"), [("homophily", 0.05), ("diversity", 0.003)])
def test_planted_skills_beat_the_network_alone(pattern, gain):
    gains = []
    for seed in range(6):
        world = SimulatedWorld(days=7, seed=seed, skills=pattern)
        skills = world.players.set_index("player")
        ends = [skills.index.get_indexer(world.messages[end]) for end in ("source", "target")]
        layer = layer_of(np.column_stack(ends), len(skills))
        roster = world.guilds().reindex(skills.index).factorize()[0].astype(np.int32)
        inputs = inputs_of(layer, roster=roster, levels=skills.to_numpy())
        trials = plan_trials(inputs, [4], games=[Rules(), Rules(skills=pattern)])
        alone, helped = (run_trial(trial).scores["accuracy"] for trial in trials)
        gains.append(helped - alone)
    assert np.mean(gains) > gain


def test_the_units_of_skills_and_constant_skills_change_nothing():
    levels = np.random.default_rng(0).normal(GUILDS[:, None] % 5, size=(PLAYERS, 2))
    rescaled = np.column_stack([levels * [1024, 0.125], np.full(PLAYERS, 0.1), np.zeros(PLAYERS)])
    seeds, rules = first_members(PLAYERS, SIZE, 2), Rules(skills="homophily")
    first, second = (
        predict(inputs_of(planted(0.5), levels=x), seeds, rules) for x in (levels, rescaled)
    )
    assert first.guilds.tolist() != predict(inputs_of(planted(0.5)), seeds, Rules()).guilds.tolist()
    assert first.guilds.tolist() == second.guilds.tolist()


@pytest.mark.parametrize("sharpen", [False, True])
def test_diffusion_agrees_with_dense_matrices(sharpen):
    graph, seeds = planted(0.3, ties=900).graph, first_members(PLAYERS, SIZE, 2)
    walk = graph.toarray() / graph.sum(axis=1).clip(min=1)[:, None]
    held = pinned = (seeds[:, None] == np.arange(PLAYERS // SIZE)) * 1.0
    for _ in range(3):
        held = (walk @ held) ** (1.5 if sharpen else 1)
        held /= held.sum(axis=1, keepdims=True).clip(min=1e-9) if sharpen else 1
        held = np.where(seeds[:, None] >= 0, pinned, held * (held >= 0.01 - 1e-12))
    assert diffuse(graph, seeds, 4, sharpen).toarray() == pytest.approx(walk @ held, abs=0.011)


def test_a_player_whom_a_nearly_complete_roster_lacks_is_given_no_guild_on_slight_evidence():
    pairs = planted_pairs(np.random.default_rng(0), PLAYERS, SIZE, 3000, 0.2)
    passer_by = [(PLAYERS, contact) for contact in range(5, PLAYERS, 5 * SIZE)]
    inputs = inputs_of(layer_of([*pairs, *passer_by], PLAYERS + 1))
    few, everyone = (
        predict(inputs, np.append(first_members(PLAYERS, SIZE, known), np.int32(-1)), Rules())
        for known in (4, SIZE)
    )
    assert few.guilds[-1] >= 0
    assert (everyone.guilds[-1], everyone.confidence[-1]) == (-1, 0)


def test_the_baseline_counts_known_contacts_and_then_messages():
    graph = layer_of(
        [(0, 3), (1, 3), (2, 3), (2, 3), (2, 3), (0, 4), (2, 4), (2, 4), (4, 5)], 6
    ).graph
    seeds = np.array([0, 0, 1, -1, -1, -1], np.int32)
    assert commonest_among_contacts(graph, seeds)[3:].tolist() == [0, 1, -1]


def test_calibration_error_of_a_small_case():
    sure, right = np.array([1.0, 0.9, 0.2, 0.2]), [True, False, True, False]
    assert calibration_error(sure, right) == pytest.approx((0.9 + 0.6) / 4)


def test_scores_count_only_hidden_members_with_a_tie():
    # Player 2 follows the wrong guild, 4 is cut off, 5 has no guild and 6 has no tie.
    layer = layer_of([(0, 1), (0, 2), (4, 5)], 7)
    roster = np.array([0, 0, 1, 1, 1, -1, 0], np.int32)
    seeds = np.array([0, -1, -1, 1, -1, -1, -1], np.int32)
    scores = run_trial(
        Trial(inputs_of(layer, roster=roster), 1, "degree", seeds, Rules(), 0)
    ).scores
    assert (scores["seeds"], scores["hidden"]) == (2, 3)
    assert scores["accuracy"] == scores["baseline"] == pytest.approx(1 / 3)
