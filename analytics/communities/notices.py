"""What to tell the user about a detection's result."""

from collections.abc import Iterator

import pandas as pd

from .options import DetectionOptions
from .scale import Scale

NOT_DIVIDED = "Their ties show no groups inside, so they were left whole and not cut at random."

_COLLAPSE_SHARE = 0.5
_COLLAPSE_PLAYERS = 50


def notices(
    what: str, windows: pd.DataFrame, scale: Scale, options: DetectionOptions
) -> Iterator[str]:
    """`windows` has the shape `WINDOWS`, and `scale` is that of the last."""
    share, players = windows["largest_share"], windows["players"]
    if collapsed := ((share > _COLLAPSE_SHARE) & (players >= _COLLAPSE_PLAYERS)).sum():
        remedy = "a shorter --window" if options.method == "propagation" else "--method propagation"
        yield (
            f"Communities of {what} collapsed in {collapsed} window(s): one holds over half of the "
            f"players. Try {remedy}, or --max-size."
        )
    if capped := (~windows["converged"]).sum():
        yield f"Labels of {what} hit the cap on work in {capped} window(s)."
    if options.max_size and (large := ((share * players).round() > options.max_size).sum()):
        yield f"Communities of {what} pass --max-size in {large} window(s). {NOT_DIVIDED}"

    takes_resolution = options.method != "pang-chen"
    if scale == "coarse" and not options.max_size:
        yield (
            f"Communities of {what} look too coarse: most have clear groups inside, as a coalition "
            "has guilds. For those, give the game's guild or raid cap as --max-size"
            + (", or a higher --resolution." if takes_resolution else ".")
        )
    if scale == "fine":
        remedy = "a lower --resolution" if options.resolution else "--resolution 1"
        yield (
            f"Communities of {what} look too fine: many are arbitrary pieces of wider groups. "
            f"For those, try {'' if takes_resolution else '--method propagation with '}{remedy}."
        )
