"""What a folder of exports holds: its sources, and a project file that names them."""

import glob
import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ..loaders.files.exports import MARKER, is_partition
from ..loaders.files.options import ReadOptions
from ..loaders.files.sources import list_inputs
from ..loaders.kinds.placement import Placement, activity_of, place
from ..model.errors import InputError
from ..model.stance import suggest_stance
from ..model.words import counted

log = logging.getLogger("guildgraph")

_NUMBER = re.compile(r"\d(?:[-_.:T ]?\d)*")
_TEMPLATE = """\
# `guildgraph update` loads the new files of each source, and makes every result fresh.
# The keys are the Python calls' arguments. Paths are relative to this file.
world = {world}
{sources}
# Options that are not set here stay as they were last used.
[detect]
# window = "7d"

[forecast]
# horizon = "7d"

[output]
report = "report.html"
# pseudonyms = true
"""


@dataclass(frozen=True)
class LikeFiles:
    path: Path
    """A folder, or a pattern."""
    files: list[Path]
    how: Placement | InputError

    @property
    def keys(self) -> dict[str, str]:
        """Those of its `[[source]]`, besides the path."""
        if isinstance(self.how, InputError):
            return {}
        keys = {x: own for x, own in asdict(self.how).items() if own}
        if keys.get("kind") == "interactions":
            keys["stance"] = suggest_stance(keys["activity"])
        return keys


def survey(root: Path, options: ReadOptions | None = None) -> list[LikeFiles]:
    """Files are alike if their paths differ only in numbers. A folder whose files all hold the same
    kind of data is one source."""
    folders: dict[Path, dict[Path, list[Path]]] = defaultdict(lambda: defaultdict(list))
    inputs, left_out = list_inputs(root, options)
    if others := [f"{file} ({what})" for file, what in left_out.items() if what != MARKER]:
        log.info("Left out %s, such as %s.", counted(len(others), "file"), ", ".join(others[:3]))
    for each in inputs:
        for file in each.files:
            folder = next((x for x in file.parents if x == root or _is_named(x)), file.parent)
            parts = (file.parent / "part" if each.export else file).relative_to(folder)
            pattern = Path(_NUMBER.sub("[0-9]*", glob.escape(str(parts))))
            folders[folder][pattern.with_name("*") if each.export else pattern].append(file)

    found = []
    for folder, patterns in sorted(folders.items()):
        within = Path(glob.escape(str(folder)))
        groups = [_classify(within / x, files, options) for x, files in sorted(patterns.items())]
        is_leaf = root.is_dir() and not any(folder in other.parents for other in folders)
        found += (is_leaf and _merge_sources(folder, groups, is_root=folder == root)) or groups
    return found


def project_text(world: str, found: list[LikeFiles]) -> str:
    sources = "".join(f"\n{line}" for each in found for line in _lines(each))
    return _TEMPLATE.format(world=_quoted(world), sources=sources)


def _is_named(folder: Path) -> bool:
    """A folder that is named for a date or a partition belongs to the one above."""
    has_letter = re.search(r"[^\W\d_]", _NUMBER.sub("", folder.name))
    return bool(has_letter) and not is_partition(folder.name)


def _classify(pattern: Path, files: list[Path], options: ReadOptions | None) -> LikeFiles:
    try:
        return LikeFiles(pattern, files, place(files, options))
    except InputError as error:
        return LikeFiles(pattern, files, error)


def _merge_sources(folder: Path, groups: list[LikeFiles], *, is_root: bool) -> list[LikeFiles]:
    """The folder as one source, if its files are of one kind and its name can be their activity."""
    hows = [each.how for each in groups if isinstance(each.how, Placement)]
    files = [file for each in groups for file in each.files]
    if len(groups) == 1 and not hows:
        return [replace(groups[0], path=folder)]
    if len(hows) < len(groups) or len({(x.kind, x.layout, not x.activity) for x in hows}) > 1:
        return []
    own, names = activity_of(folder), {each.activity for each in hows if each.activity}
    # The folder that holds everything is often called `exports` or `data`.
    other = [x for x in names if own not in x and (is_root or suggest_stance(x) == "hostile")]
    if other and len(names) > 1:
        return []
    name = other[0] if other else own
    return [LikeFiles(folder, files, replace(hows[0], activity=name if names else None))]


def _lines(found: LikeFiles) -> Iterator[str]:
    start = ["[[source]]", f"path = {_quoted(found.path.as_posix())}"]
    if isinstance(found.how, InputError):
        said = "".join(x if x.isprintable() or x == "\n" else "?" for x in str(found.how))
        lines = [*f"Not understood: {said}".split("\n"), *start, 'kind = ""', "mapping = {}"]
        yield from (f"# {line}" for line in lines)
    else:
        yield from [*start, *(f"{key} = {_quoted(value)}" for key, value in found.keys.items())]
    yield ""


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
