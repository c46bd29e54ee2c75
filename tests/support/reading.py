"""Read files through `loaders.kinds` and look at what comes out."""

from datetime import UTC, datetime

import pandas as pd

from guildgraph.loaders.files.options import ReadOptions
from guildgraph.loaders.kinds import KINDS

read_presence = KINDS["presence"].read
read_sessions = KINDS["sessions"].read
read_interactions = KINDS["interactions"].read
read_roster = KINDS["roster"].read
read_players = KINDS["players"].read


def utc(text):
    return int(datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp())


def write(folder, content, name="data.csv"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def load(reader, sources, layout=None, activity=None, no_guild=(), **options):
    """The trace and all its rows."""
    with reader(sources, ReadOptions(**options), layout, activity, no_guild) as trace:
        return trace, pd.concat([rows for _, rows in trace.days()], ignore_index=True)


def frame(reader, sources, layout=None, **options):
    return load(reader, sources, layout, **options)[1]


def records(rows, *columns):
    filled = [
        name for name in rows if name not in ("event", "side", "since") or rows[name].notna().any()
    ]
    return list(rows[list(columns or filled)].itertuples(index=False, name=None))
