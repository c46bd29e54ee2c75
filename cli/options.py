"""Single options that mean the same in every command."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..model.errors import UsageError


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def is_given(context: typer.Context, option: str) -> bool:
    source = context.get_parameter_source(option)
    return source is not None and source.name != "DEFAULT"


def project_world() -> str | None:
    """That of the project file in the current folder, if there is one."""
    if not Path("guildgraph.toml").exists():
        return None
    from ..api._update import find_project

    return find_project().world


def _or_the_projects(context: typer.Context, world: str) -> str:
    return world if is_given(context, "world") else project_world() or world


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
Worlds = Annotated[
    list[str] | None,
    typer.Option("--world", metavar="NAME", help="Repeat for several. [default: the project's]"),
]
AnyWorld = Annotated[
    str | None, typer.Option("--world", metavar="NAME", help="[default: the project's, or default]")
]
Output = Annotated[Format, typer.Option("--format", help="How to print the result.")]
Pseudonyms = Annotated[
    bool, typer.Option("--pseudonyms", help="Show players under names that only `reveal` undoes.")
]
OpenIt = Annotated[
    bool, typer.Option("--open/--no-open", help="At a terminal, open the address too.")
]
ReportFile = Annotated[
    Path, typer.Option(metavar="FILE", dir_okay=False, help="Where to put the report.")
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]
Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Run the tasks on this Dask cluster."),
]


def group(description: str) -> typer.Typer:
    """A set of commands, with plain help: Rich's would double the time that `--help` takes."""
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        add_completion=False,
    )


def pairs(values: Sequence[str] | None, flag: str) -> dict[str, str]:
    """The values of a repeatable KEY=VALUE option."""
    parts = [value.partition("=") for value in values or []]
    for key, equals, _ in parts:
        if not (key and equals):
            raise UsageError(f"{flag} takes KEY=VALUE, not {key!r}.")
    return {key.strip(): value for key, _, value in parts}
