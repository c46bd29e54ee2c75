"""The names that our columns go by in users' files."""

import re
from itertools import product


def compounds(*parts: str) -> str:
    """Every name made of one word from each part, each after a space. `_` stands for no word."""
    return "".join(" " + "".join(x).replace("_", "") for x in product(*map(str.split, parts)))


_OF = "_ session match game"
AT = "_ time at ts timestamp datetime date on"
_UNITS = "_ s sec secs seconds inseconds ms millis milliseconds min mins minutes inminutes h hours"
_WHO = "player user char character account"

DATES = ("date", "day", "dt", "ds", "eventdate", "logdate")
"""Exports add such a column beside the true times."""

SYNONYMS = {
    # Best first. Each also matches with an ending such as `id` or `name`.
    "time": "time timestamp datetime ts at eventtime unixtime epoch createdat sentat seenat "
    "snapshot date day eventtimestamp eventts occurredat loggedat recordedat playedat matchtime "
    "matchdate gamedate eventdate logdate dt ds filedate",
    "player": "player char character avatar user member node id name account uid steam puuid "
    "gamertag summoner nickname nick participant",
    "zone": "zone map location area instance",
    "guild": "guild clan alliance",
    "level": "level lvl",
    "class": "class charclass characterclass",
    "session": "session match run group game lobby instance party fireteam battle encounter fight "
    "room raidid " + compounds("match game", "guid uuid key"),
    "activity": "activity activitytype type mode gamemode kind gametype matchtype queue playlist",
    "side": "side team " + compounds("team", "side number num no index idx color colour"),
    "start": "start starttime startedat started startdate begin joined joinedat jointime from "
    + compounds(_OF, "start started begin began join login logon loggedin connect connected", AT),
    "end": "end endtime endedat ended enddate finish stop left leftat leavetime to "
    + compounds(_OF, "end ended finish finished stop stopped completed leave", AT)
    + compounds("logout logoff loggedout disconnect disconnected", AT),
    "duration": compounds(_OF, "duration length dur elapsed playtime timeplayed", _UNITS)
    + compounds("seconds minutes hours", "_ played online"),
    "source": "source from sender src attacker seller fromplayer sourceplayer player1 node1 "
    + compounds("from source", _WHO)
    + " killer follower requester rater giver actor usera playera player user",
    "target": "target to receiver recipient dst defender buyer toplayer targetplayer player2 node2 "
    + compounds("to target other", _WHO)
    + " destination dest victim followee followed friend addressee ratee userb playerb",
    "count": "count weight",
    "event": "event action change eventtype type",
    "size": "size groupsize maxplayers",
}


def words_of(name: str) -> list[str]:
    """The words of `friend_added`, `FriendAdded` or `FRIEND ADDED`, in lower case."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
