"""From what the user named to the tables in it."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import pyarrow as pa

from ...model.errors import InputError, UsageError
from . import exports, rejects, text
from .formats import READERS, is_parquet
from .options import ReadOptions, Sources
from .table import too_deep
from .wowah import is_sweep

_LOG = re.compile(r"\.(log|sql|out)\b", re.IGNORECASE)
_NOT_DATA = re.compile(r"(readme|licen[cs]e|changelog)\b", re.IGNORECASE)


class NoFilesError(InputError):
    """There is nothing to read, as in a folder before its first export."""


@dataclass(frozen=True)
class Input:
    name: str
    content: Path | pd.DataFrame | list[Path]
    """A list holds sweeps of the WoWAH archive."""
    named: Path | None = None
    """The file or folder that the user named."""
    export: Path | None = None
    """What it is a part of."""
    partition: Mapping[str, str] = field(default_factory=dict)
    date: str | None = None
    """That in its name."""

    @property
    def in_folder(self) -> bool:
        return self.named is not None and self.files != [self.named]

    @property
    def files(self) -> list[Path]:
        if isinstance(self.content, pd.DataFrame):
            return []
        return [self.content] if isinstance(self.content, Path) else self.content


def list_inputs(
    sources: Sources, options: ReadOptions | None = None
) -> tuple[list[Input], dict[Path, str]]:
    """Every frame and data file, each once, and all else in the folders with what it is."""
    listed = [sources] if isinstance(sources, str | os.PathLike | pd.DataFrame) else list(sources)
    if not listed:
        raise UsageError("Name at least one file or folder to read.")
    inputs: dict[object, Input] = {}
    left_out: dict[Path, str] = {}
    for number, source in enumerate(listed, 1):
        if isinstance(source, pd.DataFrame):
            inputs[number] = Input(f"Frame {number}" if len(listed) > 1 else "The frame", source)
            continue
        path = Path(source).expanduser()
        if len(listed) > 1 and path.name.startswith("_") and (what := exports.bookkeeping(path)):
            left_out[path] = what  # As `export/*` lists them.
            continue
        with reading_errors(str(path)):
            if not path.exists():
                raise InputError(f"{path} does not exist.")
            if not (path.is_dir() or path.is_file()):
                raise InputError(f"{path} is a pipe or a device. Save its data to a file first.")
            if path.is_file() and is_parquet(path):
                exports.refuse_versioned_table(path.parent)
            any_text = bool(options and options.whole_lines)
            found = dict(_walk(path, any_text)) if path.is_dir() else {path: ""}
            if all(found.values()):
                raise NoFilesError(f"{path} holds no files ending in {', '.join(READERS)}.")
            left_out |= {file: what for file, what in found.items() if what}
            inputs |= {file.absolute(): _file(file, path) for file in found if not found[file]}
    if not inputs:
        raise NoFilesError("The files named are all markers or temporary files.")
    return _group_sweeps(inputs.values()), left_out


def _file(file: Path, named: Path) -> Input:
    export, partition = exports.export_of(file, named), exports.partition_of(file, named)
    return Input(str(file), file, named, export, partition, exports.date_in_name(file))


def _group_sweeps(inputs: Iterable[Input]) -> list[Input]:
    others, sweeps = [], defaultdict[Path, list[Path]](list)
    for each in inputs:
        with reading_errors(each.name):
            if isinstance(each.content, Path) and is_sweep(each.content):
                sweeps[each.content.parent].append(each.content)
            else:
                others.append(each)
    return others + [
        Input(str(folder if len(paths) > 1 else paths[0]), paths, folder)
        for folder, paths in sweeps.items()
    ]


def _walk(folder: Path, any_text: bool) -> Iterator[tuple[Path, str]]:
    """All that is in a folder, with what it is unless it is data."""
    exports.refuse_versioned_table(folder)
    for path in sorted(folder.iterdir(), key=lambda path: (path.is_dir(), path.name)):
        if what := exports.bookkeeping(path):
            yield path, what
        elif not path.is_dir():
            yield path, "" if _is_data(path, any_text) else "not a data file"
        elif path.is_symlink():
            yield path, "a link to a folder, which is read only if you name it"
        else:
            yield from _walk(path, any_text)


def _is_data(file: Path, any_text: bool) -> bool:
    if file.name.endswith(rejects.SUFFIX) or _NOT_DATA.match(file.name) or file.is_fifo():
        return False
    if any_text and _LOG.search(file.name):
        return True
    ending = text.suffix(file)
    unnamed_part = not ending and exports.part_of(file.name) is not None
    return ending in READERS or unnamed_part or (file.is_file() and is_parquet(file))


@contextmanager
def reading_errors(name: str) -> Iterator[None]:
    """Turn the libraries' errors on a damaged file into an `InputError`."""
    try:
        yield
    except RecursionError:
        raise too_deep(name) from None
    except UnicodeError as error:
        raise InputError(
            f"{name} cannot be decoded: {error}. Name its encoding, as in --encoding cp1252 or "
            "--encoding utf-16."
        ) from None
    except (OSError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        raise InputError(f"{name} cannot be read: {cause}.") from None
