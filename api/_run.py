"""The whole job in one call: load, detect and report."""

import os
from dataclasses import replace
from typing import Unpack

import pandas as pd

from ..analytics.communities.options import DetectionOptions
from ..engine.ingest.loading import Loader, NoGuild
from ..engine.precompile import compiling_ahead
from ..loaders.files.header import LEFT_OUT
from ..loaders.files.options import ReadOptions, Source
from ..loaders.kinds import Sources
from ..loaders.kinds.proposals import Proposal, propose
from ..model.errors import UsageError
from ..model.stance import Stance
from ..model.time import Duration, Moment, Period
from ._detect import detect, window_lengths
from ._load import Reading
from ._report import report

_KINDS = ("presence", "sessions", "interactions")


def run(
    sources: Sources,
    *,
    world: str = "default",
    out: str | os.PathLike[str] = "report.html",
    kind: str | None = None,
    activity: str | None = None,
    layout: str | None = None,
    zones: Source | None = None,
    no_guild: NoGuild = None,
    stance: Stance | None = None,
    window: Duration = "7d",
    step: Duration | None = None,
    method: str = "propagation",
    resolution: float | None = None,
    max_size: int | None = None,
    start: Moment | None = None,
    end: Moment | None = None,
    seed: int = 0,
    pseudonyms: bool = False,
    **reading: Unpack[Reading],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Load presence, sessions or interactions, detect communities and write the report to `out`.

    The columns tell the `kind` and `layout`, and the file's name an `activity` that no column
    gives. Returns the summaries of the load and of the detection.
    """
    # A mistyped option should not have to wait for the load.
    window_lengths(window, step)
    DetectionOptions(method, seed, resolution, max_size)
    Period.parse(start, end)
    options = ReadOptions(**reading)
    if kind not in (None, *_KINDS):
        raise UsageError(f"--kind must be one of {', '.join(_KINDS)}, not {kind!r}.")
    asked = Proposal(kind or ("presence" if zones is not None else ""), layout, activity)
    how = _choose(sources, options, asked)
    loader = Loader(
        world, how.kind, options, "nothing", how.layout, how.activity, no_guild, zones, stance
    )
    with compiling_ahead(method, prediction=True):
        loaded = loader.load(sources, dry_run=False)
        found = detect(
            world=world,
            window=window,
            step=step,
            method=method,
            resolution=resolution,
            max_size=max_size,
            start=start,
            end=end,
            seed=seed,
        )
    report(out, world=world, start=start, end=end, seed=seed, pseudonyms=pseudonyms)
    return loaded, found


def _choose(sources: Sources, options: ReadOptions, asked: Proposal) -> Proposal:
    """The best fit to what was asked that guesses no column. If none fits, the load says why."""
    fits = [
        each
        for each in propose(sources, options, asked.activity)
        if each.kind in _KINDS
        and asked.kind in ("", each.kind)
        and asked.layout in (None, each.layout or "rows")
        and asked.activity in (None, each.activity)
        and options.mapping.keys() <= {*each.used, *_left_out(options)}
        and not each.guessed
    ]
    if not fits:
        return replace(asked, kind=asked.kind or ("interactions" if asked.activity else "presence"))
    # Presence may name an instance or a group too, but it has no sides.
    presence = [each for each in fits if each.kind == "presence" and "zone" in each.used]
    sightings = presence and not presence[0].layout and "side" not in fits[0].used
    return presence[0] if sightings else fits[0]


def _left_out(options: ReadOptions) -> list[str]:
    return [ours for ours, theirs in options.mapping.items() if theirs == LEFT_OUT]
