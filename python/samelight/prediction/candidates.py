"""The pairs worth scoring: all of them in a small album, near neighbours in a large one."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from samelight import _core
from samelight._graphs import ranks_within, unique_pairs
from samelight._types import Floats, Indices, Signatures
from samelight.prediction.features import positions_of
from samelight.prediction.photo_features import PhotoFeatures, word_similarity
from samelight.workers import Workers

_SCORE_ALL_UP_TO = 400  # photos; scoring all their pairs costs little beside matching the best
# A larger album scores this many for each photo, a few times as many as it will try:
_LOOKALIKES = 32  # by visual words
_BY_METADATA = 8  # by a camera's time and by each person, and twice as many by a rough position
_SECOND_HOP = 5  # of its best lookalikes, as many of their best
# A burst of more frames than this crowds their shortlists, and so has a short one of its own.
_LONG_BURST, _BURST_LOOKALIKES = _LOOKALIKES // 2, _LOOKALIKES // 4
# The similarity from which two photos are frames of one burst. Neighbours on a walk reach 0.05.
_NEAR_IDENTICAL = 0.15


def all_pairs(members: Indices) -> Indices:
    return members[np.transpose(np.triu_indices(len(members), 1))]


def neighbours_in(order: Indices, steps: Sequence[int]) -> Indices:
    """The pairs that are any of `steps` apart in `order`."""
    return np.concatenate([np.stack([order[:-step], order[step:]], axis=1) for step in steps])


def bursts_of(count: int, pairs: Indices, similarity: Floats) -> Indices:
    """For each photo, the first frame of its burst."""
    is_close = similarity > _NEAR_IDENTICAL
    return _core.Neighbours(count, pairs[is_close], similarity[is_close]).leaders()


def find_candidates(
    photos: Sequence[PhotoFeatures], signatures: Signatures, workers: Workers
) -> Indices:
    count = len(photos)
    if count <= _SCORE_ALL_UP_TO:
        return all_pairs(np.arange(count))
    pairs = unique_pairs(_core.shortlist(signatures, _LOOKALIKES))
    similarity = word_similarity(signatures, pairs, workers)
    found = [pairs, _two_hops_away(pairs, similarity), *_by_metadata(photos)]
    bursts = bursts_of(count, pairs, similarity)
    if np.bincount(bursts).max() > _LONG_BURST:
        # A long burst fills its own frames' shortlists, so its first frame looks further for them.
        leaders = np.unique(bursts)
        between = leaders[_core.shortlist(signatures[leaders], _BURST_LOOKALIKES)]
        found.append(_joined(np.stack([np.arange(count), bursts], axis=1), between))
    return unique_pairs(np.concatenate(found))


def _joined(first: Indices, second: Indices) -> Indices:
    """(a, c) for every (a, b) of `first` and (b, c) of `second`, which is sorted."""
    starts, ends = (np.searchsorted(second[:, 0], first[:, 1], side) for side in ("left", "right"))
    rows = np.repeat(np.arange(len(first)), ends - starts)
    offsets = np.arange(len(rows)) - np.searchsorted(rows, rows)
    return np.stack([first[rows, 0], second[starts[rows] + offsets, 1]], axis=1)


def _two_hops_away(pairs: Indices, similarity: Floats) -> Indices:
    """Each photo with the best lookalikes of its best lookalikes."""
    both_ways = np.concatenate([pairs, pairs[:, ::-1]])
    best = both_ways[ranks_within(both_ways[:, 0], np.tile(similarity, 2)) < _SECOND_HOP]
    return _joined(best, best[np.argsort(best[:, 0], kind="stable")])


def _by_metadata(photos: Sequence[PhotoFeatures]) -> list[Indices]:
    """Neighbours in each camera's time, among each person's photos, and on the map."""
    runs = defaultdict(list)
    for index in sorted(range(len(photos)), key=lambda index: photos[index].capture.time or 0):
        if photos[index].capture.time is not None:
            runs["camera", photos[index].capture.camera].append(index)
        for name in photos[index].people:
            runs["person", name].append(index)
    found = [neighbours_in(np.array(run), range(1, _BY_METADATA // 2 + 1)) for run in runs.values()]
    positions = positions_of(photos)
    placed = np.flatnonzero(np.isfinite(positions[:, 0]))
    if len(placed) > 2 * _BY_METADATA:
        from sklearn.neighbors import KDTree

        nearest = KDTree(positions[placed]).query(positions[placed], 2 * _BY_METADATA)[1]
        found.append(np.stack([placed.repeat(nearest.shape[1]), placed[nearest.ravel()]], axis=1))
    return found
