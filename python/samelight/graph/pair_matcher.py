"""Matches pairs of photos through the cache, in batches that keep a photo near its pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samelight._types import Indices
from samelight.graph.cache import Cache, Kind, key_of
from samelight.graph.links import Overlap, Pair, find_overlap
from samelight.graph.node import PREPARED, Node
from samelight.workers import Workers

_BLOCK = 128  # photos; the pairs between two blocks fit in a worker's memory
_MAX_BATCH = 24  # pairs


@dataclass(frozen=True)
class _Batch:
    thumbnails: dict[str, bytes]
    pairs: list[tuple[str, str]]


def _match_batch(batch: _Batch) -> list[bytes]:
    photos = {key: PREPARED.get(key, packed) for key, packed in batch.thumbnails.items()}
    overlaps = (find_overlap(photos[a], photos[b]) for a, b in batch.pairs)
    return [overlap.to_bytes() if overlap else b"" for overlap in overlaps]


class PairMatcher:
    def __init__(self, nodes: Sequence[Node], cache: Cache, workers: Workers) -> None:
        self._nodes, self._cache, self._workers = nodes, cache, workers
        self.tried: dict[Pair, Overlap | None] = {}
        self.matched = 0  # of those, the ones that were not in the cache

    def match(self, pairs: Indices, order: Indices | None = None) -> None:
        """`order` lists the photos so that those with many pairs between them are close."""
        places = pairs if order is None else np.sort(np.argsort(order)[pairs], axis=1)
        pairs = pairs[np.lexsort([*places.T[::-1], *(places // _BLOCK).T[::-1]])]
        # A pair is always matched the same way round, so names and order change nothing.
        contents = {(a, b): self._sorted_keys(a, b) for a, b in pairs.tolist()}
        keys = {content: key_of(*content) for content in contents.values()}
        results = self._cache.get(list(keys.values()))
        missing = [content for content, key in keys.items() if key not in results]
        thumbnails = {node.facts.key: node.packed for node in self._nodes}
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
            self._cache.put(Kind.PAIR, fresh)
            results |= fresh
            self.matched += len(chunk)
            self._workers.report("Matching", self.matched, total)
        for (a, b), content in contents.items():
            data, is_swapped = results[keys[content]], content[0] != self._nodes[a].facts.key
            self.tried[a, b] = Overlap.from_bytes(data, swapped=is_swapped) if data else None

    def linked(self) -> Indices:
        return np.array(
            [pair for pair, overlap in self.tried.items() if overlap], np.int64
        ).reshape(-1, 2)

    def _sorted_keys(self, a: int, b: int) -> tuple[str, str]:
        first, second = sorted(self._nodes[index].facts.key for index in (a, b))
        return first, second
