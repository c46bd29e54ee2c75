"""Which guild a player would join, learnt from where earlier movers went."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...model.tables import table
from .backtest import BACKTEST, MODEL, Resamples, score_ranks
from .matches import Matches, find_matches, places
from .models import Examples, fit_weights
from .past import LEAST_EVENTS, Past, Verdict
from .questions import CONTACTS, GUILD_SIZE, RECENT_ACTIVITY
from .scene import Scene
from .signals import as_matrix, reasons
from .timeline import NONE, Flags, Floats, Ints

_VARIANCE = 0.02
_MISSED = 1_000
"""The place of a guild that was not even a candidate."""


@dataclass(frozen=True, slots=True)
class Choices:
    """Each player's best guilds, by player and then `rank`, from one."""

    player: Ints
    rank: Ints
    guild: Ints
    chance: Floats
    reasons: list[str]


class Chooser:
    """Scores pairs of a player and a guild. `without` names families of signals to leave out."""

    def __init__(self, past: Past, without: Collection[str] = ()) -> None:
        self._past, self._without = past, without
        timeline = past.timeline
        self.earlier = []
        """For each earlier scene, the candidates of those who then joined a guild."""
        for scene in past.scenes:
            soon = (timeline.joined >= scene.origin) & (timeline.joined < scene.end)
            movers = np.unique(
                timeline.member[soon & (timeline.guild != scene.guild[timeline.member])]
            )
            self.earlier.append(self.matches(scene, movers, scene.size > 0))
        self._weights = self._fit(timeline.moment)

    def matches(self, scene: Scene, players: Ints, open_guilds: Flags) -> Matches:
        return find_matches(scene, players, open_guilds, self._without)

    def choose(self, matches: Matches, top: int) -> Choices:
        scores = _scores(matches, self._weights)
        place = places(matches.row, scores)
        best = np.flatnonzero(place < top)
        best = best[np.lexsort((place[best], matches.row[best]))]
        if self._weights is None:
            words = [f"contacts there: {count:.0f}" for count in matches.rules[CONTACTS][best]]
        else:
            values = as_matrix(matches.signals)
            unusual = values[best] - values.sum(axis=0) / max(len(values), 1)
            signals = [signal[best] for signal in matches.signals]
            words = reasons(signals, unusual * self._weights, unusual > 0)
        chance = _softmax(matches.row, scores)[best]
        player = matches.players[matches.row[best]]
        return Choices(player, place[best] + 1, matches.guild[best], chance, words)

    def verdict(self) -> Verdict:
        fallback = CONTACTS if self._weights is None else None
        return self._past.verdict("The guild joined", fallback, "moves", self._backtest())

    def joined(self, scene: Scene, moment: int) -> Ints:
        """The existing guild that each player had moved to within the horizon, as known then."""
        guild, _ = scene.timeline.guilds_at(min(scene.end, moment))
        existed = np.append(scene.size > 0, False)[guild]
        return np.where(existed & (guild != scene.guild), guild, NONE)

    def _fit(self, moment: int) -> Floats | None:
        parts, movers = [], set()
        for scene, matches in zip(self._past.scenes, self.earlier, strict=True):
            if scene.origin >= moment:
                break
            target = self.joined(scene, moment)[matches.players]
            chosen = target[matches.row] == matches.guild
            rows = np.isin(matches.row, matches.row[chosen])
            # A guild that moves as one is little more than one decision.
            route = np.column_stack([scene.guild[matches.players], target])
            _, route, together = np.unique(route, axis=0, return_inverse=True, return_counts=True)
            weight = 1 / np.sqrt(together[route][matches.row])
            values = np.column_stack([as_matrix(matches.signals), np.zeros(len(chosen))])
            parts.append(Examples(values[rows], chosen[rows], weight[rows]))
            movers.update(matches.players[matches.row[chosen]].tolist())
        if len(movers) < LEAST_EVENTS or not self._past.long_enough(moment):
            return None
        examples = Examples.join(parts)
        if examples.happened.all():
            return None
        return fit_weights(examples, self.earlier[0].signals, _VARIANCE)

    def _backtest(self) -> pd.DataFrame:
        parts = []
        for index in self._past.tests:
            scene, matches = self._past.scenes[index], self.earlier[index]
            weights = None if self._weights is None else self._fit(scene.origin)
            if weights is None and self._weights is not None:
                continue
            target = self.joined(scene, scene.end)[matches.players]
            chosen = target[matches.row] == matches.guild
            scores = {MODEL: _scores(matches, weights), CONTACTS: _scores(matches, None)}
            part = {}
            for predictor, score in scores.items():
                part[predictor] = np.full(len(target), _MISSED)
                part[predictor][matches.row[chosen]] = places(matches.row, score)[chosen]
            active_members = scene.total(scene.active)
            for rule, score in ((RECENT_ACTIVITY, active_members), (GUILD_SIZE, scene.size)):
                place = np.append(places(np.zeros(len(score), np.int64), score), _MISSED)
                part[rule] = place[target] - (place[scene.guild[matches.players]] < place[target])
            chance = np.zeros(len(target))
            np.maximum.at(chance, matches.row, _softmax(matches.row, scores[MODEL]))
            rows = pd.DataFrame(part).assign(chance=chance, target=target)
            parts.append(rows[(target != NONE) & scene.active[matches.players]])
        if not sum(map(len, parts)):
            return table(BACKTEST)
        rows = pd.concat(parts)
        chance, target = rows.pop("chance").to_numpy(), rows.pop("target").to_numpy()
        found = {predictor: rows[predictor].to_numpy() for predictor in rows.columns}
        return score_ranks("join", found, chance, Resamples(target, self._past.seed))


def _scores(matches: Matches, weights: Floats | None) -> Floats:
    if weights is not None:
        return as_matrix(matches.signals) @ weights
    # The plain baseline: contacts, with the guild's size as a fraction of one to settle ties.
    size = matches.rules[GUILD_SIZE]
    return np.asarray(np.log(matches.rules[CONTACTS] + size / (10 * size.max(initial=1))))


def _softmax(row: Ints, scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(initial=-np.inf))
    return np.asarray(odds / np.bincount(row, odds)[row])
