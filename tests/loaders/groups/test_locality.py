"""A day's results depend only on the rows within `REACH` days, and on earlier groups."""

import numpy as np
import pandas as pd
import pytest

from guildgraph.loaders.groups.derive import REACH, derive
from guildgraph.loaders.session_log import derive_logged
from guildgraph.model.tables import SESSION_LOG, ending_in, table
from guildgraph.model.time import DAY, HOUR, Period
from support.traces import EVENING, ZONES, most_at_once, presence, results_of, sessions_of

DAYS = 8
FIRST_DAY = EVENING // DAY


def awkward_trace(random):
    """Zones that never empty, stays of days, outages, jitter and ever changing intervals."""
    sweeps, time = [], FIRST_DAY * DAY
    while time < (FIRST_DAY + DAYS) * DAY:
        interval = random.choice([240, 600, 630, 1800, HOUR, 4400])
        for _ in range(random.choice([1, 2, 10, 60])):
            sweeps.append((time, interval))
            time += interval
        time += random.choice([0, 0, 0, interval, 5 * HOUR])
    start, interval = np.array(sweeps).T
    spread = random.choice([0, 0.4, 1])
    places = np.array(["The Nexus", "the nexus", "Karazhan", "Nagrand", "offline"])
    rows = []
    for player in range(25):
        moves = np.cumsum(random.random(len(start)) < random.choice([0.002, 0.05, 0.3]))
        zone = random.choice(places, moves[-1] + 1)[moves]
        time = start + (random.random(len(start)) * spread * interval).astype(int)
        seen = (zone != "offline") & (random.random(len(start)) > 0.02)
        rows += [(at, f"p{player}", name) for at, name in zip(time[seen], zone[seen], strict=True)]
        rows += [(at, f"p{player}", "Gundrak") for at in random.choice(time, 3)]
    return presence(rows)


def within_reach(rows, time, day, random):
    near = rows[abs(time // DAY - day) <= REACH]
    return pd.concat([near, near.head(20)]).sample(frac=1, random_state=random)


@pytest.mark.parametrize("seed", range(8))
def test_presence(seed):
    random = np.random.default_rng(seed)
    rows = awkward_trace(random)
    whole = derive(rows, ZONES)
    assert whole.played.duplicated("run").any()
    for day in range(FIRST_DAY + 2, FIRST_DAY + DAYS - 2):
        earlier = ending_in(whole.by_times, Period(end=day * DAY))
        part = derive(
            within_reach(rows, rows["time"], day, random), ZONES[::-1], [earlier], day * DAY
        )
        assert sessions_of(part.by_times, day) == sessions_of(whole.by_times, day)
        assert results_of(part, day) == results_of(whole, day)
        assert all(results_of(whole, day))

    played = whole.played.sort_values(["player", "start"])
    assert not (played["start"] < played.groupby("player")["end"].shift()).any()
    assert played["session"].nunique() == played["run"].nunique()
    played = played[played["certainty"].isna()]
    limit = played.groupby("run")["zone"].first().map(ZONES.set_index("zone")["size"])
    assert (most_at_once(played) <= limit).all()
    assert whole.online["seconds"].between(1, DAY).all()


@pytest.mark.parametrize("seed", range(4))
def test_logged_sessions(seed):
    random, count = np.random.default_rng(seed), 150
    start = FIRST_DAY * DAY + random.integers(DAYS * 24, size=count) * HOUR
    columns = {
        "session": random.choice(["lobby", "1", "2", "3"], count, p=[0.7, 0.1, 0.1, 0.1]),
        "player": random.choice(list("abcdef"), count),
        "activity": random.choice(["raid", "party"], count, p=[0.8, 0.2]),
        "zone": random.choice(["Keep", "Cave"], count),
        "start": start,
        "end": start + random.choice([1, 1, 2, 6, 24], count) * HOUR,
    }
    rows = table(SESSION_LOG, columns)
    whole = derive_logged(rows)
    assert all(sessions_of(whole, day) for day in range(FIRST_DAY, FIRST_DAY + DAYS))
    for day in range(FIRST_DAY, FIRST_DAY + DAYS + 1):
        part = derive_logged(within_reach(rows, rows["end"] - 1, day, random))
        assert sessions_of(part, day) == sessions_of(whole, day)
