"""What data the report rests on, and what is missing from it."""

from functools import partial

import pandas as pd

from ...model.time import DAY, HOUR, Period
from ...model.words import counted, duration, moment, percent, span
from ..blocks import Block, Finding, Section, note
from ..pictures.canvas import Picture
from ..pictures.days import draw_days
from ..tables import ACTIVITY, PLAYERS, Column, Table

NAME, TITLE = "coverage", "What the data covers"
_LEAST_GAP = HOUR
_CLOCK = "%b %Y %H:%M"

_ACTIVITIES = {
    "activity": ACTIVITY,
    "players": PLAYERS,
    "guilded": Column("Of them in a guild", "percent"),
    "days": Column("Days", "count"),
    "dates": Column("Dates"),
}
_GAPS = {"start": Column("From"), "end": Column("To"), "length": Column("Length")}


def coverage(
    period: Period,
    activities: pd.DataFrame,
    daily_players: "pd.Series[int]",
    recorded: pd.DataFrame,
) -> Section:
    """`daily_players` is by the start of each dated day with a tie.

    `recorded` is empty where the source is a log, which cannot tell an outage from a quiet spell.
    """
    observed = [Period(*stretch) for stretch in recorded.to_numpy().tolist()]
    edges = [period.start, *(edge for x in observed for edge in (x.start, x.end)), period.end]
    gaps = [Period(*gap) for gap in zip(edges[::2], edges[1::2], strict=True)] if observed else []
    long_gaps = sorted((x for x in gaps if x.seconds >= _LEAST_GAP), key=lambda x: -x.seconds)
    days = len(range(period.start // DAY * DAY, period.end, DAY))

    blocks: list[Block] = []
    if len(daily_players):
        title = "Players who played with someone on each day"
        title += ". The dark line shows when the game was recorded." if observed else ""
        blocks.append(Picture(title, partial(draw_days, daily_players, "player", observed)))
    rows = activities.assign(
        activity=activities["activity"]
        + activities["hostile"].map({True: " (hostile)", False: ""}),
        guilded=activities["guilded"] / activities["players"],
        dates=[span(each) if each else "undated" for each in activities["period"]],
    )
    spelled = [
        (moment(x.start, _CLOCK), moment(x.end, _CLOCK), duration(x.seconds)) for x in long_gaps
    ]
    longest_gaps = pd.DataFrame(spelled[:10], columns=list(_GAPS))
    blocks += [
        Table("activities", "Activities", rows, _ACTIVITIES, None),
        Table("gaps", "The longest gaps in the recording", longest_gaps, _GAPS),
        note(
            "Each player counts with their guild at the end of the period. Hostile activities do "
            "not count as playing together."
        ),
    ]

    findings = []
    if long_gaps:
        unseen, longest = sum(gap.seconds for gap in gaps) / period.seconds, long_gaps[0]
        evidence = (
            f"It has {counted(len(long_gaps), 'gap')} of an hour or more. The longest lasts "
            f"{duration(longest.seconds)}, from {moment(longest.start)}."
        )
        findings = [Finding(f"{percent(unseen)} of the period was not recorded.", evidence)]
    elif not observed and 0 < len(daily_players) < days:
        claim = f"There is no play on {days - len(daily_players):,} of {days:,} days."
        evidence = "Either nobody played together then, or those days were not loaded."
        findings = [Finding(claim, evidence)]
    return Section(NAME, TITLE, blocks, findings)
