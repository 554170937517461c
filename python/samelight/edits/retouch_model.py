"""What was done to a retouched copy, as a model that is fitted to its spots.

    copy = shading(place, saturation(curves(hues(original))))

The shading is a vignette, a graduated filter or any other smooth local work. It is fitted so that
it is not mistaken for the rest. All parts are fitted together, by robust Gauss-Newton steps.
"""

from dataclasses import dataclass, replace
from functools import cache, reduce
from itertools import product
from typing import Any

import numpy as np

from samelight._types import Flags, Floats
from samelight.color import splines
from samelight.color.spaces import LUMA
from samelight.color.stages import GAIN_OFFSET, HueTable
from samelight.edits.alignment import Spots

Sparse = Any  # SciPy's arrays, which are loaded only when a retouch is learnt

_SEGMENTS = 12
_HUE_NODES = 24, 5, 3  # hues, chromas and levels. Editors' bands are 30° wide or more
_SHADING_NODES = 11, 11
# Shading has four modes: of gain, of mid-tones, and of two casts. The last three are rarer, and
# could pass for a change of the sky's hue, so they cost this much more.
_MODE_COSTS = np.array([1, 10, 30, 30])
_CASTS = np.array([[1, 0, -1], [-0.5, 0.5, -0.5]])
_CLIPPED = 0.015, 0.985
_OUTLIER_SCALE = 0.015  # tones

# The priors, against the mean squared error in tones.
_CURVE_BENDS, _CURVE_PULL, _SATURATION_PULL = 1e-6, 1e-8, 2e-5
_HUE_STEPS = 2e-8, 1e-6, 2e-6  # between neighbouring nodes along each axis
# Few hues are changed: the cost of each grows as its shift does, and not as the square.
_HUE_PULL, _LEAST_SHIFT, _USUAL_SHIFT = 4e-9, 0.01, 0.1
_UNSEEN_PULL = 1e-4  # on a hue that the photo does not show
_SHADING_BENDS, _SHADING_PULL = 2e-4, 1e-7
_UNTOUCHED_PULL = 1.0
# A hue is shown by this share of the spots, if they have this chroma. Less is noise or a cast.
_SHOWN_SHARE, _SHOWN_CHROMAS = 0.002, (0.03, 0.07)


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimate:
    """A part that is None is left out of the model."""

    curves: Floats  # (3, parameters)
    saturation: float = 1.0
    hues: Floats | None = None  # (3, nodes)
    shading: Floats | None = None  # (modes, nodes)

    def with_hues(self) -> "Estimate":
        return replace(self, hues=np.zeros((3, np.prod(_HUE_NODES))))

    def with_shading(self) -> "Estimate":
        return replace(self, shading=np.zeros((len(_MODE_COSTS), np.prod(_SHADING_NODES))))

    def hue_table(self) -> HueTable | None:
        return None if self.hues is None else HueTable(self.hues.T.reshape(*_HUE_NODES, 3))

    def vector(self) -> Floats:
        parts = self.curves, self.saturation, self.hues, self.shading
        return np.concatenate([np.ravel(part) for part in parts if part is not None])

    def with_vector(self, vector: Floats) -> "Estimate":
        sizes = self.curves.size, 1, 0 if self.hues is None else self.hues.size
        curves, saturation, hues, shading = np.split(vector, np.cumsum(sizes))
        return Estimate(
            curves=curves.reshape(3, -1),
            saturation=float(saturation[0].clip(0, 3)),
            hues=hues.reshape(3, -1) if hues.size else None,
            shading=shading.reshape(len(_MODE_COSTS), -1) if shading.size else None,
        )


UNCHANGED = Estimate(curves=np.tile(splines.identity(_SEGMENTS), (3, 1)))


