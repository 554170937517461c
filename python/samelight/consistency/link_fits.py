"""What the core fits to each link's colour samples."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samelight import _core
from samelight._types import Flags, Floats, Indices
from samelight.color.splines import PARAMETERS
from samelight.linking.links import Links
from samelight.workers import Workers

Records = NDArray[np.void]

TONES = np.linspace(0, 1, 17)

# The layouts of the core's LinkTerm and LinkLight, where the fields are explained.
_TERM = np.dtype(
    [
        ("blocks", "f8", (3, PARAMETERS, PARAMETERS)),
        ("slopes", "f8", (2, PARAMETERS)),
        ("misfit", "f8"),
    ]
)
_SIDE = np.dtype(
    [("tones", "f8", (3, len(TONES))), ("white_share", "f8"), ("white_elsewhere", "f8", 3)]
)
_LIGHT = np.dtype([("stops", "f8"), ("unevenness", "f8"), ("sides", _SIDE, 2)])
_BATCH = 64


@dataclass(frozen=True, eq=False)
class LinkTerms:
    """The quadratic form e of each link and channel."""

    pairs: Indices
    blocks: Floats  # (3, links, [aa, ab, bb], parameters, parameters)
    slopes: Floats  # (3, links, [a, b], parameters)
    misfit: Floats  # (links,): how far the samples scatter about the pair's own curves

    def __getitem__(self, chosen: Flags) -> "LinkTerms":
        return LinkTerms(
            self.pairs[chosen], self.blocks[:, chosen], self.slopes[:, chosen], self.misfit[chosen]
        )

    def mean_slopes(self, curves: Floats) -> Floats:
        sums: Floats = np.einsum("clep,clep->cl", self.slopes, curves.take(self.pairs, axis=1))
        return (sums / 2).clip(0.2, None)

    def squared_errors(self, curves: Floats) -> Floats:
        """e over the squared mean slope, which flattening both curves does not lower."""
        left, right = curves[:, self.pairs[:, [0, 0, 1]]], curves[:, self.pairs[:, [0, 1, 1]]]
        forms = np.einsum("clkp,clkp->clk", left, np.einsum("clkpq,clkq->clkp", self.blocks, right))
        errors: Floats = (forms @ [1, 2, 1]).clip(0, None) / self.mean_slopes(curves) ** 2
        return errors


@dataclass(frozen=True)
class LinkFitter:
    is_gray: Flags  # of each photo
    uniform_share: float | None
    workers: Workers

    def terms(self, links: Links, saturations: Floats) -> LinkTerms:
        luma_only = self.is_gray[links.pairs].any(axis=1)
        rows = self._in_batches(
            partial(_core.link_terms, uniform_share=self.uniform_share),
            links.colors,
            saturations[links.pairs],
            luma_only,
        )
        fits = rows.view(_TERM).T
        misfit = np.sqrt(np.mean(fits["misfit"] ** 2, axis=0))
        return LinkTerms(links.pairs, fits["blocks"], fits["slopes"], misfit)

    def saturations(self, links: Links, saturations: Floats) -> tuple[Floats, Floats]:
        """How much more saturated b still is than a, as a logarithm, and the evidence for it."""
        ratios, evidence = self._in_batches(
            _core.fit_saturations, links.colors, saturations[links.pairs]
        ).T
        return ratios, np.where(self.is_gray[links.pairs].any(axis=1), 0, evidence)

    def lights(self, links: Links) -> Records:
        return self._in_batches(_core.measure_lights, links.colors).view(_LIGHT)[:, 0]

    def _in_batches(self, fit: Callable[..., Floats], *arrays: Any) -> Floats:
        def fit_batch(start: int) -> Floats:
            return fit(*(array[start : start + _BATCH] for array in arrays))

        starts = range(0, max(len(arrays[0]), 1), _BATCH)
        return np.concatenate(self.workers.local.map(None, fit_batch, starts))
