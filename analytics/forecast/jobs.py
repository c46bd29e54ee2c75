"""The three forecasts, from a history to tables."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ...model.errors import NoDataError
from ...model.ties import NONE
from ...model.time import iso
from ...model.words import counted
from ..compiled import Flags, Int64s
from .choice import JoinModel
from .estimates import halved, of_guilds, of_players
from .guild_signals import division, guild_signals, health
from .matches import Matches, find_matches
from .questions import LEAVE, QUIT, Cases
from .risk import RiskModel
from .signals import Signal
from .snapshot import Snapshot
from .splits import TrainingSplits, Validation

_DECIMALS = 5
_GUILDS_AT_A_LIMIT = 3
_BATCH = 4_000
"""Players whose candidate guilds are held in memory at once."""


@contextmanager
def _one_thread() -> Iterator[None]:
    """Sums split over threads round differently, and these are too small to gain from threads."""
    with threadpool_limits(1):
        yield


@dataclass(frozen=True, slots=True)
class Result:
    table: pd.DataFrame
    validations: list[Validation]
    features: Callable[[], pd.DataFrame]
    """Makes the table of signals in every snapshot, with the outcomes that are known in full."""


@_one_thread()
def leavers(splits: TrainingSplits, values: "pd.Series[float] | None" = None) -> Result:
    """A row for each guild member and active player, by their chance of quitting times their value.

    By default that is their play in the last week.
    """
    unit, value = splits.present.stake
    if values is not None:
        unit, value = str(values.name), np.asarray(values.reindex(splits.timeline.players))
    *earlier, present = splits.cases
    leave, stop = (of_players(RiskModel(splits, each, earlier), present) for each in (LEAVE, QUIT))
    rows = _players(splits.present).assign(
        leave_probability=np.nan_to_num(leave.chance),
        quit_probability=stop.chance,
        leave_reasons=[words or "has no guild" for words in leave.reasons],
        quit_reasons=[words or "has not played for a week" for words in stop.reasons],
        leave_model=leave.validation.model,
        quit_model=stop.validation.model,
        established=splits.present.established,
        value=value,
        at_stake=stop.chance * value,
        value_unit=unit,
    )
    asked = LEAVE.asked(splits.present) | QUIT.asked(splits.present)
    return Result(
        _riskiest_first(rows[asked], ["at_stake", "leave_probability", "quit_probability"]),
        [leave.validation, stop.validation],
        lambda: pd.concat(map(_player_features, splits.cases), ignore_index=True),
    )


@_one_thread()
def guilds(splits: TrainingSplits) -> Result:
    """A row for each guild that has members."""
    snapshot = _with_guilds(splits)
    *earlier, present = splits.cases
    fail, at_stake = of_guilds(RiskModel(splits, LEAVE, earlier), present)
    rows = pd.DataFrame({"guild": splits.timeline.guilds}).assign(
        fail_probability=fail.chance,
        **asdict(health(snapshot)),
        reasons=fail.reasons,
        model=fail.validation.model,
        members_at_stake=at_stake,
    )
    place = list(rows).index("cohesion") + 1
    for name, values in reversed(division(snapshot).items()):
        rows.insert(place, name, values)
    rows = rows.astype(
        dict.fromkeys(["members", "active_members", "communities", "trend"], "Int64")
    )
    return Result(
        _riskiest_first(rows[snapshot.size > 0], ["members_at_stake"]),
        [fail.validation],
        lambda: pd.concat(map(_guild_features, [*splits.snapshots, snapshot]), ignore_index=True),
    )


@_one_thread()
def recommend(
    splits: TrainingSplits,
    *,
    everyone: bool = False,
    named: Sequence[str] = (),
    top: int = 3,
    max_size: int | None = None,
    seats: int | None = None,
) -> Result:
    """The best guilds for the named players, everyone, or else those who need one.

    A guild with as many members as `seats`, or else as the limit that was observed, is full.
    """
    snapshot = _with_guilds(splits)
    open_guilds = (snapshot.size > 0) & (snapshot.size <= (max_size or np.inf))
    if seats := seats or _observed_seats(splits):
        open_guilds &= snapshot.size < seats
    if not open_guilds.any():
        raise NoDataError(
            f"The smallest guild has {snapshot.size[snapshot.size > 0].min():.0f} members. "
            "Raise --max-size or --seats."
        )
    players = _players_to_advise(snapshot, everyone, named)
    batches = np.array_split(players, 1 + len(players) // _BATCH)
    model = JoinModel(splits)
    validation = model.validation()
    if full := int(np.sum(snapshot.size >= (seats or np.inf))):
        said = f" It leaves out {counted(full, 'guild')} with all {seats} seats taken."
        validation = replace(validation, summary=validation.summary + said)

    chosen = (model.choose(snapshot, batch, open_guilds, top) for batch in batches)
    rows = pd.concat(chosen, ignore_index=True).round(_DECIMALS).assign(model=validation.model)

    def features() -> pd.DataFrame:
        frames = []
        for then, matches in zip(splits.snapshots, model.earlier, strict=True):
            target = model.joined(then, splits.timeline.moment)[matches.players[matches.row]]
            joined = _if_known(then, target == matches.guild, target != NONE)
            frames.append(_pairs(then, matches).assign(joined=joined))
        frames += [_pairs(snapshot, find_matches(snapshot, each, open_guilds)) for each in batches]
        return pd.concat(frames, ignore_index=True).astype(
            {"joined": "boolean"} if splits.snapshots else {}
        )

    return Result(rows, [validation], features)


def _observed_seats(splits: TrainingSplits) -> int | None:
    """The size that several guilds have reached and none has passed, if others are below it."""
    peaks = np.max([each.size for each in [*splits.snapshots, splits.present]], axis=0)
    limit, sizes = peaks.max(), splits.present.size
    piled_up = np.count_nonzero(peaks == limit) >= _GUILDS_AT_A_LIMIT
    return int(limit) if piled_up and ((sizes > 0) & (sizes < limit)).any() else None


def _with_guilds(splits: TrainingSplits) -> Snapshot:
    if not splits.present.size.any():
        raise NoDataError(
            f"Nobody is in a guild at {iso(splits.present.origin)}. Run `guildgraph load roster`, "
            "or load presence with a guild column."
        )
    return splits.present


def _players_to_advise(snapshot: Snapshot, everyone: bool, named: Sequence[str]) -> Int64s:
    if named:
        players = snapshot.timeline.players.get_indexer(pd.Index(named))
        if (players < 0).any():
            raise NoDataError(
                f"Player {named[int(players.argmin())]!r} has no guild and did not play in the "
                f"weeks before {iso(snapshot.origin)}. Check --player and --to."
            )
        return np.unique(players)
    if everyone:
        return np.arange(len(snapshot.guild))
    own = snapshot.with_mates(snapshot.friendly)
    rival, _ = snapshot.strongest_rival(snapshot.friendly @ snapshot.members)
    return np.flatnonzero(snapshot.active & ((snapshot.guild == NONE) | (rival > own)))


def _players(snapshot: Snapshot) -> pd.DataFrame:
    return snapshot.network.guilds.rename_axis("player").reset_index(name="guild")


def _riskiest_first(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    rows = rows.round(_DECIMALS)
    return rows.sort_values(keys, ascending=False, kind="stable", ignore_index=True)


def _player_features(cases: Cases) -> pd.DataFrame:
    snapshot = cases.snapshot
    rows = _with_signals(snapshot, _players(snapshot), cases.signals)
    for label, question in (("left", LEAVE), ("quit", QUIT)):
        outcome = question.outcome(snapshot, snapshot.end)
        rows[label] = _if_known(snapshot, outcome, question.asked(snapshot))
    return rows[LEAVE.asked(snapshot) | QUIT.asked(snapshot)]


def _guild_features(snapshot: Snapshot) -> pd.DataFrame:
    rows = _with_signals(
        snapshot, pd.DataFrame({"guild": snapshot.timeline.guilds}), guild_signals(snapshot)
    )
    rows["failed"] = _if_known(snapshot, halved(snapshot, snapshot.end), snapshot.size > 0)
    return rows[snapshot.size > 0]


def _pairs(snapshot: Snapshot, matches: Matches) -> pd.DataFrame:
    ids = {
        "player": snapshot.timeline.players[matches.players[matches.row]],
        "guild": snapshot.timeline.guilds[matches.guild],
    }
    return _with_signals(snapshot, pd.DataFrame(ids), matches.signals)


def _with_signals(snapshot: Snapshot, ids: pd.DataFrame, signals: Sequence[Signal]) -> pd.DataFrame:
    values = pd.DataFrame({signal.column: signal.values for signal in signals}, dtype=float)
    rows = pd.concat([ids, values.round(_DECIMALS)], axis=1)
    rows.insert(0, "time", snapshot.origin)
    return rows


def _if_known(snapshot: Snapshot, outcome: Flags, asked: Flags) -> pd.arrays.BooleanArray:
    """An outcome is known once its horizon has passed and was mostly watched."""
    known = snapshot.timeline.has_seen_through(snapshot.origin)
    return pd.arrays.BooleanArray(outcome, ~(asked & known))