class RetouchModel:
    def __init__(self, spots: Spots) -> None:
        self.spots = spots
        chromas, where = np.ptp(spots.before, axis=1), HueTable.coordinates(spots.before)
        at_hues = _interpolation(where, _HUE_NODES, wraps=True)
        self._at_hues = at_hues.multiply(chromas[:, None]).tocsr()
        self._at_places = _interpolation(spots.places[:, ::-1], _SHADING_NODES)
        shown = at_hues.T @ np.interp(chromas, _SHOWN_CHROMAS, [0, 1]) / len(chromas)
        shown = shown.reshape(_HUE_NODES[0], -1).sum(axis=1)
        self._unseen = np.maximum(0, 1 - shown / _SHOWN_SHARE) ** 4

    def misses(self, estimate: Estimate) -> Floats:
        """By how many tones each spot is missed."""
        return np.asarray(np.linalg.norm(self._errors(self._forward(estimate)[-1])[0], axis=1))

    def share_around(self, flags: Flags) -> Floats:
        """For each spot, the share of those near it in the picture that are flagged."""
        at_nodes = self._at_places.T @ np.column_stack([flags, np.ones(len(flags))])
        flagged, total = (self._at_places @ at_nodes).T
        return np.asarray(flagged / total)

    def gains(self, estimate: Estimate) -> Floats:
        """(rows, columns): the share that the shading adds to mid-grey."""
        assert estimate.shading is not None
        added = _modes(np.full((1, 3), 0.5))[0].mean(axis=0) @ estimate.shading
        return np.asarray(added.reshape(_SHADING_NODES) / (0.5 + GAIN_OFFSET))

    def fit(self, start: Estimate, steps: int, untouched: Floats | None = None) -> Estimate:
        """`untouched` are weights on the nodes of the shading, whose mean there is to be zero."""
        from scipy.linalg import solve

        estimate = start
        for _ in range(steps):
            *stages, predicted = self._forward(estimate)
            errors, counts = self._errors(predicted)
            sizes = np.linalg.norm(errors, axis=1, keepdims=True)
            scale = max(_OUTLIER_SCALE, 2 * float(np.median(sizes)))
            roots = np.sqrt(counts / (1 + (sizes / scale) ** 2) / len(sizes))
            dense, sparse = self._derivatives(estimate, roots, *stages)
            across, misses = sparse.T @ dense, (roots * errors).T.ravel()
            normal = np.block(
                [[dense.T @ dense, across.T], [across, (sparse.T @ sparse).toarray()]]
            )
            prior, vector = self._prior(estimate, untouched), estimate.vector()
            change = vector - np.pad(UNCHANGED.vector(), (0, sparse.shape[1]))
            gradient = np.concatenate([dense.T @ misses, sparse.T @ misses]) + prior @ change
            estimate = estimate.with_vector(
                vector - solve(normal + prior, gradient, assume_a="pos")
            )
        return estimate

    def _forward(self, estimate: Estimate) -> tuple[Floats, Floats, Floats, Floats]:
        """The spots after each of the four parts."""
        shifted = self.spots.before
        if estimate.hues is not None:
            shifted = shifted + self._at_hues @ estimate.hues.T
        toned = splines.evaluate(estimate.curves, shifted.T).T
        shaded = plain = toned @ _mixing(estimate.saturation).T
        if estimate.shading is not None:
            amounts = self._at_places @ estimate.shading.T
            shaded = plain + np.einsum("ncm,nm->nc", _modes(plain), amounts)
        return shifted, toned, plain, shaded

    def _errors(self, predicted: Floats) -> tuple[Floats, Flags]:
        """And which of them count: where the copy is clipped, going further is no error."""
        after, (black, white) = self.spots.after, _CLIPPED
        errors = predicted - after
        is_beyond = ((after < black) & (errors < 0)) | ((after > white) & (errors > 0))
        return np.where(is_beyond, 0, errors), ~is_beyond

    def _derivatives(
        self, estimate: Estimate, weights: Floats, shifted: Floats, toned: Floats, plain: Floats
    ) -> tuple[Floats, Sparse]:
        """Weighted, with a row for each channel and spot: the dense part, and the sparse."""
        from scipy import sparse

        by_plain = weights
        if estimate.shading is not None:
            gain, mid_tones = (self._at_places @ estimate.shading.T).T[:2, :, None]
            by_plain = weights * (1 + gain + mid_tones * (1 - 2 * plain))
        by_toned = by_plain.T[:, None] * _mixing(estimate.saturation)[..., None]  # (out, in, spots)
        bases = np.stack([splines.basis(channel, _SEGMENTS) for channel in shifted.T])
        by_curves = np.einsum("oin,inp->onip", by_toned, bases).reshape(plain.size, -1)
        by_saturation = (by_plain * (toned - (toned @ LUMA)[:, None])).T.ravel()

        def scaled(factors: Floats, matrix: Sparse) -> Sparse:
            return sparse.bmat([[sparse.diags(each) @ matrix for each in row] for row in factors])

        parts = [sparse.csr_array((plain.size, 0))]
        if estimate.hues is not None:
            curves = zip(shifted.T, estimate.curves, strict=True)
            slopes = [splines.slope_basis(x, _SEGMENTS) @ curve for x, curve in curves]
            parts.append(scaled(by_toned * slopes, self._at_hues))
        if estimate.shading is not None:
            by_modes = weights[..., None] * _modes(plain)
            parts.append(scaled(by_modes.transpose(1, 2, 0), self._at_places))
        return np.column_stack([by_curves, by_saturation]), sparse.hstack(parts, format="csr")

    def _prior(self, estimate: Estimate, untouched: Floats | None) -> Floats:
        """The quadratic form of the cost of a change."""
        from scipy.linalg import block_diag

        bends = splines.bends(_SEGMENTS)
        curve = _CURVE_BENDS * bends.T @ bends + _CURVE_PULL * np.eye(_SEGMENTS + 2)
        blocks = [curve, curve, curve, np.array(_SATURATION_PULL)]
        if estimate.hues is not None:
            shifts = np.sqrt(np.mean(estimate.hues.reshape(3, _HUE_NODES[0], -1) ** 2, axis=(0, 2)))
            # At first every hue is as free as one that has changed.
            by_hue = _HUE_PULL / (shifts + _LEAST_SHIFT if shifts.any() else _USUAL_SHIFT)
            pulls = np.repeat(by_hue + _UNSEEN_PULL * self._unseen, np.prod(_HUE_NODES[1:]))
            steps = _roughness(_HUE_NODES, _HUE_STEPS, order=1, wraps=True)
            blocks += 3 * [np.diag(pulls) + steps]
        if estimate.shading is not None:
            form = _roughness(_SHADING_NODES, (_SHADING_BENDS,) * 2, order=2)
            form = form + _SHADING_PULL * np.eye(len(form))
            area = np.full(len(form), 1 / len(form)) if untouched is None else untouched.ravel()
            blocks += [cost * form + _UNTOUCHED_PULL * np.outer(area, area) for cost in _MODE_COSTS]
        return np.asarray(block_diag(*blocks))


