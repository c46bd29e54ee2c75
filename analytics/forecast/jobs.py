"""The three forecasts, from a history to tables."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ...model.errors import NoDataError
from ...model.time import iso
from .choice import Chooser
from .estimates import of_guilds, of_players
from .failure import halved
from .guild_signals import guild_signals, health
from .history import History
from .matches import Matches
from .past import Past, Verdict
from .questions import LEAVE, QUIT, Cases, player_cases
from .risk import Learner
from .scene import Scene
from .signals import Signal
from .timeline import NONE, Flags, Ints, Timeline

MOST_RANKS = 10
"""Every player has more candidates than this, if the world has that many guilds."""

_DECIMALS = 5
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
    verdicts: list[Verdict]
    features: Callable[[], pd.DataFrame]
    """Makes the table of signals in every scene, with the outcomes that are known in full."""


def look_back(history: History, horizon: int, seed: int = 0) -> Past:
    return Past(Timeline(history, horizon), seed)


@_one_thread()
def leavers(past: Past, without: Collection[str] = ()) -> Result:
    """A row for each guild member and active player. `without` names families of signals."""
    *earlier, present = everything = _cases(past, without)
    leave, stop = (of_players(Learner(past, each, earlier), present) for each in (LEAVE, QUIT))
    rows = _players(past.present).assign(
        leave_probability=np.nan_to_num(leave.chance),
        quit_probability=stop.chance,
        leave_reasons=[words or "has no guild" for words in leave.reasons],
        quit_reasons=[words or "has not played for a week" for words in stop.reasons],
        leave_model=leave.verdict.model,
        quit_model=stop.verdict.model,
    )
    asked = LEAVE.asked(past.present) | QUIT.asked(past.present)
    return Result(
        _riskiest_first(rows[asked], ["leave_probability", "quit_probability"]),
        [leave.verdict, stop.verdict],
        lambda: pd.concat(map(_player_features, everything), ignore_index=True),
    )


@_one_thread()
def guilds(past: Past, without: Collection[str] = ()) -> Result:
    """A row for each guild that has members."""
    scene = _with_guilds(past)
    *earlier, present = _cases(past, without)
    fail = of_guilds(Learner(past, LEAVE, earlier), present)
    rows = _guilds(scene).assign(
        fail_probability=fail.chance,
        **asdict(health(scene)),
        reasons=fail.reasons,
        model=fail.verdict.model,
    )
    rows = rows.astype(
        dict.fromkeys(["members", "active_members", "communities", "trend"], "Int64")
    )
    return Result(
        _riskiest_first(rows[scene.size > 0], ["fail_probability"]),
        [fail.verdict],
        lambda: pd.concat(map(_guild_features, [*past.scenes, scene]), ignore_index=True),
    )


@_one_thread()
def recommend(
    past: Past,
    *,
    everyone: bool = False,
    named: Sequence[str] = (),
    top: int = 3,
    max_size: int | None = None,
    without: Collection[str] = (),
) -> Result:
    """The best guilds for the named players, everyone, or else those who need one."""
    scene = _with_guilds(past)
    open_guilds = (scene.size > 0) & (scene.size <= (max_size or np.inf))
    if not open_guilds.any():
        raise NoDataError(
            f"The smallest guild has {scene.size[scene.size > 0].min():.0f} members. "
            "Raise --max-size."
        )
    players = _audience(scene, everyone, named)
    batches = np.array_split(players, 1 + len(players) // _BATCH)
    chooser = Chooser(past, without)
    verdict = chooser.verdict()

    def best(batch: Ints) -> pd.DataFrame:
        choices = chooser.choose(chooser.matches(scene, batch, open_guilds), top)
        return pd.DataFrame(
            {
                "player": past.timeline.players[choices.player],
                "rank": choices.rank,
                "guild": past.timeline.guilds[choices.guild],
                "probability": choices.chance.round(_DECIMALS),
                "members": scene.size[choices.guild].astype(np.int64),
                "present_guild": _players(scene)["guild"].array[choices.player],
                "reasons": pd.array(choices.reasons, dtype="str"),
                "model": verdict.model,
            }
        )

    def features() -> pd.DataFrame:
        frames = []
        for then, matches in zip(past.scenes, chooser.earlier, strict=True):
            target = chooser.joined(then, past.timeline.moment)[matches.players[matches.row]]
            joined = _if_known(then, target == matches.guild, target != NONE)
            frames.append(_pairs(then, matches).assign(joined=joined))
        frames += [_pairs(scene, chooser.matches(scene, each, open_guilds)) for each in batches]
        return pd.concat(frames, ignore_index=True).astype(
            {"joined": "boolean"} if past.scenes else {}
        )

    return Result(pd.concat(map(best, batches), ignore_index=True), [verdict], features)


def _with_guilds(past: Past) -> Scene:
    if not past.present.size.any():
        raise NoDataError(
            f"Nobody is in a guild at {iso(past.present.origin)}. Run `guildgraph load roster`, "
            "or load presence with a guild column."
        )
    return past.present


def _audience(scene: Scene, everyone: bool, named: Sequence[str]) -> Ints:
    if named:
        players = scene.timeline.players.get_indexer(pd.Index(named))
        if (players < 0).any():
            raise NoDataError(
                f"Player {named[int(players.argmin())]!r} has no guild and did not play in the "
                f"weeks before {iso(scene.origin)}. Check --player and --to."
            )
        return np.unique(players)
    if everyone:
        return np.arange(len(scene.guild))
    own = scene.with_mates(scene.bonds)
    rival, _ = scene.strongest_rival(scene.bonds @ scene.members)
    return np.flatnonzero(scene.active & ((scene.guild == NONE) | (rival > own)))


def _cases(past: Past, without: Collection[str]) -> list[Cases]:
    return [
        replace(
            cases, signals=[each for each in cases.signals if each.meaning.family not in without]
        )
        for cases in map(player_cases, [*past.scenes, past.present])
    ]


def _players(scene: Scene) -> pd.DataFrame:
    guild = pd.Series(scene.names[scene.guild], dtype="str").where(scene.guild != NONE)
    return pd.DataFrame({"player": scene.timeline.players, "guild": guild})


def _guilds(scene: Scene) -> pd.DataFrame:
    return pd.DataFrame({"guild": scene.timeline.guilds})


def _riskiest_first(rows: pd.DataFrame, chances: list[str]) -> pd.DataFrame:
    rows = rows.round(_DECIMALS)
    return rows.sort_values(chances, ascending=False, kind="stable", ignore_index=True)


def _player_features(cases: Cases) -> pd.DataFrame:
    scene = cases.scene
    rows = _with_signals(scene, _players(scene), cases.signals)
    for label, question in (("left", LEAVE), ("quit", QUIT)):
        rows[label] = _if_known(scene, question.outcome(scene, scene.end), question.asked(scene))
    return rows[LEAVE.asked(scene) | QUIT.asked(scene)]


def _guild_features(scene: Scene) -> pd.DataFrame:
    rows = _with_signals(scene, _guilds(scene), guild_signals(scene))
    return rows.assign(failed=_if_known(scene, halved(scene, scene.end), scene.size > 0))[
        scene.size > 0
    ]


def _pairs(scene: Scene, matches: Matches) -> pd.DataFrame:
    ids = {
        "player": scene.timeline.players[matches.players[matches.row]],
        "guild": scene.timeline.guilds[matches.guild],
    }
    return _with_signals(scene, pd.DataFrame(ids), matches.signals)


def _with_signals(scene: Scene, ids: pd.DataFrame, signals: Sequence[Signal]) -> pd.DataFrame:
    values = pd.DataFrame({signal.column: signal.values for signal in signals}).round(_DECIMALS)
    rows = pd.concat([ids, values], axis=1)
    rows.insert(0, "time", scene.origin)
    return rows


def _if_known(scene: Scene, outcome: Flags, asked: Flags) -> pd.arrays.BooleanArray:
    """An outcome is known once its horizon has passed and was mostly watched."""
    known = scene.timeline.has_seen_through(scene.origin)
    return pd.arrays.BooleanArray(outcome, ~(asked & known))
