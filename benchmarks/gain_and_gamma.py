"""A peer that uses correspondences: a gain and a gamma for each photo and channel.

In logarithms that model is linear, so one least-squares solve over all SIFT matches gives it.
"""

from itertools import combinations

import cv2
import numpy as np

from benchmarks import sift

MIN_INLIERS = 12  # unrelated photos reach about 9
# Matching a link's quantiles, and not its samples, keeps noise from flattening the gammas.
QUANTILES = np.linspace(0.05, 0.95, 16)
USABLE = 4, 251  # levels that are not clipped
PULL = 0.3  # towards no change, in samples; more helps on made albums and harms on real ones


def harmonize(images, reference):
    found = list(map(sift.features, images))
    smooth = [cv2.blur(image, (5, 5)) for image in images]
    links = {}
    for pair in combinations(range(len(images)), 2):
        points = sift.matches(*(found[k] for k in pair))
        if len(points[0]) >= MIN_INLIERS:
            spots = (tuple(each.astype(int).T[::-1]) for each in points)
            links[pair] = np.array([smooth[k][at] for k, at in zip(pair, spots, strict=True)])
    gamma, log_gain = np.dstack([_solve(len(images), links, c, reference) for c in range(3)])
    levels = np.linspace(0, 1, 256)[:, None, None]
    tables = np.rint(255 * (np.exp(log_gain) * levels**gamma).clip(0, 1)).astype(np.uint8)
    return [cv2.LUT(image, tables[:, [k]].copy()) for k, image in enumerate(images)]


def _solve(count, links, channel, reference):
    """The gammas, and the logarithms of the gains."""
    pulls = np.full(count, PULL)
    pulls[reference] = 1e9
    normal, right = np.diag(np.tile(pulls, 2)), np.r_[pulls, np.zeros(count)]
    for (a, b), colors in links.items():
        values = colors[..., channel]
        values = values[:, ((values > USABLE[0]) & (values < USABLE[1])).all(axis=0)] / 255
        if not values.size:
            continue
        first, second = np.quantile(values, QUANTILES, axis=1).T
        ones = np.ones(len(QUANTILES))
        # Times the value, an error in the logarithm is one in levels.
        rows = np.array([np.log(first), -np.log(second), ones, -ones]) * np.sqrt(first * second)
        own = [a, b, count + a, count + b]
        normal[np.ix_(own, own)] += rows @ rows.T * values.shape[1] / len(QUANTILES)
    return np.linalg.solve(normal, right).reshape(2, count)
