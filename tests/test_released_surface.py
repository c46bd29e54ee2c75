"""What a release offered stays. Names may be added, but none removed, renamed or reordered."""

import json
from pathlib import Path

import pytest

from support import surface
from support.surface import REQUIRED, UNKNOWN

RELEASES = [
    json.loads(path.read_text(encoding="utf-8"))
    for path in sorted(Path(__file__).with_name("released").glob("*.json"))
]


def breaks(released, present):
    for part, before in released.items():
        if part not in present:
            yield f"{part} is gone"
            continue
        now = present[part]
        for name, value in before.items():
            if name not in now:
                yield f"{part}: {name} is gone"
            elif value not in (now[name], REQUIRED, UNKNOWN) and now[name] != UNKNOWN:
                yield f"{part}: {name} was {value}, and is {now[name]}"
        for name, value in now.items():
            if value == REQUIRED and before.get(name) != REQUIRED:
                yield f"{part}: {name} is newly required"
        kept = [name for name in now if name in before]
        if part.endswith(" columns") and kept != [name for name in before if name in now]:
            yield f"{part} are in another order"


def assert_kept(section, present):
    assert RELEASES
    found = [text for release in RELEASES for text in breaks(release[section], present)]
    assert not found, "\n".join(found)


def test_commands_flags_and_python_names_stay():
    assert_kept("declared", surface.declared())


@pytest.mark.slow
def test_columns_queries_and_graph_names_stay(world, tmp_path, monkeypatch):
    # Listing the other tests' hundreds of worlds would take a minute.
    monkeypatch.setattr("guildgraph.cypher.worlds.read_states", lambda _: {world: "ready"})
    assert_kept("produced", surface.produced(world, tmp_path))


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ({"a": "1", "new": "2", "b": UNKNOWN}, []),
        ({"a": "1", "c": UNKNOWN}, ["x columns: b is gone"]),
        ({"a": "2", "b": UNKNOWN}, ["x columns: a was 1, and is 2"]),
        ({"a": "1", "b": UNKNOWN, "c": REQUIRED}, ["x columns: c is newly required"]),
        ({"b": UNKNOWN, "a": "1"}, ["x columns are in another order"]),
    ],
)
def test_only_additions_pass(now, expected):
    assert list(breaks({"x columns": {"a": "1", "b": UNKNOWN}}, {"x columns": now})) == expected
