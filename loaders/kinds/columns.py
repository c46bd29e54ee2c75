"""The columns that the kinds of data share: their names, and files that have none."""

import re
from collections.abc import Sequence
from itertools import product

from ..files.header import Fields, match
from ..files.table import UnrecognisedError
from ..files.times import looks_like_time


def joined(*parts: str) -> str:
    """Every name made of one word from each part, in which `_` stands for none."""
    return " ".join("".join(words).replace("_", "") for words in product(*map(str.split, parts)))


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
    "race": "race",
    "class": "class charclass characterclass",
    "session": "session match run group game lobby instance party fireteam battle encounter fight "
    "room raidid " + joined("match game", "guid uuid key"),
    "activity": "activity activitytype type mode gamemode kind gametype matchtype queue playlist",
    "side": "side team " + joined("team", "side number num no index idx color colour"),
    "start": "start starttime startedat started startdate begin joined joinedat jointime from "
    + joined(_OF, "start started begin began join login logon loggedin connect connected", AT),
    "end": "end endtime endedat ended enddate finish stop left leftat leavetime to "
    + joined(_OF, "end ended finish finished stop stopped completed leave", AT)
    + " "
    + joined("logout logoff loggedout disconnect disconnected", AT),
    "duration": joined(_OF, "duration length dur elapsed playtime timeplayed", _UNITS)
    + " "
    + joined("seconds minutes hours", "_ played online"),
    "source": "source from sender src attacker seller fromplayer sourceplayer player1 node1 "
    + joined("from source", _WHO)
    + " killer follower requester rater giver actor usera playera player user",
    "target": "target to receiver recipient dst defender buyer toplayer targetplayer player2 node2 "
    + joined("to target other", _WHO)
    + " destination dest victim followee followed friend addressee ratee userb playerb",
    "count": "count weight",
    "event": "event action change eventtype type",
    "size": "size groupsize maxplayers",
}


def words_of(name: str) -> list[str]:
    """The words of `friend_added`, `FriendAdded` or `FRIEND ADDED`, in lower case."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


class RaggedError(UnrecognisedError):
    """The file may list one guild a line."""


def fields(
    required: tuple[str, ...],
    optional: tuple[str, ...] = (),
    attributes: bool = False,
    instead: tuple[tuple[str, ...], ...] = (),
    **synonyms: str,
) -> Fields:
    def headerless(source: str, rows: list[list[str]], listing: bool) -> list[str]:
        names = _names_by_shape(rows, required, listing)
        ragged = len({len(re.split(r"[,;\t]", ",".join(cells))) for cells in rows}) > 1
        named = any(match(cells, own, {}) for cells in rows)
        if "guild" in required and ragged and not (names or named):
            raise RaggedError(
                f"{source} has no header and lines of different lengths. If each line lists one "
                "guild's members, load it with --layout groups. Otherwise name the columns, as in "
                "--columns player,guild."
            )
        return names

    own = Fields(required, optional, attributes, SYNONYMS | synonyms, headerless, instead)
    return own


def _names_by_shape(
    rows: Sequence[Sequence[str]], required: Sequence[str], listing: bool
) -> list[str]:
    pair = [field for field in required if field != "time"]
    first = [cell.strip() for cell in rows[0]] if rows else []
    alike = [cells for cells in rows if len(cells) == len(first)]
    if pair not in (["source", "target"], ["player", "guild"]) or len(alike) < 0.8 * len(rows):
        return []
    if match(first, Fields(tuple(pair), synonyms=SYNONYMS), {}):
        return []
    timed = [looks_like_time(cell) for cell in first]
    if len(first) == 2 and not any(timed):
        # Two words may be a header in names that we do not know. Two numbers are not.
        numbered = [all(cell.strip().isdigit() for cell in cells) for cells in alike]
        return pair if numbered[0] or (listing and not any(numbered)) else []
    if pair == ["source", "target"] and len(first) == 3:
        if sum(timed) == 1 and not timed[1]:
            return ["time", *pair] if timed[0] else [*pair, "time"]
        if not any(timed) and listing and re.fullmatch(r"[\d.]+", first[2]):
            return [*pair, "count"]
    return []
