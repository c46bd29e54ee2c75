"""The words that change logs use for their events."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import mask
from ..files.rows import Rows
from ..files.synonyms import words_of
from ..spells import END, FOLLOW, MOVE, START, UNFOLLOW

_OTHER = "other"
"""An event that is understood and changes nothing."""

_SIGNS = {
    **dict.fromkeys(["+", "1", "+1", "true", "t", "yes", "y"], START),
    **dict.fromkeys(["-", "0", "-1", "false", "f", "no", "n"], END),
}
_UNSUCCESSFUL = "fail failure deny denied decline reject refuse attempt"
_JOINS = "join rejoin add enter"
_LEAVES = "leave left remove removal quit exit kick depart departure disband"
_LOGINS = "login logon signin signon connect reconnect"
_LOGOUTS = "logout logoff signout signoff disconnect"
_MOST_WORDS = 5


@dataclass(frozen=True)
class Vocabulary:
    start: str
    end: str
    """What messages call the two events."""
    sure: Mapping[str, str]
    """For each event, its words. In a value of several words, the earlier event counts."""
    loose: Mapping[str, str]
    """Further words, which other kinds of columns use too, such as the status of a trade."""
    nouns: Mapping[str, str] = field(default_factory=dict)
    """Words that are an event only when they stand alone."""

    def meaning(self, value: str, surely: bool = False) -> str | None:
        if not surely and value.casefold() in _SIGNS:
            return _SIGNS[value.casefold()]
        words = words_of(value)
        if len(words) > _MOST_WORDS:
            return None
        # Pairs of words too: `log_in`, `player_un_followed`.
        found = {*words, *map("".join, pairwise(words))}
        senses = self._senses[: 1 + len(self.sure)] if surely else self._senses
        alone = self.nouns.get("".join(words))
        return next((event for event, forms in senses if found & forms), alone)

    @cached_property
    def _senses(self) -> list[tuple[str, set[str]]]:
        listed = [(_OTHER, _UNSUCCESSFUL), *self.sure.items(), *self.loose.items()]
        return [(x, set().union(*map(_inflected, words.split()))) for x, words in listed]

    def two_way(self, values: "pd.Series[str]", surely: bool) -> list[str]:
        """The start or end that each of the values is, if it is one."""
        meanings = {value: self.meaning(value, surely) for value in values.unique()}
        two_way = {START: START, FOLLOW: START, END: END, UNFOLLOW: END}
        return [two_way[event] for x in values.tolist() if (event := meanings[x]) in two_way]

    def share(self, values: "pd.Series[str]", surely: bool = True) -> float:
        return len(self.two_way(values, surely)) / max(len(values), 1)

    def read(self, rows: Rows) -> pa.Array:
        """Each row's event. An unknown one is a bad row, and one without effect is dropped."""
        values = rows["event"].values.to_pylist()
        meanings = pa.array(map(self.meaning, values), pa.string())
        reason = f"is neither {self.start} nor {self.end}"
        rows.refuse_values("event", mask(meanings.is_null()), reason)
        for sign in sorted(_SIGNS.keys() & set(values)):
            note = f"event {sign!r} means {self.start if _SIGNS[sign] == START else self.end}"
            rows.table.notes += [note] if note not in rows.table.notes else []
        events = meanings.fill_null(_OTHER).take(rows["event"].codes)
        rows.drop(mask(pc.equal(events, _OTHER)), f"event other than {self.start} or {self.end}")
        return events


def _inflected(word: str) -> set[str]:
    endings = ("s", "ed", "d", f"{word[-1]}ed")
    forms = {word + ending for ending in endings} | {word.removesuffix("e") + "ing"}
    return {word} | forms if len(word) > 2 else {word}


ONLINE = Vocabulary(
    "login",
    "logout",
    {
        END: f"{_LOGOUTS} loggedout loggedoff signedout offline sessionend",
        START: f"{_LOGINS} loggedin loggedon signedin online sessionstart",
    },
    {
        END: f"{_LEAVES} out off end stop close timeout timedout crash drop dc",
        MOVE: "enter zone move teleport travel transfer change heartbeat ping keepalive",
        START: "in on start begin open join resume launch",
    },
)

PARTY = Vocabulary(
    "join",
    "leave",
    {END: f"{_LEAVES} {_LOGOUTS}", START: f"{_JOINS} {_LOGINS}"},
    {
        END: "out end stop close drop boot abandon dissolve delete timeout part finish",
        START: "in start begin create form accept found",
        _OTHER: "invite invitation request promote demote leader ready queue",
    },
)

GUILD = Vocabulary(
    "join",
    "leave",
    {
        _OTHER: "stash bank treasury vault item gold upgrade motd message note rank role level",
        END: f"{_LEAVES} out",
        START: f"{_JOINS} in switch",
    },
    {
        END: "expel ban boot resign delete dissolve end gquit gkick",
        START: "create found accept recruit start",
        _OTHER: "other invite invitation apply applied application request promote promotion "
        "demote demotion rename deposit withdraw withdrawal donate donation influence mission "
        f"achievement war chat {_LOGINS} {_LOGOUTS}",
    },
)

FRIENDSHIP = Vocabulary(
    "add",
    "remove",
    {
        UNFOLLOW: "unfollow unsubscribe",
        END: "remove removal unfriend defriend delete unlink block",
        FOLLOW: "follow subscribe",
        START: "add befriend",
    },
    {
        END: "del ban ignore end drop leave left break broke divorce disconnect",
        START: "accept confirm approve create start begin join link connect marry married new",
        _OTHER: "request invite invitation pending sent cancel expire unblock unignore",
    },
    dict.fromkeys(["friend", "friended"], START),
)
