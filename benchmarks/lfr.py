"""Graphs with planted communities, by Lancichinetti, Fortunato and Radicchi's method."""

from dataclasses import dataclass

import networkit as nk
import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from guildgraph.model.ties import UNIT, Ties

MEAN_DEGREE, MAX_DEGREE = 20, 50
COMMUNITY_SIZES = 20, 100
MIXING = 0.3


@dataclass(frozen=True)
class Planted:
    ties: Ties
    """Each edge once, in a random order."""
    truth: NDArray[np.int64]

    @property
    def players(self) -> list[str]:
        return [f"{player:08}" for player in range(len(self.truth))]


def lfr(edges: int) -> Planted:
    """A graph of about this many edges. It is slow to make, so it is kept in the user's cache."""
    settings = "-".join(map(str, (edges, MEAN_DEGREE, MAX_DEGREE, *COMMUNITY_SIZES, MIXING)))
    path = user_cache_path("guildgraph", ensure_exists=True) / f"lfr-{settings}.npz"
    if not path.exists():
        ends, truth = _generate(2 * edges // MEAN_DEGREE)
        np.savez(unfinished := path.with_suffix(".part.npz"), ends=ends, truth=truth)
        unfinished.replace(path)
    with np.load(path) as saved:
        source, target = saved["ends"].T.copy()
        return Planted(Ties(source, target, np.full(len(source), UNIT, np.int64)), saved["truth"])


def _generate(nodes: int) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    threads = nk.getMaxNumberOfThreads()
    nk.setNumberOfThreads(1)  # The generator repeats itself only on one thread.
    nk.setSeed(0, False)
    generator = nk.generators.LFRGenerator(nodes)
    generator.generatePowerlawDegreeSequence(MEAN_DEGREE, MAX_DEGREE, -2)
    generator.generatePowerlawCommunitySizeSequence(*COMMUNITY_SIZES, -1)
    generator.setMu(MIXING)
    ends = np.fromiter(generator.generate().iterEdges(), np.dtype((np.int32, 2)))
    nk.setNumberOfThreads(threads)
    truth = np.array(generator.getPartition().getVector(), np.int64)
    return np.random.default_rng(0).permutation(ends), truth
