"""The survey preset, and exposure along a line. Tests use the made albums too."""

import tempfile
import warnings

import numpy as np

import samelight as sl
from benchmarks.albums import KNOWN, fix
from benchmarks.data import PHOTOS, load, tool
from benchmarks.measure import table
from benchmarks.scenes import relight
from samelight.color.spaces import LUMA, to_linear

# Stops lost at r² from the centre, where a corner has r² = 1 and loses one stop.
FALLOFFS = {
    "cos⁴": lambda squares: 2 * np.log2(1 + (np.sqrt(2) - 1) * squares),
    "r²": lambda squares: squares,
    "r⁴": lambda squares: squares**2,
}


def squared_radii(image):
    height, width = image.shape[:2]
    y, x = np.indices((height, width)) + 0.5
    return ((2 * x - width) ** 2 + (2 * y - height) ** 2) / (width**2 + height**2)


def with_falloff(image, shape="cos⁴"):
    return relight(image, -FALLOFFS[shape](squared_radii(image))[..., None])


def falloff_in(truths, images, shape="cos⁴"):
    """The mean number of stops of it. Each image may also have any tone curve."""
    found = []
    for truth, image in zip(truths, images, strict=True):
        lost = FALLOFFS[shape](squared_radii(truth))[::4, ::4]
        was, now = (each[::4, ::4] / 255 for each in (truth, image))
        usable = (np.maximum(was, now).max(axis=2) < 0.98) & (np.minimum(was, now) @ LUMA > 0.08)
        was, now = (np.log2(to_linear(each[usable]) @ LUMA) for each in (was, now))
        columns = np.column_stack([-lost[usable], np.vander(was, 5)])
        found.append(np.linalg.lstsq(columns, now)[0][0])
    return np.mean(found)


def flight(ground, corners, tilt, stops=0, size=(320, 240)):
    """Frames at (x, y). `tilt` is the stops that each gains from left to right, and downwards."""
    width, height = size
    y, x = np.mgrid[-0.5 : 0.5 : height * 1j, -0.5 : 0.5 : width * 1j]
    light = (tilt[0] * x + tilt[1] * y)[..., None]
    return [
        relight(ground[top : top + height, left : left + width], light + exposure)
        for (left, top), exposure in zip(corners, np.broadcast_to(stops, len(corners)), strict=True)
    ]


def largest_shift(truths, images):
    """Of a frame's mean, in levels."""
    return max(abs(a.mean() - b.mean()) for a, b in zip(truths, images, strict=True))


def agreement():
    rows = []
    for name in ("sacre_coeur", "sceaux", "seneca", "pano_deck"):
        with tempfile.TemporaryDirectory() as out:
            score = tool("score").agree(PHOTOS / name, fix(PHOTOS / name, out, preset="survey"))
        kept = (score[f"{each}_kept"] for each in ("contrast", "brightness", "colourfulness"))
        rows.append([name, *(f"{each:.2f}" for each in (score["before"], score["after"], *kept))])
    return table(["Album", "Before", "After", "Contrast", "Brightness", "Colourfulness"], rows)


def made_views(seed):
    """The true views of a photo in `KNOWN`, and a function that gives each its own settings."""
    maker, rng = tool("make_album"), np.random.default_rng(seed)
    photo = load(PHOTOS / KNOWN[seed], 4000) / np.float32(255)
    views = (maker.cover(maker.cut_view(photo, rng, index == 0), rng) for index in range(12))

    def spoiled(images):
        rng = np.random.default_rng(seed)
        return [np.uint8(255 * maker.spoil(each / 255, rng, False) + 0.5) for each in images]

    return [np.uint8(255 * each + 0.5) for each in views], spoiled


def vignetting():
    rows = []
    for seed in (0, 4, 5):
        (truths, spoiled), row = made_views(seed), [KNOWN[seed]]
        for shape in FALLOFFS:
            before = spoiled([with_falloff(each, shape) for each in truths])
            after = [with_falloff(each, shape) for each in spoiled(truths)]
            left = (
                falloff_in(truths, sl.harmonize(each, preset="survey"), shape)
                / falloff_in(truths, each, shape)
                for each in (before, after)
            )
            row.append(", ".join(f"{1 - share:.0%}" for share in left))
        gained = falloff_in(truths, sl.harmonize(spoiled(truths), preset="survey"))
        rows.append([*row, f"{gained:+.2f}"])
    removed = (f"{shape}, before and after the tone curve" for shape in FALLOFFS)
    return table(["Views of", *removed, "Stops gained with none"], rows)


def flight_lines():
    ground, rows = load(PHOTOS / "originals/berlin_01.jpg", 2000), []
    line = [(x, 800) for x in range(0, 1681, 80)]
    block = [(x, y) for y in (700, 820, 940) for x in range(0, 1681, 140)]
    for name, corners, tilt, noise in (
        ("22 frames, 0.2 stop across each", line, (0.2, 0), 0),
        ("8 frames, 0.3 stop", line[:8], (-0.3, 0), 0),
        ("22 frames, 0.2 stop, exposures ±0.15 stop", line, (0.2, 0), 0.15),
        ("22 frames, no tilt, exposures ±0.3 stop", line, (0, 0), 0.3),
        ("3 lines of 13, 0.2 stop across and 0.15 down", block, (0.2, -0.15), 0),
    ):
        stops = np.random.default_rng(0).normal(0, noise, len(corners)) * np.sign(
            range(len(corners))
        )
        truths, frames = (flight(ground, corners, tilt, each) for each in (0, stops))
        with warnings.catch_warnings(action="ignore", category=sl.LeftAloneWarning):
            results = [
                sl.harmonize(frames, preset=preset, reference=reference)
                for preset in ("default", "survey")
                for reference in (0, None)
            ]
        rows.append([name, *(f"{largest_shift(truths, each):.1f}" for each in (frames, *results))])
    header = ["Default, first as reference", "Default", "Survey, first as reference", "Survey"]
    return table(["Largest error of a frame's mean, in levels", "Input", *header], rows)
