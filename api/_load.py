"""Loading files, folders and frames into a world."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

import pandas as pd

from ..cypher import kept
from ..loaders.files.options import ReadOptions, Source
from ..loaders.kinds import Sources
from ..model.stance import Stance
from ._internal.loading import Loader


class Reading(TypedDict, total=False):
    """How to read files. Each key is described in docs/input.md under the flag of its name."""

    columns: Sequence[str] | None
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
    zones: Source | None = None,
    dry_run: bool = False,
    replace: bool = False,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Load who was in which zone when, and recover sessions, memberships and time online.

    `zones` replaces the world's zone table, for what is already loaded too. Like every loader,
    this returns one row that sums up the load or, in a dry run, one for each file. With
    `replace`, the rows take the place of those that earlier loads have for their period.
    """
    return _loader(world, kept.PRESENCE, replace, reading, zones=zones).load(sources, dry_run)


def load_sessions(
    sources: Sources,
    *,
    world: str = "default",
    stance: Stance | None = None,
    dry_run: bool = False,
    replace: bool = False,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Load groups that the game logged itself."""
    return _loader(world, kept.SESSIONS, replace, reading, stance=stance).load(sources, dry_run)


def load_interactions(
    sources: Sources,
    *,
    activity: str,
    world: str = "default",
    stance: Stance | None = None,
    dry_run: bool = False,
    replace: bool = False,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Load messages, trades or any other dealings between two players, or a graph without times."""
    stream = kept.interactions(activity)
    return _loader(world, stream, replace, reading, stance=stance).load(sources, dry_run)


def load_roster(
    sources: Sources,
    *,
    world: str = "default",
    layout: Literal["members", "changes", "groups"] = "members",
    dry_run: bool = False,
    replace: bool = False,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Load who is in which guild."""
    return _loader(world, kept.ROSTER, replace, reading, layout=layout).load(sources, dry_run)


def load_players(
    sources: Sources,
    *,
    world: str = "default",
    dry_run: bool = False,
    replace: bool = False,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """Load players' attributes, such as skills. Each column becomes a property."""
    return _loader(world, kept.PLAYERS, replace, reading).load(sources, dry_run)


def _loader(world: str, stream: kept.Stream, replace: bool, reading: Reading, **own: Any) -> Loader:
    return Loader(world, stream, ReadOptions(**reading), "period" if replace else "nothing", **own)
