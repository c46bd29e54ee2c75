"""`guildgraph experiment`, and the `analyze` commands that help to decide."""

from pathlib import Path
from typing import Annotated

import typer

from .. import api
from ..model.words import counted, percent
from .guilds import show_findings
from .option_sets import PERIOD, QUESTION, Arguments, takes
from .options import Format, Output, group, pairs
from .output import show
from .status import notice

analyze = group("Retention, before and after, and alts.")
experiment = group("Test a change on whole communities, since friends affect each other.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The experiment's name.")]

_DAYS_IN_A_TABLE = (1, 7, 14, 28, 56)


@analyze.command()
@takes(QUESTION)
def retention(
    shared: Arguments,
    by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="guild, team, or a column of `export players`."),
    ] = None,
    output: Output = Format.TABLE,
) -> None:
    """How long players stay, and the gaps between segments: raw, and at like earlier activity.

    The table shows some days, and other formats have all. Without --from it covers twelve weeks.

    Example: guildgraph analyze retention --by guild
    """
    found = api.retention(by=by, **shared)
    if output is Format.TABLE:
        found = found[found["day"].isin([*_DAYS_IN_A_TABLE, found["day"].max()])]
        found = found.dropna(axis="columns", how="all")
    show(found, output)


@analyze.command()
@takes(QUESTION)
def compare(
    shared: Arguments,
    at: Annotated[str, typer.Option(metavar="TIME", help="When it happened, in ISO 8601.")],
    output: Output = Format.TABLE,
) -> None:
    """The week after a patch or event beside the week before, against ordinary weeks.

    Example: guildgraph analyze compare --at 2024-03-05T10:00
    """
    show(api.compare(at=at, **shared), output)


@analyze.command()
@takes("world start end store pseudonyms")
def alts(shared: Arguments, output: Output = Format.TABLE) -> None:
    """Characters that may be one person, since one logs in as the other logs out.

    Example: guildgraph analyze alts --out alts.csv
    """
    found = api.alts(**shared)
    show_findings(found, lambda x: f"{x['player']} and {x['other']} may be one person", output)


@experiment.command()
@takes(PERIOD, "pseudonyms")
def assign(
    name: Name,
    shared: Arguments,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Fixes the draw. [default: from the name]")
    ] = None,
    max_size: Annotated[
        int | None, typer.Option(metavar="N", help="Divide communities of more players.")
    ] = None,
    output: Output = Format.TABLE,
) -> None:
    """Put whole communities into a control and a treatment arm. An assignment never changes.

    Communities are those of the last four weeks, and the experiment runs from their end.

    Example: guildgraph experiment assign gifts --out arms.csv
    """
    arms = api.assign_experiment(name, seed=seed, max_size=max_size, **shared)
    for arm, own in arms.groupby("arm"):
        notice(_size(str(arm), len(own), own["cluster"].nunique()))
    show(arms, output)


@experiment.command()
@takes(QUESTION)
def measure(
    name: Name,
    shared: Arguments,
    outcome: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your metrics: player, and a column each.")
    ] = None,
    mapping: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="OURS=YOURS", help="Name a column of that file."),
    ] = None,
    encoding: Annotated[str, typer.Option(metavar="NAME", help="That file's.")] = "utf-8",
    output: Output = Format.TABLE,
) -> None:
    """The treatment's relative effect on each metric, with its 95% interval.

    Example: guildgraph experiment measure gifts --outcome revenue.csv
    """
    found = api.measure_experiment(
        name, outcome=outcome, mapping=pairs(mapping, "--map"), encoding=encoding, **shared
    )
    for arm, players, clusters in found.arms.itertuples(index=False):
        notice(_size(arm, players, clusters))
    for activity, crossed, _ in found.contact.itertuples(index=False):
        notice(f"{percent(crossed)} of the contact in {activity} crossed the arms.")
    show(found.effects, output)


def _size(arm: str, players: int, clusters: int) -> str:
    grouped = f" in {counted(clusters, 'cluster')}" if clusters else ""
    return f"{arm.capitalize()}: {counted(players, 'player')}{grouped}."
