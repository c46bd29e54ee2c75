"""How files are to be loaded when the user has not said: names decide, and values may only veto."""

import re
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from ...model import progress
from ...model.errors import InputError, UsageError
from ..files.exports import DATE_IN_NAME, is_partition, part_of
from ..files.header import LEFT_OUT
from ..files.options import ReadOptions, Source, Sources
from ..files.sources import list_inputs
from ..files.table import RaggedError, UnrecognisedError
from . import KINDS
from .sample import named

_NAMES = {
    "roster": "roster guild clan alliance community communities tribe member membership group",
    "players": "player character account user profile attribute skill",
}
"""What files of a kind are called. It counts where the columns fit another kind as well."""


@dataclass(frozen=True)
class Placement:
    kind: str
    layout: str | None = None
    """None is the kind's usual layout."""
    activity: str | None = None
    """None if the kind has none, or if a column gives it."""


def place(
    sources: Sources,
    options: ReadOptions | None = None,
    *,
    kind: str | None = None,
    layout: str | None = None,
    activity: str | None = None,
) -> Placement:
    """How a file, or a folder of like files, is to be loaded, given what the user has said.

    Of the layouts whose columns the first file has, and whose checks its first rows pass, it is the
    one that uses most columns. If there is none, an `InputError` says what to fill in.
    """
    options = options or ReadOptions()
    if kind and kind not in KINDS:
        raise UsageError(f"--kind must be one of {', '.join(KINDS)}, not {kind!r}.")
    # A folder may hold notes beside its data.
    inputs, _ = list_inputs(sources, options)
    first = min(inputs, key=lambda each: each.in_folder and each.name.endswith(".txt"))
    source = first.content[0] if isinstance(first.content, list) else first.content
    name = activity_of(first.named) if first.named else "log"
    called = {each for each in _NAMES if named(name.replace(".", " "), _NAMES[each])} | {kind}

    fits: dict[Placement, int] = {}
    errors: dict[Placement, InputError] = {}
    for each in _candidates(kind, layout, activity, options):
        # Any table with a player passes for attributes, and any text for groups.
        if each.kind == "players" and (fits or "players" not in called):
            continue
        if each.layout == "groups" and not layout:
            ragged = isinstance(errors.get(Placement("roster")), RaggedError)
            hinted = first.date or "roster" in called
            if fits or not (hinted and (ragged or ".json" in first.name)):
                continue
        try:
            used = _trial_fields(each, source, options, sure=bool(kind or layout))
        except InputError as error:
            errors[each] = error
            continue
        from_name = "activity" in KINDS[each.kind].options and "activity" not in used
        fits[replace(each, activity=activity or (name if from_name else None))] = len(used)
    if fits:
        return max(fits, key=lambda each: (fits[each], each.kind in called))
    raise _placement_error(first.name, list(errors.values()), kind)


def activity_of(path: Path) -> str:
    """A folder's name, or a file's up to its endings, without any date. Failing that, the same of
    the folder around it."""
    for each in (path.resolve(), *path.resolve().parents):
        # Of a part's name, only what comes before its number is the user's.
        part = None if each.is_dir() else part_of(each.name)
        name = DATE_IN_NAME.sub("_", each.name[: part.index("*")] if part else each.name)
        name = name if each.is_dir() else name.partition(".")[0]
        name = re.sub(r"[-_. ]{2,}", "-", name).strip("-_. ")
        writers = part and re.fullmatch(r"run-.*|data", name)
        if re.search(r"[^\W\d_]", name) and not (writers or is_partition(each.name)):
            return name
    return "log"


def _candidates(
    kind: str | None, layout: str | None, activity: str | None, options: ReadOptions
) -> list[Placement]:
    mapped = {ours for ours, theirs in options.mapping.items() if theirs != LEFT_OUT}
    found = [
        Placement(each.name, name if number else None)
        for each in KINDS.values()
        if kind in (None, each.name) and (not activity or "activity" in each.options)
        for number, (name, reader) in enumerate(each.layouts.items())
        if layout in (None, name)
        and (reader.fields.attributes or mapped <= set(reader.fields.names))
    ]
    if not found:
        raise UsageError("No kind of data takes this --kind, --layout, --activity and --map.")
    return found


def _trial_fields(how: Placement, source: Source, options: ReadOptions, sure: bool) -> set[str]:
    """The fields that the first rows provide, unless many of the rows are bad."""
    reader = KINDS[how.kind].layout(how.layout)(None, (), "asked" if sure else "unasked")
    with tempfile.TemporaryDirectory() as folder, progress.hidden():
        lenient = replace(options, skip_bad_rows=True, rejects=Path(folder, "rejects.csv"))
        with reader.read(source, lenient) as trace:
            if trace.rejects and how.layout == "groups" and not sure:
                raise RaggedError
            if trace.dropped["bad row"] > trace.rows_read / 4:
                raise InputError(f"Read as {how.kind}, many rows are bad: {trace.bad_rows}")
            return set(trace.files[0].columns)


def _placement_error(name: str, errors: list[InputError], kind: str | None) -> InputError:
    """The error of a layout whose columns are there or, failing that, what the file has."""
    vetoes = [each for each in errors if not isinstance(each, UnrecognisedError)]
    if vetoes or kind:
        return (vetoes or errors)[0]
    listed = next(filter(None, (getattr(each, "listed", "") for each in errors)), "no columns")
    return InputError(
        f"{name} has {listed}, which no kind of data has. Say what it holds with `kind` "
        f"({', '.join(KINDS)}), and name its columns with `mapping` (--map) or `columns`. "
        "docs/recipes.md shows `sql` for other shapes."
    )
