"""`guildgraph experiment`, and the `analyze` commands that help to decide."""

from pathlib import Path
from typing import Annotated, Any

import typer

from .. import api
from ..model.words import counted, percent
from .guilds import show_findings
from .options import PERIOD, QUESTION, Group, option
from .output import Format, show
from .status import notice

analyze = Group("Retention, before and after, and alts.")
experiment = Group("Test a change on whole communities, since friends affect each other.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The experiment's name.")]

_DAYS_IN_A_TABLE = (1, 7, 14, 28, 56)


@analyze.add(QUESTION)
def retention(
    output: Format,
    by: str | None = option("--by COLUMN", "guild, team, or a column of `export players`."),
    **options: Any,
) -> None:
    """How long players stay, and the gaps between segments: raw, and at like earlier activity.

    The table shows some days, and other formats have all.

    Example: guildgraph analyze retention --by guild
    """
    found = api.retention(by=by, **options)
    if output is Format.TABLE:
        found = found[found["day"].isin([*_DAYS_IN_A_TABLE, found["day"].max()])]
        found = found.dropna(axis="columns", how="all")
    show(found, output)


@analyze.add(QUESTION)
def compare(
    output: Format,
    at: str = option("--at TIME", "When it happened, in ISO 8601.", ...),
    **options: Any,
) -> None:
    """The week after a patch or event beside the week before, against ordinary weeks.

    Example: guildgraph analyze compare --at 2024-03-05T10:00
    """
    show(api.compare(at=at, **options), output)


@analyze.add("world start end store pseudonyms")
def alts(output: Format, **options: Any) -> None:
    """Characters that may be one person, since one logs in as the other logs out.

    Example: guildgraph analyze alts --out alts.csv
    """
    found = api.alts(**options)
    show_findings(found, lambda x: f"{x['player']} and {x['other']} may be one person", output)


@experiment.add(PERIOD, "pseudonyms")
def assign(
    output: Format,
    name: Name,
    seed: int | None = option("--seed N", "Fixes the draw. [default: from the name]"),
    max_size: int | None = option("--max-size N", "Divide communities of more players."),
    **options: Any,
) -> None:
    """Put whole communities into a control and a treatment arm. An assignment never changes.

    Communities are those of the last four weeks, and the experiment runs from their end.

    Example: guildgraph experiment assign gifts --out arms.csv
    """
    arms = api.assign_experiment(name, seed=seed, max_size=max_size, **options)
    for arm, own in arms.groupby("arm"):
        notice(_size(str(arm), len(own), own["cluster"].nunique()))
    show(arms, output)


def _outcome_options(
    outcome: Path | None = option("--outcome FILE", "Your metrics: player, and a column each."),
    mapping: list[str] | None = option("--map OURS=YOURS", "Name a column of that file."),
    encoding: str = option("--encoding NAME", "That file's.", "utf-8"),
) -> None: ...


@experiment.add(_outcome_options, QUESTION)
def measure(output: Format, name: Name, **options: Any) -> None:
    """The treatment's relative effect on each metric, with its 95% interval.

    Example: guildgraph experiment measure gifts --outcome revenue.csv
    """
    found = api.measure_experiment(name, **options)
    for arm, players, clusters in found.arms.itertuples(index=False):
        notice(_size(arm, players, clusters))
    for activity, crossed, _ in found.contact.itertuples(index=False):
        notice(f"{percent(crossed)} of the contact in {activity} crossed the arms.")
    show(found.effects, output)


def _size(arm: str, players: int, clusters: int) -> str:
    grouped = f" in {counted(clusters, 'cluster')}" if clusters else ""
    return f"{arm.capitalize()}: {counted(players, 'player')}{grouped}."
