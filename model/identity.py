"""Keyed hashes of players' ids: pseudonyms, and the list of players to keep out."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from hashlib import blake2b

import numpy as np
import pandas as pd
from numpy.typing import NDArray


@dataclass(frozen=True)
class WorldKey:
    """A world's random secret. Without it, nobody can test which id a hash stands for."""

    secret: bytes = field(repr=False)

    def digest(self, player: str) -> str:
        return self._hash(player, b"forget", 16)

    def pseudonym(self, player: str) -> str:
        """Differs from the digest, so that an old report does not show who was forgotten."""
        return f"player-{self._hash(player, b'pseudonym', 7)}"

    def _hash(self, player: str, use: bytes, size: int) -> str:
        return blake2b(player.encode(), key=self.secret, person=use, digest_size=size).hexdigest()


class Forgotten:
    """The players whom a world keeps out, known only by their digests."""

    def __init__(self, key: WorldKey, digests: Iterable[str]) -> None:
        self.key = key
        listed = frozenset(digests)
        self._is_listed = cache(lambda player: key.digest(player) in listed)

    def among(self, ids: "pd.Series[str] | pd.Index[str]") -> NDArray[np.bool_]:
        codes, distinct = pd.factorize(ids)
        listed = list(map(self._is_listed, distinct.tolist()))
        found: NDArray[np.bool_] = np.array([*listed, False])[codes]
        return found
