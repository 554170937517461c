"""Runs the dense matcher on pairs of photos, through the cache and on the workers."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from samelight import _core
from samelight._graphs import Pair
from samelight._types import Indices
from samelight.errors import PhotoError, or_error
from samelight.linking.cache import Cache, Kind, key_of
from samelight.linking.encoding import decoder_for, encode
from samelight.linking.links import SAMPLES, LinkKind, Overlap
from samelight.linking.photo_features import PhotoInfo
from samelight.linking.prepared import PreparedPhotos
from samelight.workers import Workers

_BLOCK = 128  # photos; two blocks of them fit in `PreparedPhotos`, with room for tasks in flight
_MAX_BATCH = (
    24  # pairs in a task: enough to hide its cost, and few enough for a smooth progress bar
)
_MIN_BATCHES = 128  # a small round has smaller tasks, so that no worker is left idle

_DECODER = decoder_for(Overlap | None)

# The keys of two thumbnails, sorted. A pair is always matched that way round, so that the photos'
# names and order change nothing, and copies of a photo are matched once.
_Contents = tuple[str, str]
_Outcome = Overlap | None | PhotoError


def find_overlap(a: _core.PreparedPhoto, b: _core.PreparedPhoto) -> Overlap | None:
    found = _core.match(a, b)
    samples = found.samples(SAMPLES) if found.linked else None
    return None if samples is None else Overlap(LinkKind.TEXTURE, found.coverage, *samples)


class PairMatcher:
    """Matches one album's pairs, round after round, and keeps what it has found."""

    def __init__(
        self, photos: Sequence[PhotoInfo], prepared: PreparedPhotos, cache: Cache, workers: Workers
    ) -> None:
        self._prepared, self._cache, self._workers = prepared, cache, workers
        self._keys = [photo.key for photo in photos]
        self._thumbnails = {photo.key: photo.packed for photo in photos}
        self._failures: dict[Pair, str] = {}
        self.tried: dict[Pair, Overlap | None] = {}
        self.matched = 0  # of those, the ones that were not in the cache

    def match(self, pairs: Indices, order: Indices | None = None) -> None:
        """`order` lists the photos so that those with many pairs between them are close."""
        contents: dict[Pair, _Contents] = {}
        for a, b in _block_by_block(pairs, order).tolist():
            contents[a, b] = min(self._keys[a], self._keys[b]), max(self._keys[a], self._keys[b])
        outcomes = dict(self._outcomes_of(list(contents.values())))
        for (a, b), both in contents.items():
            outcome = outcomes[both]
            if isinstance(outcome, PhotoError):
                self._failures[a, b], outcome = str(outcome), None
            is_swapped = both[0] != self._keys[a]
            self.tried[a, b] = outcome.swapped() if outcome and is_swapped else outcome

    def linked(self) -> Indices:
        pairs = [pair for pair, overlap in self.tried.items() if overlap]
        return np.array(pairs, np.int64).reshape(-1, 2)

    def notes(self, names: Sequence[str]) -> list[str]:
        """One line on the pairs that raised an error, if any did."""
        if not (count := len(self._failures)):
            return []
        (a, b), reason = min(self._failures.items())
        others = f" Pairs that failed in all: {count:,}." if count > 1 else ""
        return [f"{names[a]} and {names[b]} could not be compared: {reason}.{others}"]

    def _outcomes_of(self, wanted: list[_Contents]) -> Iterator[tuple[_Contents, _Outcome]]:
        """First those in the cache, then the others. An error is not cached, as it may pass."""
        by_key = {key_of(*both): both for both in wanted}
        stored = self._cache.get(list(by_key))
        yield from ((by_key[key], _DECODER.decode(data)) for key, data in stored.items())

        missing = [both for key, both in by_key.items() if key not in stored]
        total, work = self.matched + len(missing), partial(_match_batch, self._prepared)
        for fresh in self._workers.stream(None, work, self._batches_of(missing)):
            entries = {
                key_of(*both): encode(outcome)
                for both, outcome in fresh.items()
                if not isinstance(outcome, PhotoError)
            }
            self._cache.put(Kind.PAIR, entries)
            self.matched += len(fresh)
            self._workers.report("Matching", self.matched, total)
            yield from fresh.items()

    def _batches_of(self, pairs: list[_Contents]) -> list[tuple[list[_Contents], dict[str, bytes]]]:
        """Each carries its thumbnails, since its worker may be on another machine."""
        size = min(_MAX_BATCH, 1 + len(pairs) // _MIN_BATCHES)
        chunks = (pairs[start : start + size] for start in range(0, len(pairs), size))
        return [
            (chunk, {key: self._thumbnails[key] for both in chunk for key in both})
            for chunk in chunks
        ]


def _block_by_block(pairs: Indices, order: Indices | None) -> Indices:
    """Sorts the pairs between the same two blocks of photos together, while those are prepared."""
    positions = pairs if order is None else np.sort(np.argsort(order)[pairs], axis=1)
    first, second = positions.T
    return pairs[np.lexsort([second, first, second // _BLOCK, first // _BLOCK])]  # last key first


def _match_batch(
    prepared: PreparedPhotos, batch: tuple[list[_Contents], dict[str, bytes]]
) -> dict[_Contents, _Outcome]:
    pairs, thumbnails = batch

    def match(a: str, b: str) -> Overlap | None:
        return find_overlap(prepared.get(a, thumbnails[a]), prepared.get(b, thumbnails[b]))

    return {both: or_error(match, *both) for both in pairs}
