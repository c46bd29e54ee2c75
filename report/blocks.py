"""What pages are made of. The report and the explorer are both lists of sections of blocks.

All text is plain, and the templates escape it. A block's `kind` names its macro in `parts.html`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple, Protocol

from ..model.results import Status


class Link(NamedTuple):
    """A page of the explorer. In the report, which is a single page, it leads nowhere."""

    page: Literal["world", "guild", "player", "team", "community"]
    id: str
    activity: str | None = None


class Block(Protocol):
    kind: ClassVar[str]


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str
    command: str | None = None
    """Shown after the text, with the page's world and other options added."""
    style: Literal["plain", "note", "missing", "pending"] = "plain"


@dataclass(frozen=True)
class Heading:
    kind: ClassVar[str] = "heading"
    text: str
    detail: str = ""


@dataclass(frozen=True)
class Facts:
    kind: ClassVar[str] = "facts"
    values: Mapping[str, str]
    links: Mapping[str, Link] | None = None


@dataclass(frozen=True)
class Finding:
    """What a reader should take away, and the figures behind it."""

    claim: str
    evidence: str
    guilds: Sequence[str] = ()
    """Those that it names, for the explorer to link to."""

    @property
    def links(self) -> list[Link]:
        return [Link("guild", guild) for guild in self.guilds]


@dataclass(frozen=True)
class Section:
    name: str
    """Its anchor on the page."""
    title: str
    blocks: Sequence[Block]
    findings: Sequence[Finding] = ()
    """They open the section, and the report's summary repeats them."""


def note(text: str, command: str | None = None) -> Text:
    return Text(text, command, "note")


def missing(text: str, command: str | None = None) -> Text:
    """What the world lacks, and the command that supplies it."""
    return Text(text, command, "missing")


def not_current(*results: Status) -> list[Text]:
    """What to say of stored results that are stale or missing."""
    words = {"stale": "What is stored of {} is stale. {} Run", "missing": "To add {}, run"}
    return [
        missing(words[each.state].format(each.result, each.reason), "update")
        for each in results
        if each.state in words
    ]
