"""The even grid over RGB on which flows are kept, indexed by blue, green and red."""

from itertools import product

import numpy as np

from samelight._types import Floats

BINS = 16  # along each channel. Flows are smooth, and this is part of the format


def interpolate(grid: Floats, colors: Floats) -> Floats:
    """The grid's values at (N, 3) colours."""
    places = colors[:, ::-1].clip(0, 1) * (BINS - 1)
    cells = np.minimum(places.astype(np.intp), BINS - 2)
    total = np.zeros((len(colors), *grid.shape[3:]))
    for corner in product((0, 1), repeat=3):
        nodes = cells + corner
        total += (grid[*nodes.T].T * (1 - abs(places - nodes)).prod(axis=1)).T
    return total


def local_means(
    colors: Floats, values: Floats, weights: Floats, *, width: float = 1, prior: float = 0
) -> Floats:
    """At each node, the mean of (N, D) values under a Gaussian of `width` bins around it.

    `prior` is the weight of a zero at every node, so the means fade out away from the colours.
    """
    distances = colors.T[::-1, :, None] * (BINS - 1) - np.arange(BINS)
    blue, green, red = np.exp(-0.5 * (distances / width) ** 2)
    weighted = np.column_stack([values * weights[:, None], weights])
    planes = (blue[:, :, None] * green[:, None]).reshape(len(colors), -1)
    sums = planes.T @ (red[:, :, None] * weighted[:, None]).reshape(len(colors), -1)
    sums = sums.reshape(BINS, BINS, BINS, -1)
    return np.asarray(sums[..., :-1] / (sums[..., -1:] + prior))
