"""A project's sources: which of their files are new or changed, and loading those."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from glob import glob, has_magic
from pathlib import Path
from typing import Any

from ...cypher.loads import read_file_versions
from ...loaders.files.exports import time_partitions
from ...loaders.files.options import ReadOptions
from ...loaders.files.sources import NoFilesError, list_inputs
from ...model import progress
from ...model.errors import BusyError, DatabaseError, GuildgraphError, InputError, UsageError
from ..connection import connect
from .earlier_loads import Replacing
from .loading import Loader, Loading

log = logging.getLogger("guildgraph")


@dataclass(frozen=True)
class Source:
    path: Path
    """A file, a folder, or a pattern such as `exports/mail-*.csv`."""
    keys: Mapping[str, Any]
    """`kind`, and the other arguments of that kind's load."""

    def loader(self, world: str, replacing: Replacing = "same files") -> Loader:
        return loader_for(world, replacing, **self.keys)

    def paths(self) -> list[Path]:
        if self.path.exists():
            return [self.path]
        if not has_magic(str(self.path)):
            raise InputError(f"{self.path} does not exist.")
        return sorted(map(Path, glob(str(self.path))))  # noqa: PTH207


@dataclass(frozen=True)
class Delivery:
    """What becomes one load: a file or, so that they add up, an export's parts for one time."""

    source: Source
    name: str
    files: list[Path]
    version: str
    """It changes with the files' sizes and times, and with how they are to be read."""


def loader_for(world: str, replacing: Replacing, **keys: Any) -> Loader:
    reading = {each.name: keys.pop(each.name) for each in fields(ReadOptions) if each.name in keys}
    return Loader(world, options=ReadOptions(**reading), replacing=replacing, **keys)


def not_loaded(
    world: str, sources: Sequence[Source], *, writes: bool = False
) -> tuple[list[Delivery], list[str]]:
    """Those that are new or changed, and why any source cannot be listed."""
    loaded, found, failures = read_file_versions(connect(writes=writes), world), [], []
    for source in sources:
        try:
            for each in _deliveries(world, source):
                stream, version = loaded.get(each.name, (_stream(source), None))
                if stream != _stream(source):
                    raise InputError(
                        f"{each.name} was loaded as {stream}, and would count twice as "
                        f"{_stream(source)}. Run `guildgraph worlds drop` first, to load all anew."
                    )
                found += [each] if version != each.version else []
        except (InputError, OSError) as error:
            failures.append(str(error))
    return found, failures


def load_each(world: str, deliveries: Sequence[Delivery]) -> dict[str, str]:
    """Load those that are good. Returns why the others are not, by name."""
    failures = {}
    with Loading(world) as loading:
        with progress.task("Loading files", len(deliveries)) as advance:
            for each in deliveries:
                try:
                    _store(loading, world, each)
                except (BusyError, DatabaseError, UsageError):
                    raise
                except GuildgraphError as error:
                    log.error("Left out %s until it changes. %s", each.name, error)
                    failures[each.name] = str(error)
                advance(1)
        loading.finish()
    return failures


def _store(loading: Loading, world: str, delivery: Delivery) -> None:
    with delivery.source.loader(world).read(delivery.files, brief=True) as new:
        job, done = loading.store(new)
    file = {"source": delivery.name, "stream": _stream(delivery.source)}
    job.run_later("loads.set_file_version", load=done.load, version=delivery.version, **file)


def _deliveries(world: str, source: Source) -> Iterator[Delivery]:
    groups: defaultdict[str, list[Path]] = defaultdict(list)
    try:
        paths, options = source.paths(), source.loader(world).options
        inputs = list_inputs(paths, options)[0] if paths else []
    except NoFilesError:
        return
    for each in inputs:
        whole = each.files[0].resolve()
        if isinstance(each.content, list):
            whole = whole.parent
        elif each.export:
            whole = Path(
                each.export.parent.resolve(), *time_partitions(each.partition), each.export.name
            )
        groups[str(whole)] += each.files
    zones = [Path(source.keys["zones"])] if source.keys.get("zones") else []
    for name, files in sorted(groups.items()):
        seen = [(x.name, x.stat().st_size, x.stat().st_mtime_ns) for x in [*files, *zones]]
        version = hashlib.sha256(ascii([seen, sorted(source.keys.items())]).encode()).hexdigest()
        yield Delivery(source, name, files, version)


def _stream(source: Source) -> str:
    activity = source.keys.get("activity")
    return f"{source.keys['kind']} of {activity!r}" if activity else str(source.keys["kind"])
