"""The demo: every job on a simulated world, scored against what was planted in it."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..analytics.scores import ami
from ..cypher.jobs import world_job
from ..cypher.worlds import claim_for_simulation
from ..engine.connection import connect
from ..engine.precompile import compiling_ahead
from ..engine.reading.world import reading
from ..loaders.simulate import SimulatedWorld
from ..loaders.simulate.events import EventfulWorld
from ..model import VERSION
from ..model.errors import InputError, NoDataError
from ._analyze import events
from ._demo_scores import guild_findings
from ._detect import detect
from ._forecast import forecast_guilds, forecast_leavers, recommend_guilds
from ._load import load_interactions, load_players, load_presence, load_sessions
from ._predict import predict
from ._report import report
from ._teams import teams

_KNOWN = 3
_ROWS_A_LOAD = 2_000_000


@dataclass(frozen=True)
class Demo:
    world: str
    communities: pd.DataFrame
    """For each activity's last window: what was found, what was planted, and their AMI."""
    findings: list[str]
    report: Path


def demo(
    *,
    world: str | None = None,
    players: int = 600,
    days: int = 21,
    seed: int = 0,
    out: str | os.PathLike[str] = "demo.html",
) -> Demo:
    """Simulate a world, load it, and run detection, prediction, forecasts and the report on it.

    The world is called `demo` or, if that holds other data, is named after the options.
    """
    planted = EventfulWorld(players, days, seed)
    recipe = f"{players}-players-{days}-days-seed-{seed}-v{VERSION}"
    with compiling_ahead("propagation", prediction=True):
        name = _claim([world] if world else ["demo", f"demo-{recipe}"], recipe)
        _load(planted, name)
        with reading(name) as source:
            with_teams = [x for x in source.activities if x not in ("trades", "attacks")]
        found = detect(world=name, activities=with_teams)
        events(world=name)
        with suppress(NoDataError):  # a very small world may have no session
            teams(world=name)
        guesses = predict(world=name, activities=with_teams, known=_KNOWN, seed=seed)
    leavers = forecast_leavers(world=name, seed=seed)
    forecast_guilds(world=name, seed=seed)
    recommend_guilds(world=name, seed=seed)
    findings = [_sides_finding(planted), _prediction_finding(guesses, planted), *leavers.summary]
    findings += guild_findings(planted, name)
    return Demo(name, _compare(found, planted, name), findings, report(out, world=name, seed=seed))


def _claim(names: list[str], recipe: str) -> str:
    database = connect()
    for name in names:
        with world_job(database, name) as job:
            if claim_for_simulation(job, recipe):
                return name
    raise InputError(f"World {names[-1]!r} holds other data. Give the demo another --world.")


def _load(planted: EventfulWorld, world: str) -> None:
    days: list[pd.DataFrame] = []
    for day in planted.presence_days():
        if sum(map(len, days)) >= _ROWS_A_LOAD:
            load_presence(days, world=world)
            days = []
        if len(day):
            days.append(day)
    load_presence(days, world=world)
    load_interactions(planted.messages, activity="messages", world=world)
    for activity, rows in {"trades": planted.trades, "attacks": planted.attacks}.items():
        if len(rows):
            load_interactions(rows, activity=activity, world=world)
    if len(planted.matches):
        load_sessions(planted.matches, world=world)
    load_players(planted.players, world=world)


def _compare(found: pd.DataFrame, planted: SimulatedWorld, world: str) -> pd.DataFrame:
    rows = []
    with reading(world) as source:
        for activity in found["activity"]:
            labels = source.properties([f"community_{activity}"]).iloc[:, 0].dropna()
            true, labels = planted.teams(activity).align(labels, join="inner")
            rows.append((true.nunique(), ami(true, labels) if len(true) else None))
    scores = pd.DataFrame(rows, columns=["planted", "ami"])
    columns = ["activity", "players", "communities", "planted", "ami", "modularity"]
    return found.join(scores)[columns]


def _sides_finding(planted: SimulatedWorld) -> str:
    return (
        f"The {planted.matches['session'].nunique():,} arena matches have two sides each. Only "
        "team-mates are tied, and the query `opponents` says who faced whom."
    )


def _prediction_finding(guesses: pd.DataFrame, planted: SimulatedWorld) -> str:
    hidden = guesses[~guesses["known"]].set_index("player")["guild"]
    guessed, true = hidden.align(planted.guilds(), join="inner")
    return (
        f"Told {_KNOWN} members of each guild, prediction named the planted guild of "
        f"{(guessed == true).sum():,} of the other {len(true):,} members."
    )