def _mixing(saturation: float) -> Floats:
    return np.asarray(saturation * np.eye(3) + (1 - saturation) * LUMA)


def _modes(colors: Floats) -> Floats:
    """(spots, 3, modes): what a unit of each mode of shading adds."""
    gain = colors + GAIN_OFFSET
    return np.stack([gain, colors * (1 - colors), *(gain * cast for cast in _CASTS)], axis=-1)


def _interpolation(points: Floats, shape: tuple[int, ...], *, wraps: bool = False) -> Sparse:
    """The matrix from a grid's nodes to points within 0..1. Its first axis may be a circle."""
    from scipy.sparse import csr_array

    cells = np.array(shape) - 1
    cells[0] += wraps
    first = np.minimum((points * cells).astype(np.int64), cells - 1)
    corners = first[:, None] + list(product((0, 1), repeat=len(shape)))
    shares = np.prod(1 - abs((points * cells)[:, None] - corners), axis=2)
    nodes = np.ravel_multi_index(tuple(corners.reshape(-1, len(shape)).T), shape, mode="wrap")
    rows = np.repeat(np.arange(len(points)), shares.shape[1])
    return csr_array((shares.ravel(), (rows, nodes)), (len(points), np.prod(shape)))


@cache
def _roughness(
    shape: tuple[int, ...], costs: tuple[float, ...], *, order: int, wraps: bool = False
) -> Floats:
    """The quadratic form of a grid's differences along each axis."""
    form = np.zeros((np.prod(shape),) * 2)
    for axis, cost in enumerate(costs):
        factors: list[Any] = [np.eye(size) for size in shape]
        nodes = factors[axis]
        if wraps and axis == 0:
            nodes = np.vstack([nodes, nodes[:order]])
        differences = np.diff(nodes, order, axis=0)
        factors[axis] = differences.T @ differences
        form += cost * reduce(np.kron, factors)
    return form
