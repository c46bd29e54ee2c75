import numpy as np
import pytest

from guildgraph.report.pictures.layout import fill_disc, place_discs, strongest


@pytest.mark.parametrize("density", [0, 0.05, 1])
@pytest.mark.parametrize("count", [1, 2, 3, 48])
def test_discs_never_touch(count, density):
    random = np.random.default_rng(count)
    radii = np.sort(1 + random.pareto(2, count))[::-1]
    ties = np.triu(random.random((count, count)) < density, 1) * random.random((count, count))
    centres = place_discs(radii, strongest(ties + ties.T), gap=1)
    clear = np.abs(centres[:, None] - centres) - radii[:, None] - radii
    assert (clear[np.triu_indices(count, 1)] > 0.9).all()


def test_tied_discs_lie_together():
    side = np.arange(20) % 4
    same = (side[:, None] == side) & ~np.eye(20, dtype=bool)
    centres = place_discs(np.ones(20), same.astype(float), gap=1)
    distances = np.abs(centres[:, None] - centres)
    assert distances[same].mean() < 0.6 * distances[side[:, None] != side].mean()


@pytest.mark.parametrize("count", [2, 7, 500])
def test_members_fill_their_disc_without_crowding(count):
    points = fill_disc(count)
    assert np.abs(points).max() <= np.sqrt(count) + 0.3
    assert np.abs(points[:, None] - points)[np.triu_indices(count, 1)].min() > 1.35
