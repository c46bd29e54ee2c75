"""How well groups are recovered from presence: against real guilds, and against planted runs."""

import numpy as np
import pandas as pd

import guildgraph.api as gg
from guildgraph.analytics.scores import ami
from guildgraph.loaders.groups.derive import derive
from guildgraph.loaders.groups.zones import find_zones, wow_zones
from guildgraph.loaders.simulate import SimulatedWorld
from guildgraph.model.tables import NO_GUILD, PRESENCE, table
from guildgraph.model.time import MINUTE

from .worlds import scratch_worlds, wowah

TRACES = ("2006-04", "2008-04", "2008-06-07")
SEEDS = 10
SWEEP = 10 * MINUTE


def run() -> pd.DataFrame:
    """Raid AMI of each trace with default options, and its range over seeds."""
    return pd.DataFrame([{"trace": name, **score_trace(read_trace(name))} for name in TRACES])


def read_trace(name: str) -> pd.DataFrame:
    return pd.read_csv(wowah(name), dtype=str, keep_default_na=False)


def raiders_guilds(rows: pd.DataFrame) -> "pd.Series[str]":
    """The last guild of those who have one, and three or more rows in raid zones."""
    zones, names = wow_zones(), rows["zone"].unique()
    raids = names[np.isin(find_zones(names, zones), np.flatnonzero(zones["activity"] == "raid"))]
    in_raids = rows["zone"].isin(raids).groupby(rows["char"]).sum()
    guilds = rows.sort_values("timestamp", kind="stable").groupby("char")["guild"].last()
    return guilds[(in_raids >= 3) & (guilds != NO_GUILD)]


def score_trace(rows: pd.DataFrame, seeds: int = SEEDS) -> dict[str, float]:
    """Load the rows without their guilds, detect over all as one window, and score."""
    guilds, scores, shares = raiders_guilds(rows), [], []
    with scratch_worlds() as new_world:
        gg.load_presence(rows.drop(columns="guild"), world=(world := new_world()))
        for seed in range(seeds):
            summary = gg.detect(world=world, activities=["raid", "party"], window="all", seed=seed)
            shares.append(summary.set_index("activity")["largest_share"])
            scores.append(_raid_ami(world, "raid", guilds))
        gg.detect(world=world, together={"both": ["raid", "party"]}, window="all")
        together = _raid_ami(world, "both", guilds)
    largest = pd.DataFrame(shares).max()
    return {
        "raiders": len(guilds),
        "raid_ami": scores[0],
        "lowest": min(scores),
        "highest": max(scores),
        "with_parties": together,
        "largest_raid_share": largest["raid"],
        "largest_party_share": largest["party"],
    }


def _raid_ami(world: str, activity: str, guilds: "pd.Series[str]") -> float:
    found = gg.communities(world=world, activities=activity).set_index("player")
    labels, _ = pd.factorize(found["community"].reindex(guilds.index))
    return ami(pd.factorize(guilds)[0], labels)


def recovery() -> pd.DataFrame:
    """Recovered sessions against the true runs of simulated worlds, counted in pairs of players
    who are together in a sweep. `zone_precision` is what tying everyone in a zone would reach."""
    tables = {}
    for players in (600, 3_000):
        world = SimulatedWorld(players)
        presence = table(PRESENCE, dict(_in_seconds(world.presence, "time")))
        found = _by_sweep(derive(presence, wow_zones()).played)[["player", "sweep", "run"]]
        both = _by_sweep(_in_seconds(world.sessions, "start", "end")).merge(found)
        right = _pairs(both, "run", "session")
        tables[players] = pd.DataFrame(
            {
                "precision": right / _pairs(both, "run"),
                "recall": right / _pairs(both, "session"),
                "zone_precision": _pairs(both, "session") / _pairs(both, "zone"),
            }
        )
    return pd.concat(tables, names=["players"]).reset_index()


def _in_seconds(rows: pd.DataFrame, *times: str) -> pd.DataFrame:
    return rows.assign(**{name: rows[name].dt.as_unit("s").astype("int64") for name in times})


def _by_sweep(stays: pd.DataFrame) -> pd.DataFrame:
    rows = stays.loc[stays.index.repeat(stays["end"] // SWEEP - stays["start"] // SWEEP)]
    return rows.assign(sweep=rows["start"] // SWEEP + rows.groupby(level=0).cumcount())


def _pairs(rows: pd.DataFrame, *shared: str) -> "pd.Series[int]":
    together = rows.groupby(["activity", "sweep", *shared]).size()
    return (together * (together - 1) // 2).groupby("activity").sum()
