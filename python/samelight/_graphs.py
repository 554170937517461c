"""Array operations on graphs whose nodes are photos and whose edges are pairs of indices."""

from collections.abc import Iterable

import numpy as np

from samelight._core import sum_at as sum_at
from samelight._types import Flags, Floats, Indices

Pair = tuple[int, int]


def as_pairs(pairs: Iterable[Pair]) -> Indices:
    """(pairs, 2), also if there are none."""
    return np.array(list(pairs), np.int64).reshape(-1, 2)


def unique_pairs(pairs: Indices) -> Indices:
    """Each pair once, with its lower index first, and none that joins a photo to itself."""
    low, high = np.sort(pairs, axis=1).T
    return np.stack(np.divmod(np.unique((low << 32 | high)[low != high]), 1 << 32), axis=1)


def is_among(pairs: Indices, others: Indices) -> Flags:
    """Whether each pair is one of the others, the same way round."""
    as_one_number = [1 << 32, 1]
    return np.isin(pairs @ as_one_number, others @ as_one_number)


def ranks_within(owners: Indices, scores: Floats) -> Indices:
    """Each item's place, from 0 for the best, among the items of its owner."""
    order = np.lexsort([-scores, owners])
    ranks = np.empty(len(owners), np.int64)
    ranks[order] = np.arange(len(owners)) - np.searchsorted(owners[order], owners[order])
    return ranks


def rows_by_owner(owners: Indices, count: int) -> list[Indices]:
    """For each of `count` owners, where it stands among `owners`."""
    return np.split(np.argsort(owners), np.bincount(owners, minlength=count).cumsum()[:-1])


def degrees(pairs: Indices, weights: Floats, count: int) -> Floats:
    """The total weight of each photo's links."""
    return sum_at(pairs.ravel(), weights.repeat(2), count)
