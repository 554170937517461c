"""Runs the dense matcher on pairs of photos, through the cache and on the workers."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from samelight import _core
from samelight._graphs import Pair, as_pairs
from samelight._types import Floats, Indices
from samelight.errors import PhotoError
from samelight.linking.batches import Batches
from samelight.linking.cache import Cache, key_of
from samelight.linking.links import SAMPLES, LinkKind, Overlap
from samelight.linking.prepared import PreparedPhotos
from samelight.photos.info import PhotoInfo
from samelight.workers import Workers

_BLOCK = 120  # photos; two blocks of them fit in `PreparedPhotos`, with room for tasks in flight
FOR_SAMPLES = _core.MatchOptions(only_for_samples=True)
# Of the matcher's confidences, those above this are of texture. Below it only colours matched.
TEXTURE_CONFIDENCE = 0.5


def find_overlap(a: _core.PreparedPhoto, b: _core.PreparedPhoto) -> Overlap | None:
    found = _core.match(a, b, FOR_SAMPLES)
    samples = found.samples(SAMPLES) if found.linked else None
    return None if samples is None else Overlap(LinkKind.TEXTURE, found.coverage, *samples)


class PairMatcher:
    """Matches one album's pairs, round after round, and keeps what it has found."""

    def __init__(
        self, photos: Sequence[PhotoInfo], prepared: PreparedPhotos, cache: Cache, workers: Workers
    ) -> None:
        self._photos, self._prepared = photos, prepared
        self._batches = Batches("Matching", cache, workers)
        self._failures: dict[Pair, str] = {}
        self._latest_first = np.arange(len(photos))
        self.tried: dict[Pair, Overlap | None] = {}

    @property
    def matched(self) -> int:
        """How many of the pairs that were tried were not in the cache."""
        return self._batches.computed

    def match(self, pairs: Indices) -> None:
        # A pair is known by its thumbnails' hashes, and is matched in their order. So the photos'
        # names and order change nothing, and copies of a photo are matched once.
        keys: dict[Pair, bytes] = {}
        wanted: dict[bytes, tuple[PhotoInfo, PhotoInfo]] = {}
        for a, b in self._block_by_block(pairs).tolist():
            first, second = sorted([self._photos[a], self._photos[b]], key=lambda photo: photo.key)
            keys[a, b] = key_of(first.key, second.key)
            wanted[keys[a, b]] = first, second
        outcomes = self._batches.run(partial(_match, self._prepared), wanted, Overlap | None)
        for (a, b), key in keys.items():
            outcome, is_swapped = outcomes[key], self._photos[a].key > self._photos[b].key
            if isinstance(outcome, PhotoError):
                self._failures[a, b], outcome = str(outcome), None
            self.tried[a, b] = outcome.swapped() if outcome and is_swapped else outcome

    def linked(self) -> Indices:
        pairs = [pair for pair, overlap in self.tried.items() if overlap]
        return as_pairs(pairs)

    def overlaps(self) -> Floats:
        return np.array([sum(each.coverage) / 2 for each in self.tried.values() if each])

    def notes(self, names: Sequence[str]) -> list[str]:
        """One line on the pairs that raised an error, if any did."""
        if not (count := len(self._failures)):
            return []
        (a, b), reason = min(self._failures.items())
        others = f" Pairs that failed in all: {count:,}." if count > 1 else ""
        return [f"{names[a]} and {names[b]} could not be compared: {reason}.{others}"]

    def _block_by_block(self, pairs: Indices) -> Indices:
        """Sorts the pairs between the same two blocks of photos together, while those are prepared.

        The photos go cluster by cluster, starting from those that the last round ended with.
        """
        recency = np.argsort(self._latest_first)[pairs]
        graph = _core.Neighbours(len(self._photos), recency, np.ones(len(pairs)))
        order = self._latest_first[graph.local_order()]
        self._latest_first = order[::-1]
        first, second = np.sort(np.argsort(order)[pairs], axis=1).T
        # The last key sorts first.
        return pairs[np.lexsort([second, first, second // _BLOCK, first // _BLOCK])]


def _match(prepared: PreparedPhotos, a: PhotoInfo, b: PhotoInfo) -> Overlap | None:
    return find_overlap(prepared.get(a), prepared.get(b))
