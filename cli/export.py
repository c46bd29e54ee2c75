"""`guildgraph export` and `guildgraph report`."""

from pathlib import Path
from typing import Any

from .. import api
from .options import CORE, PERIOD, Group, flag, option, report_file, takes
from .output import Format, say, show

app = Group("Take results to other tools.")


@app.add(PERIOD, "pseudonyms")
def communities(output: Format, **options: Any) -> None:
    """Print each player's community in every window of the latest detection.

    Example: guildgraph export communities --activity raid --format csv > raids.csv
    """
    show(api.communities(**options), output)


@app.add(PERIOD, "pseudonyms")
def players(
    output: Format,
    every: str | None = option(
        "--every LENGTH", "Days in a period, such as 7d. [default: one period]"
    ),
    dictionary: bool = flag("--dictionary", "Print each column's unit and meaning instead."),
    **options: Any,
) -> None:
    """Print a row for each player and period: play, contacts, guild, team, community, attributes.

    Example: guildgraph export players --every 7d --out weeks.parquet
    """
    show(api.players(every=every, dictionary=dictionary, **options), output)


@app.add(PERIOD, CORE, "pseudonyms")
def graph(
    out: Path = option("--out FILE", "A .graphml or .gexf file.", ..., dir_okay=False),
    **options: Any,
) -> None:
    """Write a period's network, with guilds and communities, for Gephi.

    Example: guildgraph export graph --activity raid --out raids.gexf
    """
    say(f"Wrote {api.export_graph(out, **options)}")


@takes("world start end seed pseudonyms")
def report(out: Path = report_file("report.html"), **options: Any) -> None:
    """Write findings, pictures and tables as one HTML file that works offline.

    Example: guildgraph report --out april.html --from 2008-04-01 --to 2008-05-01
    """
    say(f"Wrote {api.report(out, **options)}")
