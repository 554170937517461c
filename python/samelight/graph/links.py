"""The match graph's edges, as arrays."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from samelight import _core
from samelight._types import Bytes, Flags, Floats, Indices

SAMPLES = 512

Pair = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Overlap:
    """What one pair of photos shares."""

    coverage: tuple[float, float]  # of each photo, weighted by confidence
    samples: Bytes  # (SAMPLES, 2, 3): the same content in the first photo and in the second


def find_overlap(a: _core.PreparedPhoto, b: _core.PreparedPhoto) -> Overlap | None:
    found = _core.match(a, b)
    samples = found.color_samples(SAMPLES) if found.linked else None
    return None if samples is None else Overlap(found.coverage, samples)


@dataclass(frozen=True, eq=False)
class Links:
    pairs: Indices  # (links, 2)
    coverage: Floats  # (links, 2)
    samples: Bytes  # (links, SAMPLES, 2, 3)

    @classmethod
    def of(cls, tried: Mapping[Pair, Overlap | None]) -> "Links":
        found = {pair: overlap for pair in sorted(tried) if (overlap := tried[pair])}
        return cls(
            np.array(list(found), np.int64).reshape(-1, 2),
            np.array([each.coverage for each in found.values()], np.float64).reshape(-1, 2),
            np.array([each.samples for each in found.values()], np.uint8).reshape(
                -1, SAMPLES, 2, 3
            ),
        )

    @property
    def weights(self) -> Floats:
        """The paper's w': the mean confidence over both photos."""
        return np.asarray(self.coverage.mean(axis=1))

    def __len__(self) -> int:
        return len(self.pairs)

    def __add__(self, other: "Links") -> "Links":
        return Links(
            *map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def __getitem__(self, chosen: Flags | Indices) -> "Links":
        return Links(self.pairs[chosen], self.coverage[chosen], self.samples[chosen])


def degrees(pairs: Indices, weights: Floats, count: int) -> Floats:
    """The total weight of each photo's links."""
    return sum_at(pairs.ravel(), weights.repeat(2), count)


def sum_at(indices: Indices, values: Floats, count: int) -> Floats:
    """Adds up `values`, whose leading axes are those of `indices`, in `count` places."""
    shape = values.shape[indices.ndim :]
    size = int(np.prod(shape))
    places = indices[..., None] * size + np.arange(size)
    totals = np.bincount(places.ravel(), values.ravel(), count * size)
    return totals.astype(np.float64, copy=False).reshape(count, *shape)
