"""Experiments, before and after, retention and alts, in memory and without Neo4j.

`python -m benchmarks.decisions [NAME]...` runs them alone.
"""

import sys
from functools import cache

import numpy as np
import pandas as pd

from guildgraph.analytics.chance.shuffles import shift_days
from guildgraph.analytics.decisions import experiments as design
from guildgraph.analytics.decisions import retention as staying
from guildgraph.analytics.decisions.alts import HANDOFF, find_alts
from guildgraph.analytics.decisions.compare import compare as compare_weeks
from guildgraph.analytics.decisions.compare import daily_metrics
from guildgraph.analytics.decisions.measures import Play
from guildgraph.analytics.guilds.active import ActiveDays
from guildgraph.analytics.network.encounters import Encounters
from guildgraph.analytics.network.network import Layer
from guildgraph.loaders.groups.online import all_spells, sighted_spells
from guildgraph.model.ties import Ties
from guildgraph.model.time import DAY, WEEK, Period

from . import travian
from .raids import read_trace

TESTS = 200
_DRAWS_A_DETECTION = 10


class _CachedPlay(Play):
    def __init__(self, active: ActiveDays, layers: list[Layer]) -> None:
        super().__init__(active, layers)
        for name in ("layers_in", "measures"):
            setattr(self, name, cache(getattr(self, name)))


