"""`guildgraph predict` and `guildgraph evaluate`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from .. import api
from ..model.errors import UsageError
from ..model.limits import MAX_ROUNDS
from .option_sets import PERIOD, Arguments, option_set, takes
from .options import Format, Output, group
from .output import show

_CENTRALITIES = "degree|betweenness|eigenvector|random"
_SKILLS = "diversity|homophily"

GuildedOnly = Annotated[
    bool, typer.Option("--guilded-only", help="Drop players without a guild, as the paper does.")
]
Plot = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also draw the result, as .png, .svg or .pdf.")
]


def _ties(
    activities: Annotated[
        list[str] | None,
        typer.Option(
            "--activity",
            metavar="NAME[=WEIGHT]",
            help="Repeat for several. [default: all but hostile ones, with learned weights]",
        ),
    ] = None,
    min_messages: Annotated[
        float,
        typer.Option(metavar="N", help="Ignore pairs with fewer interactions in an activity."),
    ] = 0,
) -> Arguments:
    return {"activities": _weighted(activities), "min_messages": min_messages}


def _rules(
    game: Annotated[
        str,
        typer.Option(
            metavar="auto|weighted|attendance|paper",
            help="The method. auto plays the weighted game unless attendance clearly beats it.",
        ),
    ] = "auto",
    attributes: Annotated[
        list[str] | None,
        typer.Option("--attribute", metavar="NAME", help="A skill to use. [default: all numeric]"),
    ] = None,
    threshold: Annotated[
        float, typer.Option(metavar="GAIN", help="Move only to gain more than this.")
    ] = 0.0,
    max_rounds: Annotated[
        int, typer.Option(metavar="N", help="Stop and warn after this many rounds.")
    ] = MAX_ROUNDS,
) -> Arguments:
    return locals()


takes_ties, takes_rules = option_set("ties", _ties), option_set("rules", _rules)


@takes("world start end seed store pseudonyms")
@takes_ties
@takes_rules
def predict(
    shared: Arguments,
    ties: Arguments,
    rules: Arguments,
    explain: Annotated[
        str | None,
        typer.Option(metavar="PLAYER", help="Show one player's candidate guilds. Stores nothing."),
    ] = None,
    known: Annotated[
        int | None,
        typer.Option(metavar="M", help="Use only M members of each guild. [default: all]"),
    ] = None,
    centrality: Annotated[
        str | None, typer.Option(metavar=_CENTRALITIES, help="Chooses those M. [default: degree]")
    ] = None,
    skills: Annotated[
        str | None, typer.Option(metavar=_SKILLS, help="What players seek in guild-mates' skills.")
    ] = None,
    alpha: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="The network's share beside skills. [default: 0.5]"),
    ] = None,
    output: Output = Format.TABLE,
) -> None:
    """Name every player's guild from the members that the roster knows.

    Example: guildgraph predict --activity messages --activity trades=0.1 --format csv
    """
    store = shared.pop("store")
    job = partial(api.predict, store=store) if explain is None else partial(api.explain, explain)
    table = job(
        known=known, centrality=centrality, skills=skills, alpha=alpha, **shared, **ties, **rules
    )
    show(table, output)


evaluate = group("Score predictions or detected communities against the roster.")
evaluate.info.no_args_is_help = False


@evaluate.callback(invoke_without_command=True)
@takes("world start end seed jobs scheduler")
@takes_ties
@takes_rules
def _predictions(
    context: typer.Context,
    shared: Arguments,
    ties: Arguments,
    rules: Arguments,
    guilded_only: GuildedOnly = False,
    experiment: Annotated[
        str | None, typer.Option(metavar="seeds|alpha", help="Run one of the paper's experiments.")
    ] = None,
    known: Annotated[
        list[int] | None,
        typer.Option(metavar="M", help="Members of each guild to reveal. [default: 1, 4, 10]"),
    ] = None,
    centrality: Annotated[
        list[str] | None,
        typer.Option(metavar=_CENTRALITIES, help="Chooses them. [default: degree]"),
    ] = None,
    skills: Annotated[
        list[str] | None, typer.Option(metavar=_SKILLS, help="What players seek in skills.")
    ] = None,
    alpha: Annotated[
        list[float] | None,
        typer.Option(metavar="SHARE", help="The network's share beside skills. [default: 0.5]"),
    ] = None,
    runs: Annotated[
        int | None,
        typer.Option(metavar="N", help="Runs of each setting. [default: 1; 5 in an experiment]"),
    ] = None,
    plot: Plot = None,
    output: Output = Format.TABLE,
) -> None:
    """Hide part of the roster, predict it and score the result.

    Repeat --known, --centrality, --skills or --alpha to compare values.

    Example: guildgraph evaluate --experiment seeds --plot seeds.png
    """
    if command := context.invoked_subcommand:
        sources = (context.get_parameter_source(name) for name in context.params)
        if any(source and source.name == "COMMANDLINE" for source in sources):
            raise UsageError(f"Options go after `evaluate {command}`.")
        return
    table = api.evaluate(
        guilded_only=guilded_only,
        experiment=experiment,
        known=known,
        centrality=centrality,
        skills=skills,
        alpha=alpha,
        runs=runs,
        plot=plot,
        **shared,
        **ties,
        **rules,
    )
    show(table, output)


@evaluate.command()
@takes(PERIOD)
def communities(
    shared: Arguments,
    by_window: Annotated[bool, typer.Option("--by-window", help="A row for each window.")] = False,
    output: Output = Format.TABLE,
) -> None:
    """Score the latest detection, by any method, against the roster.

    Example: guildgraph evaluate communities --activity messages --by-window
    """
    show(api.evaluate_communities(by_window=by_window, **shared), output)


@evaluate.command()
@takes("world start end")
@takes_ties
def network(
    shared: Arguments,
    ties: Arguments,
    guilded_only: GuildedOnly = False,
    plot: Plot = None,
    output: Output = Format.TABLE,
) -> None:
    """Count guilds by size and players by degree.

    Example: guildgraph evaluate network --guilded-only --min-messages 25 --plot network.png
    """
    show(api.evaluate_network(guilded_only=guilded_only, plot=plot, **shared, **ties), output)


def _weighted(activities: list[str] | None) -> dict[str, float | None]:
    weights: dict[str, float | None] = {}
    for activity in activities or []:
        name, equals, weight = activity.rpartition("=")
        try:
            weights[name if equals else activity] = float(weight) if equals else None
        except ValueError:
            raise UsageError(f"--activity takes NAME or NAME=WEIGHT, not {activity!r}.") from None
    return weights
