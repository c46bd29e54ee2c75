"""What each signal is drawn from, the way in which it may move a chance, and its words."""

from typing import Literal, NamedTuple

Effect = Literal[-1, 0, 1]

RAISES: Effect = 1
LOWERS: Effect = -1
EITHER: Effect = 0

ACTIVITY, GUILD, TIES, COMMUNITY = "activity", "guild", "ties", "community"
"""The families: a player's own play, rosters, contacts and communities."""


class Meaning(NamedTuple):
    """`high` and `low` describe a value above or below the usual. Empty text says nothing.

    In them, `{}` stands for the signal's figure and `{activity}` for its activity.
    """

    family: str
    effect: Effect
    high: str
    low: str = ""


_LARGER, _SMALLER = "a larger guild (size {:.0f})", "a smaller guild (size {:.0f})"

_OF_PLAYERS = {
    "idle": Meaning(ACTIVITY, EITHER, "not seen for {:.1f} days", "played very recently"),
    "dormant": Meaning(ACTIVITY, EITHER, "not seen for {:.1f} days"),
    "days_played": Meaning(ACTIVITY, EITHER, "plays {:.0f} of 7 days", "plays {:.0f} of 7 days"),
    "play": Meaning(ACTIVITY, EITHER, "plays a lot", "plays little"),
    "play_trend": Meaning(ACTIVITY, EITHER, "playing more of late", "playing less of late"),
    "days_before": Meaning(ACTIVITY, LOWERS, "a long-time regular", "little play in earlier weeks"),
    "newcomer": Meaning(ACTIVITY, RAISES, "first seen {:.1f} days ago"),
    "level": Meaning(ACTIVITY, EITHER, "level {:.0f}", "only level {:.0f}"),
    "volume": Meaning(ACTIVITY, EITHER, "busy in {activity}", "does little in {activity}"),
    "joined": Meaning(GUILD, RAISES, "joined the guild {:.1f} days ago"),
    "just_joined": Meaning(GUILD, RAISES, "joined the guild {:.1f} days ago"),
    "guilds_left": Meaning(GUILD, RAISES, "has left other guilds before"),
    "returned": Meaning(GUILD, RAISES, "has left a guild and come back"),
    "guildless": Meaning(GUILD, RAISES, "has no guild"),
    "outplays_guild": Meaning(GUILD, RAISES, "plays more than guild-mates do"),
    "lags_guild": Meaning(GUILD, RAISES, "plays less than guild-mates do"),
    "regular_in_large_guild": Meaning(GUILD, LOWERS, "a regular in a large guild"),
    "regular_in_quiet_guild": Meaning(GUILD, RAISES, "a regular in a quiet guild"),
    "guild_volume": Meaning(
        GUILD, EITHER, "guild is busy in {activity}", "guild does little in {activity}"
    ),
    "contacts_left": Meaning(TIES, RAISES, "contacts have just left the guild"),
    "guild_contacts": Meaning(
        TIES, LOWERS, "many contacts in the guild ({:.0f})", "few contacts in the guild ({:.0f})"
    ),
    "share_in_guild": Meaning(
        TIES,
        LOWERS,
        "{:.0%} of contacts in {activity} are guild-mates",
        "few contacts in {activity} are guild-mates ({:.0%})",
    ),
    "guild_together": Meaning(
        TIES, LOWERS, "guild sticks together in {activity}", "guild seldom meets in {activity}"
    ),
    "turns_to_guild": Meaning(
        TIES,
        LOWERS,
        "turns to the guild for {activity}",
        "seldom turns to the guild for {activity}",
    ),
    "mutual_lately": Meaning(
        TIES, LOWERS, "recent {activity} with guild-mates", "little recent {activity} in the guild"
    ),
    "rival_lately": Meaning(TIES, RAISES, "recent {activity} with guild {}"),
    "larger_rival": Meaning(TIES, RAISES, "{activity} with the larger guild {}"),
    "contacts_moving": Meaning(TIES, RAISES, "contacts in {activity} are leaving their guilds"),
    "approached_lately": Meaning(
        TIES, EITHER, "recent {activity} from many players", "recent {activity} from few players"
    ),
    "target": Meaning(TIES, RAISES, "a target of {activity}", "seldom a target of {activity}"),
    "target_lately": Meaning(TIES, RAISES, "a target of {activity}"),
    "target_surge": Meaning(TIES, RAISES, "more and more a target of {activity}"),
    "target_of_guild": Meaning(TIES, RAISES, "a target of {activity} by guild-mates"),
    "community_in_guild": Meaning(
        COMMUNITY,
        LOWERS,
        "{:.0%} of their community is in the guild",
        "little of their community is in the guild ({:.0%})",
    ),
    "community_in_rival": Meaning(COMMUNITY, RAISES, "much of their community is in guild {}"),
    "community_size": Meaning(COMMUNITY, LOWERS, "in a community of {:.0f}", "few companions"),
}

