"""Quadratic splines: evaluation, the robust pair fit, and application to images."""

import numpy as np

from benchmarks.twins.goldfarb_idnani import solve_qp


def evaluate(spline, x):
    start, slopes = spline[0], np.asarray(spline[1:])
    segments = len(slopes) - 1
    knots = start + np.concatenate([[0], np.cumsum(slopes[:-1] + slopes[1:])]) / (2 * segments)
    inside = np.clip(x, 0, 1)
    segment = np.minimum((inside * segments).astype(np.intp), segments - 1)
    t = inside * segments - segment
    slope, change = slopes[segment], t * np.diff(slopes)[segment]
    return knots[segment] + t * (slope + change / 2) / segments + (x - inside) * (slope + change)


def basis(x):
    return np.stack([evaluate(unit, x) for unit in np.eye(7)], axis=1)


def roughness(value, slope, bend):
    """By the midpoint rule, with derivatives from differences."""
    x, step = (np.arange(2000) + 0.5) / 2000, 1e-4
    before, here, after = basis(x - step), basis(x), basis(x + step)
    terms = here, (after - before) / (2 * step), (after - 2 * here + before) / step**2
    weights = value, slope, bend
    return sum(weight * term.T @ term for weight, term in zip(weights, terms, strict=True)) / len(x)


PULL = roughness(1e-4, 1e-4, 2e-5)


def fit_difference(a, b):
    """b - a as a spline of the midpoint, with Cauchy weights whose scale narrows to the noise."""
    design, difference = basis((a + b) / 2), b - a
    slopes = np.eye(7)[:, 1:]
    errors, noise = np.zeros(len(a)), 0.04
    for round_number in range(5):
        weights = 1 / (1 + (errors / max(0.012, noise)) ** 2)
        weighted = design.T * (weights / weights.sum())
        pull = PULL * np.clip((noise / 0.015) ** 3, 0.02, 1)
        limits = np.hstack([slopes, -slopes]), np.full(12, -4 / 3)
        fit = solve_qp(weighted @ design + pull, weighted @ difference, *limits)
        if round_number:
            noise = np.minimum(abs(errors), 0.04).mean()
        errors = difference - design @ fit
    return fit


def apply_curves(curves, image):
    if image.dtype.kind == "f":
        return np.dstack([evaluate(curve, image[..., c]) for c, curve in enumerate(curves)])
    white = np.iinfo(image.dtype).max
    levels = np.arange(white + 1) / white
    tables = [
        np.rint(evaluate(curve, levels).clip(0, 1) * white).astype(image.dtype) for curve in curves
    ]
    return np.dstack([table[image[..., c]] for c, table in enumerate(tables)])
