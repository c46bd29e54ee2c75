"""The report as one HTML page: its findings first, then the sections that they come from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..model import words
from ..model.time import Period


@dataclass(frozen=True)
class Finding:
    """What a reader should take away, and the figures behind it. Both are plain text."""

    claim: str
    evidence: str


@dataclass(frozen=True)
class Section:
    name: str
    """Its anchor on the page. Its template is `templates/<name>.html`."""

    title: str
    content: Mapping[str, object] = field(default_factory=dict)
    """What the template gets."""

    findings: Sequence[Finding] = ()
    missing: str | None = None
    """Shown in place of the template: what the world lacks, and the command that supplies it."""


def render(world: str, period: Period, sections: Sequence[Section], *, simulated: bool) -> str:
    templates = Environment(
        loader=PackageLoader("guildgraph.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for name in ("number", "percent", "moment", "counted", "span", "duration"):
        templates.filters[name] = getattr(words, name)
    return templates.get_template("page.html").render(
        world=world, period=period, sections=sections, simulated=simulated
    )
