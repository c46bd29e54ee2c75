"""Lists of players' ids, as `forget` takes them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ..model.errors import UsageError
from ..model.frames import TEXT
from ..model.tables import Shape
from .files import text
from .files.header import match
from .files.options import ReadOptions, Source
from .files.rows import Rows
from .files.sources import reading_errors
from .files.trace import read
from .kinds.columns import fields
from .kinds.layout import KindLayout


class _PlayerList(KindLayout):
    fields = fields(("player",))
    shape: Shape = {"player": TEXT}  # noqa: RUF012

    def clean(self, rows: Rows, origin: int) -> Mapping[str, Any]:
        return {"player": rows.name("player")}


def read_player_list(named: Iterable[str], file: Source | None, encoding: str) -> "pd.Index[str]":
    """The named ids and those in the file, each once and spelled as a load would keep it."""
    ids = [unicodedata.normalize("NFC", str(player).strip()) for player in named]
    if file is not None:
        with read(
            _PlayerList(), _with_header(file, encoding), ReadOptions(encoding=encoding)
        ) as trace:
            ids += [player for _, rows in trace.days() for player in rows["player"].tolist()]
    if not any(ids):
        raise UsageError("Name the players to forget, or give a list of them with --file.")
    return pd.Index(list(dict.fromkeys(filter(None, ids)))).astype(TEXT)


def _with_header(file: Source, encoding: str) -> Source:
    """A file of one id a line becomes a frame, so that no id is taken for a title or a header."""
    if isinstance(file, pd.DataFrame) or Path(file).suffix.lower() not in ("", ".txt", ".csv"):
        return file
    text.check_encoding(encoding)
    with reading_errors(str(file)):
        lines = [line.strip() for _, line in text.lines(Path(file), encoding)]
    if not lines or any(re.search(r"[,;\t]", line) for line in lines):
        return file
    ids = [line.removeprefix('"').removesuffix('"') for line in lines]
    has_header = bool(match(ids[:1], _PlayerList.fields, {}))
    return pd.DataFrame({"player": ids[has_header:]})
