"""Lists of players' ids, as `forget` takes them."""

import re
from collections.abc import Container, Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ..model.errors import InputError, UsageError
from ..model.frames import TEXT
from .files import text
from .files.header import Fields, match
from .files.options import ReadOptions, Source
from .files.rows import Rows
from .files.sources import reading_errors
from .kinds.layout import Lookup

_PLAIN_HEADER = re.compile(r"player|(?i:.*id|.+[ _].+)")


class _PlayerList(Lookup):
    fields = Fields(("player",))

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        return {"player": rows.name("player")}


def read_player_list(
    named: Iterable[object], file: Source | None, encoding: str, known: Container[str] = ()
) -> "pd.Index[str]":
    """The named ids and those in the file, each once and spelled as a load would keep it.

    `known` are the world's players, one of whom may have a name like a header.
    """
    given = [player for player in map(str, named) if player.strip()]
    sources: list[Source] = [_frame(given)] if given else []
    sources += [] if file is None else [_with_header(file, encoding, known)]
    if not sources:
        raise UsageError("Name the players to forget, or give a list of them with --file.")
    ids: list[str] = []
    for source in sources:
        with _PlayerList().read(source, ReadOptions(encoding=encoding)) as trace:
            for each in trace.files:
                if not (each.ignored or isinstance(source, pd.DataFrame)):
                    _check_header(each.name, each.columns["player"], known)
            ids += [player for _, rows in trace.days() for player in rows["player"].tolist()]
    return pd.Index(list(dict.fromkeys(ids))).astype(TEXT)


def _check_header(file: str, first: str, known: Container[str]) -> None:
    """To skip an id leaves a player in, and to take a header for one may erase another."""
    if first in known or not _PLAIN_HEADER.fullmatch(first):
        raise InputError(
            f"{file} starts with {first!r}, which may be a header or a player. Nobody was "
            "forgotten. If it is a header, delete it. If it is a player, put player_id above it."
        )


def _with_header(file: Source, encoding: str, known: Container[str]) -> Source:
    """A file of one id a line becomes a frame, so that no id is taken for a title or a header."""
    if isinstance(file, pd.DataFrame) or Path(file).suffix.lower() not in ("", ".txt", ".csv"):
        return file
    with reading_errors(str(file)):
        lines = [line.strip() for _, line in text.lines(Path(file), encoding)]
    if not lines or any(re.search(r"[,;\t]", line) for line in lines):
        return file
    ids = [line.removeprefix('"').removesuffix('"') for line in lines]
    has_header = bool(match(ids[:1], _PlayerList.fields, {}))
    if has_header:
        _check_header(str(file), ids[0], known)
    return _frame(ids[has_header:])


def _frame(ids: list[str]) -> pd.DataFrame:
    """An id that equals the column's name would be dropped as a repeated header."""
    return pd.DataFrame({"player_id": ids})
