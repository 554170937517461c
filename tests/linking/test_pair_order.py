"""A large album's pairs are matched in an order that prepares few photos twice."""

from collections import OrderedDict

import numpy as np

from samelight import _core


def misses(photos, capacity):
    kept, count = OrderedDict(), 0
    for photo in photos:
        count += photo not in kept
        kept[photo] = None
        kept.move_to_end(photo)
        if len(kept) > capacity:
            kept.popitem(last=False)
    return count


def test_a_cluster_is_finished_before_a_stray_pair_is_followed():
    rng = np.random.default_rng(0)
    clusters = rng.permutation(600).reshape(50, 12)
    within = clusters[:, np.transpose(np.triu_indices(12, 1))].reshape(-1, 2)
    strays = np.stack([rng.permutation(c) for c in clusters[:, :2].T], axis=1)
    pairs = np.concatenate([within, strays])
    order = _core.Neighbours(600, pairs, np.ones(len(pairs))).local_order()
    assert sorted(order) == list(range(600))
    positions = np.sort(np.argsort(order)[within], axis=1)
    assert misses(positions[np.lexsort(positions.T[::-1])].ravel(), 24) < 1.1 * 600
