"""Accuracy against tools that match colour statistics, and one that uses correspondences."""

import time
import warnings

import cv2
import numpy as np
from color_matcher import ColorMatcher
from skimage.exposure import match_histograms

import samelight as sl
from benchmarks import gain_and_gamma
from benchmarks.albums import KNOWN, known_album, recovered, unit
from benchmarks.data import files_of, load, tool
from benchmarks.measure import duration, table
from benchmarks.scenes import relight


def one_by_one(transfer):
    def method(images, reference):
        results = (np.real(transfer(image, images[reference])) for image in images)
        return [np.rint(each).clip(0, 255).astype(np.uint8) for each in results]

    return method


def color_matcher(name):
    return one_by_one(lambda a, b: 255 * ColorMatcher().transfer(a / 255, b / 255, method=name))


def ours(**options):
    def method(images, reference):
        with warnings.catch_warnings(action="ignore", category=sl.LeftAloneWarning):
            return sl.harmonize(images, reference, jobs=1, **options)

    return method


METHODS = {
    "nothing": lambda images, _: images,
    "scikit-image `match_histograms`": one_by_one(
        lambda a, b: match_histograms(a, b, channel_axis=2)
    ),
    "color-matcher `mkl`": color_matcher("mkl"),
    "color-matcher `hm-mvgd-hm`": color_matcher("hm-mvgd-hm"),
    "SIFT, gain and gamma": gain_and_gamma.harmonize,
    "samelight `--preset paper`": ours(preset="paper"),
    "samelight `--preset survey`": ours(preset="survey"),
    "samelight": ours(),
}


def truth():
    albums = [known_album(seed) for seed in range(3, len(KNOWN))]
    rng, photo = np.random.default_rng(0), load(files_of("sceaux")[2])
    stops = [0, *rng.uniform(-1, 0, (11, 3))]
    tripod = [photo] * 12, [relight(photo, each) for each in stops]
    # Bare sky and water give a matcher nothing to hold on to.
    blurred = cv2.GaussianBlur(photo, (0, 0), 90)
    featureless = [blurred] * 12, [relight(blurred, each) for each in stops]
    rows = []
    for name, method in METHODS.items():
        start = time.perf_counter()
        results = [method(spoiled, 0) for _, spoiled in albums]
        spent = (time.perf_counter() - start) / len(albums)
        errors = [
            np.mean(
                [recovered(album[0], each) for album, each in zip(albums, results, strict=True)]
            )
        ]
        errors += [
            recovered(truths, method(spoiled, 0)) for truths, spoiled in (tripod, featureless)
        ]
        rows.append([name, *(f"{error:.2f}" for error in errors), duration(spent)])
    return table(
        [
            "ΔE from the truth",
            "Overlapping views",
            "One view",
            "One view, no detail",
            "Time for 12 views",
        ],
        rows,
    )


def real():
    score, rows = tool("score"), {name: [name] for name in METHODS}
    albums = "sacre_coeur", "sceaux", "lund", "seasons"
    for album in albums:
        images = [load(path, score.LONG_SIDE) for path in files_of(album)]
        ties = score.find_ties(unit(images))
        for name, method in METHODS.items():
            found = score.agreement(unit(images), unit(method(images, len(images) // 2)), *ties)
            rows[name].append(f"{found['after']:.2f} ({found['most_damaged_photo']:.1%})")
    return table(["Disagreement (most damaged photo)", *albums], list(rows.values()))
