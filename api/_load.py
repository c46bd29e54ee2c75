"""Loading files, folders and frames into a world."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

import pandas as pd

from ..engine.ingest.earlier_loads import Replacing
from ..engine.ingest.loading import Loader, NoGuild
from ..loaders.files.options import ReadOptions, Source, Sources
from ..model.errors import UsageError
from ..model.stance import Stance

DatedLayout = Literal["rows", "changes"]


class Reading(TypedDict, total=False):
    """How to read files. `guildgraph load presence --help` describes each key."""

    columns: str | Sequence[str] | None
    mapping: Mapping[str, str]
    encoding: str
    timezone: str
    time_format: str | None
    sql: str | None
    skip_bad_rows: bool
    rejects: Path | None


def load_presence(
    sources: Sources,
    *,
    world: str = "default",
    layout: DatedLayout = "rows",
    zones: Source | None = None,
    no_guild: NoGuild = None,
    dry_run: bool = False,
    replace: bool = False,
    add: bool = False,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Load who was in which zone when, and recover sessions, memberships and time online.

    A row is a sighting or a spell online or, with `layout="changes"`, a login or a logout.
    `zones` replaces the world's zone table, for what is already loaded too. Like every loader,
    this returns one row that sums up the load or, in a dry run, one for each file. With
    `replace`, the rows take the place of those that earlier loads have for their period. With
    `add`, they count beside those, though they look like their correction.
    """
    own = {"layout": layout, "zones": zones, "no_guild": no_guild}
    return _loader(world, "presence", replace, add, reading, own).load(sources, dry_run)


def load_sessions(
    sources: Sources,
    *,
    activity: str | None = None,
    world: str = "default",
    layout: DatedLayout = "rows",
    stance: Stance | None = None,
    dry_run: bool = False,
    replace: bool = False,
    add: bool = False,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Load groups that the game logged itself or, with `layout="changes"`, joins and leaves.

    `activity` names the activity of all rows, in place of any column.
    """
    own = {"layout": layout, "activity": activity, "stance": stance}
    return _loader(world, "sessions", replace, add, reading, own).load(sources, dry_run)


def load_interactions(
    sources: Sources,
    *,
    activity: str,
    world: str = "default",
    layout: DatedLayout = "rows",
    stance: Stance | None = None,
    dry_run: bool = False,
    replace: bool = False,
    add: bool = False,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Load messages, trades or any other dealings between two players, or a graph without times.

    With `layout="changes"`, a row adds or removes a lasting tie, such as a friendship.
    """
    own = {"layout": layout, "activity": activity, "stance": stance}
    return _loader(world, "interactions", replace, add, reading, own).load(sources, dry_run)


def load_roster(
    sources: Sources,
    *,
    world: str = "default",
    layout: Literal["members", "changes", "groups"] = "members",
    no_guild: NoGuild = None,
    dry_run: bool = False,
    replace: bool = False,
    add: bool = False,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Load who is in which guild: members, spells with a start and an end, or joins and leaves.

    Rows without a time take the date in their file's name, if it has one.
    """
    own = {"layout": layout, "no_guild": no_guild}
    return _loader(world, "roster", replace, add, reading, own).load(sources, dry_run)


def load_players(
    sources: Sources,
    *,
    world: str = "default",
    dry_run: bool = False,
    replace: bool = False,
    add: bool = False,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Load players' attributes, such as skills. Each column becomes a property."""
    return _loader(world, "players", replace, add, reading, {}).load(sources, dry_run)


def _loader(
    world: str, kind: str, replace: bool, add: bool, reading: Reading, own: dict[str, Any]
) -> Loader:
    if replace and add:
        raise UsageError("Give --replace or --add, not both.")
    replacing: Replacing = "period" if replace else "add" if add else "nothing"
    return Loader(world, kind, ReadOptions(**reading), replacing, **own)
