"""Arrays as pipelines hold them: other dtypes and strides, and small calls."""

import time
from functools import partial

import cv2
import numpy as np
from scipy.interpolate import BSpline, PPoly

from benchmarks import problems
from benchmarks.data import files_to_time, load
from benchmarks.measure import duration, least_seconds, race, table, times
from samelight import kernels
from samelight.color import splines

SIZES = {"1080p": (1080, 1920), "24 megapixels": (4000, 6000)}


def in_turns(*works, calls=1, rounds=11):
    """The shortest time of a call of each, from so many `calls` in a row."""

    def repeat(work):
        for _ in range(calls):
            work()

    repeated = [partial(repeat, work) for work in works]
    return np.array(least_seconds(repeated, rounds, time.perf_counter)) / calls


def photo(height, width):
    tile = load(files_to_time("sceaux")[0], 3000)[:height, :width]
    return np.pad(tile, [(0, height - tile.shape[0]), (0, width - tile.shape[1]), (0, 0)], "wrap")


def as_dtype(image, dtype):
    """16-bit values get noise in their low byte, as a camera's have."""
    if dtype == "uint16":
        return image * np.uint16(256) + np.random.default_rng(0).integers(
            256, size=image.shape, dtype=np.uint8
        )
    return image if dtype == "uint8" else (image / np.float32(255)).astype(dtype)


def random_curves():
    return problems.random_spline(np.random.default_rng(0), shape=(3,))


def lookup():
    curves = random_curves()

    def row(label, image, calls):
        white = np.iinfo(image.dtype).max
        levels = splines.evaluate(curves, np.arange(white + 1) / white).T[None]
        lut = np.rint(white * levels.clip(0, 1)).astype(image.dtype, order="C")
        ours, theirs = lambda: kernels.apply_curves(curves, image), lambda: cv2.LUT(image, lut)
        assert abs(ours()[:64].astype(int) - theirs()[:64]).max() <= 1
        return race(f"{label}, {image.dtype}", *in_turns(ours, theirs, calls=calls))

    rows = [
        row(label, as_dtype(photo(*shape), dtype), 100 if shape[0] < 100 else 1)
        for label, shape in {"64 × 64": (64, 64), **SIZES}.items()
        for dtype in ("uint8", "uint16")
    ]
    return table(["Three curves, one thread", "samelight", "`cv2.LUT`", "Ratio"], rows)


def strides():
    curves, columns = random_curves(), []
    for size, dtype in (
        ("1080p", "uint8"),
        ("24 megapixels", "uint8"),
        ("1080p", "uint16"),
        ("1080p", "float16"),
        ("1080p", "float32"),
    ):
        image = as_dtype(photo(*SIZES[size]), dtype)
        layouts = {
            "contiguous": (image, -1),
            "a BGR view": (image[..., ::-1], -1),
            "a crop": (np.pad(image, [(0, 0), (9, 9), (0, 0)])[:, 9:-9], -1),
            "upside down": (image[::-1], -1),
            "mirrored": (image[:, ::-1], -1),
            "the colours of RGBA": (np.dstack([image, image[..., 0]])[..., :3], -1),
            "channels first, in and out": (image.transpose(2, 0, 1).copy(), 0),
        }
        plain, *others = in_turns(
            *(
                lambda view=view, axis=axis: kernels.apply_curves(curves, view, channel_axis=axis)
                for view, axis in layouts.values()
            )
        )
        columns.append(
            [f"{size}, {dtype}", duration(plain), *(times(plain, each) for each in others)]
        )
    header, *rows = zip(["Three curves, one thread", *layouts], *columns, strict=True)
    return table(header, rows)


def small_calls():
    curve = random_curves()[0]
    knots = np.linspace(0, 1, len(curve) - 1)
    pieces = PPoly(
        [np.diff(curve[1:]) / np.diff(knots) / 2, curve[1:-1], splines.evaluate(curve, knots[:-1])],
        knots,
    )
    padded = np.r_[0, 0, knots, 1, 1]
    basis = BSpline.design_matrix(splines.GRID, padded, 2).toarray()
    spline = BSpline(padded, np.linalg.lstsq(basis, pieces(splines.GRID))[0], 2)

    def row(points):
        x = np.random.default_rng(0).random(points)
        works = lambda: kernels.evaluate_curve(curve, x), lambda: pieces(x), lambda: spline(x)
        assert np.ptp([work() for work in works], axis=0).max() < 1e-12
        ours, *theirs = in_turns(*works, calls=max(1, 10_000 // points))
        return race(f"{points:,} points", ours, min(theirs))

    header = ["`evaluate_curve`", "samelight", "The faster of `PPoly` and `BSpline`", "Ratio"]
    return table(header, map(row, (10, 1000, 1_000_000)))
