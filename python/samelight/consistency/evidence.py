"""What each link's samples say, fitted by the core and kept while its photos' saturations hold."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from samelight import _core
from samelight._graphs import rows_by_owner
from samelight._types import Bytes, Flags, Floats, Indices
from samelight.color.correction import Correction
from samelight.color.spaces import CLIPPED_TONE, largest_channel
from samelight.color.stages import GainField, Stage
from samelight.consistency.album_photos import AlbumPhotos
from samelight.linking.links import WHOLE_SIDE, LinkKind, Links, Places
from samelight.workers import Workers

Fits = dict[str, Floats]  # the fields of one of the core's structs, with a row for each link

_BATCH = 128  # links for a thread at a time, which is some milliseconds of work
# Values of one field of a fit: 64 MB, or the terms of 19,000 links. More are fitted each time.
_MOST_KEPT = 1 << 23
# Saturations are rounded to this step in their logarithm, a quarter of a level in a vivid colour.
# A cut then leaves most photos' factors exactly as they were, and their links need no new fit.
_SATURATION_STEP = 0.004
# Tones. The samples of a palette link do not scatter, so its usual error stands in for that.
_INFERRED_MISFITS = {LinkKind.PALETTE: 0.06}
_LEAST_MEAN_SLOPE = 0.2  # that of the flattest curve that a pair can have


@dataclass(frozen=True, eq=False)
class Samples:
    """Some of each link's samples, after their photos' corrections."""

    colors: Floats  # (links, samples, 2, 3)
    places: Floats  # (links, samples, 2, 2): (x, y) from 0 to 1
    is_unclipped: Flags  # (links, samples): in both originals


@dataclass(frozen=True, eq=False)
class LinkTerms:
    """The quadratic form e of each link and channel. See color/link_energy.h."""

    pairs: Indices
    blocks: Floats  # (3, links, [aa, ab, bb], parameters, parameters)
    slopes: Floats  # (3, links, [a, b], parameters)
    misfit: Floats  # (links,): how far the samples scatter about the pair's own curves

    def mean_slopes(self, curves: Floats) -> Floats:
        sums: Floats = np.einsum("clep,clep->cl", self.slopes, curves.take(self.pairs, axis=1))
        return (sums / 2).clip(_LEAST_MEAN_SLOPE, None)

    def squared_errors(self, curves: Floats) -> Floats:
        """e over the squared mean slope, which flattening both curves does not lower."""
        left, right = curves[:, self.pairs[:, [0, 0, 1]]], curves[:, self.pairs[:, [0, 1, 1]]]
        forms = np.einsum("clkp,clkp->clk", left, np.einsum("clkpq,clkq->clkp", self.blocks, right))
        errors: Floats = (forms @ [1, 2, 1]).clip(0, None) / self.mean_slopes(curves) ** 2
        return errors


def _every(links: Links, count: int) -> slice:
    step = links.colors.shape[1] // count
    return slice(step // 2, None, step)


def are_unclipped(levels: Bytes) -> Flags:
    """Of samples, (..., 2, 3): in both photos."""
    lightest = largest_channel(levels)
    return np.asarray(np.maximum(lightest[..., 0], lightest[..., 1]) < 255 * CLIPPED_TONE)


def rounded_saturations(logs: Floats) -> Floats:
    return np.asarray(np.rint(logs / _SATURATION_STEP) * _SATURATION_STEP)


class Evidence:
    """Links are chosen by their indices. The answers do not depend on what was asked before."""

    def __init__(
        self, links: Links, photos: AlbumPhotos, uniform_share: float | None, workers: Workers
    ) -> None:
        self.links, self.photos = links, photos
        self._uniform_share, self.workers = uniform_share, Workers(workers.jobs)
        self._luma_only = np.logical_or(*photos.is_gray[links.pairs.T])
        # By purpose: the saturations of each link's last fit, and the fields' shapes and values.
        self._kept: dict[str, tuple[Floats, dict[str, tuple[int, ...]], Fits]] = {}

    def through(self, shading: GainField) -> "Evidence":
        """With each photo's samples under its field. What was clipped still shows as clipped."""
        links = self.links
        colors, owners = links.colors.copy(), links.pairs.ravel()
        ends = rows_by_owner(owners, len(self.photos))
        for photo in np.flatnonzero(shading.in_effect()).tolist():
            rows, sides = np.divmod(ends[photo], 2)
            own, places = colors[rows, :, sides], links.places[rows, :, sides] / WHOLE_SIDE
            even = Correction((shading[photo],)).at(own, places)
            colors[rows, :, sides] = np.where(own > 255 * CLIPPED_TONE, own, even)
        return Evidence(
            replace(links, colors=colors), self.photos, self._uniform_share, self.workers
        )

    def lights(self, chosen: Indices) -> Fits:
        """See color/link_light.h."""
        return self._fit("lights", lambda colors, *_: _core.measure_lights(colors), chosen)

    def terms(self, chosen: Indices, saturations: Floats | None = None) -> LinkTerms:
        fits = self._fit_terms(chosen, saturations)
        blocks, slopes = (fits[name].swapaxes(0, 1) for name in ("blocks", "slopes"))
        return LinkTerms(self.links.pairs[chosen], blocks, slopes, self._misfits(fits, chosen))

    def misfits(self, chosen: Indices) -> Floats:
        """Those of `terms`, before any saturation."""
        return self._misfits(self._fit_terms(chosen, None, "misfit"), chosen)

    def saturation_gaps(
        self, chosen: Indices, saturations: Floats, round_number: int
    ) -> tuple[Floats, Floats]:
        """How much more saturated b still is than a, as a logarithm, and the weight of that."""
        fits = self._fit(
            f"saturation {round_number}",
            lambda colors, factors, _: _core.fit_saturations(colors, factors),
            chosen,
            saturations,
        )
        is_silent = self._luma_only | self.links.is_inferred
        return fits["log_ratio"], np.where(is_silent[chosen], 0, fits["evidence"])

    def drawn(self, chosen: Indices, count: int) -> tuple[Bytes, Places]:
        """About `count` of each link's colours and places, evenly over their brightness."""
        every = _every(self.links, count)
        return self.links.colors[chosen, every], self.links.places[chosen, every]

    def samples(self, chosen: Indices, count: int, stages: Sequence[Stage]) -> Samples:
        """As `drawn`, after their photos' `stages`."""
        pairs, (levels, places) = self.links.pairs[chosen], self.drawn(chosen, count)
        colors = levels / 255
        for start in range(0, len(pairs), _BATCH):
            some = colors[start : start + _BATCH].swapaxes(1, 2)
            for stage in stages:
                some[...] = stage[pairs[start : start + _BATCH]].on_colors(some)
        return Samples(colors, places / WHOLE_SIDE, are_unclipped(levels))

    def _fit_terms(self, chosen: Indices, saturations: Floats | None, *names: str) -> Fits:
        fit = partial(_core.link_terms, uniform_share=self._uniform_share)
        purpose = "plain terms" if saturations is None else "terms"
        return self._fit(purpose, fit, chosen, saturations, names)

    def _misfits(self, fits: Fits, chosen: Indices) -> Floats:
        misfits: Floats = np.sqrt(np.mean(fits["misfit"] ** 2, axis=1))
        for kind, error in _INFERRED_MISFITS.items():
            misfits[self.links.kinds[chosen] == kind] = error
        return misfits

    def _fit(
        self,
        purpose: str,
        fit: Callable[[Bytes, Floats, Flags], Fits],
        chosen: Indices,
        saturations: Floats | None = None,
        names: Sequence[str] = (),
    ) -> Fits:
        """The fields with these `names`, or else all."""
        pairs = self.links.pairs
        wanted = np.ones(pairs.shape) if saturations is None else saturations[pairs]

        def fit_batch(links: Indices) -> Fits:
            return fit(self.links.colors[links], wanted[links], self._luma_only[links])

        if purpose not in self._kept:
            shapes = {name: rows.shape[1:] for name, rows in fit_batch(chosen[:0]).items()}
            empty = {
                name: np.empty((len(pairs), *shape))
                for name, shape in shapes.items()
                if len(pairs) * math.prod(shape) <= _MOST_KEPT
            }
            self._kept[purpose] = np.full(pairs.shape, np.nan), shapes, empty
        fitted_at, shapes, kept = self._kept[purpose]
        names = names or list(shapes)
        unkept = {
            each: np.empty((len(chosen), *shapes[each])) for each in names if each not in kept
        }
        stale = np.flatnonzero((fitted_at != wanted)[chosen].any(axis=1) | bool(unkept))
        batches = [stale[start : start + _BATCH] for start in range(0, len(stale), _BATCH)]
        fits = self.workers.stream(None, fit_batch, [chosen[some] for some in batches])
        for some, fresh in zip(batches, fits, strict=True):
            links = chosen[some]
            for name, rows in kept.items():
                rows[links] = fresh[name]
            for name, rows in unkept.items():
                rows[some] = fresh[name]
            fitted_at[links] = wanted[links]
        return {name: kept[name][chosen] if name in kept else unkept[name] for name in names}
