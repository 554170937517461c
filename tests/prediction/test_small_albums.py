"""The choice of pairs in a small album, against graphs whose true links are known."""

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

import samelight as sl
from benchmarks.scenes import difference, sample, spoiled_views
from samelight.prediction.candidates import all_pairs
from samelight.prediction.small_albums import link_small_album
from samelight.prediction.tries import Tries


class Oracle:
    def __init__(self, shares):
        self.shares, self.tried = shares, np.zeros(shares.shape, bool)

    def match(self, pairs):
        assert not self.tried[*pairs.T].any()
        self.tried[*pairs.T] = True

    def linked(self):
        return np.argwhere(self.tried & (self.shares > 0))

    def overlaps(self):
        return self.shares[*self.linked().T]


def found_in(shares, similarity):
    pairs, oracle = all_pairs(np.arange(len(shares))), Oracle(shares)
    link_small_album(Tries(len(shares), pairs, similarity[*pairs.T], oracle))
    found = oracle.tried & (shares > 0)
    return found | found.T, oracle.tried.sum()


@pytest.mark.parametrize("seed", range(40))
def test_no_group_splits_and_no_photo_goes_short_however_wrong_the_scores(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(6, 44)
    bursts = rng.integers(0, 4, count)
    is_linked = rng.random((count, count)) < np.where(bursts[:, None] == bursts, rng.random(), 0.02)
    shares = np.triu(is_linked * rng.uniform(0.02, 0.9, (count, count)), 1)
    shares += shares.T
    found, _ = found_in(shares, rng.random((count, count)))
    np.testing.assert_array_equal(*(connected_components(each)[1] for each in (found, shares)))
    assert (found.sum(axis=1) >= np.minimum(3, (shares > 0).sum(axis=1))).all()


def test_an_album_of_one_view_needs_few_of_its_pairs():
    found, tried = found_in(np.full((40, 40), 0.7), np.random.default_rng(0).random((40, 40)))
    assert connected_components(found)[0] == 1
    assert tried < 4 * 40


def test_the_result_is_that_of_all_pairs():
    spoiled = spoiled_views(sample("china"), 12)[1]
    few, every = (sl.Album(spoiled, all_pairs=each).solve() for each in (False, True))
    assert few.pairs_tried < 0.75 * every.pairs_tried
    assert np.mean(list(map(difference, few.images(), every.images()))) < 0.4
