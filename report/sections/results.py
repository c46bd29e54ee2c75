"""How each analysis's tables are laid out. One that is not listed here shows all that it has."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from ...model.headlines import FIRST_SEEN, headline
from ...model.names import with_guild_labels
from ...model.results import Result
from ...model.time import WEEK, to_datetime
from ...model.words import counted, listed, moment, span
from ..blocks import Finding, Link, Part, Text, note
from ..columns import table_of
from ..pictures.flows import flows_picture
from ..pictures.intervals import intervals_picture
from ..pictures.relations import relations_picture
from ..tables import ROWS, Row, Table, records
from . import teams

_SMALLEST_GUILD = 5


def _every_table(result: Result, **how: Any) -> Iterator[Part]:
    for key, rows in result.tables.items():
        caption = key.replace("_", " ").capitalize() if len(result.tables) > 1 else ""
        table = _table(
            result, key, caption, limit=2 * ROWS if "metric" in rows else ROWS // 2, **how
        )
        if {"low", "high"} <= set(rows) and (picture := intervals_picture(table)):
            yield picture
        yield table


def _dates(result: Result) -> str:
    return span(result.provenance.period) if result.provenance.period.start else ""


@dataclass(frozen=True)
class View:
    title: str
    parts: Callable[[Result], Iterator[Part]] = _every_table
    period: Callable[[Result], str] = _dates


def _table(
    result: Result, key: str, caption: str = "", rows: pd.DataFrame | None = None, **how: Any
) -> Table:
    name = how.pop("name", key if key == result.name else f"{result.name}-{key}")
    rows = result[key] if rows is None else rows
    # It goes into addresses and a file's name, and an experiment's is the user's.
    name = re.sub(r"[^A-Za-z0-9-]", lambda x: "-" if x[0] in "_ " else f"-{ord(x[0]):x}", name)
    return table_of(name, caption, rows, result.columns[key], **how)


def _finding(claim: str, row: Row, more: str = "") -> Finding:
    guilds = [row[end] for end in ("guild", "other") if isinstance(row.get(end), str)]
    said = (with_guild_labels(x, guilds) for x in (claim, f"{row.get('evidence') or ''} {more}"))
    return Finding(next(said), next(said).strip(), [Link("guild", guild) for guild in guilds])


def _largest(rows: pd.DataFrame, *keys: str) -> pd.DataFrame:
    return rows.sort_values(list(keys), ascending=False, kind="stable")


def _changes(result: Result) -> Iterator[Part]:
    """The first of each topic is a finding, and the table takes the topics in turn."""
    rows = result["changes"]
    yield from (_finding(x["finding"], x) for x in records(rows.drop_duplicates("topic")))
    turn = rows.groupby("topic").cumcount()
    rows = rows.loc[turn.where(turn > 0).sort_values(kind="stable").index]
    yield _table(result, "changes", "Against the week before", rows, without="topic before after")


def _relations(result: Result) -> Iterator[Part]:
    rows = result["relations"]
    rows = rows[list(dict.fromkeys(["guild", "relation", *rows]))]
    for row in records(rows.head(1)):
        counts = listed(f"{kind} {n:,}" for kind, n in rows["relation"].value_counts().items())
        claim = headline(row["relation"], row["guild"], row["other"])
        yield _finding(f"{claim}.", row, f"Relations in all: {counts}.")
        yield relations_picture("Wars, farming and partnerships", rows)
    counts = "pairs expected pairs_last_week pairs_week_before"
    headings = {"change": "Last week"}
    yield _table(result, "relations", "The clearest first", rows, without=counts, headings=headings)


def _moves(result: Result) -> Iterator[Part]:
    rows = _largest(result["moves"], "players")
    if len(transfers := rows.dropna(subset="other")):
        yield flows_picture("Players who changed guild together", transfers)
    hidden = "other guild_size stayed expected members"
    yield _table(result, "moves", "The largest first", rows, without=hidden)
    yield note("Players who moved alone are left out.")


_leaders = partial(
    _every_table,
    without="contacts reliance expected",
    headings={"followers": "Likeliest to follow"},
)
_feeders = partial(_every_table, without="score given returned share days ring_size")
_layers = partial(
    _every_table, without="components largest_component guilded main_guild_share_shuffled"
)


def _events(result: Result) -> Iterator[Part]:
    rows = _largest(result["events"], "at", "players_before")
    yield _table(result, "events", "The latest first", rows)
    yield _table(
        result, "lineage", "Splits and mergers", _largest(result["lineage"], "at", "players")
    )


def _newcomers(result: Result) -> Iterator[Part]:
    rows, since = result["players"], to_datetime(result.provenance.period.end - 2 * WEEK)
    alone = rows[rows["alone"] & (rows["basis"] != FIRST_SEEN) & (rows["arrived"] >= since)]
    caption, hidden = "Those of the last two weeks who have found nobody", "alone company basis"
    yield _table(result, "players", caption, alone, name="newcomers", without=f"{hidden} contacts")
    if (rows["basis"] != FIRST_SEEN).any():
        yield _table(result, "by_company", "Who stayed, by their company", without="expected")
        yield _table(result, "by_guild", "Who stayed, by guild", without="expected")


def _prediction(result: Result) -> Iterator[Part]:
    rows = result["prediction"]
    rows = _largest(rows[~rows["known"] & rows["guild"].notna()], "confidence")
    yield _table(result, "prediction", "From whom they play with", rows, without="known")


def _bridges(result: Result) -> Iterator[Part]:
    rows = result["players"]
    caption = "Those who alone link two communities"
    yield _table(result, "players", caption, rows[rows["sole_links"] > 0], without="communities")


def _backtest_note(result: Result, question: int = 0) -> Text:
    said = result["summary"]["summary"].iloc[question]
    if "AUC" in said:
        said += " AUC is how often a leaver was ranked above a stayer: 0.5 is a coin toss."
    return Text(said, style="trust")


def _leavers(result: Result) -> Iterator[Part]:
    rows = result["forecast"]
    members = rows[rows["guild"].notna()]
    chances = members["leave_probability"].dropna()
    if len(chances) and result["summary"]["modelled"].iloc[0]:
        tenth = chances.nlargest(max(1, len(chances) // 10))
        yield Finding(
            f"About {counted(round(chances.sum()), 'member')} may leave their guild.",
            f"That is {chances.mean():.0%} of all {len(chances):,} members. For the tenth most at "
            f"risk, the chance is {tenth.mean():.0%}.",
        )
    leaving = _largest(
        members.dropna(subset="leave_probability"), "established", "leave_probability"
    )
    quitting = _largest(rows.dropna(subset="quit_probability"), "at_stake")
    questions = (
        ("leave", "leave their guild", leaving, "quit_|value|at_stake"),
        ("quit", "stop playing", quitting, "leave_"),
    )
    for place, (name, what, asked, others) in enumerate(questions):
        hidden = " ".join(rows.filter(regex=f"{others}|_model|established").columns)
        if len(asked):
            yield _backtest_note(result, place)
        yield _table(result, "forecast", f"Who may {what}", asked, name=name, without=hidden)


def _failing(result: Result) -> Iterator[Part]:
    rows = result["forecast"]
    rows = _largest(rows[rows["members"] >= _SMALLEST_GUILD], "members_at_stake")
    caption = f"Of {_SMALLEST_GUILD} or more members, by the members at stake"
    hidden = "cohesion largest_community dependence communities trend model"
    yield _backtest_note(result)
    yield _table(result, "forecast", caption, rows, name="failing", without=hidden)


def _recommend(result: Result) -> Iterator[Part]:
    rows = _largest(result["forecast"], "probability")
    yield _backtest_note(result)
    yield _table(result, "forecast", "", rows, name="recommended", without="model rank")


def _made_at(result: Result) -> str:
    made = result.provenance
    at = moment(made.period.end, "%b %Y, %H:%M")
    return f"Forecast for {made.options.get('horizon', '7 days')} from {at}"


VIEWS = {
    "changes": View("Changes in the last week", _changes),
    "relations": View("Foes and partners", _relations),
    "moves": View("Moves between guilds", _moves),
    "teams": View("Standing teams", teams.teams),
    "crews": View("Crews across guilds", teams.crews),
    "leaders": View("Guilds' leaders", _leaders),
    "guilds": View("Guilds that may lose members", _failing, _made_at),
    "leavers": View("Players who may leave", _leavers, _made_at),
    "recommend": View("Guilds to recommend", _recommend, _made_at),
    "newcomers": View("Newcomers", _newcomers),
    "compare": View("Before and after"),
    "retention": View("Retention"),
    "alts": View("Likely alts"),
    "feeders": View("Possible feeders", _feeders),
    "prediction": View("Predicted guilds", _prediction),
    "communities": View("Communities"),
    "bridges": View("Players who join activities", _bridges),
    "engagement": View("Activities and time online"),
    "events": View("Communities through time", _events),
    "overlap": View("Overlap between activities"),
    "layers": View("Network measures", _layers),
}
"""In the order of the page."""
