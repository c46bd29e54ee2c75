"""Damaged files end in rows or in an error of ours. `make fuzz` runs many more."""

import gzip
import io
import json
import os
import random
import zipfile
from contextlib import suppress

import networkx as nx
import pandas as pd
import pytest

from guildgraph.loaders.files.options import ReadOptions
from guildgraph.loaders.kinds import KINDS
from guildgraph.model.errors import GuildgraphError

ROUNDS = int(os.environ.get("GUILDGRAPH_FUZZ", 220))
ROWS = pd.DataFrame(
    {
        "time": ["2021-03-01 10:00", "13.03.2021 11:00", "1614592800"],
        "end": ["2021-03-01 11:00", "13.03.2021 12:00", "1614596400"],
        "player": ["ann", "Zoë", "7"],
        "source": [1, 2, 3],
        "target": [2, 3, 1],
        "count": [1, 2.5, 3],
        "zone": "Keep, upper",
        "guild": ["Owls", None, "Owls"],
        "match": "m1",
        "mode": "duel",
    }
)
NESTED = [
    row | {"target": [4, 5], "player": {"id": row["player"]}, "bag": [{"a": {"1": [True]}}, {}]}
    for row in ROWS.to_dict("records")
]
GRAPH = nx.Graph([("a", "b", {"weight": 2})])
SWEEP = 'Persistent_Storage = {\n\t"0, 10/05/06 00:00:58, 5,9,1, 7, Orc, Mage, Keep, , 0",\n}\n'


def workbook():
    ROWS.to_excel(file := io.BytesIO(), index=False)
    return file.getvalue()


SAMPLES = {
    "a.csv": lambda: ROWS.to_csv(index=False).encode(),
    "a.tsv.gz": lambda: gzip.compress(ROWS.to_csv(sep="\t").encode(), mtime=0),
    "edges.txt": lambda: b"# edges\n1 2 1614592800\n2 3 1614592860\n",
    "sweep.txt": SWEEP.encode,
    "a.jsonl": lambda: "\n".join(map(json.dumps, NESTED)).encode(),
    "a.json": lambda: json.dumps({"items": NESTED}, indent=1).encode(),
    "flat.json": lambda: ROWS.to_json(orient="records").encode(),
    "a.parquet": lambda: pd.DataFrame(NESTED).drop(columns="bag").to_parquet(compression=None),
    "a.xlsx": workbook,
    "a.gml": lambda: "\n".join(nx.generate_gml(GRAPH)).encode(),
    "a.graphml": lambda: "\n".join(nx.generate_graphml(GRAPH)).encode(),
}
PIECES = [
    *(bytes([byte]) for byte in b"\"',;\t\n\r #[]{}:\\.-0\x00\xff"),
    *(b"null", b"\\N", b"1e999", b"9" * 30, b"[]", b"{}", b'""', b"\\ud800", b"\\u0000", b"true"),
]
OPTIONS = [
    *[{}] * 4,
    {"timezone": "Europe/Berlin"},
    {"time_format": "%d.%m.%Y %H:%M"},
    {"encoding": "utf-16"},
    {"columns": ["source", "target", "time"]},
    {"mapping": {"time": "bag.a.1"}},
    {"sql": "FROM input"},
    {"mapping": {"player": "player.value"}},
    {"columns": "line", "sql": "SELECT line AS source, filename AS target FROM input"},
]


def damaged(data, rng):
    if data.startswith(b"PK") and rng.random() < 0.8:
        with (
            zipfile.ZipFile(io.BytesIO(data)) as old,
            zipfile.ZipFile(file := io.BytesIO(), "w") as new,
        ):
            for name in old.namelist():
                new.writestr(
                    name, damaged(old.read(name), rng) if "sheet1" in name else old.read(name)
                )
        return file.getvalue()
    for _ in range(rng.choice([1, 1, 2, 5])):
        start, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        piece = rng.choice([b"", rng.randbytes(1), data[other : other + 30], *PIECES])
        end = start + rng.choice([0, 1, 8, len(piece), len(piece), len(piece), len(data)])
        data = data[:start] + piece + data[end:]
    return data


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_gives_rows_or_a_clear_error(tmp_path, name):
    sample, path, read = SAMPLES[name](), tmp_path / name, 0
    for seed in range(ROUNDS // len(SAMPLES)):
        rng = random.Random(f"{name} {seed}")
        path.write_bytes(damaged(sample, rng) if seed else sample)
        options = ReadOptions(
            skip_bad_rows=rng.random() < 0.7,
            rejects=tmp_path / "bad.csv",
            **(rng.choice(OPTIONS) if seed else {}),
        )
        for kind in rng.sample(list(KINDS.values()), 2) if seed else KINDS.values():
            layout = rng.choice([None, *kind.layouts]) if seed else None
            with suppress(GuildgraphError), kind.read(path, options, layout) as trace:
                assert sum(len(rows) for _, rows in trace.days()) or not trace.rows_kept
                read += 1
    assert read, "even the undamaged sample was refused"
