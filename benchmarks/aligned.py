"""`transfer(aligned=True)` against scikit-image's histogram matching."""

import time
from functools import partial

import cv2
import numpy as np
from skimage.color import deltaE_ciede2000, rgb2lab
from skimage.exposure import match_histograms

import samelight as sl
from benchmarks.data import files_of, load
from benchmarks.measure import duration, least_seconds, race, table, times
from benchmarks.scenes import sample, to_bytes

# It was tuned on sceaux, lund, reception, subjects, pano_cliff and conch.
HELD_OUT = ("sacre_coeur", "park_objects", "davis", "seneca", "wxbs", "pano_deck", "small_room")
SIZES = {
    "8 × 8": (8, 8),
    "512 × 512": (512, 512),
    "1024 × 1024": (1024, 1024),
    "1080p": (1920, 1080),
    "4K": (3840, 2160),
}


def saturated(image, factor):
    gray = (image @ np.float32([0.299, 0.587, 0.114]))[..., None]
    return gray + factor * (image - gray)


def cast(image):
    return image ** np.float32([0.9, 1, 1.15]) * np.float32([0.95, 0.88, 0.8]) + 0.03


CHANGES = {
    "Gamma 0.7": lambda image: image**0.7,
    "Gamma 1.5": lambda image: image**1.5,
    "A cast": cast,
    "An S-curve": lambda image: image + 0.6 * image * (1 - image) * (2 * image - 1),
    "More contrast, clipped": lambda image: 1.3 * image - 0.1,
    "Saturation 0.7, and a cast": lambda image: cast(saturated(image, 0.7).clip(0, 1)),
    "A cast, and saturation 1.3": lambda image: saturated(cast(image), 1.3),
}


def with_quarter(photo, other, rng):
    """With a square of another photo, somewhere."""
    height, width = (side // 2 for side in photo.shape[:2])
    top, left = rng.integers(height + 1), rng.integers(width + 1)
    result = photo.copy()
    result[top : top + height, left : left + width] = cv2.resize(other, (width, height))
    return result


def with_top(photo, other, rng):
    """With one smooth colour across the top quarter, like a new sky."""
    result, height = photo.copy(), len(photo) // 4
    result[:height] = rng.uniform(0.2, 0.9, 3) + np.linspace(-0.1, 0.1, height)[:, None, None]
    return result


def redrawn(photo, other, rng):
    """With all moved by a few pixels, and the finest detail replaced by noise."""
    size = photo.shape[1::-1]
    places = np.float32(np.dstack(np.meshgrid(*map(range, size))))
    places += cv2.resize(
        np.float32(rng.normal(0, 3, (12, 12, 2))), size, interpolation=cv2.INTER_CUBIC
    )
    moved = cv2.remap(photo, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    noise = np.float32(rng.normal(0, 0.015, (*photo.shape[:2], 1)))
    return (cv2.GaussianBlur(moved, None, 1) + noise).clip(0, 1)


def unchanged(photo, other, rng):
    return photo


def shrunk(photo):
    return cv2.resize(photo, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)


def blurred(photo):
    return cv2.resize(shrunk(photo), photo.shape[1::-1], interpolation=cv2.INTER_CUBIC)


def cases():
    """By name: what happens to the source's content, to its colours, and to the reference."""
    found = {name: (unchanged, change, np.asarray) for name, change in CHANGES.items()}
    return found | {
        "A cast; the reference is a quarter as wide": (unchanged, cast, shrunk),
        "A cast; the reference is blurred": (unchanged, cast, blurred),
        "A cast; detail moved and redrawn": (redrawn, cast, np.asarray),
        "A cast; a quarter is another photo": (with_quarter, cast, np.asarray),
        "Gamma 1.5; a quarter is another photo": (with_quarter, CHANGES["Gamma 1.5"], np.asarray),
        "A cast; the top quarter is a new colour": (with_top, cast, np.asarray),
        "A cast; redrawn, and a quarter is another photo": (
            lambda photo, *rest: redrawn(with_quarter(photo, *rest), *rest),
            cast,
            np.asarray,
        ),
    }


def photos_of(albums, each):
    files = [files_of(album) for album in albums]
    chosen = [paths[len(paths) * k // each] for k in range(each) for paths in files]
    return [np.float32(load(path, 512)) / 255 for path in chosen]


def trials(photos, case):
    """Each photo's source, reference and truth, in 8 bits."""
    redraw, change, degrade = case
    rng = np.random.default_rng(0)
    for photo, other in zip(photos, photos[1:] + photos[:1], strict=True):
        truth = redraw(photo, other, rng)
        yield to_bytes(change(truth)), to_bytes(degrade(photo)), to_bytes(truth)


def error(image, truth):
    """Mean CIEDE2000, pixel by pixel, on every fifth row and column."""
    return deltaE_ciede2000(rgb2lab(image[::5, ::5]), rgb2lab(truth[::5, ::5])).mean()


METHODS = partial(sl.transfer, aligned=True), partial(match_histograms, channel_axis=-1)


def accuracy():
    photos, rows = photos_of(HELD_OUT, 4), []
    for name, case in cases().items():
        errors = np.array(
            [
                [error(method(source, reference), truth) for method in METHODS]
                for source, reference, truth in trials(photos, case)
            ]
        )
        cells = (f"{each.mean():.2f} ({each.max():.2f})" for each in errors.T)
        rows.append([name, *cells])
    return table(["The source has", "samelight", "`match_histograms`"], rows)


def by_opencv(source, reference):
    """Histogram matching at its fastest, for 8 bits."""
    own, wanted = (
        [cv2.calcHist([image], [c], None, [256], [0, 256]).cumsum() / image.size for c in range(3)]
        for image in (source, reference)
    )
    levels = [np.interp(a, b, np.arange(256)) for a, b in zip(own, wanted, strict=True)]
    return cv2.LUT(source, np.rint(np.dstack(levels)).astype(np.uint8))


def speed():
    rows = []
    for name, size in SIZES.items():
        photo = cv2.resize(np.float32(sample("china")) / 255, size, interpolation=cv2.INTER_CUBIC)
        photo = photo.clip(0, 1)
        for label, pair in {
            "uint8": (to_bytes(cast(photo)), to_bytes(photo)),
            "uint8, with saturation": (to_bytes(saturated(cast(photo), 1.3)), to_bytes(photo)),
            "float32": (cast(photo), photo),
        }.items():
            methods = [*METHODS, by_opencv] if label != "float32" else METHODS
            rounds = 1 if label == "float32" and size[0] > 1024 else 7
            calls = [partial(method, *pair) for method in methods]
            ours, theirs, *opencv = least_seconds(calls, rounds, time.thread_time)
            also = [duration(opencv[0]), times(opencv[0], ours)] if opencv else ["", ""]
            rows.append([*race(f"{name}, {label}", ours, theirs), *also])
    return table(["Images", "samelight", "`match_histograms`", "Ratio", "OpenCV", "Ratio"], rows)
