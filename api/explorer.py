"""What the explorer's pages show. It only reads, and is no part of the public interface."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import Any, TypeVar

import pandas as pd

from ..cypher import worlds
from ..cypher.adhoc import run_cypher
from ..cypher.local.server import LocalServer
from ..cypher.settings import from_environment
from ..cypher.statements import statement
from ..engine.background import Background
from ..engine.connection import connect
from ..engine.pseudonyms import IdMask, id_mask
from ..engine.reading.dataset import Dataset
from ..engine.reading.names import Directory
from ..engine.reading.profiles import Profiles, Tables
from ..engine.reading.world import World, reading
from ..engine.staleness import stamps, statuses
from ..model.errors import ServerDownError
from ..model.results import Statuses
from ..model.time import Period
from ..report.sections.forecast import Stored
from ._pages import overview, stored_forecasts

T = TypeVar("T")
Profile = tuple[Tables, Statuses]
_Stored = tuple[Tables, dict[str, Stored], Statuses]

_PATIENCE = 0.8
"""Seconds for which a world's page waits for what needs the whole world."""


class Explorer:
    def __init__(self, *, pseudonyms: bool = False) -> None:
        self.pseudonyms = pseudonyms
        self._names, self._stored, self._findings = Background(12), Background(8), Background(8)

    def start(self, world: str | None) -> str | None:
        """Start the local server if need be. Returns the world to open: this or the only one."""
        names = list(worlds.read_states(connect()))
        return names[0] if world is None and len(names) == 1 else world

    def warm_up(self, world: str) -> None:
        """Have the server plan the pages' queries, which takes longer than running them."""
        with _reading(world) as source:
            profiles = Profiles(source, Period(), IdMask())
            profiles.guild("", pictured=True)
            profiles.player("")

    def worlds(self) -> pd.DataFrame:
        _check_running()
        return run_cypher(connect(), statement("worlds.overview"), {}, write=False)

    def world(
        self, world: str, period: Period
    ) -> tuple[Period, _Stored | None, tuple[Tables, Period] | None]:
        """The period that has data, and what is stored and what is found, each once it is ready."""
        covered, stored, found = self.prepare(world, period)
        wait([stored, found], _PATIENCE)
        return covered, _if_ready(stored), _if_ready(found)

    def prepare(self, world: str, period: Period) -> tuple[Period, Future[Any], Future[Any]]:
        """Start on a world's page."""
        with _reading(world) as source:
            key, results = (source.version, period), stamps(source)
            return (
                Dataset(source, period).period,
                self._stored.result((key, results), self._later(world, _stored, period)),
                self._findings.result(key, self._later(world, _findings, period)),
            )

    def search(self, world: str, text: str) -> Tables:
        with _reading(world) as source:
            found = {
                kind: pd.DataFrame({kind: self._directory(source, kind).search(text)})
                for kind in ("guild", "player")
            }
            teams = self._profiles(source, Period()).table("teams")
        if number := re.fullmatch(r"(?i)(?:team\s*)?(\d{1,15})", text):
            wanted = teams["team"] == int(number[1])
        else:
            named = teams["guilds"].map(lambda guilds: "".join(guilds[:1])).astype(object)
            wanted = named.isin(found["guild"]["guild"]) | (teams["activity"] == text.lower())
        return found | {"team": teams[wanted | (text.lower() in ("team", "teams"))]}

    def guild(self, world: str, period: Period, name: str) -> tuple[Tables, Statuses, Period]:
        with _reading(world) as source:
            profiles = self._profiles(source, period)
            tables = profiles.guild(self._find(source, profiles, "guild", name), pictured=True)
            return tables, statuses(source), period.clip(source.extent)

    def player(self, world: str, period: Period, name: str) -> Profile:
        with _reading(world) as source:
            profiles = self._profiles(source, period)
            return profiles.player(self._find(source, profiles, "player", name)), statuses(source)

    def team(self, world: str, period: Period, team: int) -> Profile:
        with _reading(world) as source:
            return self._profiles(source, period).team(team), statuses(source)

    def community(self, world: str, period: Period, activity: str, community: int) -> Profile:
        with _reading(world) as source:
            return self._profiles(source, period).community(activity, community), statuses(source)

    def _profiles(self, world: World, period: Period) -> Profiles:
        return Profiles(world, period, self._mask(world))

    def _find(self, world: World, profiles: Profiles, kind: str, name: str) -> str:
        """With pseudonyms a real id finds nobody, or it would give its pseudonym away."""
        if not self.pseudonyms and profiles.exists(kind, name):
            return name
        return self._directory(world, kind).find(name)

    def _mask(self, world: World) -> IdMask:
        return self._names.result(world.version, lambda: id_mask(world, self.pseudonyms)).result()

    def _directory(self, world: World, kind: str) -> Directory:
        mask = self._mask(world)
        key = world.version, kind
        return self._names.result(key, lambda: Directory(world, kind, mask)).result()

    def _later(
        self, world: str, work: Callable[[World, Period, IdMask], T], period: Period
    ) -> Callable[[], T]:
        def read() -> T:
            with _reading(world) as source:
                result = work(source, period, self._mask(source))
                self._directory(source, "player")  # so that the first search need not wait
                return result

        return read


def _if_ready(future: Future[T]) -> T | None:
    return future.result() if future.done() and not future.cancelled() else None


@contextmanager
def _reading(world: str) -> Iterator[World]:
    _check_running()
    with reading(world) as source:
        yield source


def _check_running() -> None:
    """Any other call would start a server that the user has stopped."""
    if not (from_environment() or LocalServer.default().running()):
        raise ServerDownError("The local Neo4j is not running. Run `guildgraph db start`.")


def _stored(world: World, period: Period, mask: IdMask) -> _Stored:
    profiles = Profiles(world, period, mask)
    tables = {name: profiles.table(name) for name in ("guilds", "teams", "communities")}
    tables["sizes"] = profiles.table("worlds.sizes")
    activities = [(name, each.has_sessions) for name, each in world.activities.items()]
    tables["activities"] = pd.DataFrame(activities, columns=["activity", "has_sessions"])
    return tables, stored_forecasts(world, period, mask), statuses(world)


def _findings(world: World, period: Period, mask: IdMask) -> tuple[Tables, Period]:
    return overview(Dataset(world, period), mask)
