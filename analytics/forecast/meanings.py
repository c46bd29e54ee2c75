"""The way in which each signal may move a chance, and its words."""

from typing import Literal, NamedTuple

Effect = Literal[-1, 0, 1]

RAISES: Effect = 1
LOWERS: Effect = -1
EITHER: Effect = 0


class Meaning(NamedTuple):
    """`high` and `low` describe a value above or below the usual. Empty text says nothing.

    In them, `{}` stands for the signal's figure and `{activity}` for its activity.
    """

    effect: Effect
    high: str
    low: str = ""


_LARGER, _SMALLER = "a larger guild (size {:.0f})", "a smaller guild (size {:.0f})"

_OF_PLAYERS = {
    "idle": Meaning(EITHER, "not seen for {:.1f} days", "played very recently"),
    "dormant": Meaning(EITHER, "not seen for {:.1f} days"),
    "days_played": Meaning(EITHER, "plays {:.0f} of 7 days", "plays {:.0f} of 7 days"),
    "play": Meaning(EITHER, "plays a lot", "plays little"),
    "play_trend": Meaning(EITHER, "playing more of late", "playing less of late"),
    "account_play": Meaning(LOWERS, "plays other characters of the account"),
    "days_before": Meaning(LOWERS, "a long-time regular", "little play in earlier weeks"),
    "newcomer": Meaning(RAISES, "first seen {:.1f} days ago"),
    "level": Meaning(EITHER, "level {:.0f}", "only level {:.0f}"),
    "volume": Meaning(EITHER, "busy in {activity}", "does little in {activity}"),
    "joined": Meaning(RAISES, "joined the guild {:.1f} days ago"),
    "just_joined": Meaning(RAISES, "joined the guild {:.1f} days ago"),
    "guilds_left": Meaning(RAISES, "has left other guilds before"),
    "returned": Meaning(RAISES, "has left a guild and come back"),
    "guildless": Meaning(RAISES, "has no guild"),
    "outplays_guild": Meaning(RAISES, "plays more than guild-mates do"),
    "lags_guild": Meaning(RAISES, "plays less than guild-mates do"),
    "regular_in_large_guild": Meaning(LOWERS, "a regular in a large guild"),
    "regular_in_quiet_guild": Meaning(RAISES, "a regular in a quiet guild"),
    "guild_volume": Meaning(
        EITHER, "guild is busy in {activity}", "guild does little in {activity}"
    ),
    "contacts_left": Meaning(RAISES, "contacts have just left the guild"),
    "guild_contacts": Meaning(
        LOWERS, "many contacts in the guild ({:.0f})", "few contacts in the guild ({:.0f})"
    ),
    "share_in_guild": Meaning(
        LOWERS,
        "{:.0%} of contacts in {activity} are guild-mates",
        "few contacts in {activity} are guild-mates ({:.0%})",
    ),
    "guild_together": Meaning(
        LOWERS, "guild sticks together in {activity}", "guild seldom meets in {activity}"
    ),
    "turns_to_guild": Meaning(
        LOWERS,
        "turns to the guild for {activity}",
        "seldom turns to the guild for {activity}",
    ),
    "mutual_lately": Meaning(
        LOWERS, "recent {activity} with guild-mates", "little recent {activity} in the guild"
    ),
    "rival_lately": Meaning(RAISES, "recent {activity} with guild {}"),
    "larger_rival": Meaning(RAISES, "{activity} with the larger guild {}"),
    "contacts_moving": Meaning(RAISES, "contacts in {activity} are leaving their guilds"),
    "approached_lately": Meaning(
        EITHER, "recent {activity} from many players", "recent {activity} from few players"
    ),
    "target": Meaning(RAISES, "a target of {activity}", "seldom a target of {activity}"),
    "target_lately": Meaning(RAISES, "a target of {activity}"),
    "target_surge": Meaning(RAISES, "more and more a target of {activity}"),
    "target_of_guild": Meaning(RAISES, "a target of {activity} by guild-mates"),
}

OF_GUILDS = {
    "guild_size": Meaning(LOWERS, _LARGER, _SMALLER),
    "guild_rank": Meaning(LOWERS, _LARGER, _SMALLER),
    "guild_fullness": Meaning(LOWERS, _LARGER),
    "guild_losses": Meaning(RAISES, "guild is losing members", "guild keeps its members"),
    "guild_losses_lately": Meaning(RAISES, "guild is losing members"),
    "guild_newcomers": Meaning(RAISES, "many members are new", "few members are new"),
    "guild_play": Meaning(LOWERS, "members play often", "members play seldom"),
    "guild_decline": Meaning(RAISES, "active members fell by {:.0f} in a week"),
    "guild_cohesion": Meaning(
        LOWERS, "close-knit guild (cohesion {:.0%})", "loose guild (cohesion {:.0%})"
    ),
    "guild_dependence": Meaning(RAISES, "{:.0%} of the guild's ties rest on three members"),
}

_OF_MATCHES = {
    "size": Meaning(EITHER, _LARGER, _SMALLER),
    "fullness": Meaning(EITHER, "one of the largest guilds"),
    "recruits": Meaning(RAISES, "is taking in new members"),
    "recruits_lately": Meaning(RAISES, "is taking in new members"),
    "losses": Meaning(EITHER, "has had places fall free", "keeps its members"),
    "former_guild": Meaning(RAISES, "was their guild before"),
    "mates_moved": Meaning(RAISES, "guild-mates have moved there"),
    "former_mates_moved": Meaning(RAISES, "former guild-mates have moved there"),
    "members_play": Meaning(RAISES, "its members play a lot"),
    "play_gap": Meaning(LOWERS, "", "its members play about as much as they do"),
    "contacts": Meaning(RAISES, "contacts there: {:.0f}"),
    "tie_share": Meaning(RAISES, "contacts there: {:.0f}"),
    "contacts_of_contacts": Meaning(RAISES, "their contacts know its members"),
    "contacts_joined": Meaning(RAISES, "contacts have just joined it"),
    "guild_ties": Meaning(RAISES, "their guild has ties to it"),
    "guild_ties_lately": Meaning(RAISES, "their guild has ties to it"),
    "share": Meaning(RAISES, "{activity} with its members"),
    "share_lately": Meaning(RAISES, "recent {activity} with its members"),
    "mutual": Meaning(RAISES, "{activity} with its members"),
    "common_partners": Meaning(RAISES, "partners in common in {activity}"),
    "clashes": Meaning(EITHER, "has met its members in {activity}"),
    "common_opponents": Meaning(RAISES, "opponents in common in {activity}"),
}

MEANINGS = _OF_PLAYERS | OF_GUILDS | _OF_MATCHES

_ALIKE = (
    "idle dormant",
    "days_played play outplays_guild lags_guild volume",
    "newcomer days_before",
    "joined just_joined",
    "guilds_left returned",
    "guild_size guild_rank guild_fullness regular_in_large_guild size fullness",
    "guild_play regular_in_quiet_guild guild_volume members_play play_gap",
    "guild_losses guild_losses_lately",
    "contacts_left contacts_moving",
    "guild_contacts share_in_guild turns_to_guild mutual_lately",
    "guild_cohesion guild_together",
    "rival_lately larger_rival",
    "target target_lately target_surge target_of_guild",
    "recruits recruits_lately",
    "mates_moved former_mates_moved",
    "contacts tie_share",
    "share share_lately mutual",
    "contacts_of_contacts common_partners",
    "guild_ties guild_ties_lately",
)
TOPICS = {name: names for names in _ALIKE for name in names.split()}
"""Signals that say much the same share a topic, and a row gives one reason for each topic."""
