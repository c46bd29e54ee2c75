"""`guildgraph load`."""

from typing import TYPE_CHECKING, Any, Literal

from .. import api
from .options import READING, Files, Group, flag, option
from .output import Format, say, show

if TYPE_CHECKING:
    import pandas as pd

app = Group("Load files into a world. Loading the same rows again changes nothing.")

_LAYOUT = option("--layout", "With changes, a row is a start or an end.", "rows")


def _load_options(
    dry_run: bool = flag("--dry-run", "Show how the files are understood, and write nothing."),
    replace: bool = flag("--replace", "Replace what earlier loads hold for this period."),
    add: bool = flag("--add", "These rows are more, though they look like a correction."),
) -> None: ...


_OPTIONS = "world", _load_options, READING


def _load(kind: str, files: Files, output: Format, **options: Any) -> None:
    done = getattr(api, f"load_{kind}")(files, **options)
    if output is Format.TABLE and not options.get("dry_run"):
        describe_loads(done)
    else:
        show(done, output)


def describe_loads(summaries: "pd.DataFrame") -> None:
    for x in summaries.astype(object).where(summaries.notna(), None).to_dict("records"):
        dropped = f" ({x['dropped']})" if x["dropped"] else ""
        period = (
            f", from {x['start']:%Y-%m-%d %H:%M} to {x['end']:%Y-%m-%d %H:%M}" if x["start"] else ""
        )
        say(
            f"Load {x['load']} of world {x['world']!r} kept {x['rows_kept']:,} of "
            f"{x['rows_read']:,} rows of {x['loaded']}{dropped}{period}."
        )


@app.add("zones no_guild", *_OPTIONS)
def presence(
    files: Files, output: Format, layout: Literal["rows", "changes"] = _LAYOUT, **options: Any
) -> None:
    """Who was where: time, player, zone [, guild, level, race, class].

    Or spells online: player, start, end. Or, with --layout changes, logins and logouts: time,
    player, event.

    Example: guildgraph load presence logs/ --map player=toon --timezone Europe/Paris
    """
    _load("presence", files, output, layout=layout, **options)


@app.add("stance", *_OPTIONS)
def sessions(
    files: Files,
    output: Format,
    activity: str | None = option("--activity NAME", "Of all rows, in place of any column."),
    layout: Literal["rows", "changes"] = _LAYOUT,
    **options: Any,
) -> None:
    """Groups that the game logged: session, player, activity, start, end [, side, zone].

    Any two of start, end and duration will do, or a single time. With --layout changes, joins and
    leaves: time, session, player, event.

    Example: guildgraph load sessions matches.parquet
    """
    _load("sessions", files, output, activity=activity, layout=layout, **options)


@app.add("stance", *_OPTIONS)
def interactions(
    files: Files,
    output: Format,
    activity: str = option("--activity NAME", "Such as messages or trades.", ...),
    layout: Literal["rows", "changes"] = _LAYOUT,
    **options: Any,
) -> None:
    """Who dealt with whom: source, target [, time, count], or a graph.

    A date in a file's name dates rows without a time. With --layout changes, friends added and
    removed: time, source, target, event.

    Example: guildgraph load interactions mail/ --activity messages
    """
    _load("interactions", files, output, activity=activity, layout=layout, **options)


@app.add("no_guild", *_OPTIONS)
def roster(
    files: Files,
    output: Format,
    layout: Literal["members", "changes", "groups"] = option(
        "--layout", "A member a row; a log of joins and departures; or a guild a line.", "members"
    ),
    **options: Any,
) -> None:
    """Who is in which guild: player, guild [, time].

    Or spells in a guild: player, guild, start, end. A date in a file's name dates its rows. With
    --layout changes: time, player, guild [, event].

    Example: guildgraph load roster guilds.xlsx
    """
    _load("roster", files, output, layout=layout, **options)


@app.add(*_OPTIONS)
def players(files: Files, output: Format, **options: Any) -> None:
    """Attributes such as skills: player, and any other columns.

    Example: guildgraph load players skills.csv
    """
    _load("players", files, output, **options)
