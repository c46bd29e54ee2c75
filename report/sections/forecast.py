"""The stored forecasts, each with what is known of its quality."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from ...model.results import Statuses
from ...model.words import counted, duration, moment
from ..blocks import Block, Finding, Heading, Section, missing, not_current, note
from ..tables import GUILD, PLAYER, PLAYERS, Column, Table

NAME, TITLE = "forecast", "Who needs attention"
_ROWS = 8
_SMALLEST_GUILD = 5

_CHANCE, _WHY = Column("Chance", "bar"), Column("Why", "sentence")
_FAILING = {
    "guild": GUILD,
    "members": Column("Members", "count"),
    "active_members": Column("Active last week", "count"),
    "members_at_stake": Column("Expected to leave", "tenths"),
    "fail_probability": Column("Chance of losing half", "percent"),
    "reasons": _WHY,
}
_SUITED = {"guild": GUILD, "players": PLAYERS, "examples": Column("Among them", "player")}
_TITLES = {
    "guilds": "Guilds that may lose members",
    "leavers": "Players who may leave",
    "recommend": "Guilds to recommend",
}


@dataclass(frozen=True)
class Stored:
    kind: str
    at: int
    horizon: int
    summary: Sequence[str]
    """How each question was answered, and how that did in a backtest if there was one."""
    modelled: bool
    rows: pd.DataFrame


def forecast(stored: Mapping[str, Stored], statuses: Statuses) -> Section:
    """`stored` has those made within the page's period, by kind."""
    blocks: list[Block] = []
    for kind, title in _TITLES.items():
        if made := stored.get(kind):
            said = f"Forecast from {moment(made.at, '%b %Y, %H:%M')}. {' '.join(made.summary)}"
            blocks += [Heading(title), *(_tables(made) if len(made.rows) else ()), note(said)]
            blocks += not_current(statuses[kind])
        elif statuses[kind].state == "unavailable":
            blocks.append(note(f"{title}: the data cannot support this forecast."))
        else:
            lack = f"{title}: no forecast is stored for this period. To add it, run"
            blocks.append(missing(lack, f"forecast {kind}"))
    if any("AUC" in sentence for made in stored.values() for sentence in made.summary):
        blocks.append(
            note(
                "A backtest makes the forecast again on earlier days. Its AUC is how often someone "
                "who left was ranked above someone who stayed: 0.5 is a coin toss and 1 is perfect."
            )
        )
    leavers = stored.get("leavers")
    return Section(NAME, TITLE, blocks, list(_departures(leavers)) if leavers else [])


def _tables(made: Stored) -> Iterator[Table]:
    rows = made.rows
    if made.kind == "recommend":
        yield Table("recommended", "Most often the best guild for a player", rows, _SUITED, _ROWS)
    elif made.kind == "guilds":
        sizeable = _ranked(rows[rows["members"] >= _SMALLEST_GUILD], "members_at_stake")
        caption = f"Of {_SMALLEST_GUILD} or more members, by the members at stake"
        yield Table("failing", caption, sizeable, _FAILING, _ROWS)
    else:
        questions = {"leave": "leave their guild", "quit": "stop playing"}
        for name, what in questions.items():
            chance, reasons = f"{name}_probability", f"{name}_reasons"
            asked = rows[rows["guild"].notna()] if name == "leave" else rows
            columns = {"player": PLAYER, "guild": GUILD, chance: _CHANCE, reasons: _WHY}
            caption = f"Likeliest to {what}, established players first"
            yield Table(name, caption, _ranked(asked, "established", chance), columns, _ROWS)


def _ranked(rows: pd.DataFrame, *keys: str) -> pd.DataFrame:
    return rows.dropna(subset=keys[-1]).sort_values(list(keys), ascending=False, kind="stable")


def _departures(leavers: Stored) -> Iterator[Finding]:
    if not (leavers.modelled and len(leavers.rows)):
        return
    chances = leavers.rows.loc[leavers.rows["guild"].notna(), "leave_probability"]
    if len(chances):
        tenth = chances.nlargest(max(1, len(chances) // 10))
        yield Finding(
            f"About {counted(round(chances.sum()), 'member')} may leave their guild.",
            f"That is {chances.mean():.0%} of all {len(chances):,} members, in the "
            f"{duration(leavers.horizon)} from {moment(leavers.at)}. For the tenth most at risk, "
            f"the chance is {tenth.mean():.0%}.",
        )
