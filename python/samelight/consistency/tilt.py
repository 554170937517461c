"""The slope of light across the frame that the photos of a flight line or a scan share.

Within a link it looks just like a difference in exposure, and these add up along the line. It shows
only in the whole: exposures that rise in step with position, which no camera's meter would choose.
"""

from dataclasses import dataclass

import numpy as np

from samelight import _core
from samelight._graphs import sum_at
from samelight._robust import cauchy
from samelight._types import Floats, Indices

_TINY = 1e-9


@dataclass(frozen=True, kw_only=True)
class TiltOptions:
    """Gains are natural logarithms of tones, in which a stop is about 0.3."""

    # Along a diagonal's length, a tilt is plausible up to the first and not beyond the second.
    # Steeper trends are real, as when a panorama turns from the ground to the sky.
    plausible: tuple[float, float] = (0.19, 0.26)
    # A trend starts to count, and counts fully, at these values of χ² against having none.
    # Stricter would miss a tilt under a third of a stop of noise in the exposures.
    significance: tuple[float, float] = (7, 9)
    misplacement: float = 0.1  # diagonals, by which a true link may disagree with stronger ones
    min_photos: int = 6
    negligible: float = 0.015  # the spread of the exposures that it explains
    samples: int = 32  # of each link


def fit_tilts(
    pairs: Indices, weights: Floats, points: Floats, gaps: Floats, count: int, options: TiltOptions
) -> Floats:
    """(photos, 2): the gradient of the gain that undoes each photo's tilt.

    `points` are the links' samples in diagonals from the centres, (links, samples, 2, 2), and
    `gaps` how much lighter each link's first photo is. A tilt may be the camera's and turn with it,
    or the sun's and keep its bearing. Each group takes the one that explains more.
    """
    groups, order = _core.connected_parts(count, pairs), np.argsort(-weights, kind="stable")
    tree = order[_core.spanning_edges(count, pairs[order])]
    planar = points @ np.array([1, 1j])
    centres = planar.mean(axis=1)
    around = planar - centres[:, None]
    turns = np.angle((around[..., 0].conj() * around[..., 1]).sum(axis=1))
    # Along a tree, since angles round a loop may add up to a whole turn.
    angles = _integrated(pairs[tree], np.ones(len(tree)), turns[tree, None], groups)[:, 0]
    bearings = np.stack([np.ones(count), np.exp(1j * angles)])
    shifts = -np.diff(centres * bearings[:, pairs])[..., 0]
    # Windows and rows of crops repeat. A link between two of them would fold the line up.
    flat = np.column_stack([shifts[1].real, shifts[1].imag])
    on_tree = _integrated(pairs[tree], np.ones(len(tree)), flat[tree], groups)
    misplaced = np.linalg.norm(on_tree[pairs[:, 0]] - on_tree[pairs[:, 1]] - flat, axis=1)
    weights = weights * cauchy(misplaced, options.misplacement) ** 2
    columns = np.column_stack([gaps, shifts.real.T, shifts.imag.T])
    exposures, *positions = _integrated(pairs, weights, columns, groups).T
    trends = [
        _trend(exposures, np.column_stack(positions[k::2]), pairs[tree], groups, options)
        for k in range(len(bearings))
    ]
    slopes, scores = map(np.array, zip(*trends, strict=True))
    best = scores.argmax(axis=0)[groups]
    tilts = -slopes[best, groups] * bearings[best, np.arange(count)].conj()
    return np.column_stack([tilts.real, tilts.imag])


def _integrated(pairs: Indices, weights: Floats, differences: Floats, groups: Indices) -> Floats:
    """Values for the photos that differ most nearly as the links say, with group means of 0."""
    count, flows = len(groups), weights[:, None] * differences
    sources = sum_at(pairs, np.stack([flows, -flows], axis=1), count)
    anchors = np.zeros(count)
    anchors[np.unique(groups, return_index=True)[1]] = 1
    values = _core.solve_laplacian(pairs, weights, anchors, sources)
    means = sum_at(groups, values, groups.max() + 1) / np.bincount(groups)[:, None]
    return np.asarray(values - means[groups])


def _trend(
    exposures: Floats, positions: Floats, neighbours: Indices, groups: Indices, options: TiltOptions
) -> tuple[Floats, Floats]:
    """Each group's slope of exposure on position, as x + iy and as far as it counts, and its χ²."""
    sizes = np.bincount(groups)

    def total(values: Floats) -> Floats:
        return sum_at(groups, values, len(sizes))

    gram = total(positions[:, :, None] * positions[:, None])
    moments, left = total(positions * exposures[:, None])[..., None], np.zeros(len(sizes))
    for _ in range(2):  # the second with a prior, since a single line says nothing across itself
        ridge = left / sizes / (options.plausible[0] / 2) ** 2 + 1e-3
        slopes = np.linalg.solve(gram + ridge[:, None, None] * np.eye(2), moments)[..., 0]
        residuals = exposures - (positions * slopes[groups]).sum(axis=1)
        left = total(residuals**2) + _TINY
    explained = np.maximum(total(exposures**2) - left, 0)
    # Exposures that wander, as a meter's do, show trends by chance: they count as fewer.
    steps = np.diff(residuals[neighbours])[:, 0] ** 2
    alike = 1 - sum_at(groups[neighbours[:, 0]], steps, len(sizes)) / (2 * left)
    alike = (alike + (2 + 4 * alike) / sizes).clip(0, 1 - 1 / sizes)  # a fitted line hides some
    scores = (sizes - 3) * np.log1p(explained / left * (1 - alike) / (1 + alike))
    trust = np.interp(scores, options.significance, [0, 1])
    trust *= np.interp(np.linalg.norm(slopes, axis=1), options.plausible, [1, 0])
    trust *= (sizes >= options.min_photos) & (explained > sizes * options.negligible**2)
    return trust * (slopes @ np.array([1, 1j])), np.asarray(scores, np.float64)
