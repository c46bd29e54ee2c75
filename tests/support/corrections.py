"""Loads that overlap, and how to see what became of them."""

import logging
from contextlib import contextmanager

import pytest

import guildgraph.api as gg
from support.graph import rows, snapshot
from support.samples import frame, presence

COUNTS = "MATCH (a {world: $world})-[r:INTERACTED]->(b) RETURN r.at, r.count ORDER BY r.at"
EVENING = presence(("abc", "Karazhan", "01-05 20:00", "01-05 21:00", "Larks"))


def messages(*dated_counts):
    dated = [(f"2024-01-{time}", "a", "b", count) for time, count in dated_counts]
    return frame("time source target count", *dated)


def warnings(caplog):
    found = [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]
    caplog.clear()
    return " ".join(found)


def counts(world):
    return [count for _, count in rows(world, COUNTS)]


@contextmanager
def refused(world, cause):
    before = snapshot(world), len(gg.loads(world=world))
    with pytest.raises(gg.InputError, match=f"{cause}.*--replace.*--add"):
        yield
    assert (snapshot(world), len(gg.loads(world=world))) == before


def hourly(*counts):
    """A row for each hour from 10:00 that has a count."""
    return messages(*((f"01 {10 + hour}:00", n) for hour, n in enumerate(counts) if n))
