"""The pairs worth scoring: all of them in a small album, near neighbours in a large one."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from samelight import _core
from samelight._graphs import ranks_within, unique_pairs
from samelight._types import Floats, Indices, Signatures
from samelight.linking.photo_features import PhotoInfo
from samelight.prediction.features import positions_of, word_similarity
from samelight.workers import Workers

_SCORE_ALL_UP_TO = 400  # photos
_LOOKALIKES, _BY_METADATA, _FRIENDS = 32, 8, 5
# The similarity from which two photos are frames of one burst. Neighbours on a walk reach 0.05.
_NEAR_IDENTICAL = 0.15


def all_pairs(members: Indices) -> Indices:
    return members[np.transpose(np.triu_indices(len(members), 1))]


def neighbours_in(order: Indices, steps: Sequence[int]) -> Indices:
    return np.concatenate([np.stack([order[:-step], order[step:]], axis=1) for step in steps])


def bursts_of(count: int, pairs: Indices, similarity: Floats) -> Indices:
    """For each photo, the first frame of its burst."""
    is_close = similarity > _NEAR_IDENTICAL
    return _core.Neighbours(count, pairs[is_close], similarity[is_close]).leaders()


def find_candidates(
    facts: Sequence[PhotoInfo], signatures: Signatures, workers: Workers
) -> Indices:
    count = len(facts)
    if count <= _SCORE_ALL_UP_TO:
        return all_pairs(np.arange(count))
    pairs = unique_pairs(_core.shortlist(signatures, _LOOKALIKES))
    similarity = word_similarity(signatures, pairs, workers)
    found = [pairs, _friends_of_friends(pairs, similarity), *_by_metadata(facts)]
    bursts = bursts_of(count, pairs, similarity)
    if np.bincount(bursts).max() > _LOOKALIKES // 2:
        # A long burst fills its own frames' shortlists, so its first frame looks further for them.
        leaders = np.unique(bursts)
        between = leaders[_core.shortlist(signatures[leaders], _LOOKALIKES // 4)]
        found.append(_joined(np.stack([np.arange(count), bursts], axis=1), between))
    return unique_pairs(np.concatenate(found))


def _joined(first: Indices, second: Indices) -> Indices:
    """(a, c) for every (a, b) of `first` and (b, c) of `second`, which is sorted."""
    starts, ends = (np.searchsorted(second[:, 0], first[:, 1], side) for side in ("left", "right"))
    rows = np.repeat(np.arange(len(first)), ends - starts)
    offsets = np.arange(len(rows)) - np.searchsorted(rows, rows)
    return np.stack([first[rows, 0], second[starts[rows] + offsets, 1]], axis=1)


def _friends_of_friends(pairs: Indices, similarity: Floats) -> Indices:
    both_ways = np.concatenate([pairs, pairs[:, ::-1]])
    best = both_ways[ranks_within(both_ways[:, 0], np.tile(similarity, 2)) < _FRIENDS]
    return _joined(best, best[np.argsort(best[:, 0], kind="stable")])


def _by_metadata(facts: Sequence[PhotoInfo]) -> list[Indices]:
    """Neighbours in each camera's time, among each person's photos, and on the map."""
    runs = defaultdict(list)
    for index in sorted(range(len(facts)), key=lambda index: facts[index].capture.time or 0):
        if facts[index].capture.time is not None:
            runs["camera", facts[index].capture.camera].append(index)
        for name in facts[index].people:
            runs["person", name].append(index)
    found = [neighbours_in(np.array(run), range(1, _BY_METADATA // 2 + 1)) for run in runs.values()]
    positions = positions_of(facts)
    placed = np.flatnonzero(np.isfinite(positions[:, 0]))
    if len(placed) > 2 * _BY_METADATA:
        from sklearn.neighbors import KDTree

        nearest = KDTree(positions[placed]).query(positions[placed], 2 * _BY_METADATA)[1]
        found.append(np.stack([placed.repeat(nearest.shape[1]), placed[nearest.ravel()]], axis=1))
    return found
