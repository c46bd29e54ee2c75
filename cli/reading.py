"""The options that say how to read files, which every command that loads shares."""

from pathlib import Path
from typing import Annotated, Any

import typer

from .option_sets import option_set
from .options import pairs

Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files, or folders of them.")]
Zones = Annotated[
    Path | None,
    typer.Option(
        "--zones",
        metavar="FILE",
        help="A table of zone, activity, size. [default: World of Warcraft]",
    ),
]
Reading = dict[str, Any]


def _reading(
    columns: Annotated[
        str | None,
        typer.Option(metavar="A,B,...", help="Of a file without a header; line gives whole lines."),
    ] = None,
    mapping: Annotated[
        list[str] | None,
        typer.Option(
            "--map",
            metavar="OURS=THEIRS",
            help="Name a column, as in player=toon or source=from.id.",
        ),
    ] = None,
    encoding: Annotated[str, typer.Option(metavar="NAME", help="Such as cp1252.")] = "utf-8",
    timezone: Annotated[
        str, typer.Option(metavar="NAME", help="Of times that name none, such as Asia/Taipei.")
    ] = "UTC",
    time_format: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="Such as '%d/%m/%Y %H:%M'.")
    ] = None,
    sql: Annotated[
        str | None,
        typer.Option(metavar="QUERY", help="Reshape the files first. They are the table input."),
    ] = None,
    skip_bad_rows: Annotated[
        bool, typer.Option("--skip-bad-rows", help="Load the good rows and save the others.")
    ] = False,
    rejects: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to save the skipped rows.")
    ] = None,
) -> Reading:
    return {
        "columns": columns,
        "mapping": pairs(mapping, "--map"),
        "encoding": encoding,
        "timezone": timezone,
        "time_format": time_format,
        "sql": sql,
        "skip_bad_rows": skip_bad_rows,
        "rejects": rejects,
    }


reads_files = option_set("reading", _reading)
