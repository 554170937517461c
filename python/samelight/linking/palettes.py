"""Links between photos of one shoot that share no texture, but the same walls, wood and skin."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from samelight import _core
from samelight._graphs import as_pairs, degrees, is_among, ranks_within, sum_at
from samelight._types import Flags, Floats, Indices
from samelight.linking import palette_shifts
from samelight.linking.links import SAMPLES, Comparisons, LinkKind, Links, Overlap
from samelight.linking.palette_shifts import GRAYS
from samelight.linking.shoots import find_neighbours
from samelight.prediction.photo_features import PhotoFeatures
from samelight.workers import Workers

_BATCH = 128  # pairs, whose spectra fit in a processor's cache
_LIGHTER_HALF = slice(SAMPLES // 2, None, 8)  # some of a link's samples, which show its cast


@dataclass(frozen=True, kw_only=True)
class PaletteOptions:
    """Shifts are natural logarithms of tones, in which a stop is about 0.3."""

    # The least likeness of a pair that is in one run, at one time, and both. Unrelated photos reach
    # the first once in 200 pairs and the second hardly ever. The last keeps out another place.
    least_likeness: tuple[float, float, float] = (0.86, 0.91, 0.74)
    likeness_power: float = 10  # as the weight of a pair, so that unlike ones hardly count
    partners: int = 7  # of each photo outside its group, and as many within
    coverage: float = 0.65  # what a link is worth, as a share of two photos that matched
    # A photo whose shared content adds up to this many whole photos has no need of its palette.
    enough_coverage: float = 4
    # Nor has a group that is nearly its whole shoot. Palettes count in full within it only if this
    # share of the shoot lies outside.
    divided_share: float = 0.3
    exposure_share: float = 0.15  # a palette is darker or lighter with its subject too
    # The factors on an offset of skin in luma, red and blue, and their limits, since people differ.
    # With more chroma, walls turn green behind faces that are in shade.
    skin_shares: tuple[float, float, float] = (1.8, 1.0, 1.0)
    max_skin_shifts: tuple[float, float, float] = (0.15, 0.025, 0.025)
    # Palettes also differ by chance. So they are followed only as far as shared content shows the
    # camera to be unsteady: not at all where that differs by the first, and fully from the second.
    unsteadiness: tuple[float, float] = (0.008, 0.025)


@dataclass(frozen=True, eq=False)
class SimilarPalettes:
    """A `LinkSource`."""

    photos: Sequence[PhotoFeatures]
    names: Sequence[str]
    scenes: Indices  # of each photo; a pair never spans two
    workers: Workers
    options: PaletteOptions = field(default_factory=PaletteOptions)

    def compare(self, earlier: Comparisons) -> Comparisons:
        count, linked = len(self.photos), [pair for pair, each in earlier.items() if each]
        groups = _core.connected_parts(count, as_pairs(linked))
        if not groups.any():
            return {}
        pairs, least = self._candidates(groups)
        if not len(pairs):
            return {}
        known = Links.of(earlier, kept=_LIGHTER_HALF)
        measured = self._measure(pairs)
        # The pairs that pass say who belongs to a shoot. Then all its pairs tell of its light.
        joining = pairs[_in_divided_shoots(pairs, measured[:, 3] > least, groups)]
        shoots = _core.connected_parts(count, np.concatenate([joining, known.pairs]))
        kept = np.equal(*shoots[pairs.T]) & np.isin(shoots[pairs[:, 0]], shoots[joining])
        pairs, gaps = pairs[kept], measured[kept, :3]
        trust = measured[kept, 3] ** self.options.likeness_power
        shifts = self._shifts(pairs, trust, gaps, shoots) * self._unsteadiness(known, shoots)
        pairs, weights = self._choose(pairs, trust, known, groups, shoots)
        gains = palette_shifts.gains_on(GRAYS[:, 0], shifts[pairs[:, 1]] - shifts[pairs[:, 0]])
        return {
            (a, b): Overlap.inferred(LinkKind.PALETTE, weight, GRAYS, gain)
            for (a, b), weight, gain in zip(pairs.tolist(), weights, gains, strict=True)
        }

    def _candidates(self, groups: Indices) -> tuple[Indices, Floats]:
        """Pairs, and the likeness that each needs to join its photos."""
        near = find_neighbours(self.photos, self.names, self.scenes, groups)
        is_gray = np.array([photo.is_gray for photo in self.photos])
        # A shift would take one backdrop to any other, so those are left to their own source.
        is_staged = np.array([photo.backdrop is not None for photo in self.photos])
        is_barred = is_gray[near.pairs].any(axis=1) | is_staged[near.pairs].all(axis=1)
        kept = _in_divided_shoots(near.pairs, np.asarray(~is_barred), groups)
        least = np.array([np.inf, *self.options.least_likeness])
        return near.pairs[kept], least[near.in_one_run + 2 * near.at_one_time][kept]

    def _measure(self, pairs: Indices) -> Floats:
        def measure(some: Indices) -> Floats:
            members, ends = np.unique(some, return_inverse=True)
            spectra = palette_shifts.spectra(np.array([self.photos[i].palette for i in members]))
            return palette_shifts.best_shifts(*spectra[ends.reshape(-1, 2).T])

        batches = np.array_split(pairs, 1 + len(pairs) // _BATCH)
        return np.concatenate(self.workers.local.map(None, measure, batches))

    def _shifts(self, pairs: Indices, trust: Floats, gaps: Floats, shoots: Indices) -> Floats:
        """Each photo's, from its shoot's mean. Many pairs together err much less than one."""
        options, count = self.options, len(shoots)
        pulls = sum_at(pairs, (trust[:, None] * gaps)[:, None] * [[-1], [1]], count)
        shifts = _core.solve_laplacian(pairs, trust, np.full(count, 1e-5), pulls)
        palettes = np.array([photo.palette for photo in self.photos])
        skin = palette_shifts.skin_offsets(palettes, shifts, shoots)
        most = np.array(options.max_skin_shifts)
        skin = (options.skin_shares * skin).clip(-most, most)
        return np.asarray(shifts * [options.exposure_share, 1, 1] + skin)

    def _choose(
        self, pairs: Indices, trust: Floats, known: Links, groups: Indices, shoots: Indices
    ) -> tuple[Indices, Floats]:
        """The pairs that become links, and their coverage."""
        options, is_within = self.options, np.equal(*groups[pairs.T])
        need = 1 - degrees(known.pairs, known.weights, len(groups)) / options.enough_coverage
        largest = np.zeros(len(groups))
        np.maximum.at(largest, shoots, np.bincount(groups)[groups] / np.bincount(shoots)[shoots])
        need *= np.minimum(1, (1 - largest[shoots]) / options.divided_share)
        coverage = options.coverage * np.where(is_within, need[pairs].min(axis=1), 1)
        is_useful = (coverage > 0) & ~is_among(pairs, known.pairs)
        owners = 2 * pairs + is_within[:, None]
        ranks = ranks_within(owners.ravel(), (trust * is_useful).repeat(2)).reshape(-1, 2)
        chosen = is_useful & (ranks.min(axis=1) < options.partners)
        return pairs[chosen], coverage[chosen]

    def _unsteadiness(self, known: Links, shoots: Indices) -> Floats:
        """(photos, 3), from 0 to 1. A shoot with no shared content is taken to be unsteady."""
        ends = palette_shifts.coordinates(known.colors / 255)
        squares = np.median(ends[:, :, 1] - ends[:, :, 0], axis=1) ** 2
        squares[:, 1:] = squares[:, 1:].sum(axis=1, keepdims=True)
        owners, low, high = shoots[known.pairs], *self.options.unsteadiness
        totals = sum_at(owners, squares[:, None].repeat(2, axis=1), len(shoots)) + high**2
        spreads = np.sqrt(
            totals / (1 + np.bincount(owners.ravel(), minlength=len(shoots)))[:, None]
        )
        return np.interp(spreads[shoots], [low, high], [0, 1])


def _in_divided_shoots(pairs: Indices, eligible: Flags, groups: Indices) -> Flags:
    """Of the eligible pairs, those whose shoot is not one group already."""
    shoots = _core.connected_parts(len(groups), pairs[eligible])[pairs[:, 0]]
    return np.asarray(eligible & np.isin(shoots, shoots[eligible & np.not_equal(*groups[pairs.T])]))
