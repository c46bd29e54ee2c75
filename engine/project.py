"""The project file, `guildgraph.toml`. Its keys are the Python calls' argument names."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from ..loaders.files.options import ReadOptions
from ..model.errors import GuildgraphError, UsageError
from .analyses import ANALYSES
from .ingest.loading import Loader, check_name
from .ingest.sources import Source
from .options import DetectOptions
from .reading.world import Names

FILE = "guildgraph.toml"

Keys = Mapping[str, Any]


@dataclass(frozen=True)
class Output:
    report: Path | None = None
    seed: int = 0
    pseudonyms: bool = False


@dataclass(frozen=True)
class Project:
    world: str
    sources: list[Source] = field(default_factory=list)
    detect: Keys = field(default_factory=dict)
    """Some of `DetectOptions`."""
    activities: Names = None
    together: Mapping[str, Names] | None = None
    analyses: Mapping[str, Keys] = field(default_factory=dict)
    """The options that it sets, by the analysis's name."""
    output: Output = Output()


def find_project(path: str | os.PathLike[str] | None = None, world: str | None = None) -> Project:
    """The one in this file or folder, or else in the current folder. A world that has none has a
    project without sources or outputs."""
    file = Path(path or FILE).expanduser()
    file = file / FILE if file.is_dir() else file
    if path and not file.exists():
        raise UsageError(f"{file} does not exist. `guildgraph init FOLDER` writes one.")
    project = read_project(file) if file.exists() else None
    if path and project and world not in (None, project.world):
        raise UsageError(f"{file} is of world {project.world!r}, not {world!r}.")
    return project if project and world in (None, project.world) else Project(world or "default")


def read_project(file: Path) -> Project:
    try:
        return _project(tomllib.loads(file.read_text("utf-8-sig")), file.absolute().parent)
    except UnicodeError:
        raise UsageError(f"{file} is not in UTF-8, as TOML must be.") from None
    except (tomllib.TOMLDecodeError, GuildgraphError) as error:
        raise UsageError(f"{file}: {error}") from None


def _project(keys: Keys, folder: Path) -> Project:
    groups = dict.fromkeys(each.command.split()[0] for each in ANALYSES.values())
    tables = dict.fromkeys(["detect", *groups, "output"], dict)
    _check(keys, {"world": str, "source": list[dict[str, Any]], **tables}, "the file's top")
    check_name(world := keys.get("world", "default"), "world")

    choice = {"activities": Names, "together": Mapping[str, Names]}
    detect = _check(keys.get("detect", {}), get_type_hints(DetectOptions) | choice, "[detect]")
    activities, together = (detect.pop(name, None) for name in choice)
    DetectOptions(**detect)
    output = _check(keys.get("output", {}), get_type_hints(Output), "[output]")
    output = _with_paths(output, folder, "report")
    numbered = enumerate(keys.get("source", []), 1)
    sources = [_source(each, number, world, folder) for number, each in numbered]
    analyses: dict[str, Keys] = {}
    for group in groups:
        analyses |= _analyses(group, keys.get(group, {}))
    return Project(world, sources, detect, activities, together, analyses, Output(**output))


def _source(keys: Keys, number: int, world: str, folder: Path) -> Source:
    hints = get_type_hints(Loader) | get_type_hints(ReadOptions) | {"path": Path, "zones": Path}
    ours = ("world", "options", "replacing", "partition")
    where = f"[[source]] number {number}"
    own = _check(keys, {name: hints[name] for name in hints if name not in ours}, where)
    if lacking := [name for name in ("path", "kind") if name not in own]:
        raise UsageError(f"{where} needs the key `{lacking[0]}`.")
    own = _with_paths(own, folder, "path", "zones", "rejects")
    source = Source(own.pop("path"), own)
    source.loader(world)
    return source


def _analyses(group: str, keys: Keys) -> dict[str, Keys]:
    """A table is named as its command is. Keys of `[forecast]` hold for each that takes them."""
    members = {
        x.command.partition(" ")[2]: x for x in ANALYSES.values() if x.command.split()[0] == group
    }
    hints = {name: get_type_hints(each.options) for name, each in members.items()}
    shared = {key: hint for own in hints.values() for key, hint in own.items()}
    _check(keys, shared | dict.fromkeys(filter(None, members), dict), f"[{group}]")
    found: dict[str, Keys] = {}
    for name, analysis in members.items():
        own = _check(keys.get(name, {}), hints[name], f"[{group}.{name}]")
        found[analysis.name] = {key: keys[key] for key in hints[name] if key in keys} | own
        analysis.options(**found[analysis.name])
    return found


def _check(keys: Keys, hints: Mapping[str, Any], where: str) -> dict[str, Any]:
    for key, value in keys.items():
        if key not in hints:
            near = get_close_matches(key, hints, 1)
            advice = f"Did you mean `{near[0]}`?" if near else f"It takes {', '.join(hints)}."
            raise UsageError(f"`{key}` is no key of {where}. {advice}")
        if not _has_type(value, hints[key]):
            raise UsageError(f"`{key}` of {where} cannot be {value!r}.")
    return dict(keys)


def _has_type(value: object, hint: Any) -> bool:
    origin, parts = get_origin(hint) or hint, get_args(hint)
    if origin in (Union, UnionType):
        return any(_has_type(value, part) for part in parts)
    if origin is Literal:
        return value in parts
    if isinstance(value, list | dict) and parts and parts[-1] is not Any:
        items = value.values() if isinstance(value, dict) else value
        return isinstance(value, origin) and all(_has_type(item, parts[-1]) for item in items)
    if isinstance(value, bool):  # Python takes it for a number too.
        return origin in (bool, Any)
    return isinstance(value, {Path: str, float: int | float}.get(origin, origin))


def _with_paths(keys: Keys, folder: Path, *names: str) -> dict[str, Any]:
    return {x: folder / Path(keys[x]).expanduser() if x in names else keys[x] for x in keys}
