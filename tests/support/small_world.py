"""A world small enough to work out by hand, with guild names that try to be more than text.

On each of three evenings abcd raid, efg raid elsewhere, and then c, d and e run a dungeon. h stays
in the open world. b reaches level 60 on the last evening; all others have it throughout.
"""

import pandas as pd

RED, BLUE, GREEN = '<script>alert("x")</script>', "=1+1 $x^$ [red]", "龍之谷 & co\x01"
PLAYER, MARKED = '../<b>"a" & ?#%/', "=secret"  # Such names for a and b.
GUILDS = dict.fromkeys("abc", RED) | dict.fromkeys("ef", BLUE) | {"d": GREEN, "g": "", "h": ""}
DAYS = pd.date_range("2024-03-01 18:00", periods=3, freq="D", tz="UTC")

_SWEEPS = [
    *[{"Orgrimmar": "abcdefgh"}],
    *[{"Molten Core": "abcd", "Blackwing Lair": "efg"}] * 6,
    *[{"Orgrimmar": "abcdefg"}],
    *[{"Stratholme": "cde", "Orgrimmar": "a"}] * 3,
    *[{"Orgrimmar": "acde"}],
]


def presence():
    rows = [
        (day + pd.Timedelta(minutes=10 * sweep), player, zone, GUILDS[player])
        for day in DAYS
        for sweep, zones in enumerate(_SWEEPS)
        for zone, players in zones.items()
        for player in players
    ]
    frame = pd.DataFrame(rows, columns=["time", "player", "zone", "guild"])
    return frame.assign(level=60 - ((frame["player"] == "b") & (frame["time"] < DAYS[-1])))


def chats(*days):
    """Messages within each of each day's groups, which are written as in `"abc de"`."""
    rows = [
        (DAYS[0] + pd.Timedelta(days=day), one, other)
        for day, groups in enumerate(days)
        for group in groups.split()
        for one in group
        for other in group
        if one < other
    ]
    return pd.DataFrame(rows, columns=["time", "source", "target"])
