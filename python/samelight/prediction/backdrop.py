"""The plain sweep or wall behind a photo's subject, if it has one."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from samelight import _core
from samelight._types import Bytes, Flags, Floats
from samelight.color.spaces import largest_channel
from samelight.photos.thumbnail import resize

# The photo is cut into this many cells each way, whatever its shape. A cell averages noise away.
CELLS = 48
_BLOCK = 4  # cells each way that are kept as one colour
# Tones between neighbouring cells. A spotlight's falloff stays under it, and an outline does not.
_MAX_STEP = 0.045
_MAX_GRAIN = 0.02  # tones between neighbouring pixels: above a sensor's noise, below grass or cloth
# The light on a backdrop is a polynomial. Its degree rises as the cells that it explains spread.
_DEGREES = 2, 2, 2, 4, 4, 4
_TOLERANCES = 0.12, 0.08, 0.06, 0.05, 0.04, 0.03  # tones from it, in the same rounds
_MAX_MOTTLE = 0.008  # tones: the median distance from it. Clouds and blurred scenery have more
_MAX_HUE_SPREAD = 0.03  # paper has one colour
_MAX_PALING = 0.04  # the logarithm of blue over red, by which a clear sky pales towards the horizon
_DARK = 0.1  # added to a tone before its hue is judged, since black has none
_LEAST_AREA = 0.25  # of the photo
_LEAST_TOP = 0.5  # of the top edge; a head may cross it
# Of each side, and of both. Shoulders or a table may hide the foot, but a horizon lies higher.
_LEAST_SIDES = 0.4, 0.68
_LEAST_SUBJECT = 6  # cells with backdrop on both sides: a ring or an earring
# Tones between cells, and between pixels. What looms in fog, or is out of focus, has less.
_LEAST_OUTLINE, _LEAST_DETAIL = 0.06, 0.015
_MAX_OFFSETS = 0.25, 0.3  # of the subject from the centre, across and down, as shares of the sides
_MAX_FOOT = 0.1  # of the bottom edge, that a free-standing subject or its shadow may hide
_LEAST_RISE = 0.5  # of the height: any other subject rises this far, unlike a skyline


@dataclass(frozen=True, eq=False)
class Backdrop:
    colors: Floats  # (blocks, 3), row by row, with white at 1. NaN where it is hidden
    subject: Flags  # (cells, cells): whatever is not backdrop, deep shadows included


def find_backdrop(pixels: Bytes) -> Backdrop | None:
    """`pixels` are an upright thumbnail, whose alpha is how much of each may be used."""
    cells = resize(pixels, (CELLS, CELLS))
    colors, steps = cells[..., :3], _steps(cells)
    calm = (steps < _MAX_STEP) & (cells[..., 3] > 0.99)
    if not _surrounds(calm):  # most photos end here
        return None
    grain = _grain(pixels)
    calm = _reaching_the_edge(calm & (grain < _MAX_GRAIN))
    plain = _evenly_lit(colors.astype(np.float64), calm) if _surrounds(calm) else None
    if plain is None or not _has_one_hue(colors[plain]) or not _has_subject(plain, steps, grain):
        return None
    return Backdrop(_block_colors(colors, plain), ~plain)


def stands_free(subject: Flags) -> Flags:
    """Whether the backdrop goes on below it, as under a product. It may be a stack of subjects."""
    return np.asarray(subject[..., -1, :].mean(axis=-1) < _MAX_FOOT)


def _steps(cells: Floats) -> Floats:
    """Each cell's largest difference from the four beside it."""
    planes, steps = cells.transpose(2, 0, 1)[:3].copy(), np.zeros(cells.shape[:2], cells.dtype)
    for lines, largest in ((planes, steps), (planes.mT, steps.T)):
        between = abs(lines[:, 1:] - lines[:, :-1]).max(axis=0)
        for side in (largest[1:], largest[:-1]):
            np.maximum(side, between, out=side)
    return steps


def _grain(pixels: Bytes) -> Floats:
    green = pixels[..., 1].astype(np.int16)
    differences = abs(np.diff(green, axis=1, append=green[:, -1:])).astype(np.uint8)
    return resize(differences, (CELLS, CELLS))[..., 0]


