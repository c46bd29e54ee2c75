"""What the guild game is played on: a world's ties, roster and skills, as arrays."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...analytics.compiled import Int32s
from ...analytics.game.graphs import degrees
from ...analytics.game.kernel import NONE, Floats
from ...analytics.game.layers import Layer, cut, is_hostile, union
from ...cypher.worlds import Activity
from ...model.errors import NoDataError, UsageError
from ...model.time import FOREVER, Period, iso
from .world import World

log = logging.getLogger("guildgraph")

Activities = str | Sequence[str] | Mapping[str, float | None] | None
"""Names, or names with weights. Without any weight, they are learned."""


@dataclass(frozen=True)
class Evidence:
    """`roster` holds, for each of `players`, a place in `guilds` or `NONE`."""

    players: "pd.Index[str]"
    guilds: "pd.Index[str]"
    roster: Int32s
    layers: list[Layer]

    @classmethod
    def read(
        cls,
        world: World,
        activities: Activities,
        period: Period,
        min_messages: float,
        guilded_only: bool = False,
    ) -> "Evidence":
        if not 0 <= min_messages < math.inf:
            raise UsageError(f"--min-messages must be 0 or more, not {min_messages}.")
        chosen = _choose(world, activities)
        roster, guilds = pd.factorize(_roster(world, period).reindex(world.players), sort=True)
        dated = [world.dated_ties(activity, period) for activity in chosen]
        if guilded_only:
            kept = [(roster[t.source] != NONE) & (roster[t.target] != NONE) for _, t in dated]
            dated = [(times[k], ties[k]) for (times, ties), k in zip(dated, kept, strict=True)]
        layers = [
            Layer.of(
                activity.name,
                slices,
                len(world.players),
                timed=activity.has_sessions,
                weight=weight,
                minimum=0 if activity.has_sessions else min_messages,
            )
            for (activity, weight), slices in zip(chosen.items(), cut(dated), strict=True)
        ]
        tied = [layer for layer in layers if layer.total.nnz]
        if not tied:
            advice = "Lower --min-messages" if min_messages > 1 else "Change --from and --to"
            raise NoDataError(
                f"World {world.name!r} has no ties in {', '.join(a.name for a in chosen)} from "
                f"{period}. {advice}; its data runs from {world.extent}."
            )
        return cls(world.players, guilds, roster.astype(np.int32), tied)

    def names(self, guilds: Int32s) -> "pd.Index[str]":
        """The guilds' ids, with `NONE` missing."""
        return self.guilds.take(guilds, allow_fill=True, fill_value=np.nan)

    def skills(self, world: World, attributes: str | Sequence[str] | None) -> Floats:
        """A row of the named attributes for each player, or else of all numeric ones."""
        loaded = world.attributes().select_dtypes("number").astype("float64")
        loaded = loaded.replace([np.inf, -np.inf], np.nan).dropna(axis="columns", how="all")
        if loaded.columns.empty:
            raise NoDataError(
                f"World {world.name!r} has no skills. Load numeric attributes with "
                "`guildgraph load players` first."
            )
        names = [attributes] if isinstance(attributes, str) else attributes or loaded.columns
        for name in names:
            if name not in loaded:
                raise NoDataError(
                    f"World {world.name!r} has no numeric attribute {name!r}. "
                    f"--attribute may be: {', '.join(loaded.columns)}."
                )
        levels: Floats = loaded[sorted(set(names))].reindex(self.players).to_numpy()
        missing = np.isnan(levels[degrees(union(self.layers)) > 0])
        if none := int(missing.all(axis=1).sum()):
            log.warning("%d player(s) have no skills, and are placed by their ties alone.", none)
        if some := int(missing.any(axis=1).sum()) - none:
            log.warning("%d player(s) lack some skills, and count as average in those.", some)
        return levels


def check_skill_options(skills: object, alpha: object, attributes: object) -> None:
    if not skills and (alpha not in (None, 1) or attributes):
        raise UsageError("--alpha and --attribute need --skills diversity or --skills homophily.")


def _choose(world: World, activities: Activities) -> dict[Activity, float | None]:
    weights = activities if isinstance(activities, Mapping) else {}
    for name, weight in weights.items():
        if weight is not None and not (weight == 0 or 1e-6 <= weight <= 1e6):
            raise UsageError(
                f"The weight of --activity {name} must be 0 or from 1e-6 to 1e6, not {weight}."
            )
    chosen = world.choose(list(activities) if isinstance(activities, Mapping) else activities)
    if not activities:
        hostile = ", ".join(activity.name for activity in chosen if is_hostile(activity.name))
        chosen = [activity for activity in chosen if not is_hostile(activity.name)]
        if not chosen:
            raise NoDataError(
                f"World {world.name!r} has only hostile activities: {hostile}. "
                "Load a friendly one, or name one with --activity to count it as friendship."
            )
        if hostile:
            log.info("Left out as hostile: %s. Name it with --activity to count it.", hostile)
    weighted = {each: weights.get(each.name) for each in sorted(chosen, key=lambda a: a.name)}
    if all(weight == 0 for weight in weighted.values()):
        raise UsageError("At least one --activity needs a weight above 0.")
    given = any(weight is not None for weight in weighted.values())
    return {each: w or (1.0 if given else None) for each, w in weighted.items() if w != 0}


def _roster(world: World, period: Period) -> "pd.Series[str]":
    roster = world.guilds_before(period.end)
    if roster.empty:
        moment = "" if period.end == FOREVER else f" at {iso(period.end)}"
        raise NoDataError(
            f"No player of world {world.name!r} has a guild{moment}. Load at least one member of "
            "each guild with `guildgraph load roster`, or find unnamed groups with "
            "`guildgraph detect --method game`."
        )
    return roster
