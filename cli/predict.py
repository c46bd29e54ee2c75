"""`guildgraph predict` and `guildgraph evaluate`."""

from pathlib import Path
from typing import Any

import typer

from .. import api
from ..model.errors import UsageError
from ..model.limits import MAX_ROUNDS
from .options import PERIOD, Group, flag, option, takes
from .output import Format, show

_CENTRALITY = "--centrality degree|betweenness|eigenvector|random"
_SKILLS = "--skills diversity|homophily"
_ALPHA = option("--alpha SHARE", "The network's share beside skills. [default: 0.5]")


def _tie_options(
    activities: list[str] | None = option(
        "--activity NAME[=WEIGHT]",
        "Repeat for several. [default: all but hostile ones, with learned weights]",
    ),
    min_messages: float = option(
        "--min-messages N", "Ignore pairs with fewer interactions in an activity.", 0
    ),
) -> None: ...


def _game_options(
    game: str = option(
        "--game auto|weighted|attendance|paper",
        "The method. auto plays the weighted game unless attendance clearly beats it.",
        "auto",
    ),
    attributes: list[str] | None = option(
        "--attribute NAME", "A skill to use. [default: all numeric]"
    ),
    threshold: float = option("--threshold GAIN", "Move only to gain more than this.", 0.0),
    max_rounds: int = option("--max-rounds N", "Stop and warn after this many rounds.", MAX_ROUNDS),
) -> None: ...


def _predict_options(
    explain: str | None = option(
        "--explain PLAYER", "Show one player's candidate guilds. Stores nothing."
    ),
    known: int | None = option("--known M", "Use only M members of each guild. [default: all]"),
    centrality: str | None = option(_CENTRALITY, "Chooses those M. [default: degree]"),
    skills: str | None = option(_SKILLS, "What players seek in guild-mates' skills."),
    alpha: float | None = _ALPHA,
) -> None: ...


def _trial_options(
    experiment: str | None = option(
        "--experiment seeds|alpha", "Run one of the paper's experiments."
    ),
    known: list[int] | None = option(
        "--known M", "Members of each guild to reveal. [default: 1, 4, 10]"
    ),
    centrality: list[str] | None = option(_CENTRALITY, "Chooses them. [default: degree]"),
    skills: list[str] | None = option(_SKILLS, "What players seek in skills."),
    alpha: list[float] | None = _ALPHA,
    runs: int | None = option("--runs N", "Runs of each setting. [default: 1; 5 in an experiment]"),
) -> None: ...


def _paper_options(
    guilded_only: bool = flag("--guilded-only", "Drop players without a guild, as the paper does."),
    plot: Path | None = option("--plot FILE", "Also draw the result, as .png, .svg or .pdf."),
) -> None: ...


@takes(_predict_options, _game_options, _tie_options, "world start end seed store pseudonyms")
def predict(output: Format, **options: Any) -> None:
    """Name every player's guild from the members that the roster knows.

    Without --from it uses the ties of the last 84 days with play.

    Example: guildgraph predict --activity messages --activity trades=0.1 --format csv
    """
    options = _with_weights(options)
    store, player = options.pop("store", None), options.pop("explain", None)
    if player is None:
        show(api.predict(store=store, **options), output)
    else:
        show(api.explain(player, **options), output)


evaluate = Group("Score predictions or detected communities against the roster.")
evaluate.info.no_args_is_help = False


@evaluate.callback(invoke_without_command=True)
@takes(
    _trial_options,
    _paper_options,
    _game_options,
    _tie_options,
    "world start end seed jobs scheduler",
)
def _predictions(context: typer.Context, output: Format, **options: Any) -> None:
    """Hide part of the roster, predict it and score the result.

    Repeat --known, --centrality, --skills or --alpha to compare values.

    Example: guildgraph evaluate --experiment seeds --plot seeds.png
    """
    if command := context.invoked_subcommand:
        sources = (context.get_parameter_source(name) for name in context.params)
        if any(source and source.name == "COMMANDLINE" for source in sources):
            raise UsageError(f"Options go after `evaluate {command}`.")
        return
    show(api.evaluate(**_with_weights(options)), output)


@evaluate.add(PERIOD)
def communities(
    output: Format, by_window: bool = flag("--by-window", "A row for each window."), **options: Any
) -> None:
    """Score the latest detection, by any method, against the roster.

    Example: guildgraph evaluate communities --activity messages --by-window
    """
    show(api.evaluate_communities(by_window=by_window, **options), output)


@evaluate.add(_paper_options, _tie_options, "world start end")
def network(output: Format, **options: Any) -> None:
    """Count guilds by size and players by degree.

    Example: guildgraph evaluate network --guilded-only --min-messages 25 --plot network.png
    """
    show(api.evaluate_network(**_with_weights(options)), output)


def _with_weights(options: dict[str, Any]) -> dict[str, Any]:
    weights: dict[str, float | None] = {}
    for activity in options.get("activities", []):
        name, equals, weight = activity.rpartition("=")
        try:
            weights[name if equals else activity] = float(weight) if equals else None
        except ValueError:
            raise UsageError(f"--activity takes NAME or NAME=WEIGHT, not {activity!r}.") from None
    return options | {"activities": weights}
