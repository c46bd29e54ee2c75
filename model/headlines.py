"""Wording that findings about guilds share, wherever they are shown."""

from .words import counted

ACTIVE = "Active means seen online, in a session or starting an interaction."

FIRST_SEEN = "first seen"
"""The `basis` of newcomers who cannot be told from old players who are back."""

NOTHING = "Nothing stands out from chance."

HEADLINES = {
    "war": "{0} is at war with {1}",
    "farming": "{0} farms {1}",
    "partners": "{0} is a partner of {1}",
    "new war": "{0} went to war with {1}",
    "new farming": "{0} began to farm {1}",
    "new partners": "{0} became a partner of {1}",
    "ended war": "{0} has all but stopped fighting {1}",
    "ended farming": "{0} has all but stopped farming {1}",
    "ended partners": "{0} is no longer close to {1}",
    "merged": "{0} merged into {1}",
    "renamed": "{0} became {1}",
    "split": "{0} split, and a part became {1}",
    "poached": "{2} moved from {0} to {1}",
    "quiet": "{0} is going quiet",
    "collapsed": "{0} collapsed",
}
"""For a relation or a move, with places for its guild, the other, and the players who went."""


def guild_name(guild: str) -> str:
    """An id without a letter would read as a count or a date."""
    return guild if any(map(str.isalpha, guild)) else f"guild {guild}"


def headline(kind: str, guild: str, other: object, players: int = 0) -> str:
    names = guild_name(guild), guild_name(str(other))
    text = HEADLINES[kind].format(*names, counted(players, "player"))
    return text if text.startswith(guild) else text[0].upper() + text[1:]