def play_of(**activities: pd.DataFrame) -> Play:
    """From rows of `time`, `source` and `target`, in order of time."""
    rows = pd.concat(activities.values())
    ids = pd.Index(sorted({*rows["source"].unique(), *rows["target"].unique()}))
    seen = rows.assign(player=ids.get_indexer(rows["source"]), day=rows["time"] // DAY * DAY)
    seen = seen.groupby(["day", "player"])["time"].agg(first="min", last="max").reset_index()
    layers = []
    for name, own in activities.items():
        ends = (ids.get_indexer(own[end]) for end in ("source", "target"))
        met = Encounters(own["time"].to_numpy(), Ties.counted(*ends, np.ones(len(own))))
        layers.append(Layer(name, ids, [met], "interactions", name == "attacks"))
    return Play(ActiveDays(ids, seen.assign(source=0, hours=2**24 - 1)), layers)


def experiments() -> pd.DataFrame:
    """Arms from Travian's days 1 to 16, judged by the messages of days 17 to 23."""
    moment, results = travian.day_end(16), []
    before, after = Period(travian.day_end(0), moment), Period(moment, moment + WEEK)
    for names in (["messages"], travian.ACTIVITIES):
        play = play_of(**{name: travian.interactions(name) for name in names})
        play = _CachedPlay(play.active, play.layers)
        earlier, sent = design.earlier_activity(play, moment), play.measures(after)["sent_messages"]
        rows = []
        for seed in range(TESTS):
            if seed % _DRAWS_A_DETECTION == 0:
                clusters = design.clusters(play, before, seed)
            arms = design.assign(play, before, clusters, seed)
            treated = sent.index.isin(arms.query("arm == 'treatment'")["player"])
            outcomes = pd.DataFrame({"same": sent, "more": sent * (1 + treated / 2)})
            same, more = design.effects(arms, outcomes, earlier).itertuples()
            rows.append(
                {
                    "crossed": design.contact(play, arms, after)["crossed"][0],
                    "treated": (arms["arm"] == "treatment").mean(),
                    "false_alarms": same.low > 0 or same.high < 0,
                    "rise_found": more.low > 0,
                    "rise_covered": more.low < 0.5 < more.high,
                    "half_width": (same.high - same.low) / 2,
                }
            )
        found = pd.DataFrame(rows)
        results.append(
            {"loaded": " ".join(names), **found.mean(), "most_crossed": found["crossed"].max()}
            | {"half_width": found["half_width"].median()}
            | {"smallest_effect": design.smallest_effects(play, arms, moment)["sent_messages"]}
        )
    return pd.DataFrame(results)


def compare() -> pd.DataFrame:
    """Simulated series of ten metrics with three kinds of noise, and every day of Travian."""
    random, results = np.random.default_rng(0), []
    for noise in ("days", "weeks", "drift"):
        for weeks in (4, 12):
            calls = []
            for _ in range(TESTS):
                steps = random.normal(0, 0.03, (7 * weeks + 7, 10))
                slow = {"days": 0, "weeks": steps[::7].repeat(7, 0), "drift": steps.cumsum(0) / 3}
                logs = random.normal(0, 0.03, steps.shape) + slow[noise]
                daily = pd.DataFrame(np.exp(logs), range(-7 * weeks, 7))
                daily[daily.index % 7 > 4] *= 1.5
                ordinary = _changes(daily).any()
                daily.loc[0:, 0] *= 1.5
                calls.append((ordinary, _changes(daily)[0]))
            results.append((f"simulated, noise by {noise}", weeks, *np.mean(calls, axis=0)))
    play = play_of(**{name: travian.interactions(name) for name in travian.ACTIVITIES})
    whole = Period(travian.day_end(0), travian.day_end(travian.DAYS))
    daily = daily_metrics(play, whole, whole.start)
    calls = [_changes(daily.set_axis(daily.index - day)).any() for day in range(7, 20)]
    results.append(("Travian", 2, np.mean(calls), np.nan))
    return pd.DataFrame(results, columns=["data", "weeks_before", "false_alarms", "rise_found"])


def _changes(daily: pd.DataFrame) -> "pd.Series[bool]":
    return compare_weeks(daily)["verdict"].isin(["above ordinary", "below ordinary"])


def retention() -> pd.DataFrame:
    """Travian's players in invented segments, on the curves' seventh day.

    `confounded` goes by activity in the first week. In `planted`, segments are random, and a
    quarter of one segment stop after their first week.
    """
    rows = pd.concat(map(travian.interactions, travian.ACTIVITIES))
    play = play_of(**{name: travian.interactions(name) for name in travian.ACTIVITIES})
    period = Period(rows["time"].min(), rows["time"].max() + 1)
    followed, earlier = staying.follow(play, period)
    keen = earlier.filter(like="sent_").sum(axis=1).rank(pct=True)
    random, results = np.random.default_rng(0), []
    for case in ("confounded", "planted"):
        found = []
        for _ in range(TESTS // 10):
            inside = random.random(len(keen)) < (keen if case == "confounded" else 0.5)
            stops = inside & (random.random(len(keen)) < 0.25) & (case == "planted")
            cases = followed.assign(value=inside * 1, stayed=followed["stayed"].mask(stops, 0))
            lost = (stops & (followed["stayed"] >= 7))[inside & (followed["watched"] >= 7)]
            row = staying.retention(cases, earlier).query("segment == '1' and day == 7")
            found.append(row.assign(true=-lost.mean()))
        gaps = pd.concat(found)
        covered = gaps["true"].between(gaps["adjusted_low"], gaps["adjusted_high"]).mean()
        results.append(
            {"case": case, **gaps[["true", "gap", "adjusted_gap"]].mean(), "covered": covered}
        )
    return pd.DataFrame(results)


def alts() -> pd.DataFrame:
    """Pairs in WoWAH, the share of them in one guild, and pairs once days are shifted."""
    results = []
    for name in ("2008-04", "2008-06-07"):
        trace = read_trace(name)
        time = pd.to_datetime(trace["timestamp"]).dt.as_unit("s").astype("int64")
        rows = pd.DataFrame({"time": time, "player": trace["char"], "event": None})
        spells = all_spells([sighted_spells(rows)], rows[:0], HANDOFF)
        pairs = find_alts(spells)
        guilds = trace.groupby("char")["guild"].last().replace("", None)
        both = pairs[["player", "other"]].apply(lambda ids, of=guilds: ids.map(of)).dropna()
        shifted = [len(find_alts(shift_days(spells, np.random.default_rng(x)))) for x in range(3)]
        results.append((name, len(pairs), (both["player"] == both["other"]).mean(), max(shifted)))
    return pd.DataFrame(results, columns=["trace", "pairs", "in_one_guild", "most_if_shifted"])


if __name__ == "__main__":
    for each in sys.argv[1:] or ["experiments", "compare", "retention", "alts"]:
        print(globals()[each]().to_string(index=False, float_format="{:.3g}".format), flush=True)
