"""Sections to HTML."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..model import words
from ..model.time import Period
from .answers import Answers, left_out, not_current
from .blocks import INFERRED, Section
from .commands import Options

TEMPLATES = Path(__file__).with_name("templates")

_ENVIRONMENT = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_ENVIRONMENT.filters |= {"number": words.number, "span": words.span}


def render(template: str, **content: object) -> str:
    return _ENVIRONMENT.get_template(template).render(content)


def render_report(
    options: Options,
    period: Period,
    sections: Sequence[Section],
    answers: Answers,
    *,
    simulated: bool,
    inferred: bool,
) -> str:
    """One file that needs no network and runs no script."""
    return render(
        "report.html",
        options=options,
        site=None,
        period=period,
        sections=[section for section in sections if section.blocks],
        lead=[*not_current(answers), *[INFERRED] * inferred],
        closing=list(left_out(answers, sections)),
        simulated=simulated,
    )