def _surrounds(region: Flags) -> bool:
    sides = region[:, [0, -1]].mean(axis=0)
    has_sides = sides.min() >= _LEAST_SIDES[0] and sides.mean() >= _LEAST_SIDES[1]
    return bool(has_sides and region[0].mean() >= _LEAST_TOP and region.mean() >= _LEAST_AREA)


@cache
def _edge() -> Flags:
    """The top and the sides, but not the foot, where the subject may stand."""
    edge = np.zeros((CELLS, CELLS), bool)
    edge[0] = edge[:, 0] = edge[:, -1] = True
    return edge


def _reaching_the_edge(region: Flags) -> Flags:
    """Leaves out the plain parts of the subject, which its outline cuts off."""
    index = np.arange(region.size).reshape(region.shape)
    above, left = (
        index[:-1][region[:-1] & region[1:]],
        index[:, :-1][region[:, :-1] & region[:, 1:]],
    )
    joins = np.stack([np.r_[above, left], np.r_[above + CELLS, left + 1]], axis=1)
    parts = _core.connected_parts(region.size, joins).reshape(region.shape)
    return np.isin(parts, parts[region & _edge()])


@cache
def _polynomials(degree: int) -> Floats:
    y, x = np.meshgrid(*[np.linspace(-1, 1, CELLS)] * 2, indexing="ij")
    return np.dstack([x**i * y**j for i in range(degree + 1) for j in range(degree + 1 - i)])


def _evenly_lit(colors: Floats, calm: Flags) -> Flags | None:
    """The calm cells that are one surface under smooth light, if they surround the subject."""
    seeds = colors[calm & _edge()]
    distances = largest_channel(abs(colors - np.median(seeds, axis=0)))
    plain = calm & (distances <= max(_TOLERANCES[0], np.median(distances[calm & _edge()])))
    for degree, tolerance in zip(_DEGREES, _TOLERANCES, strict=True):
        terms = _polynomials(degree)
        known = terms[plain]
        light = np.linalg.lstsq(known.T @ known, known.T @ colors[plain])[0]
        distances = largest_channel(abs(colors - terms @ light))
        plain = calm & (distances < tolerance)
    return plain if _surrounds(plain) and np.median(distances[plain]) < _MAX_MOTTLE else None


def _has_one_hue(colors: Floats) -> bool:
    """`colors` run from the top down."""
    hues = colors / (colors.mean(axis=1, keepdims=True) + _DARK)
    hues -= hues.mean(axis=1, keepdims=True)
    upper, _, lower = np.array_split(np.log((colors[:, 2] + _DARK) / (colors[:, 0] + _DARK)), 3)
    is_sky = upper.mean() > max(0, lower.mean()) + _MAX_PALING
    return bool(hues.std(axis=0).max() < _MAX_HUE_SPREAD and not is_sky)


def _has_subject(plain: Flags, steps: Floats, grain: Floats) -> bool:
    """Something sharp was placed before it. An empty wall or sky could be anywhere."""
    flanked = ~plain & (plain.cumsum(axis=1) > 0) & (plain[:, ::-1].cumsum(axis=1)[:, ::-1] > 0)
    outline = flanked & (steps > _LEAST_OUTLINE)
    if (outline & (grain > _LEAST_DETAIL)).sum() < _LEAST_SUBJECT:
        return False
    down, across = (np.argwhere(outline).mean(axis=0) + 0.5) / CELLS - 0.5
    is_central = abs(across) < _MAX_OFFSETS[0] and abs(down) < _MAX_OFFSETS[1]
    return bool(is_central and (stands_free(~plain) or outline.any(axis=1).mean() >= _LEAST_RISE))


def _block_colors(colors: Floats, plain: Flags) -> Floats:
    """Only whole blocks, so that two photos' colours are of the same places."""
    shape = CELLS // _BLOCK, _BLOCK, CELLS // _BLOCK, _BLOCK, 3
    shown = np.where(plain[..., None], colors, np.nan)
    return np.asarray(shown.reshape(shape).mean(axis=(1, 3)).reshape(-1, 3))
