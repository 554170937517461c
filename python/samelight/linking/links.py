"""What pairs of photos share: one pair at a time, and as the match graph's edges."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from samelight import _core
from samelight._graphs import Pair, as_pairs, is_among
from samelight._types import Bytes, Flags, Floats, Image, Indices
from samelight.photos.thumbnail import to_bytes

# Of each link. A curve has few unknowns, and time and memory grow with every sample.
SAMPLES = 512
# A place is (x, y) in the upright photo, and this is the length of either side.
WHOLE_SIDE = 65535

Places = NDArray[np.uint16]


class LinkKind(StrEnum):
    """The evidence that a link rests on."""

    TEXTURE = "texture"  # the matcher found the same content in both photos
    GIVEN = "given"  # by the caller's points or corners on a canvas, or by a join
    BACKDROP = "backdrop"  # both subjects stand before one plain sweep or wall
    PALETTE = "palette"  # both photos are of one shoot, and show the same mix of colours


# Such a link knows only how its photos' light differs. Its places mean nothing.
INFERRED_KINDS = LinkKind.BACKDROP, LinkKind.PALETTE


@dataclass(frozen=True, eq=False)
class Overlap:
    """What one pair of photos shares. A sample is one spot of the scene, as both photos show it."""

    kind: LinkKind
    coverage: tuple[float, float]  # the share of each photo, weighted by confidence
    colors: Image  # (samples, 2, 3): any number as floats with white at 1, or SAMPLES as bytes
    places: Places  # (samples, 2, 2)
    origins: Bytes  # (samples,): how each was found, as the value of a `_core.Origin`

    @classmethod
    def given(cls, coverage: tuple[float, float], colors: Image, places: Image) -> "Overlap":
        """From correspondences that the caller knows. `places` run from 0 to 1."""
        origins = np.full(len(colors), _core.Origin.GIVEN, np.uint8)
        rounded = np.rint(WHOLE_SIDE * places).astype(np.uint16)
        return cls(LinkKind.GIVEN, coverage, colors, rounded, origins)

    @classmethod
    def inferred(cls, kind: LinkKind, coverage: float, colors: Floats, gains: Floats) -> "Overlap":
        """From no common spot: the second photo would show `colors` of the first times `gains`."""
        both = np.stack([colors, colors * gains], axis=1)
        places = np.full((len(both), 2, 2), 0.5)
        return replace(cls.given((coverage, coverage), both, places), kind=kind)

    def swapped(self) -> "Overlap":
        """The same, with the second photo first."""
        colors, places = self.colors[:, ::-1], self.places[:, ::-1]
        return replace(self, coverage=self.coverage[::-1], colors=colors, places=places)

    def drawn(self, count: int = SAMPLES) -> "Overlap":
        """Exactly `count` samples in 8 bits, at even steps from the darkest to the brightest."""
        if self.colors.dtype == np.uint8:
            return self
        colors = to_bytes(self.colors)
        order = np.argsort(colors.sum(axis=(1, 2)), kind="stable")
        chosen = order[np.arange(count) * len(order) // count]
        samples = colors[chosen], self.places[chosen], self.origins[chosen]
        return Overlap(self.kind, self.coverage, *samples)


# For each pair that was compared, lower index first, what it shares. None if it shares nothing.
Comparisons = Mapping[Pair, Overlap | None]


class LinkSource(Protocol):
    """One way to find what photos share. It chooses its own pairs."""

    def compare(self, earlier: Comparisons, /) -> Comparisons:
        """`earlier` is what the sources before it found, so that it can fill their gaps.

        Of two sources that compare the same pair, the later one stands.
        """


@dataclass(frozen=True, eq=False)
class Links:
    """The overlaps of an album, stacked so that the solver can work on all of them at once."""

    pairs: Indices  # (links, 2)
    coverage: Floats  # (links, 2)
    colors: Bytes  # (links, samples, 2, 3)
    places: Places  # (links, samples, 2, 2)
    origins: Bytes  # (links, samples)
    kinds: NDArray[np.str_]  # (links,): the value of a `LinkKind`

    @classmethod
    def of(
        cls, comparisons: Comparisons, samples: int = SAMPLES, kept: slice = slice(None)
    ) -> "Links":
        """Overlaps in bytes must have that many `samples` already. Of those, some are `kept`."""
        found = {
            pair: each.drawn(samples) for pair in sorted(comparisons) if (each := comparisons[pair])
        }
        overlaps, samples = found.values(), len(range(samples)[kept])
        # The shapes are spelt out, since there may be no link at all.
        return cls(
            as_pairs(found),
            np.array([each.coverage for each in overlaps], np.float64).reshape(-1, 2),
            np.array([each.colors[kept] for each in overlaps], np.uint8).reshape(-1, samples, 2, 3),
            np.array([each.places[kept] for each in overlaps], np.uint16).reshape(
                -1, samples, 2, 2
            ),
            np.array([each.origins[kept] for each in overlaps], np.uint8).reshape(-1, samples),
            np.array([each.kind.value for each in overlaps], np.str_),
        )

    @property
    def weights(self) -> Floats:
        """The paper's w': the mean confidence over both photos."""
        return np.asarray(self.coverage.mean(axis=1))

    @property
    def is_inferred(self) -> Flags:
        return np.isin(self.kinds, INFERRED_KINDS)

    def __len__(self) -> int:
        return len(self.pairs)

    def __add__(self, others: "Links") -> "Links":
        columns = zip(vars(self).values(), vars(others).values(), strict=True)
        return Links(*map(np.concatenate, columns))

    def indices_without(self, photos: Set[int], cuts: Set[Pair]) -> Indices:
        """The links that are not cut, and that touch none of the photos."""
        is_cut = is_among(self.pairs, as_pairs(cuts))
        return np.flatnonzero(~is_cut & ~np.isin(self.pairs, list(photos)).any(axis=1))

    def __getitem__(self, chosen: Flags | Indices) -> "Links":
        return Links(*(column[chosen] for column in vars(self).values()))
