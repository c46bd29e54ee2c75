"""How `predict` checks itself: its choice of a method, and its weights of activities."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guildgraph.analytics.game.attendance import by_attendance
from guildgraph.analytics.game.explanation import candidates
from guildgraph.analytics.game.prediction import predict
from guildgraph.analytics.game.rules import Rules
from guildgraph.analytics.game.trial import plain_vote
from guildgraph.analytics.network.encounters import Encounters
from guildgraph.analytics.network.network import Layer, Network
from guildgraph.model.errors import UsageError
from support.guilds import first_members, inputs_of, layer_of, planted_guilds, planted_pairs

PLAYERS, SIZE = 400, 20
GUILDS = planted_guilds(PLAYERS, SIZE)


def sessions_layer(groups, players=PLAYERS):
    run = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    met = Encounters.of_sessions(run, np.concatenate(groups), run * 600 + 1, run * 600 + 300)
    return Layer("battle", pd.Index([f"{n:05}" for n in range(players)]), [met], "minutes")


def battles(sides, count=60):
    """Each brings together this many guilds of one region of four, and half of their members."""
    rng = np.random.default_rng(0)
    guilds = (number % 5 * 4 + rng.permutation(4)[:sides] for number in range(count))
    came = (np.isin(GUILDS, those) & (rng.random(PLAYERS) < 0.5) for those in guilds)
    return sessions_layer([np.flatnonzero(each) for each in came])


def messages(activity="messages", mixing=0.2, ties=2000, seed=0, order=np.arange(PLAYERS)):  # noqa: B008
    pairs = planted_pairs(np.random.default_rng(seed), PLAYERS, SIZE, ties, mixing)
    return layer_of(order[pairs], PLAYERS, activity)


def accuracy(guilds, seeds):
    return (guilds == GUILDS)[seeds < 0].mean()


def test_attendance_is_chosen_where_sessions_hold_several_guilds():
    inputs, seeds = inputs_of(battles(sides=3)), first_members(PLAYERS, SIZE, 8)
    found, by_game = (predict(inputs, seeds, Rules(game)) for game in ("auto", "weighted"))
    assert (found.choice.method, by_game.choice.method) == ("attendance", "weighted")
    assert accuracy(found.guilds, seeds) > accuracy(by_game.guilds, seeds) + 0.1
    assert found.choice.scores["attendance"] == pytest.approx(
        accuracy(found.guilds, seeds), abs=0.1
    )
    assert "Method: attendance. Accuracy on 160 known members" in str(found.choice)


@pytest.mark.parametrize("known", [1, 4])
def test_the_game_stays_where_it_is_not_beaten(known):
    seeds = first_members(PLAYERS, SIZE, known)
    choice = predict(inputs_of(battles(sides=1, count=200)), seeds, Rules()).choice
    assert (choice.method, choice.held_out > 0) == ("weighted", known > 1)
    assert list(choice.scores) == ["weighted", "attendance"]


def test_attendance_needs_sessions():
    with pytest.raises(UsageError, match="needs sessions"):
        predict(inputs_of(messages()), first_members(PLAYERS, SIZE, 1), Rules("attendance"))


def test_attendance_agrees_with_dense_matrices():
    inputs, seeds = inputs_of(battles(sides=2)), first_members(PLAYERS, SIZE, 3)
    came = inputs.sessions["battle"].toarray()
    members = known = (seeds[:, None] == np.arange(PLAYERS // SIZE)) * 1.0
    for _ in range(3):
        chance = came.T @ members / (members.sum(axis=0) + 1.5)
        odds = came @ np.log1p(chance / 0.005) + (1 - came) @ (0.4 * np.log1p(-chance))
        shares = np.exp(odds) * members.sum(axis=0) * (came @ chance > 0)
        shares /= shares.sum(axis=1, keepdims=True).clip(min=1e-300)
        members = known + 0.1 * shares * (shares >= 0.05) * (seeds < 0)[:, None]
    found = by_attendance(inputs, {"battle": 1}, seeds).shares
    assert found.toarray() == pytest.approx(shares)


def test_by_attendance_other_ties_place_the_absent_and_chances_explain_the_rest():
    layers = [sessions_layer([[0, 1, 2], [0, 2], [1, 3]], 5), layer_of([(1, 4)], 5)]
    seeds = np.array([0, 1, -1, -1, -1], np.int32)
    found = predict(inputs_of(*layers), seeds, Rules("attendance"))
    assert found.guess.guilds.tolist() == [0, 1, 0, 1, 1]
    network = Network(pd.Series(["x", "y", None, None, None], layers[0].players), layers)
    rows = candidates(network, found, seeds, player=2)
    assert rows["guild"].tolist() == ["x", "y"]
    assert rows["utility"].sum() == pytest.approx(1)


@pytest.mark.parametrize("known", [1, 4])
@pytest.mark.parametrize("useless", ["few gifts", "many gifts", "crews"])
def test_a_useless_activity_does_no_harm(useless, known):
    others = np.random.default_rng(3).permutation(PLAYERS)
    layer = {
        "few gifts": messages("useless", mixing=1, ties=300, seed=2),
        "many gifts": messages("useless", mixing=1, ties=8000, seed=2),
        "crews": messages("useless", mixing=0, ties=5000, seed=2, order=others),
    }[useless]
    useful, seeds = (
        [messages(), messages("trades", 0.4, seed=1)],
        first_members(PLAYERS, SIZE, known),
    )
    before, after = (predict(inputs_of(*x), seeds, Rules()) for x in (useful, [*useful, layer]))
    assert after.weights["useless"] < 0.02
    assert accuracy(after.guilds, seeds) > accuracy(before.guilds, seeds) - 0.02


def test_the_plain_vote_shares_a_session_among_its_crowd():
    # Player 3 meets two of guild 0 in a crowd of five, and one of guild 1 alone.
    inputs = inputs_of(sessions_layer([[0, 1, 3, 4, 5], [2, 3]], 7))
    seeds = np.array([0, 0, 1, -1, -1, -1, -1], np.int32)
    assert plain_vote(inputs, seeds)[3:].tolist() == [1, 0, 0, -1]


few = st.integers(0, 5)


@given(
    st.lists(st.sets(few, min_size=2), min_size=1, max_size=4),
    st.lists(st.sets(few, min_size=2, max_size=2), min_size=1, max_size=4),
    st.lists(st.integers(-1, 2), min_size=8, max_size=8),
    st.sampled_from(["auto", "attendance"]),
)
@settings(max_examples=60, deadline=None)
@pytest.mark.filterwarnings("error")
def test_any_tiny_world_gets_an_answer(groups, pairs, known, game):
    layers = sessions_layer([*map(list, groups)], 9), layer_of([*map(list, pairs)], 9)
    seeds = np.array([*known, 3], np.int32)
    found = predict(inputs_of(*layers), seeds, Rules(game))
    assert (found.guilds == seeds)[seeds >= 0].all()
    assert np.isin(found.guilds, [-1, *seeds]).all()
    assert ((found.confidence >= 0) & (found.confidence <= 1)).all()
