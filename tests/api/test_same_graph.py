"""The same data gives the same graph, however it is cut up, ordered or repeated."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.cypher import columns, kept, online, properties, results, sessions
from guildgraph.cypher.database import connect
from guildgraph.cypher.jobs import world_job
from guildgraph.engine.ingest.sources import load_each, not_loaded
from guildgraph.engine.project import find_project
from guildgraph.engine.reading import kept_rows
from support.graph import assert_same, everything, snapshot
from support.samples import small_world

DETECT = {"window": "3d", "jobs": 1}
STEPS = [
    "load",
    "replace",
    "replace",
    "drop",
    "drop",
    "forget",
    "detect",
    "update",
    "update",
    "update",
]
PROJECT = """
world = "{}"
[[source]]
path = "trades.csv"
kind = "interactions"
activity = "trades"
[detect]
window = "3d"
"""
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


def annotate(world, rows):
    """Put notes of our own on these messages, as far as they exist, and on their senders."""
    cypher = """
    UNWIND $rows AS row
    MATCH (p:Player {world: $world, id: row.source})
          -[r:INTERACTED {activity: 'messages', at: row.time}]->({id: row.target})
    SET r.note = p.id, p.note = 'mine'
    """
    gg.query(cypher, {"rows": rows.to_dict("records")}, world=world, write=True)


def load_changed_files(folder):
    """The part of `update` that loads."""
    project = find_project(folder, None)
    assert not load_each(project.world, not_loaded(project.world, project.sources)[0])


def without_analyses(world):
    with world_job(connect(), world) as job:
        results.discard_results(job)
        results.erase_unfinished_results(job)
    return Counter({key: n for key, n in snapshot(world).items() if "TEAM" not in key[0]})


@pytest.mark.parametrize("seed", seeds(1, slow=[0, 2, 3]))
def test_any_sequence_equals_a_fresh_load_of_what_remains(world, seed, monkeypatch, tmp_path):
    """Loads, replacements, updates, drops and erasures, beside a plain account of them."""
    random = np.random.default_rng(seed)
    if seed % 2:
        for module, name, value in SMALL_TRANSACTIONS:
            monkeypatch.setattr(module, name, value)
    (tmp_path / "guildgraph.toml").write_text(PROJECT.format(world))
    messages = small_world().messages
    day = (messages["time"] - messages["time"].min()).dt.days
    load(world, "messages", noted := messages[day < 3])
    annotate(world, noted)
    loads, forgotten, nights = {}, set(), 0
    for step in ["load", "load", *random.permutation(STEPS)]:
        if step == "drop":
            gg.drop_load(number := int(random.choice(list(loads))), world=world)
            del loads[number]
        elif step == "forget":
            forgotten |= set(random.choice(messages["source"], 2))
            gg.forget(forgotten, world=world)
        elif step == "detect":
            gg.detect(world=world, **DETECT)
        elif step == "update":
            rolling = messages[day.between(nights - random.integers(2), nights + 1)]
            rolling.to_csv(tmp_path / "trades.csv", index=False)
            (load_changed_files if seed % 2 else gg.update)(tmp_path)
            nights += 1
        else:
            kind = "presence" if random.random() < 0.5 or not loads else "messages"
            rows = traces()[kind]
            start = rows["time"].min() + pd.Timedelta(hours=random.integers(0, 48))
            rows = rows[rows["time"].between(start, start + pd.Timedelta(hours=40))]
            rows = rows[rows.iloc[:, 1].isin(rows.iloc[:, 1].sample(30, random_state=random))]
            done = load(world, kind, rows, **{"replace" if step == "replace" else "add": True})
            loads[done.loc[0, "load"]] = (kind, rows, step == "replace")

    remaining = {"messages": [noted], "trades": [messages[day <= nights]]}
    for kind, rows, replaces in loads.values():
        earlier = remaining.setdefault(kind, [])
        if replaces:
            period = rows["time"].min(), rows["time"].max()
            earlier[:] = [each[~each["time"].between(*period)] for each in earlier]
        earlier.append(rows)
    for kind, pieces in remaining.items():
        pieces = [each[~each.isin(forgotten).any(axis=1)] for each in pieces]
        load(f"{world}-fresh", kind, [each for each in pieces if len(each)])
    annotate(f"{world}-fresh", noted)
    senders = "MATCH (p:Player {world: $world}) WHERE p.id IN $ids SET p.note = 'mine'"
    gg.query(senders, {"ids": noted["source"]}, world=f"{world}-fresh", write=True)
    for name in (world, f"{world}-fresh"):
        gg.detect(world=name, **DETECT)
    assert_same(without_analyses(world), without_analyses(f"{world}-fresh"))
    stored = everything(world)
    assert [player for player in forgotten if repr(str(player)) in stored] == []
