"""The same data gives the same graph, however it is cut up, ordered or repeated."""

import numpy as np
import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.cypher import columns, kept, online, properties, sessions
from guildgraph.engine.reading import kept_rows
from support.graph import assert_same, snapshot
from support.samples import small_world

DETECT = {"window": "3d", "jobs": 1}
STEPS = ["load", "replace", "replace", "drop", "drop", "forget", "detect", "detect"]
SMALL_TRANSACTIONS = [
    (columns, "PAGE", 37),
    (kept, "PACK_BYTES", 8_000),
    (online, "_TOTALS", 7),
    (properties, "_VALUES", 20),
    (sessions, "_PAGE", 9),
]


def seeds(quick, slow):
    return [quick, *(pytest.param(seed, marks=pytest.mark.slow) for seed in slow)]


def load(world, kind, rows, **options):
    if kind == "presence":
        return gg.load_presence(rows, world=world, **options)
    return gg.load_interactions(rows, activity=kind, world=world, **options)


def traces():
    return {"presence": small_world().presence, "messages": small_world().messages}


@pytest.fixture(scope="module")
def whole(server, tmp_path_factory):
    world = str(tmp_path_factory.mktemp("whole"))
    for kind, rows in traces().items():
        load(world, kind, rows)
    gg.detect(world=world, **DETECT)
    return snapshot(world)


@pytest.mark.parametrize("seed", seeds(0, slow=[1, 2]))
def test_overlapping_pieces_in_any_order_with_detections_between(world, whole, seed):
    random = np.random.default_rng(seed)
    pieces = []
    for kind, rows in traces().items():
        # Cuts fall anywhere, so also in mid-raid and mid-sweep.
        cuts = [rows["time"].min(), *sorted(random.choice(rows["time"], 3)), rows["time"].max()]
        for first in range(4):
            last = min(first + random.integers(1, 3), 4)
            piece = rows[rows["time"].between(cuts[first], cuts[last])]
            pieces.append((kind, piece.sample(frac=1, random_state=seed)))

    for index in [*random.permutation(len(pieces)), 0]:
        load(world, *pieces[index])
        if random.random() < 0.4:
            gg.detect(world=world, **DETECT)
    gg.detect(world=world, **DETECT)

    assert_same(snapshot(world), whole)


@pytest.mark.slow
def test_one_file_a_night(world, whole):
    for day in range(1, 9):
        for kind, rows in traces().items():
            load(world, kind, rows[rows["time"].dt.day == day])
        gg.detect(world=world, **DETECT)
    assert_same(snapshot(world), whole)


def test_a_load_too_large_for_one_chunk(world, whole, monkeypatch):
    monkeypatch.setattr(kept_rows, "_CHUNK_ROWS", 1)
    for kind, rows in traces().items():
        load(world, kind, rows)
    gg.detect(world=world, **DETECT)
    assert_same(snapshot(world), whole)


def test_nameless_guilds_get_the_same_ids_in_any_order(world, tmp_path):
    days = ["1 2 3\n4 5\n", "4 5 6\n2 3\n1\n", "2 3 4 5 6\n7 8\n"]
    files = [tmp_path / f"guilds-2024-01-0{day}.txt" for day in (1, 2, 3)]
    for file, text in zip(files, days, strict=True):
        file.write_text(text)
    gg.load_roster(files, layout="groups", world=f"{world}-whole")
    for index in (2, 0, 1):
        gg.load_roster(files[index], layout="groups", world=world)
    assert_same(snapshot(world), snapshot(f"{world}-whole"))


@pytest.mark.parametrize("seed", seeds(1, slow=[0, 2, 3]))
def test_any_sequence_equals_a_fresh_load_of_what_remains(world, seed, monkeypatch):
    """Loads, replacements, drops and erasures, beside a plain account of what they leave."""
    random = np.random.default_rng(seed)
    if seed % 2:
        for module, name, value in SMALL_TRANSACTIONS:
            monkeypatch.setattr(module, name, value)
    loads, forgotten = {}, set()
    for step in ["load", "load", "load", *random.permutation(STEPS)]:
        if step == "drop":
            gg.drop_load(number := int(random.choice(list(loads))), world=world)
            del loads[number]
        elif step == "forget":
            forgotten |= set(random.choice(small_world().messages["source"], 2))
            gg.forget(forgotten, world=world)
        elif step == "detect":
            gg.detect(world=world, **DETECT)
        else:
            kind = "presence" if random.random() < 0.6 or not loads else "messages"
            rows = traces()[kind]
            start = rows["time"].min() + pd.Timedelta(hours=random.integers(0, 48))
            rows = rows[rows["time"].between(start, start + pd.Timedelta(hours=40))]
            rows = rows[rows.iloc[:, 1].isin(rows.iloc[:, 1].sample(30, random_state=random))]
            done = load(world, kind, rows, replace=step == "replace")
            loads[done.loc[0, "load"]] = (kind, rows, step == "replace")

    remaining = {}
    for kind, rows, replaces in loads.values():
        earlier = remaining.setdefault(kind, [])
        if replaces:
            period = rows["time"].min(), rows["time"].max()
            earlier[:] = [each[~each["time"].between(*period)] for each in earlier]
        earlier.append(rows)
    for kind, pieces in remaining.items():
        pieces = [each[~each.isin(forgotten).any(axis=1)] for each in pieces]
        load(f"{world}-fresh", kind, [each for each in pieces if len(each)])
    for name in (world, f"{world}-fresh"):
        gg.detect(world=name, **DETECT)
    assert_same(snapshot(world), snapshot(f"{world}-fresh"))
