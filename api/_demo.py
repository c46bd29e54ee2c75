"""The demo: every job on a simulated world, scored against what was planted in it."""

import os
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..analytics.scores import ami
from ..cypher.jobs import world_job
from ..cypher.worlds import claim_for_simulation
from ..engine.analyses import ANALYSES
from ..engine.connection import connect
from ..engine.precompile import compiling_ahead
from ..engine.project import Keys, Project
from ..engine.reading.dataset import Dataset
from ..engine.reading.detections import read_history
from ..engine.reading.world import World
from ..engine.runner import read_result
from ..engine.update import Update
from ..loaders.simulate import SimulatedWorld
from ..loaders.simulate.decisions import StudioWorld
from ..model import VERSION
from ..model.errors import InputError
from ..model.progress import without_notices
from ._demo_decisions import decisions
from ._demo_scores import scores
from ._load import load_interactions, load_players, load_presence, load_sessions
from ._report import write_report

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
    planted = StudioWorld(players, days, seed)
    recipe = f"{players}-players-{days}-days-seed-{seed}-v{VERSION}"
    found: list[pd.DataFrame] = []
    with compiling_ahead(), without_notices():
        name = _claim([world] if world else ["demo", f"demo-{recipe}"], recipe)
        _load(planted, name)
        source = World(connect(writes=True), name)
        with_teams = [x for x in source.activities if x not in ("trades", "attacks")]
        analyses: dict[str, Keys] = {x: {"seed": seed} for x in ("leavers", "guilds", "recommend")}
        analyses["prediction"] = {"activities": with_teams, "known": _KNOWN, "seed": seed}
        analyses["retention"] = {"by": "device"}
        steps = Update(Project(name, activities=with_teams, analyses=analyses), source)
        steps.refresh_analyses(lambda: found.append(steps.detect()))
        decided = list(decisions(planted, steps.data, seed))
        write_report(steps.data, Path(out), seed=seed)
    results = {x: result for x, each in ANALYSES.items() if (result := read_result(source, each))}
    findings = [_sides_finding(planted), *scores(planted, results, _KNOWN), *decided]
    return Demo(name, _compare(found[0], planted, steps.data), findings, Path(out))


def _claim(names: list[str], recipe: str) -> str:
    database = connect(writes=True)
    for name in names:
        with world_job(database, name) as job:
            if claim_for_simulation(job, recipe):
                return name
    raise InputError(f"World {names[-1]!r} holds other data. Give the demo another --world.")


def _load(planted: StudioWorld, world: str) -> None:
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


def _compare(found: pd.DataFrame, planted: SimulatedWorld, data: Dataset) -> pd.DataFrame:
    rows = []
    for activity, end in zip(found["activity"], found["window_end"], strict=True):
        labels = read_history(data, data.world.activities[activity]).labels(int(end.timestamp()))
        true, labels = planted.teams(activity).align(labels, join="inner")
        rows.append((true.nunique(), ami(true, labels) if len(true) else None))
    fit = pd.DataFrame(rows, columns=["planted", "ami"])
    columns = ["activity", "players", "communities", "planted", "ami", "modularity"]
    return found.join(fit)[columns]


def _sides_finding(planted: SimulatedWorld) -> str:
    return (
        f"The {planted.matches['session'].nunique():,} arena matches have two sides each. Only "
        "team-mates are tied, and the query `opponents` says who faced whom."
    )
