"""Loading from files, beside Neo4j merely creating the same graph from ready column lists.

The peer runs guildgraph's own creating statements, by element id and in the same batches, with
nothing to read, clean, recover, compare, keep or lock.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any
from uuid import uuid4

import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.cypher.database import Transaction
from guildgraph.cypher.statements import statement

from . import travian
from .first_release import FirstRelease, first_release
from .timing import Work, compare
from .worlds import cypher, scratch_worlds, wowah

_NODES = ("players.ensure", "interactions.ensure_activity")
_RELATIONSHIPS = ("sessions.create", "interactions.create", "memberships.create")
_REFERENCES = ("player", "source", "target")

Call = tuple[str, dict[str, Any], Any]


def run() -> pd.DataFrame:
    messages = str(travian.folder("messages"))
    calls = {
        "2008-06-07": f"gg.load_presence({str(wowah('2008-06-07'))!r}",
        "Travian messages": f"gg.load_interactions({messages!r}, activity='messages'",
    }
    with first_release() as release:
        tables = {name: _compare(call, release) for name, call in calls.items()}
    return pd.concat(tables, names=["input"]).reset_index(level="input")


def _compare(call: str, release: FirstRelease) -> pd.DataFrame:
    """`call` lacks its world and its closing bracket, so that both releases can run it."""

    def load(world: str) -> None:
        exec(f"{call}, world={world!r})", {"gg": gg})

    with scratch_worlds() as new_world:
        calls = _record(partial(load, new_world()))
        return compare(
            {
                "guildgraph": lambda: partial(load, new_world()),
                "first release": lambda: partial(release.run, f"{call}, world={uuid4().hex!r})"),
                "bare creation": lambda: partial(_create, calls, new_world(), threads=1),
                "bare creation, 2 threads": lambda: partial(_create, calls, new_world(), threads=2),
            },
            repeats=3,
        )


def _record(load: Work) -> list[Call]:
    """The statements by which a load creates players, guilds, sessions and relationships."""
    calls, original = [], Transaction.run

    def recording(self: Transaction, name: str, /, **parameters: Any) -> Any:
        result = original(self, name, **parameters)
        if name in _NODES + _RELATIONSHIPS:
            calls.append((name, parameters, result))
        return result

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Transaction, "run", recording)
        load()
    return calls


def _create(calls: list[Call], world: str, threads: int) -> None:
    nodes: dict[str, str] = {}
    for name, parameters, recorded in calls:
        if name in _NODES:
            created = cypher(statement(name), **parameters | {"world": world})
            if name == "players.ensure":
                nodes.update(zip(recorded[0]["node"], created[0]["node"], strict=True))

    def relate(call: Call) -> None:
        name, parameters, _ = call
        ends = {
            key: [nodes[n] for n in parameters[key]] for key in _REFERENCES if key in parameters
        }
        cypher(statement(name), **parameters | ends | {"world": world})

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(relate, [call for call in calls if call[0] in _RELATIONSHIPS]))
