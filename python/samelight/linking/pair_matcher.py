"""Matches pairs of photos through the cache, in batches that keep a photo near its pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samelight._graphs import Pair
from samelight._types import Indices
from samelight.errors import PhotoError, one_photo
from samelight.linking.cache import Cache, Kind, key_of
from samelight.linking.links import Overlap, find_overlap
from samelight.linking.photo_features import PREPARED, PhotoFeatures
from samelight.workers import Workers

_BLOCK = 128  # photos; the pairs between two blocks fit in a worker's memory
_MAX_BATCH = 24  # pairs


@dataclass(frozen=True)
class _Batch:
    thumbnails: dict[str, bytes]
    pairs: list[tuple[str, str]]


def _match_batch(batch: _Batch) -> list[bytes | PhotoError]:
    return [_match_pair(batch, pair) for pair in batch.pairs]


def _match_pair(batch: _Batch, pair: tuple[str, str]) -> bytes | PhotoError:
    try:
        with one_photo():
            overlap = find_overlap(*(PREPARED.get(key, batch.thumbnails[key]) for key in pair))
    except PhotoError as error:
        return PhotoError(*error.args)
    return overlap.to_bytes() if overlap else b""


class PairMatcher:
    def __init__(self, nodes: Sequence[PhotoFeatures], cache: Cache, workers: Workers) -> None:
        self._nodes, self._cache, self._workers = nodes, cache, workers
        self.tried: dict[Pair, Overlap | None] = {}
        self.matched = 0  # of those, the ones that were not in the cache
        self.failed: dict[Pair, str] = {}  # and the ones that raised an error, with its message

    def match(self, pairs: Indices, order: Indices | None = None) -> None:
        """`order` lists the photos so that those with many pairs between them are close."""
        places = pairs if order is None else np.sort(np.argsort(order)[pairs], axis=1)
        pairs = pairs[np.lexsort([*places.T[::-1], *(places // _BLOCK).T[::-1]])]
        # A pair is always matched the same way round, so names and order change nothing.
        contents = {(a, b): self._sorted_keys(a, b) for a, b in pairs.tolist()}
        keys = {content: key_of(*content) for content in contents.values()}
        results: dict[bytes, bytes | PhotoError] = {**self._cache.get(list(keys.values()))}
        missing = [content for content, key in keys.items() if key not in results]
        thumbnails = {node.info.key: node.packed for node in self._nodes}
        size = min(_MAX_BATCH, 1 + len(missing) // 128)
        chunks = [missing[start : start + size] for start in range(0, len(missing), size)]
        batches = [
            _Batch({key: thumbnails[key] for pair in chunk for key in pair}, chunk)
            for chunk in chunks
        ]
        total = self.matched + len(missing)
        for chunk, found in zip(
            chunks, self._workers.stream(None, _match_batch, batches), strict=True
        ):
            fresh = {keys[content]: data for content, data in zip(chunk, found, strict=True)}
            self._cache.put(
                Kind.PAIR, {key: data for key, data in fresh.items() if isinstance(data, bytes)}
            )
            results |= fresh
            self.matched += len(chunk)
            self._workers.report("Matching", self.matched, total)
        for (a, b), content in contents.items():
            data, is_swapped = results[keys[content]], content[0] != self._nodes[a].info.key
            if isinstance(data, PhotoError):
                self.failed[a, b], data = str(data), b""
            self.tried[a, b] = Overlap.from_bytes(data, swapped=is_swapped) if data else None

    def linked(self) -> Indices:
        return np.array(
            [pair for pair, overlap in self.tried.items() if overlap], np.int64
        ).reshape(-1, 2)

    def _sorted_keys(self, a: int, b: int) -> tuple[str, str]:
        first, second = sorted(self._nodes[index].info.key for index in (a, b))
        return first, second
