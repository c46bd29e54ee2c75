"""Pulling a window and adding a day must not cost more as history grows."""

import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.cypher.database import Database, Transaction
from guildgraph.cypher.statements import statement
from support.samples import clique, presence

SCANS = ("AllNodesScan", "LabelScan", "LabelsScan", "TypeScan", "RelationshipsScan", "IndexScan")


def operators(plan):
    yield plan
    for child in plan.get("children", []):
        yield from operators(child)


def load_days(world, days):
    evenings = [
        visit
        for day in days
        for visit in (
            ("z", "Durotar", f"01-{day:02} 19:00", f"01-{day:02} 22:00", "G"),
            # A history of changes, in guilds and in communities.
            (
                "abc" if day % 2 else "abd",
                "Karazhan",
                f"01-{day:02} 20:00",
                f"01-{day:02} 21:00",
                "GH"[day % 2],
            ),
        )
    ]
    gg.load_presence(presence(*evenings), world=world)
    mail = [clique("abc" if day % 2 else "bcd", day) for day in days]
    gg.load_interactions(pd.concat(mail), activity="mail", world=world)
    gg.detect(world=world, window="1d", jobs=1)


def profile_one_more_day(world, history):
    """The plan that the server really ran, for every statement of a nightly load and detection."""
    load_days(world, range(1, history + 1))
    plans = []

    def profiled(runner, name, parameters):
        result = runner.run(f"PROFILE {statement(name)}", parameters)
        records = list(result)
        plans.append((name, result.consume().profile))
        return records

    def read(self, name, /, **parameters):
        with self.session(read_only=True) as session:
            return profiled(session, name, parameters)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Database, "read", read)
        patch.setattr(
            Transaction, "run", lambda self, name, /, **given: profiled(self._inner, name, given)
        )
        load_days(world, [history + 1])
    return plans


@pytest.mark.slow
def test_a_night_s_work_seeks_by_index_and_touches_no_more_with_more_history(world):
    hits = []
    for history in (19, 30):  # Groups are recovered with the two weeks before in view.
        plans = profile_one_more_day(f"{world}-{history}", history)
        steps = [(name, step) for name, plan in plans for step in operators(plan)]
        scans = {name for name, step in steps if any(s in step["operatorType"] for s in SCANS)}
        assert scans == {"store.format"}
        hits.append(pd.DataFrame([(n, s["dbHits"]) for n, s in steps]).groupby(0)[1].sum())
    short, long = hits
    assert {"sessions.played", "interactions.ties", "runs.open_stays"} <= set(short.index)
    assert long[long > short * 1.1 + 5].to_dict() == {}
