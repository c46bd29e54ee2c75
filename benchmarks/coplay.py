"""Communities and prediction from playing together, and what a useless activity costs."""

import numpy as np
import pandas as pd

import guildgraph.api as gg
from guildgraph.analytics.game.inputs import GameInputs
from guildgraph.analytics.game.rules import Rules
from guildgraph.analytics.game.seeds import choose_seeds
from guildgraph.analytics.game.trial import Trial, run_trial
from guildgraph.analytics.scores import ami

from . import travian
from .confidence import read
from .raids import TRACES, read_trace
from .worlds import albion, albion_world, cypher, wowah_world

_SCORES = ["known", "method", "accuracy", "vote", "calibration_error"]
_KNOWN = (1, 4)
_GIFTS = 2_000

_TEMPLE = """
MATCH (s:Session {world: $world, activity: 'raid'})<-[:PLAYED]-(p)
WHERE s.zone ENDS WITH 'Black Temple' AND date(s.start) = date('2008-06-19')
RETURN DISTINCT s.id AS session, p.id AS player
"""


def battles() -> pd.DataFrame:
    """On Albion: AMI over those with three battles, and prediction from the most active members."""
    rows, world = albion(), albion_world()
    guilds, fought = (
        rows.groupby("player")["guild"].last(skipna=False),
        rows["player"].value_counts(),
    )
    gg.detect(world=world, window="all")
    found = gg.communities(world=world).set_index("player")["community"]
    truth = guilds[fought >= 3].dropna()
    inputs: GameInputs = read(world)
    active, scores = inputs.sessions["battle"].sum(axis=1), []
    for known in _KNOWN:
        seeds = choose_seeds(inputs.roster, active, known, seed=0)
        scores.append(run_trial(Trial(inputs, known, "battles", seeds, Rules(), 0)).scores)
    table = pd.concat([pd.DataFrame(scores), gg.evaluate(world=world)])
    return table[["centrality", *_SCORES]].assign(ami=ami(truth, found[truth.index]))


def gifts() -> pd.DataFrame:
    """Prediction beside the plain vote, and again with random gifts among the tied players."""
    weeks = {f"Travian, day {day}": travian.days(day - 6, day) for day in (7, 14, 21)}
    cases = {trace: (wowah_world(trace), {}) for trace in TRACES}
    cases |= {name: (travian.world(), days) for name, days in weeks.items()}
    tables, rng = {}, np.random.default_rng(0)
    for name, (world, period) in cases.items():
        usual = ["messages"] if period else None
        before = gg.evaluate(world=world, known=_KNOWN, activities=usual, **period)
        tied = list(gg.graph(world=world, activities=usual, **period))
        start, end = period.values() or pd.to_datetime(read_trace(name)["timestamp"]).agg(
            ["min", "max"]
        )
        source, target = rng.choice(tied, (2, _GIFTS))
        rows = {
            "time": start + (end - start) * rng.random(_GIFTS),
            "source": source,
            "target": target,
        }
        gg.load_interactions(pd.DataFrame(rows), activity="gifts", world=world)
        after = gg.evaluate(
            world=world, known=_KNOWN, activities=usual and [*usual, "gifts"], **period
        )
        gg.drop_load(int(gg.loads(world=world)["load"].max()), world=world)
        tables[name] = before[_SCORES].assign(
            with_gifts=after["accuracy"], error_with_gifts=after["calibration_error"]
        )
    return pd.concat(tables, names=["data"]).reset_index(level="data")


def two_raids() -> pd.DataFrame:
    """The members of guilds 103 and 104 in each group in Black Temple on 19 June 2008.

    Guilds are no evidence for groups, so the trace gives the same ones without that column.
    """
    rows = read_trace("2008-06-07")
    guilds = rows[rows["timestamp"] < "2008-06-20"].groupby("char")["guild"].last()
    played = pd.DataFrame(map(dict, cypher(_TEMPLE, world=wowah_world("2008-06-07"))))
    counts = pd.crosstab(played["session"], played["player"].map(guilds))[["103", "104"]]
    return counts[counts.any(axis=1)].reset_index()
