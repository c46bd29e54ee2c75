"""Reading guilds' ids, and noticing one that stands for no guild."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...model.errors import InputError
from ...model.tables import NO_GUILD
from ..files.rows import Rows

_WORDS = re.compile(
    r"\W*(none|null|nil|nan|n\Wa|undefined|unknown|false|un(guilded|affiliated|assigned)"
    r"|(no|without)[\W_]*(guild|clan|alliance|tribe)|(guild|clan)less|)\W*",
    re.IGNORECASE,
)
_CODES = re.compile(r"NA|(0x)?[0-]+|-\d+|9{3,}|65535|2147483647|4294967295|18446744073709551615")
"""Real guilds have such ids too, so one is suspect only if it is the largest."""


class GuildIds:
    def __init__(self, no_guild: Sequence[str]) -> None:
        self._declared = bool(no_guild)
        self._none = pa.array(["-1", "\\N", *(value.strip() for value in no_guild)])
        self._rows: Counter[str] = Counter()

    def read(self, rows: Rows) -> pa.Array:
        if "guild" not in rows.places:
            return pa.nulls(len(rows), pa.string())
        names = rows.name("guild", required=False)
        names = pc.if_else(pc.is_in(names, self._none), NO_GUILD, names)
        # Counting codes is much faster than counting text.
        counts = np.bincount(codes := rows["guild"].codes, rows.kept).astype(int)
        example = np.zeros(len(counts), np.intp)
        example[codes] = np.arange(len(codes))
        for name, count in zip(names.take(example).to_pylist(), counts.tolist(), strict=True):
            self._rows[name] += count
        return names

    def check(self) -> list[str]:
        """Refuse a guild that may stand for none, unless `--no-guild` has said what does. A code
        that is the largest guild only by a little gets a warning, which this returns."""
        total = self._rows.total()
        guilds = [(name, count) for name, count in self._rows.most_common() if name and count]
        second = guilds[1][1] if guilds[1:] else total
        words = [each for each in guilds if _WORDS.fullmatch(each[0]) and each[1] > total / 100]
        codes = [each for each in guilds[:1] if _CODES.fullmatch(each[0]) and each[1] > second]
        for name, count in () if self._declared else words + codes:
            says = (
                f"Guild {name!r} has {count / total:.0%} of the rows. If it means no guild, add "
                f"--no-guild {shlex.quote(name)}. If it is a guild, add --no-guild ''."
            )
            if words or count >= max(2 * second, 20):
                raise InputError(says)
            return [says]
        return []
