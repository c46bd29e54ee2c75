"""Which guild a player would join, learnt from where earlier movers went."""

import numpy as np
import pandas as pd

from ...model.frames import TEXT
from ...model.tables import table
from ...model.ties import NONE
from ..compiled import Flags, Floats, Int64s
from ..network.adjacency import rank_within
from .backtest import BACKTEST, MODEL, SIGNAL, Resamples, score_ranks
from .matches import Matches, find_matches
from .models import Examples, fit_weights
from .questions import CONTACTS, GUILD_SIZE, RECENT_ACTIVITY
from .signals import as_matrix, reasons
from .snapshot import Snapshot
from .splits import LEAST_EVENTS, TrainingSplits, Validation

_VARIANCE = 0.02
_MISSED = 1_000
"""The place of a guild that was not even a candidate."""


class JoinModel:
    """Scores pairs of a player and a guild."""

    def __init__(self, splits: TrainingSplits) -> None:
        self._splits = splits
        timeline = splits.timeline
        self.earlier = []
        """For each earlier snapshot, the candidates of those who then joined a guild."""
        for snapshot in splits.snapshots:
            soon = (timeline.joined >= snapshot.origin) & (timeline.joined < snapshot.end)
            movers = np.unique(
                timeline.member[soon & (timeline.guild != snapshot.guild[timeline.member])]
            )
            self.earlier.append(find_matches(snapshot, movers, snapshot.size > 0))
            snapshot.free_large_ties()
        self._weights = self._fit(timeline.moment)

    def choose(
        self, snapshot: Snapshot, players: Int64s, open_guilds: Flags, top: int
    ) -> pd.DataFrame:
        """Each player's `top` guilds, by player and then rank."""
        matches = find_matches(snapshot, players, open_guilds)
        scores = _scores(matches, self._weights)
        place = rank_within(matches.row, -scores)
        best = np.flatnonzero(place < top)
        best = best[np.lexsort((place[best], matches.row[best]))]
        if self._weights is None:
            words = [f"contacts there: {count:.0f}" for count in matches.rules[CONTACTS][best]]
        else:
            values = as_matrix(matches.signals)
            unusual = values[best] - values.sum(axis=0) / max(len(values), 1)
            signals = [signal[best] for signal in matches.signals]
            words = reasons(signals, unusual * self._weights, unusual > 0, ["raises: "] * len(best))
        player, guild = matches.players[matches.row[best]], matches.guild[best]
        return pd.DataFrame(
            {
                "player": snapshot.timeline.players[player],
                "rank": place[best] + 1,
                "guild": snapshot.timeline.guilds[guild],
                "probability": _softmax(matches.row, scores)[best],
                "members": snapshot.size[guild].astype(np.int64),
                "present_guild": snapshot.network.guilds.array[player],
                "reasons": pd.array(words, dtype=TEXT),
            }
        )

    def validation(self) -> Validation:
        fallback = CONTACTS if self._weights is None else None
        return self._splits.validation("The guild joined", fallback, "moves", self._backtest())

    def joined(self, snapshot: Snapshot, moment: int) -> Int64s:
        """The existing guild that each player had moved to within the horizon, as known then."""
        guild = snapshot.timeline.guilds_at(min(snapshot.end, moment))
        existed = np.append(snapshot.size > 0, False)[guild]
        return np.where(existed & (guild != snapshot.guild), guild, NONE)

    def _fit(self, moment: int) -> Floats | None:
        parts, movers = [], set()
        for snapshot, matches in zip(self._splits.snapshots, self.earlier, strict=True):
            if snapshot.origin >= moment:
                break
            target = self.joined(snapshot, moment)[matches.players]
            chosen = target[matches.row] == matches.guild
            rows = np.isin(matches.row, matches.row[chosen])
            # A guild that moves as one is little more than one decision.
            route = np.column_stack([snapshot.guild[matches.players], target])
            _, route, together = np.unique(route, axis=0, return_inverse=True, return_counts=True)
            weight = 1 / np.sqrt(together[route][matches.row])
            values = np.column_stack([as_matrix(matches.signals), np.zeros(len(chosen))])
            parts.append(Examples(values[rows], chosen[rows], weight[rows]))
            movers.update(matches.players[matches.row[chosen]].tolist())
        if len(movers) < LEAST_EVENTS or not self._splits.long_enough(moment):
            return None
        examples = Examples.join(parts)
        if examples.happened.all():
            return None
        return fit_weights(examples, self.earlier[0].signals, _VARIANCE)

    def _backtest(self) -> pd.DataFrame:
        parts = []
        for index in self._splits.tests:
            snapshot, matches = self._splits.snapshots[index], self.earlier[index]
            weights = None if self._weights is None else self._fit(snapshot.origin)
            if weights is None and self._weights is not None:
                continue
            target = self.joined(snapshot, snapshot.end)[matches.players]
            chosen = target[matches.row] == matches.guild
            scores = {MODEL: _scores(matches, weights), CONTACTS: _scores(matches, None)}
            for signal in matches.signals:
                scores[SIGNAL + signal.column] = signal.values * (signal.meaning.effect or 1)
            part = {}
            for predictor, score in scores.items():
                part[predictor] = np.full(len(target), _MISSED)
                part[predictor][matches.row[chosen]] = rank_within(matches.row, -score)[chosen]
            active_members = snapshot.total(snapshot.active)
            for rule, score in ((RECENT_ACTIVITY, active_members), (GUILD_SIZE, snapshot.size)):
                place = np.append(rank_within(np.zeros(len(score), np.int64), -score), _MISSED)
                part[rule] = place[target] - (
                    place[snapshot.guild[matches.players]] < place[target]
                )
            chance = np.zeros(len(target))
            np.maximum.at(chance, matches.row, _softmax(matches.row, scores[MODEL]))
            rows = pd.DataFrame(part).assign(chance=chance, target=target)
            parts.append(rows[(target != NONE) & snapshot.active[matches.players]])
        if not sum(map(len, parts)):
            return table(BACKTEST)
        rows = pd.concat(parts)
        chance, target = rows.pop("chance").to_numpy(), rows.pop("target").to_numpy()
        found = {predictor: rows[predictor].to_numpy() for predictor in rows.columns}
        return score_ranks("join", found, chance, Resamples(target, self._splits.seed))


def _scores(matches: Matches, weights: Floats | None) -> Floats:
    if weights is not None:
        return as_matrix(matches.signals) @ weights
    # The plain baseline: contacts, with the guild's size as a fraction of one to settle ties.
    size = matches.rules[GUILD_SIZE]
    return np.asarray(np.log(matches.rules[CONTACTS] + size / (10 * size.max(initial=1))))


def _softmax(row: Int64s, scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(initial=-np.inf))
    return np.asarray(odds / np.bincount(row, odds)[row])
