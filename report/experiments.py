"""The figures of Alvari et al., drawn from `evaluate`'s tables."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

_SCORES = {
    "accuracy": "Accuracy on hidden members",
    "nmi_with_seeds": "NMI, counting known members",
}
_AXES = {"known": "Known members a guild", "alpha": "Alpha: the network's share of the utility"}
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9")
_MARKERS = "osD^v"


def plot_experiment(table: pd.DataFrame) -> Figure:
    """Scores against alpha if that varies, and else against the number of known members.

    There is a row of panels for each use of skills. Bands span one standard deviation either way.
    """
    across = "alpha" if table["alpha"].nunique() > 1 else "known"
    apart = [name for name in ("known", "centrality") if name != across]
    apart = [name for name in apart if table[name].nunique() > 1] or apart[:1]
    panels = table.groupby("skills", dropna=False, sort=False)
    figure = _figure(rows=panels.ngroups)
    grid = figure.subplots(panels.ngroups, len(_SCORES), squeeze=False, sharey="col")
    for (skills, rows), row in zip(panels, grid, strict=True):
        for (score, title), axes in zip(_SCORES.items(), row, strict=True):
            for index, (values, line) in enumerate(rows.groupby(apart, sort=False)):
                label = ", ".join(f"{v} known" if not isinstance(v, str) else v for v in values)
                _draw(axes, line.sort_values(across), across, score, label, index)
            _style(axes, _AXES[across], title)
            if isinstance(skills, str):
                axes.set_title(f"Skill {skills}", loc="left")
            if across == "known":
                axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if across == "known":
        first = table[table["centrality"] == table["centrality"].iloc[0]]
        line = first.drop_duplicates("known").sort_values("known")
        label = f"contacts' commonest guild ({line['centrality'].iloc[0]})"
        grid[0, 0].plot(line["known"], line["baseline"], "--", color="0.4", label=label)
    figure.legend(
        *grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=5, frameon=False
    )
    return figure


def plot_network(table: pd.DataFrame) -> Figure:
    """The histogram of guild sizes, and the distribution of degrees on logarithmic axes."""
    sizes, degrees = (table[table["measure"] == name] for name in ("guild_size", "degree"))
    figure = _figure(rows=1)
    left, right = figure.subplots(1, 2)
    left.hist(sizes["value"], weights=sizes["count"], bins=30, color=_COLOURS[0], rwidth=0.9)
    _style(left, "Members", "Guilds")
    right.loglog(degrees["value"], degrees["count"], "o", color=_COLOURS[0], markersize=4)
    _style(right, "Contacts", "Players")
    return figure


def _figure(rows: int) -> Figure:
    return Figure(figsize=(10, 0.4 + 3.6 * rows), dpi=130, layout="constrained")


def _draw(axes: Axes, line: pd.DataFrame, across: str, score: str, label: str, index: int) -> None:
    look: dict[str, Any] = {"color": _COLOURS[index % len(_COLOURS)]}
    if score == "accuracy":
        # With nobody known there is no name to get right.
        line = line.assign(accuracy=line["accuracy"].where(line["known"] > 0))
    marker = _MARKERS[index % len(_MARKERS)]
    axes.plot(line[across], line[score], marker=marker, markersize=4, label=label, **look)
    if (spread := line.get(f"{score}_sd")) is not None:
        low, high = line[score] - spread, line[score] + spread
        axes.fill_between(line[across], low, high, alpha=0.15, linewidth=0, **look)


def _style(axes: Axes, across: str, up: str) -> None:
    axes.set(xlabel=across, ylabel=up, axisbelow=True)
    axes.grid(color="0.92")
    axes.spines[["top", "right"]].set_visible(False)