OF_GUILDS = {
    "guild_size": Meaning(GUILD, LOWERS, _LARGER, _SMALLER),
    "guild_rank": Meaning(GUILD, LOWERS, _LARGER, _SMALLER),
    "guild_fullness": Meaning(GUILD, LOWERS, _LARGER),
    "guild_losses": Meaning(GUILD, RAISES, "guild is losing members", "guild keeps its members"),
    "guild_losses_lately": Meaning(GUILD, RAISES, "guild is losing members"),
    "guild_newcomers": Meaning(GUILD, RAISES, "many members are new", "few members are new"),
    "guild_play": Meaning(GUILD, LOWERS, "members play often", "members play seldom"),
    "guild_decline": Meaning(GUILD, RAISES, "active members fell by {:.0f} in a week"),
    "guild_cohesion": Meaning(
        TIES, LOWERS, "close-knit guild (cohesion {:.0%})", "loose guild (cohesion {:.0%})"
    ),
    "guild_dependence": Meaning(TIES, RAISES, "{:.0%} of the guild's ties rest on three members"),
    "guild_unity": Meaning(
        COMMUNITY, LOWERS, "{:.0%} of the guild is one community", "guild is not one community"
    ),
}

_OF_MATCHES = {
    "size": Meaning(GUILD, EITHER, _LARGER, _SMALLER),
    "fullness": Meaning(GUILD, EITHER, "one of the largest guilds"),
    "recruits": Meaning(GUILD, RAISES, "is taking in new members"),
    "recruits_lately": Meaning(GUILD, RAISES, "is taking in new members"),
    "losses": Meaning(GUILD, EITHER, "has had places fall free", "keeps its members"),
    "former_guild": Meaning(GUILD, RAISES, "was their guild before"),
    "mates_moved": Meaning(GUILD, RAISES, "guild-mates have moved there"),
    "former_mates_moved": Meaning(GUILD, RAISES, "former guild-mates have moved there"),
    "members_play": Meaning(ACTIVITY, RAISES, "its members play a lot"),
    "play_gap": Meaning(ACTIVITY, LOWERS, "", "its members play about as much as they do"),
    "contacts": Meaning(TIES, RAISES, "contacts there: {:.0f}"),
    "tie_share": Meaning(TIES, RAISES, "contacts there: {:.0f}"),
    "contacts_of_contacts": Meaning(TIES, RAISES, "their contacts know its members"),
    "contacts_joined": Meaning(TIES, RAISES, "contacts have just joined it"),
    "guild_ties": Meaning(TIES, RAISES, "their guild has ties to it"),
    "guild_ties_lately": Meaning(TIES, RAISES, "their guild has ties to it"),
    "share": Meaning(TIES, RAISES, "{activity} with its members"),
    "share_lately": Meaning(TIES, RAISES, "recent {activity} with its members"),
    "mutual": Meaning(TIES, RAISES, "{activity} with its members"),
    "common_partners": Meaning(TIES, RAISES, "partners in common in {activity}"),
    "clashes": Meaning(TIES, EITHER, "has met its members in {activity}"),
    "common_opponents": Meaning(TIES, RAISES, "opponents in common in {activity}"),
    "community_there": Meaning(COMMUNITY, RAISES, "{:.0%} of their community is there"),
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
    "guild_contacts share_in_guild turns_to_guild mutual_lately community_in_guild",
    "guild_cohesion guild_together guild_unity",
    "rival_lately larger_rival community_in_rival",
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
