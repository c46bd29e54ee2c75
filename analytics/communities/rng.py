"""Random choices that depend only on the seed, the window and players' ids."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
import pandas as pd

from ..compiled import Hashes, Int32s

_HIGH = np.uint64(0xFFFF_FFFF_0000_0000)


@dataclass(frozen=True, slots=True)
class PlayerRng:
    """A stream of random numbers, one a player. No player's number depends on who else exists."""

    keys: Hashes
    salt: int

    @classmethod
    def of(cls, players: Sequence[str], seed: int) -> "PlayerRng":
        keys = pd.util.hash_array(np.asarray(players, dtype=object), categorize=False)
        return cls(keys, 0).fork(seed)

    def fork(self, stream: int) -> "PlayerRng":
        """An independent stream, such as that of one window or one round."""
        digest = blake2b(f"{self.salt} {stream}".encode(), digest_size=8).digest()
        return PlayerRng(self.keys, int.from_bytes(digest))

    def draw(self, players: Int32s) -> Hashes:
        """Each player's number. Its high bits are the most random."""
        numbers = self.keys.take(players)
        numbers *= np.uint64(self.salt | 1)
        return numbers

    def shuffle(self, players: Int32s) -> Int32s:
        """The players in a random order, whatever order they came in."""
        numbers = self.draw(players)
        numbers &= _HIGH
        numbers |= players.view(np.uint32)
        numbers.sort()
        return numbers.astype(np.int32)
