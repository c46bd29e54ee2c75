"""What the explorer's pages show. It only reads, and is no part of the public interface."""

import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TypeVar

import pandas as pd

from ..cypher import worlds
from ..cypher.adhoc import run_cypher
from ..cypher.local.server import LocalServer
from ..cypher.settings import from_environment
from ..cypher.statements import statement
from ..engine.analyses import ANALYSES, analyses_of
from ..engine.background import Background
from ..engine.connection import connect
from ..engine.pseudonyms import IdMask, id_mask
from ..engine.reading.dataset import Dataset
from ..engine.reading.names import Directory
from ..engine.reading.profiles import Profiles, Tables, page_roles
from ..engine.reading.weeks import steps
from ..engine.reading.world import World, reading
from ..engine.staleness import COMMUNITIES, communities_status, stamps, statuses
from ..model.errors import NoDataError, ServerDownError
from ..model.names import folded
from ..model.results import Status
from ..model.time import Period
from ..report.answers import NAMING, Answer
from ..report.explorer.page import PageData
from ._pages import answer, has_inferred_groups, is_worked_out, page_statuses

T = TypeVar("T")

_UNSTORED = ("features", "communities")
_WAIT_SECONDS = 1.0
"""Seconds for which a page waits for what needs the whole world."""


class Explorer:
    def __init__(self, *, pseudonyms: bool = False) -> None:
        self.pseudonyms = pseudonyms
        self._worlds, self._names, self._lists = Background(4), Background(12), Background(8)
        # What is stored must not wait behind what is worked out for another period.
        self._stored, self._computed = (Background(3 * len(ANALYSES)) for _ in range(2))

    def start(self, world: str | None) -> str | None:
        """Start the local server if need be. Returns the world to open: this or the only one."""
        names = list(worlds.read_states(connect()))
        return names[0] if world is None and len(names) == 1 else world

    def warm_up(self, world: str) -> None:
        """Have the server plan the pages' queries, which takes longer than running them."""
        with self._reading(world) as source:
            profiles = Profiles(source, Period(), IdMask())
            profiles.guild_page("")
            profiles.player_page("")
            self._directory(source, "player")

    def worlds(self) -> pd.DataFrame:
        _check_running()
        return run_cypher(connect(), statement("worlds.overview"), {}, write=False)

    def world(self, world: str, period: Period) -> PageData:
        with self._reading(world) as source:
            key = source.version, stamps(source), period
            profiles, deadline = self._profiles(source, period), time.monotonic() + _WAIT_SECONDS
            sizes = self._names.result(key, partial(profiles.table, "worlds.sizes"))
            read = self._read(source, period, "world", lambda: {"sizes": sizes.result()})
            # These take longest in a large world, and the first screen needs neither.
            lists = self._lists.result(key, partial(_checked, source, partial(_lists, profiles)))
        wait([lists], deadline - time.monotonic())
        return replace(read, tables={**read.tables, **(_if_ready(lists) or {})})

    def search(self, world: str, text: str) -> Tables:
        with self._reading(world) as source:
            found = {
                kind: pd.DataFrame({kind: self._directory(source, kind).search(text)})
                for kind in ("guild", "player")
            }
            result = self._teams(source, Period()).result
        if not result:
            return found
        teams, sought = result["teams"], folded(text)
        if number := re.fullmatch(r"(?:team\s*)?(\d{1,15})", sought):
            wanted = teams["team"] == int(number[1])
        else:
            guild = teams["guilds"].map(lambda guilds: "".join(guilds[:1])).astype(object)
            named = teams["team_name"].fillna("").map(lambda name: sought in folded(name))
            wanted = guild.isin(found["guild"]["guild"]) | (teams["activity"] == sought)
            wanted |= named.astype(bool)
        shown = ["team", "team_name", "activity", "line_up", "guilds", "sessions"]
        return found | {"team": teams.loc[wanted | (sought in ("team", "teams")), shown]}

    def profile(self, world: str, period: Period, kind: str, name: str) -> PageData:
        """Of a guild or a player."""
        with self._reading(world) as source:
            profiles = self._profiles(source, period)
            # With pseudonyms a real id finds nobody, or it would give its pseudonym away.
            if self.pseudonyms or not profiles.exists(kind, name):
                name = self._directory(source, kind).find(name)
            read = profiles.guild_page if kind == "guild" else profiles.player_page
            return self._read(source, period, kind, partial(read, name))

    def team(self, world: str, period: Period, team: int) -> PageData:
        def read() -> Tables:
            result = self._teams(source, period).about("team", team).result
            if not result or result["teams"].empty:
                raise NoDataError(f"World {world!r} has no team {team} in this period.")
            members, activity = result["members"], result["teams"]["activity"].iloc[0]
            ids = members["player"].tolist()
            ids = list(map(self._directory(source, "player").find, ids)) if self.pseudonyms else ids
            tables = self._profiles(source, period).team_page(ids, activity)
            members = members.merge(tables["groups"][["player", "guild"]], how="left")
            members = members.sort_values("sessions", ascending=False, kind="stable")
            return tables | {"summary": result["teams"], "members": members}

        with self._reading(world) as source:
            return self._read(source, period, "team", read)

    def community(self, world: str, period: Period, activity: str, community: int) -> PageData:
        with self._reading(world) as source:
            read = partial(self._profiles(source, period).community, activity, community)
            return self._read(source, period, "community", read)

    @contextmanager
    def _reading(self, name: str) -> Iterator[World]:
        """What a world has read of itself is kept for as long as nothing changes."""
        _check_running()
        with reading(name) as world:
            key = world.database, world.version, stamps(world)
            yield self._worlds.result(key, lambda: world).result()

    def _read(self, world: World, period: Period, kind: str, own: Callable[[], Tables]) -> PageData:
        """A page's `own` tables, and those of its results that are ready in time."""
        weeks, stored = steps(world, period), page_statuses(world, period)
        results = [name for name in stored if kind == "world" or _can_name(name, kind)]
        futures = self._answers(world, period, [stored[name] for name in results])
        tables = own()
        wait(futures.values(), _WAIT_SECONDS)
        answers = {x: _if_ready(futures[x]) or Answer(stored[x], pending=True) for x in results}
        return PageData(
            tables,
            page_roles(),
            answers | {COMMUNITIES: Answer(communities_status(world))},
            period.clip(world.extent),
            weeks,
            list(world.activities),
            has_inferred_groups(world),
        )

    def _answers(
        self, world: World, period: Period, results: list[Status]
    ) -> dict[str, Future[Answer]]:
        key = world.version, stamps(world), period
        data, mask, futures = Dataset(world, period), self._mask(world), {}
        for status in results:
            anew = is_worked_out(status, period)
            work = partial(_checked, world, partial(answer, status, data, mask, anew=anew))
            queue = self._computed if anew else self._stored
            futures[status.result] = queue.result((key, status), work)
        return futures

    def _teams(self, world: World, period: Period) -> Answer:
        stored = statuses(world, ["teams"])
        return self._answers(world, period, [stored["teams"]])["teams"].result()

    def _profiles(self, world: World, period: Period) -> Profiles:
        return Profiles(world, period, self._mask(world))

    def _mask(self, world: World) -> IdMask:
        return self._names.result(world.version, lambda: id_mask(world, self.pseudonyms)).result()

    def _directory(self, world: World, kind: str) -> Directory:
        mask = self._mask(world)
        key = world.version, kind
        return self._names.result(key, lambda: Directory(world, kind, mask)).result()


def _checked(world: World, work: Callable[[], T]) -> T:
    """For work that outlasts the request that began it."""
    result = work()
    world.check_unchanged()
    return result


def _can_name(analysis: str, kind: str) -> bool:
    tables = analyses_of([analysis])[analysis].tables
    roles = (role for name in tables if name not in _UNSTORED for role in tables[name].values())
    return any(role in NAMING.get(kind, ()) for role in roles)


def _if_ready(future: Future[T]) -> T | None:
    return future.result() if future.done() and not future.cancelled() else None


def _check_running() -> None:
    """Any other call would start a server that the user has stopped."""
    if not (from_environment() or LocalServer.default().running()):
        raise ServerDownError("The local Neo4j is not running. Run `guildgraph db start`.")


def _lists(profiles: Profiles) -> Tables:
    found = profiles.table("communities")
    friendly = found[~found["activity"].isin(profiles.hostile)]
    return {"guilds": profiles.table("guilds"), "communities": friendly}
