"""`guildgraph db`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from .. import api
from .options import OPEN_IT, YES, Group, flag
from .output import Format, say, show
from .status import confirm, notice, open_in_browser

app = Group("Manage the local Neo4j.")

File = Annotated[Path, typer.Argument(metavar="FILE")]


@app.add()
def start(output: Format) -> None:
    """Start the local server. Any command that needs it does so too."""
    show(api.db_start(), output)


@app.command()
def stop() -> None:
    """Stop the local server. Its data is kept."""
    notice("Stopped the local Neo4j." if api.db_stop() else "The local Neo4j is not running.")
    if os.environ.get("NEO4J_URI"):
        notice("The server that NEO4J_URI names is yours, and was left alone.")


@app.add()
def status(output: Format) -> None:
    """Show which server is used, whether it is running, and how to reach it."""
    show(api.db_status(), output)


@app.command()
def browser(open_it: bool = OPEN_IT) -> None:
    """Print the address of Neo4j Browser, with a styled graph and a guide to the named queries."""
    address = api.db_browser()
    say(address)
    notice(f"Log in as neo4j, with the password in {api.db_status()['password_file'].iloc[0]}")
    if open_it:
        open_in_browser(address)


@app.command()
def backup(file: File, overwrite: bool = flag("--overwrite", "Replace FILE.")) -> None:
    """Write every world to one file. The server pauses meanwhile.

    Example: guildgraph db backup monday.dump
    """
    api.db_backup(file, overwrite=overwrite)
    notice(f"Backed up to {file}.")


@app.command()
def restore(file: File, yes: bool = YES) -> None:
    """Replace every world with those of a backup.

    Example: guildgraph db restore monday.dump
    """
    if not yes:
        confirm(f"Replace every world in the local database with {file}")
    api.db_restore(file)
    notice(f"Restored {file}.")
