"""Wording that findings about guilds share, wherever they are shown."""

ACTIVE = "Active means seen online, in a session or starting an interaction."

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
    "poached": "{0} lost members to {1}",
    "collapsed": "{0} collapsed",
}
"""For a relation or a move, with places for its guild and the other."""
