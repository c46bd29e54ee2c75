"""From what the user named to the tables in it."""

import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa

from ...model.errors import InputError, UsageError
from . import rejects
from .archive import is_sweep
from .formats import READERS, suffix
from .options import Source

_NOT_DATA = re.compile(r"(readme|licen[cs]e|changelog)\b", re.IGNORECASE)
_HIDDEN = (".", "~$", "__MACOSX")


@dataclass(frozen=True)
class Input:
    name: str
    content: Path | pd.DataFrame | list[Path]
    """A list holds sweeps of the WoWAH archive."""
    in_folder: bool = False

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
        with reading_errors(str(path)):
            if path.is_dir():
                files = list(_walk(path))
                data = [file for file in files if _is_data(file)]
                if not data:
                    raise InputError(f"{path} holds no files ending in {', '.join(READERS)}.")
                not_data += [str(file) for file in files if not _is_data(file)]
                inputs |= {file: Input(str(file), file, in_folder=True) for file in data}
            elif path.is_file():
                inputs[path] = Input(str(path), path)
            elif path.exists():
                raise InputError(f"{path} is a pipe or a device. Save its data to a file first.")
            else:
                raise InputError(f"{path} does not exist.")
    return _group_sweeps(inputs.values()), not_data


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
        Input(str(folder if len(paths) > 1 else paths[0]), paths, in_folder=True)
        for folder, paths in sweeps.items()
    ]


def _walk(folder: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    for parent, folders, files in os.walk(folder, onerror=fail):
        folders[:] = sorted(name for name in folders if not name.startswith(_HIDDEN))
        yield from (Path(parent, name) for name in sorted(files) if not name.startswith(_HIDDEN))


def _is_data(file: Path) -> bool:
    name = file.name
    return suffix(file) in READERS and not (name.endswith(rejects.SUFFIX) or _NOT_DATA.match(name))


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
