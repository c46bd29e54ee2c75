"""From what the user named to the tables in it."""

import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import filterfalse
from pathlib import Path

import pandas as pd
import pyarrow as pa

from ...model.errors import InputError, UsageError
from . import exports, rejects, text
from .archive import is_sweep
from .formats import READERS, is_parquet
from .options import Source

_NOT_DATA = re.compile(r"(readme|licen[cs]e|changelog)\b", re.IGNORECASE)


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

    @property
    def in_folder(self) -> bool:
        return self.named is not None and self.files != [self.named]

    @property
    def files(self) -> list[Path]:
        if isinstance(self.content, pd.DataFrame):
            return []
        return [self.content] if isinstance(self.content, Path) else self.content


def list_inputs(sources: Source | Sequence[Source]) -> tuple[list[Input], list[str]]:
    """Every frame and data file, each once, and the files in folders that hold no data."""
    listed = [sources] if isinstance(sources, str | os.PathLike | pd.DataFrame) else list(sources)
    if not listed:
        raise UsageError("Name at least one file or folder to read.")
    inputs: dict[object, Input] = {}
    not_data = []
    for number, source in enumerate(listed, 1):
        if isinstance(source, pd.DataFrame):
            inputs[number] = Input(f"Frame {number}" if len(listed) > 1 else "The frame", source)
            continue
        path = Path(source).expanduser()
        if len(listed) > 1 and path.name.startswith("_") and exports.is_bookkeeping(path.name):
            continue  # As `export/*` lists them.
        with reading_errors(str(path)):
            if path.is_dir():
                for folder in exports.enclosing_folders(path):
                    exports.refuse_versioned_table(folder)
                files = list(_walk(path))
                data = dict.fromkeys(filter(_is_data, files))
                if not data:
                    raise InputError(f"{path} holds no files ending in {', '.join(READERS)}.")
                not_data += [str(file) for file in files if file not in data]
                inputs |= {file.absolute(): _file(file, path) for file in data}
            elif path.is_file():
                for folder in exports.enclosing_folders(path) if is_parquet(path) else ():
                    exports.refuse_versioned_table(folder)
                inputs[path.absolute()] = _file(path, path)
            elif path.exists():
                raise InputError(f"{path} is a pipe or a device. Save its data to a file first.")
            else:
                raise InputError(f"{path} does not exist.")
    if not inputs:
        raise InputError("The files named are all markers or temporary files.")
    return _group_sweeps(inputs.values()), not_data


def _file(file: Path, named: Path) -> Input:
    export, partition = exports.export_of(file, named), exports.partition_of(file, named)
    return Input(str(file), file, named, export, partition)


def _group_sweeps(inputs: Iterable[Input]) -> list[Input]:
    others = []
    sweeps: defaultdict[Path, list[Path]] = defaultdict(list)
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


def _walk(folder: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    for parent, folders, files in os.walk(folder, onerror=fail):
        exports.refuse_versioned_table(Path(parent))
        folders[:] = sorted(filterfalse(exports.is_bookkeeping, folders))
        yield from (
            Path(parent, name) for name in sorted(filterfalse(exports.is_bookkeeping, files))
        )


def _is_data(file: Path) -> bool:
    if file.name.endswith(rejects.SUFFIX) or _NOT_DATA.match(file.name) or file.is_fifo():
        return False
    ending = text.suffix(file)
    unnamed_part = not ending and exports.part_of(file.name) is not None
    return ending in READERS or unnamed_part or (file.is_file() and is_parquet(file))


@contextmanager
def reading_errors(name: str) -> Iterator[None]:
    """Turn the libraries' errors on a damaged file into an `InputError`."""
    try:
        yield
    except (EOFError, zlib.error) as error:
        raise InputError(f"{name} is cut short or damaged: {error}.") from None
    except UnicodeError as error:
        raise InputError(f"{name} is not in the encoding that --encoding names: {error}.") from None
    except (OSError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        raise InputError(f"{name} cannot be read: {cause}.") from None
