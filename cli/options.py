"""Declaring commands, and the options that mean the same in each."""

from collections.abc import Callable, Sequence
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ..model.errors import UsageError
from ..model.stance import Stance
from .output import Format
from .table_file import TableFile

Command = Callable[..., None]

PERIOD = "activities world start end"
QUESTION = f"{PERIOD} store pseudonyms"
METHOD = "method resolution max_size seed"
CORE = f"min_level min_minutes top_guilds {METHOD}"
TRACKING = f"window step {METHOD}"
READING = "columns mapping encoding timezone time_format sql skip_bad_rows rejects"


def option(usage: str, text: str, default: Any = None, **limits: Any) -> Any:
    """`usage` is as the help shows it, such as `--top N`. A `default` of `...` requires it."""
    name, _, metavar = usage.partition(" ")
    return typer.Option(default, name, metavar=metavar or None, help=text, **limits)


def flag(name: str, text: str) -> Any:
    return typer.Option(False, name, help=text)


def project_world() -> str | None:
    """That of the project file in the current folder, if there is one."""
    if not Path("guildgraph.toml").exists():
        return None
    from ..api._update import find_project

    return find_project().world


def _is_given(context: typer.Context, name: str) -> bool:
    source = context.get_parameter_source(name)
    return source is not None and source.name != "DEFAULT"


def _or_the_projects(context: typer.Context, world: str) -> str:
    return world if _is_given(context, "world") else project_world() or world


World = Annotated[
    str,
    typer.Option(
        "--world",
        metavar="NAME",
        help="A realm, server or data set. [default: the project's, or default]",
        show_default=False,
        callback=_or_the_projects,
    ),
]
Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files, or folders of them.")]

WORLDS = option("--world NAME", "Repeat for several. [default: the project's]")
ANY_WORLD = option("--world NAME", "[default: the project's, or default]")
OPEN_IT = option("--open/--no-open", "At a terminal, open the address too.", True)
YES = typer.Option(False, "--yes", "-y", help="Do not ask.")


def report_file(default: str) -> Any:
    return option("--out FILE", "Where to put the report.", Path(default), dir_okay=False)


def _shared(
    context: typer.Context,
    output: Format = option("--format", "How to print the result.", Format.TABLE),
    out: Path | None = option(
        "--out FILE", "Write the table to a .csv, .json or .parquet file.", dir_okay=False
    ),
    # What is asked about.
    activities: list[str] | None = option("--activity NAME", "Repeat for several. [default: all]"),
    world: World = "default",
    start: str | None = option("--from TIME", "Start of the period, in ISO 8601."),
    end: str | None = option("--to TIME", "End of the period, which it excludes."),
    store: bool | None = option(
        "--store/--no-store",
        "Replace the stored result. [default: if the period reaches the data's end]",
    ),
    pseudonyms: bool = flag("--pseudonyms", "Show players under names that only `reveal` undoes."),
    min_level: int | None = option("--min-level N", "Keep players of this level or more."),
    min_minutes: float | None = option("--min-minutes N", "Keep players online this long a week."),
    top_guilds: int | None = option("--top-guilds N", "Keep members of the N largest guilds."),
    # How communities are found.
    window: str = option("--window LENGTH", "Such as 12h or 7d, or all.", "7d"),
    step: str | None = option(
        "--step LENGTH", "Between windows. [default: 1d, or a shorter window]"
    ),
    method: Literal["propagation", "pang-chen", "game"] = option(
        "--method", "How to find communities.", "propagation"
    ),
    resolution: float | None = option(
        "--resolution R", "Higher gives smaller communities. Try 1. [default: fitted]"
    ),
    max_size: int | None = option(
        "--max-size N", "The guild or raid cap. Larger communities are divided."
    ),
    seed: int = option("--seed N", "Fixes all random choices.", 0, min=0, max=2**32 - 1),
    jobs: int | None = option("--jobs N", "Tasks to run at once. [default: one a core]", min=1),
    scheduler: str | None = option("--scheduler ADDRESS", "Run the tasks on this Dask cluster."),
    # How files are read.
    columns: str | None = option(
        "--columns A,B,...", "Of a file without a header; line gives whole lines."
    ),
    mapping: list[str] | None = option(
        "--map OURS=THEIRS", "Name a column, as in player=toon or source=from.id."
    ),
    encoding: str = option("--encoding NAME", "Such as cp1252.", "utf-8"),
    timezone: str = option(
        "--timezone NAME", "Of times that name none, such as Asia/Taipei.", "UTC"
    ),
    time_format: str | None = option("--time-format FORMAT", "Such as '%d/%m/%Y %H:%M'."),
    sql: str | None = option("--sql QUERY", "Reshape the files first. They are the table input."),
    skip_bad_rows: bool = flag("--skip-bad-rows", "Load the good rows and save the others."),
    rejects: Path | None = option("--rejects FILE", "Where to save the skipped rows."),
    zones: Path | None = option(
        "--zones FILE", "A table of zone, activity, size. [default: World of Warcraft]"
    ),
    no_guild: list[str] | None = option(
        "--no-guild VALUE", "A guild id that means no guild, such as 0."
    ),
    stance: Stance | None = option(
        "--stance", "Whether it ties friends or enemies. [default: as it is, or by its name]"
    ),
) -> None:
    """The options that `takes` knows by name."""


