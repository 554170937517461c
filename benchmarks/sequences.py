"""Clips with fades, steps and keyframes, and albums with a toned copy. Tests use these too."""

import cv2
import numpy as np

import samelight as sl
from benchmarks.data import files_of, load
from benchmarks.measure import table
from benchmarks.scenes import relight, saturate, spoiled_views, view

FRAMES = 60
# By frame: stops of exposure, and the share of the way to black (under 0) or to white.
EVENTS = {
    "nothing": {},
    "sunset": {"stops": ([0, 59], [0, -2])},
    "fade to white": {"veil": ([49, 56], [0, 1])},
    "fade from black": {"veil": ([2, 9], [-1, 0])},
    "dip through black": {"veil": ([24, 30, 31, 37], [0, -1, -1, 0])},
    "quick dip": {"veil": ([25, 30, 35], [0, -0.6, 0])},
    "quick fade": {"stops": ([27, 33], [0, -1.5])},
    "light switched on": {"stops": ([29, 30], [-1.5, 0])},
}
_SEPIA = np.array([[0.393, 0.769, 0.189], [0.349, 0.686, 0.168], [0.272, 0.534, 0.131]])
TONINGS = {
    "sepia": lambda image: image @ _SEPIA.T,
    "cyanotype": lambda image: 255 * (saturate(image, 0) / 255) ** [1.7, 1.1, 0.7],
    "split-toned": lambda image: (gray := saturate(image, 0)) + np.sin(gray / 40.6) * [-22, 0, 25],
    "faded": lambda image: 0.7 * saturate(image, 0.2) + [55, 40, 25],
}


def clip(photo, flicker=0.0, *, stops=([0], [0]), veil=([0], [0]), count=FRAMES, seed=0):
    """A slow pan as it should be, and with flicker of this many stops."""
    rng, steady, flickering = np.random.default_rng(seed), [], []
    for frame in range(count):
        picture, _ = view(photo, (0.48 + 0.04 * frame / count, 0.5), 0.8, size=(240, 180))
        light, share = np.interp(frame, *stops) - 0.4, np.interp(frame, *veil)
        error = flicker * (rng.normal() + rng.normal(0, 0.25, 3))
        for frames, exposure in ((steady, light), (flickering, light + error)):
            veiled = relight(picture, exposure) * (1 - abs(share)) + 255 * max(share, 0)
            frames.append(np.rint(veiled).astype(np.uint8))
    return steady, flickering


def errors(frames, truths):
    """(frames, 3): how far each frame's mean colour is off, in levels."""
    return np.mean(frames, axis=(1, 2)) - np.mean(truths, axis=(1, 2))


def jitter(frames, truths):
    """The root mean square of the change in that from one frame to the next."""
    return float(np.sqrt(np.mean(np.diff(errors(frames, truths), axis=0) ** 2)))


def events():
    photo, rows = load(files_of("sceaux")[5], 600), []
    for name, event in EVENTS.items():
        steady, frames = clip(photo, 0.15, **event)
        clean, fixed = (sl.harmonize(each, sequence=True) for each in (steady, frames))
        rows.append(
            [
                name,
                f"{abs(errors(clean, steady)).max():.1f}",
                *(f"{jitter(each, steady):.2f}" for each in (frames, fixed)),
                f"{abs(errors(fixed, steady)).max():.1f}",
            ]
        )
    return table(["Levels", "A clean clip moves", "Flicker", "Flicker left", "Worst frame"], rows)


def as_jpeg(image):
    stored = cv2.imencode(
        ".jpg",
        np.rint(image[..., ::-1]).clip(0, 255).astype(np.uint8),
        [cv2.IMWRITE_JPEG_QUALITY, 80],
    )
    return np.ascontiguousarray(cv2.imdecode(stored[1], cv2.IMREAD_COLOR)[..., ::-1])


def chroma(images):
    """The mean distance from grey, in levels."""
    return float(np.linalg.norm(images - np.mean(images, axis=-1, keepdims=True), axis=-1).mean())


def toned_copies():
    truths, views = spoiled_views(load(files_of("sceaux")[5], 700), 5)
    others, rows = [as_jpeg(each) for each in views[:4]], []
    for name, tone in TONINGS.items():
        copy, row = as_jpeg(tone(truths[4])), [name]
        for options in ({}, {"preset": "survey"}, {"reference": 0}):
            alone, fixed = (sl.harmonize(each, **options) for each in (others, [*others, copy]))
            row.append(
                f"{chroma(fixed[:4]) / chroma(alone):.0%}, {chroma(fixed[4]) / chroma(copy):.0%}"
            )
        rows.append(row)
    return table(["Chroma kept: the others, the copy", "Default", "Survey", "Reference"], rows)
