"""One row for each player and period, and what its columns mean."""

import pandas as pd

from ..analytics.decisions.measures import GROUPS, TEAM_HISTORY
from ..model.errors import UsageError
from ..model.frames import TEXT
from ..model.roles import Columns, Role
from ..model.tables import with_datetimes
from ..model.time import DAY, Duration, Period, parse_duration
from .analyses import needs
from .analyses.decisions import ACCOUNT
from .options import OfActivities
from .reading.dataset import Dataset
from .reading.play import read_play

_MEANINGS = {
    "player": ("id", "Anyone who was active, had a contact or was in a guild in the period."),
    "start": ("time", "The period's first second."),
    "end": ("time", "The second after its last. The last period ends with the data."),
    "days_active": ("days", "UTC days online, in a session or starting an interaction."),
    "hours_online": ("hours", "Time online on the UTC days that end in the period."),
    "sessions": ("sessions", "Sessions of {} with others that ended in the period."),
    "sent": ("interactions", "Those of {} that the player started, by their counts."),
    "contacts": ("players", "Those whom the player had a tie with in {}, in either direction."),
    "guild_contacts": ("players", "Friendly contacts in the player's guild."),
    "guild": ("id", "The guild in the period's last second."),
    "team": ("number", "The main standing team of the last four weeks, numbered in each period."),
    "community": ("number", "That of the period's friendly ties, numbered by size in each period."),
}
_ATTRIBUTE = "as loaded", "From `load players`. It has no date, so it may be from after the period."


def player_table(data: Dataset, options: OfActivities, every: Duration | None) -> pd.DataFrame:
    """Periods run from the start that was asked for, or else from the data's first midnight."""
    needs.times(data, options)
    whole = data.period
    step = parse_duration(every, "--every") if every else None
    if step and step % DAY:
        raise UsageError(f"--every must be whole days, such as 1d or 7d, not {every!r}.")
    first = data.asked.start or whole.start // DAY * DAY
    step = step or whole.end - first
    play = read_play(data.since(first - TEAM_HISTORY), options.activities)
    parts = []
    for start in range(whole.start - (whole.start - first) % step, whole.end, step):
        period = Period(start, min(start + step, whole.end))
        measures = play.measures(period)
        rows = measures.assign(**{kind: play.group(kind, period) for kind in GROUPS})
        rows = rows[measures.any(axis=1) | rows["guild"].notna()]
        place = pd.DataFrame({"player": rows.index, "start": period.start, "end": period.end})
        parts.append(place.join(rows.reset_index(drop=True)))
    table = with_datetimes(pd.concat(parts, ignore_index=True), "start", "end")
    attributes = data.attributes.astype({ACCOUNT: TEXT} if ACCOUNT in data.attributes else {})
    attributes = attributes.rename(columns={name: f"{name}_attribute" for name in table.columns})
    return table.join(attributes, on="player")


def roles(table: pd.DataFrame) -> Columns:
    """Text that differs for most players, as a name or an address does, identifies them too."""
    texts = table.drop_duplicates("player").select_dtypes(exclude=["number", "datetimetz"])
    ids = [x for x, own in texts.items() if x == ACCOUNT or 2 * own.nunique() > own.count()]
    return dict.fromkeys(map(str, ids), Role.PLAYER) | {"guild": Role.GUILD}


def describe_columns(table: pd.DataFrame, attributes: int) -> pd.DataFrame:
    """The last `attributes` columns are the user's own."""
    rows = []
    for name in table.columns[: table.shape[1] - attributes]:
        kind, _, activity = (name, "", "") if name in _MEANINGS else name.partition("_")
        unit, meaning = _MEANINGS[kind]
        rows.append((name, unit, meaning.format(activity or "any friendly activity")))
    rows += [(name, *_ATTRIBUTE) for name in table.columns[len(rows) :]]
    return pd.DataFrame(rows, columns=["column", "unit", "meaning"], dtype=TEXT)
