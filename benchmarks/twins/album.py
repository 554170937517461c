"""The whole job from the twins: match, fit each pair, solve for all the curves, apply them.

It does less than the core does: one level of PatchMatch, in one direction, and no saturation or
protection. Its seeds come from OpenCV's SIFT, and its patch images from the core.
"""

from itertools import combinations

import cv2
import numpy as np

from benchmarks.problems import prepare
from benchmarks.twins import splines
from benchmarks.twins.goldfarb_idnani import solve_qp
from benchmarks.twins.patch_field import STEP, PatchField

IDENTITY = np.array([0.0] + [1] * 6)


class Photo:
    def __init__(self, image):
        self.prepared = prepare(image)
        small = cv2.resize(
            image, self.prepared.patch_image(0).shape[::-1], interpolation=cv2.INTER_AREA
        )
        self.colors = cv2.blur(small, (5, 5)) / 255
        points, self.descriptors = cv2.SIFT_create(500, contrastThreshold=0.01).detectAndCompute(
            small, None
        )
        self.places = np.array([complex(*each.pt) for each in points])
        self.frames = np.array([each.size * np.exp(1j * np.radians(each.angle)) for each in points])


def shared_colors(a, b):
    similarity = a.descriptors @ b.descriptors.T  # SIFT's descriptors all have one length
    nearest = similarity.argmax(axis=1)
    (here,) = np.nonzero(similarity.argmax(axis=0)[nearest] == np.arange(len(nearest)))
    there = nearest[here]
    turns = b.frames[there] / a.frames[here]
    seeds = np.stack([a.places[here], b.places[there], turns, 1j * turns], axis=1)
    warps, scores = PatchField(a.prepared, b.prepared).search(
        np.dstack([seeds.real, seeds.imag]), 3
    )
    y, x = np.nonzero(scores > 0.85)
    u, v = (2 * warps[y, x, 0]).astype(int).T
    return a.colors[2 * (STEP * y + 5), 2 * (STEP * x + 5)], b.colors[v, u]


def solve_channel(count, links):
    """The first photo is the reference."""
    hessian = np.kron(np.eye(count), splines.roughness(1e-4, 1e-5, 1e-6))
    hessian[:7, :7] += 1e3 * np.eye(7)
    linear = hessian @ np.tile(IDENTITY, count)
    for (a, b), (first, second) in links.items():
        middles = np.quantile((first + second) / 2, np.linspace(0.01, 0.99, 32))
        halves = splines.evaluate(splines.fit_difference(first, second), middles) / 2
        rows = np.hstack([splines.basis(middles - halves), -splines.basis(middles + halves)])
        own = np.r_[7 * a : 7 * a + 7, 7 * b : 7 * b + 7]
        hessian[np.ix_(own, own)] += rows.T @ rows * len(first) / 32_000
    slopes = np.kron(np.eye(count), np.eye(7)[:, 1:])
    limits = np.repeat([0.2, -5], 6 * count)
    return solve_qp(hessian, linear, np.hstack([slopes, -slopes]), limits).reshape(count, 7)


def harmonize(images):
    photos = list(map(Photo, images))
    found = {
        (a, b): shared_colors(photos[a], photos[b]) for a, b in combinations(range(len(photos)), 2)
    }
    links = {pair: np.array(colors) for pair, colors in found.items() if len(colors[0]) > 60}
    curves = [
        solve_channel(len(photos), {pair: each[..., c] for pair, each in links.items()})
        for c in range(3)
    ]
    return [
        splines.apply_curves(own, image)
        for own, image in zip(np.swapaxes(curves, 0, 1), images, strict=True)
    ]