_SHARED = signature(_shared).parameters


def takes(*option_sets: str | Command) -> Callable[[Command], Command]:
    """Gives a command more options, as its `**options`.

    A set is some names from `_shared`, or a function whose signature declares them. Of these the
    command gets the world and those that the user has set, so that stored options hold. A command
    with an argument `output` gets `--format`, and `--out` unless it has a file of its own.
    """
    added: dict[str, Parameter] = {}
    for each in option_sets:
        if isinstance(each, str):
            added |= {name: _SHARED[name] for name in each.split()}
        else:
            added |= signature(each).parameters

    def decorate(command: Command) -> Command:
        own = {x: p for x, p in signature(command).parameters.items() if p.kind != p.VAR_KEYWORD}
        offered = own | added | {"context": _SHARED["context"]}
        if "output" in own:
            del offered["output"]
            offered |= {x: _SHARED[x] for x in ("output", "out") if x not in offered}

        @wraps(command)
        def with_options(context: typer.Context, **given: Any) -> None:
            for name in added:
                if name != "world" and not _is_given(context, name):
                    del given[name]
            if "mapping" in given:
                given["mapping"] = pairs(given["mapping"], "--map")
            if "out" not in own and (out := given.pop("out", None)):
                given["output"] = TableFile(out, dict(given))
            command(**given, **({"context": context} if "context" in own else {}))

        # Typer reads a command's options from its signature.
        keywords = [each.replace(kind=each.KEYWORD_ONLY) for each in offered.values()]
        with_options.__signature__ = Signature(keywords)  # type: ignore[attr-defined]
        with_options.__annotations__ = {each.name: each.annotation for each in keywords}
        return with_options

    return decorate


class Group(typer.Typer):
    """A set of commands, with plain help: Rich's would double the time that `--help` takes."""

    def __init__(self, description: str) -> None:
        super().__init__(
            help=description,
            no_args_is_help=True,
            rich_markup_mode=None,
            pretty_exceptions_enable=False,
            add_completion=False,
        )

    def add(self, *options: str | Command, name: str | None = None) -> Callable[[Command], Command]:
        """A decorator that adds a command which `takes` these."""
        return lambda command: self.command(name)(takes(*options)(command))


def pairs(values: Sequence[str] | None, name: str) -> dict[str, str]:
    """The values of a repeatable KEY=VALUE option."""
    parts = [value.partition("=") for value in values or []]
    for key, equals, _ in parts:
        if not (key and equals):
            raise UsageError(f"{name} takes KEY=VALUE, not {key!r}.")
    return {key.strip(): value for key, _, value in parts}
