"""A smooth gain across each image, for the vignetting and glare that no tone curve explains.

    gain = 1 + w(luma) g(y, x)

g is a quadratic, and the same for all channels. w is 0 at both ends, which keeps black and white
where they are. The result is a `GainField`.
"""

from collections.abc import Mapping, Set
from dataclasses import replace

import numpy as np

from samelight._graphs import Pair, sum_at
from samelight._types import Floats, Image
from samelight.color.spaces import LUMA
from samelight.color.stages import GAIN_OFFSET, GainField
from samelight.consistency.backends import BACKENDS
from samelight.linking.links import Overlap

TERMS = 6
_STIFFNESS = 2e-3  # on the mean of g², against each seam's mean squared difference
_LIMIT = 0.2  # on each coefficient
_OUTLIER_SCALES = 0.05, 0.02  # of a seam's differences, in the first fit and the second
_NEGLIGIBLE = 0.005  # coefficients that sum to less move no tone by more than a level
_NODES = np.linspace(0, 1, 13)  # on each side: enough to follow the steepest g to half a level
_LEVELS = np.linspace(0, 1, 9)
# w at those levels. A grey v changes by v (1 - v⁸) g: in proportion, until it is nearly white.
_SHARES = _LEVELS * (1 - _LEVELS**8) / (_LEVELS + GAIN_OFFSET)


def fit_shading(seams: Mapping[Pair, Overlap], count: int, pinned: Set[int]) -> Floats:
    """Each image's coefficients, from seams whose colours have been through the curves."""
    shading = np.zeros((count, TERMS))
    if not seams:
        return shading
    pairs, limits = np.array(list(seams)), np.full_like(shading, _LIMIT)
    limits[list(pinned)] = 0
    backend = BACKENDS["goldfarb-idnani"](count, pairs)
    everywhere = _terms(*(np.mgrid[:16, :16].reshape(2, -1) + 0.5) / 16)
    stiffness = _STIFFNESS * everywhere.T @ everywhere / len(everywhere)
    for scale in _OUTLIER_SCALES:
        forms = np.array([_form(seam, shading[list(pair)], scale) for pair, seam in seams.items()])
        blocks = forms[:, :-1, :-1].reshape(-1, 2, TERMS, 2, TERMS).swapaxes(2, 3)
        diagonal = stiffness + sum_at(pairs, blocks[:, [0, 1], [0, 1]], count)
        linear = -sum_at(pairs, forms[:, -1, :-1].reshape(-1, 2, TERMS), count)
        shading = backend(diagonal, blocks[:, 0, 1]).solve(linear, -limits, limits)
    return shading


def evened(seams: Mapping[Pair, Overlap], count: int) -> dict[Pair, Overlap]:
    """The seams without what varies across their images, which curves would take for colour."""
    shading = fit_shading(seams, count, frozenset())
    shading[:, 0] = 0
    return {pair: shaded(seam, shading[list(pair)]) for pair, seam in seams.items()}


def shaded(seam: Overlap, coefficients: Floats) -> Overlap:
    """`coefficients` are those of the seam's two images."""
    gains = (_terms(*seam.relative_places.transpose(2, 0, 1)[::-1]) * coefficients).sum(
        axis=2, keepdims=True
    )
    return replace(seam, colors=seam.colors + _response(seam.colors) * gains)


def shading_field(coefficients: Floats) -> GainField:
    """One image's shading as a stage."""
    is_visible = abs(coefficients).sum() >= _NEGLIGIBLE
    across = _terms(_NODES[:, None], _NODES) @ coefficients * is_visible
    return GainField(1 + across[..., None, None] * _SHARES[:, None].repeat(3, axis=1))


def _form(seam: Overlap, shading: Floats, scale: float) -> Floats:
    """The seam's squared difference, as a quadratic form on both images' coefficients and 1."""
    slopes = _response(seam.colors).mean(axis=2)[..., None] * _terms(
        *seam.relative_places.transpose(2, 0, 1)[::-1]
    )
    tones = seam.colors.mean(axis=2)
    rows = np.column_stack([slopes[:, 0], -slopes[:, 1], tones[:, 0] - tones[:, 1]])
    weights = 1 / (1 + (rows @ np.append(shading, 1) / scale) ** 2)
    return np.asarray(rows.T * weights @ rows / len(rows))


def _terms(y: Image, x: Image) -> Image:
    y, x = np.broadcast_arrays(2 * y - 1, 2 * x - 1)
    return np.stack([np.ones_like(x), y, x, y * y - 1 / 3, y * x, x * x - 1 / 3], axis=-1)


def _response(colors: Image) -> Image:
    """How much colours change for each unit of g."""
    return np.asarray(
        (colors + GAIN_OFFSET) * np.interp(colors @ LUMA, _LEVELS, _SHARES)[..., None]
    )
