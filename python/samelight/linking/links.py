"""The match graph's edges, as arrays."""

from collections.abc import Mapping, Set
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from samelight import _core
from samelight._graphs import Pair
from samelight._types import Bytes, Flags, Floats, Indices

SAMPLES = 512


@dataclass(frozen=True, eq=False)
class Overlap:
    """What one pair of photos shares."""

    coverage: tuple[float, float]  # of each photo, weighted by confidence
    samples: Bytes  # (SAMPLES, 2, 3): the same content in the first photo and in the second

    @classmethod
    def drawn_from(cls, coverage: tuple[float, float], colors: Bytes) -> "Overlap":
        """From any number of colour pairs, evenly over their brightness."""
        order = np.argsort(colors.sum(axis=(1, 2)), kind="stable")
        return cls(coverage, colors[order[np.arange(SAMPLES) * len(colors) // SAMPLES]])

    def to_bytes(self) -> bytes:
        return np.array(self.coverage, "<f8").tobytes() + self.samples.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes, *, swapped: bool) -> "Overlap":
        step = -1 if swapped else 1
        first, second = np.frombuffer(data, "<f8", 2)[::step]
        return cls(
            (first, second), np.frombuffer(data, np.uint8, offset=16).reshape(-1, 2, 3)[:, ::step]
        )


def find_overlap(a: _core.PreparedPhoto, b: _core.PreparedPhoto) -> Overlap | None:
    found = _core.match(a, b)
    samples = found.samples(SAMPLES) if found.linked else None
    return None if samples is None else Overlap(found.coverage, samples[0])


@dataclass(frozen=True, eq=False)
class Links:
    pairs: Indices  # (links, 2)
    coverage: Floats  # (links, 2)
    colors: Bytes  # (links, SAMPLES, 2, 3)
    places: NDArray[np.uint16]  # (links, SAMPLES, 2, 2): (x, y) in each upright photo, of 65535
    origins: Bytes  # (links, SAMPLES)

    @classmethod
    def of(cls, tried: Mapping[Pair, Overlap | None]) -> "Links":
        found = {pair: overlap for pair in sorted(tried) if (overlap := tried[pair])}
        return cls(
            np.array(list(found), np.int64).reshape(-1, 2),
            np.array([each.coverage for each in found.values()], np.float64).reshape(-1, 2),
            np.array([each.samples for each in found.values()], np.uint8).reshape(
                -1, SAMPLES, 2, 3
            ),
            np.zeros((len(found), SAMPLES, 2, 2), np.uint16),
            np.zeros((len(found), SAMPLES), np.uint8),
        )

    @property
    def weights(self) -> Floats:
        """The paper's w': the mean confidence over both photos."""
        return np.asarray(self.coverage.mean(axis=1))

    def __len__(self) -> int:
        return len(self.pairs)

    def without(self, photos: Set[int], cuts: Set[Pair]) -> "Links":
        is_cut = np.isin(self.pairs @ [1 << 32, 1], [a << 32 | b for a, b in cuts])
        is_gone = is_cut | np.isin(self.pairs, list(photos)).any(axis=1)
        return self[~is_gone] if is_gone.any() else self

    def __add__(self, other: "Links") -> "Links":
        return Links(
            *map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def __getitem__(self, chosen: Flags | Indices) -> "Links":
        return Links(*(column[chosen] for column in vars(self).values()))
