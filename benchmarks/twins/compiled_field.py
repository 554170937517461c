"""Plain PatchMatch as loops that Numba compiles. It gives the field of `plain_field`."""

import numpy as np
from numba import njit


@njit
def scrambled(value):
    value &= 0xFFFFFFFF
    for shift in (16, 15):
        value = (value ^ value >> shift) * 0x9E3779B1 & 0xFFFFFFFF
    return value ^ value >> 16


@njit(inline="always")
def offer(a, b, size, field, x, y, u, v):
    """The images are (H, 3 W). Unsigned indices spare Numba's checks for negative ones."""
    total, here, there = 0, np.uint64(3 * x), np.uint64(3 * u)
    for row in range(size):
        first, second = np.uint64(y + row), np.uint64(v + row)
        for k in range(np.uint64(3 * size)):
            gap = np.int32(a[first, here + k]) - np.int32(b[second, there + k])
            total += gap * gap
        if total >= field[y, x, 2]:
            return
    field[y, x] = u, v, total


@njit
def nearest_patches(a, b, size=7, sweeps=5, seed=0):
    """(x, y, distance) for each patch of `a`. The images are (H, W, 3)."""
    height, width = a.shape[0] - size + 1, a.shape[1] - size + 1
    rows, columns = b.shape[0] - size + 1, b.shape[1] - size + 1
    a, b = a.reshape(len(a), -1), b.reshape(len(b), -1)
    field = np.full((height, width, 3), -1)
    field[..., 2] = 2**31
    for sweep in range(sweeps + 1):
        step, salt = 1 if sweep % 2 else -1, scrambled(scrambled(seed) + sweep)
        for index in range(height * width):
            y, x = divmod(index if step > 0 else height * width - 1 - index, width)
            for dx, dy in ((step, 0), (0, step)):
                if sweep and 0 <= x - dx < width and 0 <= y - dy < height:
                    u = min(max(field[y - dy, x - dx, 0] + dx, 0), columns - 1)
                    v = min(max(field[y - dy, x - dx, 1] + dy, 0), rows - 1)
                    offer(a, b, size, field, x, y, u, v)
            radius, counter = max(rows, columns), salt + 64 * (y * width + x)
            while radius:
                u = drawn(counter + 1, field[y, x, 0], radius, columns)
                v = drawn(counter + 2, field[y, x, 1], radius, rows)
                offer(a, b, size, field, x, y, u, v)
                radius, counter = radius // 2 if sweep else 0, counter + 2
    return field


@njit
def drawn(counter, centre, radius, limit):
    low, high = max(centre - radius, 0), min(centre + radius + 1, limit)
    return low + (scrambled(counter) * (high - low) >> 32)
