"""Loading from files, beside Neo4j merely creating the same graph from ready column lists.

The peer runs guildgraph's own creating statements, by element id and in the same batches, with
nothing to read, clean, recover, compare, keep or lock.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.cypher.database import Transaction
from guildgraph.cypher.statements import statement

from . import travian
from .timing import Work, compare
from .worlds import cypher, scratch_worlds, wowah

_NODES = ("players.ensure", "interactions.ensure_activity")
_RELATIONSHIPS = ("sessions.create", "interactions.create", "memberships.create")
_REFERENCES = ("player", "players")

Call = tuple[str, dict[str, Any], Any]


def run() -> pd.DataFrame:
    loads = {
        "2008-06-07": partial(gg.load_presence, wowah("2008-06-07")),
        "Travian messages": partial(
            gg.load_interactions, travian.folder("messages"), activity="messages"
        ),
    }
    tables = {name: _compare(load) for name, load in loads.items()}
    return pd.concat(tables, names=["input"]).reset_index(level="input")


def _compare(load: Callable[..., object]) -> pd.DataFrame:
    with scratch_worlds() as new_world:
        calls = _record(partial(load, world=new_world()))
        return compare(
            {
                "guildgraph": lambda: partial(load, world=new_world()),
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
