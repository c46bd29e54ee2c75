"""What each column of a forecast's features holds."""

from collections.abc import Iterable

import pandas as pd

_LOG = "log(1 + x)"
_FADING = "count, in which older events weigh less"
_ROOT = "square root of a share"

_BY_UNIT = {
    "time": {"time": "The moment. No signal uses anything later."},
    "id": {"player": "The player", "guild": "Their guild, or the candidate for them"},
    "outcome, missing until known": {
        "left": "No longer in this guild at the horizon's end",
        "quit": "Not seen during the horizon",
        "failed": "Lost half its members within the horizon",
    },
    "0 or 1": {"dormant": "Not seen in the last week", "guildless": "Has no guild"},
    "log(0.05 + x)": {"idle": "Watched days since last seen"},
    "exp(-x / 3)": {"newcomer": "Watched days since first seen"},
    "days of seven": {
        "days_played": "Days played in the last week",
        "guild_play": "The members' mean of days_played",
        "regular_in_large_guild": "days_played times guild_rank",
        "regular_in_quiet_guild": "days_played times the share of days that members miss",
    },
    _LOG: {
        "play": "Interactions plus quarter-hours online, a day, in the last week",
        "account_play": "Likewise, of the account's other characters",
        "members_play": "The members' mean of play",
        "days_before": "Days played before the last week",
        "guilds_left": "Guilds left, the older ones weighing less",
        "guild_contacts": "Contacts in the guild in the last week",
        "volume": "Interactions started, or hours with each other player, in {}",
        "guild_volume": "The members' mean of volume in {}",
        "turns_to_guild": "Volume in {} with guild-mates",
        "mutual_lately": "Two-way {} with guild-mates in the last two days",
        "larger_rival": "Two-way {} with the closest larger guild",
        "approached_lately": "Players from whom {} came in the last two days",
        "target": "Volume of {} received in the last week",
        "target_lately": "Volume of {} received in the last two days",
        "target_of_guild": "Volume of {} received from guild-mates",
        "guild_size": "Members",
        "size": "Members",
        "recruits": "Joins, fading over a week",
        "recruits_lately": "Joins, fading over a day and a half",
        "losses": "Departures, fading over a week",
        "mates_moved": "Recent moves there from the player's guild",
        "contacts": "The player's contacts there",
    },
    "difference of logarithms": {
        "play_trend": "Play in the last two days over that of the week",
        "outplays_guild": "Play above the members' mean",
        "lags_guild": "Play below the members' mean",
        "play_gap": "The player's play from the members' mean, either way",
        "target_surge": "Rise of {} received in the last two days",
        "guild_losses": "The guild's rate of departures over the world's, fading over two weeks",
        "guild_losses_lately": "Likewise, fading over three days",
    },
    _FADING: {
        "joined": "Joining this guild, fading over a week. In recommendations it is the outcome.",
        "just_joined": "Joining this guild, fading over a day",
        "returned": "Returns to a guild just left",
    },
    "share": {
        "level": "Level, of the highest",
        "contacts_left": "Of friendly ties, those to players who just left the guild",
        "share_in_guild": "Of contacts in {}, guild-mates",
        "guild_together": "The members' mean of share_in_guild in {}",
        "rival_lately": "Of the last two days' {}, the closest other guild's beside their own",
        "contacts_moving": "Of contacts in {}, those who lately left a guild",
        "guild_rank": "Members, of the largest guild's",
        "guild_fullness": "guild_rank to the eighth power",
        "fullness": "Members, of the largest guild's, to the eighth power",
        "guild_newcomers": "Of members, those who joined lately",
        "guild_decline": "Of active members, those lost since the week before",
        "guild_cohesion": "Of members' friendly ties, those inside the guild",
        "guild_dependence": "Of inner ties, those of the three best-connected members",
    },
    _ROOT: {
        "former_guild": "How lately the player left it",
        "former_mates_moved": "Of those who left the player's former guilds, its members",
        "tie_share": "Of the player's friendly ties, those to its members",
        "contacts_of_contacts": "Of their contacts' ties, those to its members",
        "contacts_joined": "Of the player's ties, those to its new members",
        "guild_ties": "Of their guild's ties, those to it",
        "guild_ties_lately": "Of their guild's last two days of {}, that with it",
        "share": "Of the player's {}, that with its members",
        "share_lately": "Of the player's last two days of {}, that with its members",
        "mutual": "Of the player's two-way {}, that with its members",
        "common_partners": "Of their partners' partners in {}, its members",
        "clashes": "Of the player's {}, that with its members",
        "common_opponents": "Of their opponents' opponents in {}, its members",
    },
}
DEFINITIONS = {name: (unit, x) for unit, own in _BY_UNIT.items() for name, x in own.items()}


def describe_features(columns: Iterable[str]) -> pd.DataFrame:
    """A column is named after its signal and then, if it has one, its activity."""
    rows = []
    for column in columns:
        names = [x for x in DEFINITIONS if f"{column}_".startswith(f"{x}_")]
        name = max((x for x in names if (x == column) != ("{}" in DEFINITIONS[x][1])), key=len)
        unit, meaning = DEFINITIONS[name]
        rows.append((column, unit, meaning.format(column[len(name) + 1 :])))
    return pd.DataFrame(rows, columns=["column", "unit", "meaning"])
