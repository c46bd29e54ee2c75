"""Newcomers, the company that they find, and whether they stay.

Days are counted among those on which anyone was active, so an outage makes nobody leave.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...model.errors import NoDataError
from ...model.frames import TEXT
from ...model.headlines import FIRST_SEEN
from ...model.tables import Shape, stack, table
from ...model.time import DAY, UNDATED, Period
from ...model.words import counted, moment, number, percent
from ..chance.significance import discoveries, p_at_least, p_at_most
from ..network.network import Network
from .active import ActiveDays
from .daily_ties import DAILY_TIES, daily_ties

NEWCOMERS: Shape = {
    "player": TEXT,
    "contacts": "int64",
    "last_active": "int64",
    "arrived": "int64",
    "days_active": "int64",
    "guild": TEXT,
    "alone": "bool",
    "company": TEXT,
    "stayed": "boolean",
    "evidence": TEXT,
    "basis": TEXT,
}

FIRST_DAYS = 3
"""Company counts only if it is found this early. Else staying longer would itself bring more."""
_SECOND_WEEK = range(7, 14)
_LEAST_FOLLOW_UP = 3
_LONGEST_WARM_UP = 7
_FIRST_LEVELS = 0.05
"""The share of the levels that a new character may have gained by their first sighting."""
_STARTING_ZONE = 3
"""How many times as often new characters are first seen in a starting zone as old ones are."""
_BASES = {
    "created": "Was created after the data began.",
    "level": "Began at one of the first levels.",
    "zone": "Began in a starting zone, without a guild.",
    FIRST_SEEN: "May be new, or back after a break.",
}
_COMPANY = {"nobody": "found nobody", "contacts": "found contacts only", "guild": "joined a guild"}


@dataclass(frozen=True)
class Newcomers:
    players: pd.DataFrame
    """Each newcomer, those with the fewest contacts first."""
    by_company: pd.DataFrame
    """How many stayed, by the company that they found in their first days."""
    by_guild: pd.DataFrame
    """How many stayed, by the first guild that they joined in their first week."""
    counted_from: pd.Timestamp
    """Players who were known before this are not newcomers."""


def find_newcomers(
    network: Network,
    active: ActiveDays,
    memberships: pd.DataFrame,
    period: Period,
    created: "pd.Series[int]",
    first_week: Network | None = None,
) -> Newcomers:
    """Those who arrived in the period. The other arguments cover all time up to its end.

    The network may begin later, if `first_week` has the ties of the first seven recorded days.
    `created` has the times at which players were made, by id, as far as they are known.
    """
    days, warm_up = active.recorded, _warm_up(active)
    if not len(days) or (len(days) <= warm_up and created.empty):
        raise NoDataError(
            f"Newcomers cannot be told from those already there in {counted(len(days), 'day')} of "
            "dated play. Run `guildgraph load` with more days first."
        )
    cutoff = int(np.append(days, days[-1] + DAY)[min(warm_up, len(days))])
    spells = memberships[memberships["start"] < period.end].sort_values("start")
    spells = spells.assign(player=network.players.get_indexer(pd.Index(spells["player"])))
    found = _arrivals(active, warm_up)
    earliest = (first_week or network).layers
    known = [layer.during(Period(UNDATED + 1, cutoff)).members for layer in earliest]
    known.append(spells["player"][spells["start"].between(UNDATED + 1, cutoff - 1)].to_numpy())
    late = found["late"] & ~found.index.isin(np.concatenate(known))
    made = created.reindex(network.players[found.index.to_numpy()]).set_axis(found.index)
    basis = _basis(late, active.first_sightings).mask(made.notna())
    found = found.assign(basis=basis.mask(made >= days[0], "created"))
    found = found[found["basis"].notna() & (found["arrived"] >= period.start)]
    cutoff = cutoff if created.empty else int(days[0])

    def age(rows: pd.DataFrame, time: str) -> "pd.Series[int]":
        day = np.searchsorted(days, rows[time].to_numpy(), side="right") - 1
        return pd.Series(day - rows["player"].map(found["first_day"]))

    def count(rows: pd.DataFrame, of: str) -> "pd.Series[int]":
        return rows.groupby("player")[of].nunique().reindex(found.index, fill_value=0)

    seen = active.rows[active.rows["player"].isin(found.index)]
    ties = _contacts(network, found.index.to_numpy(), Period(cutoff, period.end))
    spells = spells[spells["player"].isin(found.index)]
    early = {
        "guild": count(spells[age(spells, "start") < FIRST_DAYS], "guild") > 0,
        "contacts": count(ties[age(ties, "day") < FIRST_DAYS], "contact") > 0,
    }
    followed = found["first_day"] + _SECOND_WEEK.start + _LEAST_FOLLOW_UP <= len(days)
    stayed = count(seen[age(seen, "day").isin(_SECOND_WEEK)], "day") > 0
    found = found.assign(
        contacts=count(ties, "contact"),
        days_active=count(seen, "day"),
        first_days=count(seen[age(seen, "day") < FIRST_DAYS], "day"),
        guild=network.guilds.array[found.index.to_numpy()],
        first_guild=spells[age(spells, "start") < _SECOND_WEEK.start]
        .groupby("player")["guild"]
        .first()
        .reindex(found.index),
        company=np.select(list(early.values()), list(early), "nobody"),
        stayed=stayed.astype("boolean").where(followed),
    )
    found = found.assign(alone=(found["contacts"] == 0) & found["guild"].isna())
    sure = found["basis"] != FIRST_SEEN
    judged = found[followed & (sure | (not sure.any()))].astype({"stayed": "int64"})
    noun = "newcomer" if sure.any() else "first-seen player"
    found = found.assign(player=network.players[found.index.to_numpy()]).reset_index(drop=True)
    players = table(NEWCOMERS, {**found, "evidence": [*map(_evidence, found.to_dict("records"))]})
    order = ["contacts", "last_active", "player"]
    return Newcomers(
        players.sort_values(order, ascending=[True, False, True], ignore_index=True),
        _by_company(judged, noun),
        _by_guild(judged.dropna(subset="first_guild"), noun),
        pd.Timestamp(cutoff, unit="s", tz="UTC"),
    )


def _warm_up(active: ActiveDays) -> int:
    """The days that it takes to see those already there: as long as 99% of returns take."""
    rows = active.rows[["player", "day"]].drop_duplicates().sort_values(["player", "day"])
    waits = np.diff(np.searchsorted(active.recorded, rows["day"].to_numpy()))
    waits = waits[np.diff(rows["player"].to_numpy()) == 0]
    longest = np.quantile(waits, 0.99, method="higher") if len(waits) else 1
    return int(min(longest, _LONGEST_WARM_UP))


def _arrivals(active: ActiveDays, warm_up: int) -> pd.DataFrame:
    """Each player, and whether they came `late`: after the warm-up of their first source."""
    rows = active.rows.assign(first_day=np.searchsorted(active.recorded, active.rows["day"]))
    rows = rows.assign(age=rows["first_day"] - rows.groupby("source")["first_day"].transform("min"))
    found = rows.groupby("player").agg(
        arrived=("first", "min"), last_active=("last", "max"), first_day=("first_day", "min")
    )
    at_first = rows[rows["first_day"] == rows["player"].map(found["first_day"])]
    return found.assign(late=at_first.groupby("player")["age"].max() >= warm_up)


def _basis(late: "pd.Series[bool]", sightings: pd.DataFrame) -> "pd.Series[str]":
    """What shows each late player to be new. It is missing for those who are taken to be old."""
    seen = sightings.set_index("player").reindex(late.index)
    level, zone, guilded = seen["level"].astype("float64"), seen["zone"], seen["guilded"].eq(True)
    by_level = level.notna() & (level.nunique() > 1)
    arrivals, others = zone[late & ~guilded].value_counts(), zone[~late].value_counts()
    usual = (others.reindex(arrivals.index, fill_value=0) + 1) / (others.sum() + 1) * arrivals.sum()
    starting = (arrivals >= _STARTING_ZONE * usual) & discoveries(p_at_least(arrivals, usual))
    by_zone = zone.notna() & ~by_level & bool(starting.any())
    cases = {
        "level": by_level & (level <= 1 + _FIRST_LEVELS * level.max()),
        "zone": by_zone & ~guilded & zone.isin(arrivals.index[starting]),
        FIRST_SEEN: ~(by_level | by_zone | guilded),
    }
    basis = np.select(list(cases.values()), list(cases), np.array(None))
    return pd.Series(basis, late.index, TEXT).where(late)


def _contacts(network: Network, players: np.ndarray[Any, Any], period: Period) -> pd.DataFrame:
    """Each `day` on which one of the players had a friendly tie with a `contact`, either way."""
    parts = (daily_ties(layer, period) for layer in network.together)
    ties = stack(
        DAILY_TIES, (x[x["source"].isin(players) | x["target"].isin(players)] for x in parts)
    )[["day", "source", "target"]]
    ends = (["day", "player", "contact"], ["day", "contact", "player"])
    ties = pd.concat([ties.set_axis(names, axis=1) for names in ends], ignore_index=True)
    return ties[ties["player"].isin(players)]


def _retention(judged: pd.DataFrame, by: str) -> pd.DataFrame:
    """`expected` goes by all of these newcomers who were active on as many of their first days."""
    expected = judged.groupby("first_days")["stayed"].transform("mean")
    found = (
        judged.assign(expected=expected)
        .groupby(by)
        .agg(newcomers=("stayed", "size"), stayed=("stayed", "sum"), expected=("expected", "sum"))
    )
    size, stayed = found["newcomers"], found["stayed"]
    usual = found["expected"] / size
    tails = np.append(p_at_most(stayed, size, usual), p_at_most(size - stayed, size, 1 - usual))
    return found.assign(
        share=stayed / size, beyond_chance=np.logical_or(*discoveries(tails).reshape(2, -1))
    )


def _by_company(judged: pd.DataFrame, noun: str) -> pd.DataFrame:
    found = _retention(judged, "company")
    found = found.loc[[company for company in _COMPANY if company in found.index]].reset_index()
    evidence = [
        _sentence(row, noun, f"{_COMPANY[row['company']]} in their first {FIRST_DAYS} days", "all")
        for row in found.to_dict("records")
    ]
    return found.assign(evidence=evidence)


def _by_guild(judged: pd.DataFrame, noun: str) -> pd.DataFrame:
    found = _retention(judged, "first_guild").rename_axis("guild").reset_index()
    lead = (found["stayed"] - found["expected"]) / np.sqrt(found["newcomers"] + 1)
    found = found.take(np.argsort(-lead.to_numpy(), kind="stable")).reset_index(drop=True)
    evidence = [
        _sentence(row, noun, "joined it in their first week", "those of all guilds")
        for row in found.to_dict("records")
    ]
    return found.assign(evidence=evidence)


def _sentence(row: Mapping[Any, Any], noun: str, who: str, others: str) -> str:
    return (
        f"Of {counted(row['newcomers'], noun)} who {who}, {row['stayed']:,} "
        f"({percent(row['share'])}) stayed in the game. Going by {others} who played as often at "
        f"first, {number(row['expected'], 1)} would."
    ) + ("" if row["beyond_chance"] else " Chance could explain the difference.")


def _evidence(row: Mapping[Any, Any]) -> str:
    contacts = counted(row["contacts"], "player") if row["contacts"] else "nobody"
    days = (
        f"and on {counted(row['days_active'] - 1, 'day')} since, last {moment(row['last_active'])}"
    )
    if row["arrived"] // DAY == row["last_active"] // DAY:
        days = "and not since"
    return (
        f"First active on {moment(row['arrived'])}, {days}. Has had friendly ties with {contacts}, "
        f"and {'has no' if pd.isna(row['guild']) else 'is in a'} guild. {_BASES[row['basis']]}"
    )
