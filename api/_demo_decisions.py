"""The demo's questions of a studio, beside what was planted."""

from collections.abc import Iterator
from contextlib import suppress

from ..engine.analyses.decisions import ALTS, COMPARE, RETENTION, CompareOptions
from ..engine.analyses.experiments import AssignOptions, assign, measurement
from ..engine.options import OfActivities
from ..engine.reading.dataset import Dataset
from ..engine.runner import read_result, run
from ..loaders.simulate.decisions import StudioWorld
from ..model.errors import NoDataError
from ..model.time import Period
from ..model.words import percent


def decisions(planted: StudioWorld, data: Dataset, seed: int) -> Iterator[str]:
    """A sentence for each question that the world is large enough for. It stores what it asks."""
    if len(planted.alts) and (alts := read_result(data.world, ALTS)):
        yield (
            f"`analyze alts` found {len(alts['alts'].merge(planted.alts))} of the "
            f"{len(planted.alts)} planted alts, among {len(alts['alts'])} leads."
        )
    if stayed := read_result(data.world, RETENTION):
        for row in stayed["retention"].query("segment == 'old'").dropna().tail(1).itertuples():
            yield (
                "Quitting was planted on old devices. `analyze retention --by device` finds a gap "
                f"of {row.gap:+.0%}, and of {row.adjusted_gap:+.0%} at like earlier activity."
            )
    with suppress(NoDataError):
        found = run(COMPARE, data, CompareOptions(at=planted.patch), store=True)["compare"]
        for row in found.query("metric == 'sent_trades'").itertuples():
            yield (
                "A patch was planted that raises trade. `analyze compare` finds a change of "
                f"{row.change:+.0%} in trades, and says: {row.verdict}."
            )
    with suppress(NoDataError):
        before = Dataset(data.world, Period(end=int(planted.patch.timestamp())))
        arms = assign(before, "gifts", AssignOptions(seed=seed)).arms
        run(measurement("gifts"), data, OfActivities(), store=True)
        spent = measurement("gifts", planted.spending(arms).set_index("player"))
        effect, low, high = run(spent, data, OfActivities(), store=False)["effects"].iloc[0, 1:4]
        yield (
            f"Spending was raised by {percent(planted.SPENDING_RISE)} in one arm. `experiment "
            f"measure` finds {percent(effect)}, from {percent(low)} to {percent(high)}."
        )
