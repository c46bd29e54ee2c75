"""What pages are made of. The report and the explorer are both lists of sections of blocks.

All text is plain, and the templates escape it. A block's `kind` names its macro in `parts.html`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple, Protocol

from ..model.names import guild_label


class Link(NamedTuple):
    """A page of the explorer. In the report, which is a single page, it leads nowhere."""

    page: Literal["world", "guild", "player", "team", "community"]
    id: str
    activity: str | None = None
    name: str | None = None

    @property
    def label(self) -> str:
        usual = guild_label(self.id) if self.page == "guild" else f"{self.page.title()} {self.id}"
        return self.name or usual


class Block(Protocol):
    kind: ClassVar[str]


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str
    command: str | None = None
    """Shown after the text, with the page's world and other options added."""
    style: Literal[
        "plain", "note", "missing", "trust", "pending", "stale", "uncomputed", "none"
    ] = "plain"
    """The template opens each of the last five with a word of its own."""


@dataclass(frozen=True)
class Heading:
    kind: ClassVar[str] = "heading"
    text: str
    detail: str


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
    links: Sequence[Link] = ()
    """To what it names."""


Part = Block | Finding


@dataclass(frozen=True)
class Section:
    name: str
    """Its anchor on the page."""
    title: str
    blocks: Sequence[Block]
    findings: Sequence[Finding] = ()
    """They open the section, and the report's summary repeats them."""
    period: str = ""
    """What its figures cover, where that is not the page's period."""


def note(text: str, command: str | None = None) -> Text:
    return Text(text, command, "note")


def missing(text: str, command: str | None = None) -> Text:
    """What the world lacks, and the command that supplies it."""
    return Text(text, command, "missing")


INFERRED = note(
    "Groups in presence data are inferred from who stayed in one zone at the same time. The game "
    "did not record them, so teams, contacts and communities that rest on them are estimates."
)
