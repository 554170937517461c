"""Plain PatchMatch, with the core's random draws, so that the two give the same field.

A patch builds on those left of it and above it, so a whole anti-diagonal is done at once.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def scrambled(value):
    for shift in (16, 15):
        value = (value ^ value >> shift) * np.uint32(0x9E3779B1)
    return value ^ value >> 16


def nearest_patches(a, b, size=7, sweeps=5, seed=0):
    """(x, y, distance) for each patch of `a`. The images are (H, W, channels)."""
    a, b = (
        sliding_window_view(each.astype(np.int16), (size, size, each.shape[2]))[:, :, 0]
        for each in (a, b)
    )
    (height, width), limits = a.shape[:2], np.array(b.shape[1::-1])
    places, distances = np.full((height, width, 2), -1), np.full((height, width), 2**31)

    def visit(y, x, sweep):
        own, step = a[y, x], 1 if sweep % 2 else -1
        salt = scrambled(scrambled(np.uint32([seed])) + sweep)
        counters = salt + np.uint32(64 * (y * width + x))[:, None] + np.uint32([1, 2])

        def offer(candidates, allowed=True):
            gaps = (own - b[candidates[:, 1], candidates[:, 0]]).reshape(len(own), -1)
            found = np.einsum("nk,nk->n", gaps, gaps, dtype=np.int32)
            won = allowed & (found < distances[y, x])
            places[y[won], x[won]], distances[y[won], x[won]] = candidates[won], found[won]

        for dx, dy in ((step, 0), (0, step)) if sweep else ():
            u, v = (x - dx).clip(0, width - 1), (y - dy).clip(0, height - 1)
            offer((places[v, u] + np.array([dx, dy])).clip(0, limits - 1), (u != x) | (v != y))
        radius = limits.max()
        while radius:
            low, high = (
                np.maximum(places[y, x] - radius, 0),
                np.minimum(places[y, x] + radius + 1, limits),
            )
            offer(low + (scrambled(counters) * (high - low) >> 32))
            radius, counters = radius // 2 if sweep else 0, counters + 2

    for sweep in range(sweeps + 1):
        for diagonal in range(height + width - 1)[:: 1 if sweep % 2 else -1]:
            y = np.arange(max(0, diagonal - width + 1), min(height, diagonal + 1))
            visit(y, diagonal - y, sweep)
    return np.dstack([places, distances])
