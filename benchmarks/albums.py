"""Whole albums, files to files, judged by the independent scorer."""

import hashlib
import tempfile
import warnings
from pathlib import Path

import cv2
import numpy as np

import samelight as sl
from benchmarks.data import NOT_PHOTOS, PHOTOS, files_of, load, tool
from benchmarks.measure import duration, seconds, table, times
from benchmarks.scenes import as_night

# The first three were used in tuning; the others were not.
KNOWN = ["originals/berlin_01.jpg", "sceaux/100_7105.JPG", "originals/berlin_03.jpg"]
KNOWN += [
    "originals/berlin_02.jpg",
    "lund/15.jpg",
    "ettlingen/fountain_0005.jpg",
    "subjects/dog8/01.jpg",
]


def fix(folder, out, reference=None, **options):
    album = sl.Album(folder, exclude=NOT_PHOTOS, **options)
    if reference:
        album.pin(reference)
    album.solve().save(out, overwrite=True)
    return Path(out)


def known_album(seed):
    """The true views of one of the photos in `KNOWN`, and the spoiled ones."""
    with tempfile.TemporaryDirectory() as scratch:
        tool("make_album").make_album(Path(scratch), [PHOTOS / KNOWN[seed]], 12, seed, False)
        return [
            [
                cv2.imread(str(path))[..., ::-1].copy()
                for path in sorted(Path(scratch, each).iterdir())
            ]
            for each in ("truth", "input")
        ]


def unit(images):
    return [image / np.float32(255) for image in images]


def recovered(truths, images):
    return tool("score").recovery(unit(truths), unit(images))["mean"]


def agreement():
    rows = []
    for name in ("sacre_coeur", "sceaux", "lund", "ettlingen", "park_objects"):
        with tempfile.TemporaryDirectory() as out:
            score = tool("score").agree(PHOTOS / name, fix(PHOTOS / name, out))
        kept = [
            score[f"{each}_kept"]
            for each in ("contrast", "brightness", "highlights", "colourfulness")
        ]
        figures = score["before"], score["after"], *kept, score["flattest_photo"]
        rows.append([name, *(f"{figure:.2f}" for figure in figures)])
    header = ["Album", "Before", "After", "Contrast", "Brightness", "Highlights", "Colourfulness"]
    return table([*header, "Flattest photo"], rows)


def recovery():
    rows, score = [], tool("score")
    for seed, photo in enumerate(KNOWN):
        with tempfile.TemporaryDirectory() as scratch:
            folder, out, row = Path(scratch), Path(scratch, "out"), [f"{photo}, seed {seed}"]
            for saturation in (False, True):
                tool("make_album").make_album(folder, [PHOTOS / photo], 12, seed, saturation)
                before = score.recover(folder / "truth", folder / "input")["mean"]
                after = score.recover(
                    folder / "truth", fix(folder / "input", out, "scene000_00.jpg")
                )
                row += [f"{before:.2f}", f"{after['mean']:.2f} ({after['worst_photo']:.2f})"]
            harm = score.recover(folder / "truth", fix(folder / "truth", out))["mean"]
            rows.append([*row, f"{harm:.2f}"])
    header = [
        "Views of",
        "Spoiled",
        "Fixed (worst photo)",
        "Saturation spoiled too",
        "Fixed (worst photo)",
    ]
    return table([*header, "Truth moves by"], rows)


def damage():
    rows, score = [], tool("score")
    for folder in sorted(set(PHOTOS.iterdir()) - {PHOTOS / "licences", PHOTOS / "SOURCES.md"}):
        result = sl.Album(folder, exclude=NOT_PHOTOS).solve()
        with tempfile.TemporaryDirectory() as out:
            outputs = [photo.output for photo in result.save(out).photos]
            worst = max(
                score.damage(score.load(folder / name), score.load(Path(out, name)))
                for name in outputs
            )
        rows.append([folder.name, len(outputs), sum(map(len, result.groups)), f"{worst:.2%}"])
    return table(["Album", "Photos", "Linked", "Most damaged photo"], rows)


def drift():
    rows = []
    for name in ("lund", "seneca"):
        grays = [
            photo.correction.on_colors(np.full(3, 0.5))
            for photo in sl.Album(PHOTOS / name).solve().photos
        ]
        casts = 255 * (np.array(grays)[:, [0, 2]] - np.array(grays)[:, [1]])
        rows.append(
            [
                name,
                *(
                    "{:+.1f}, {:+.1f}".format(*part.mean(axis=0))
                    for part in np.array_split(casts, 5)
                ),
            ]
        )
    return table(["Album", "First fifth", "Second", "Third", "Fourth", "Last"], rows)


def night():
    def brightness(image):
        return cv2.cvtColor(image, cv2.COLOR_RGB2Lab)[..., 0].mean()

    days = [
        load(files_of(name)[3])
        for name in ("sceaux", "lund", "sacre_coeur", "ettlingen", "davis", "originals")
    ]
    rows = []
    for ambient, lamps in ((0.2, 3), (0.05, 1), (0.03, 4), (0.01, 8)):
        kept = []
        for seed, day in enumerate(days):
            pair = day, as_night(day, seed, ambient, lamps)
            if sl.match(*pair).linked:
                with warnings.catch_warnings(action="ignore", category=sl.LeftAloneWarning):
                    before, after = (
                        [brightness(each) for each in two] for two in (pair, sl.harmonize(pair))
                    )
                kept.append((after[0] - after[1]) / (before[0] - before[1]))
        rows.append(
            [
                f"{ambient:.0%} of daylight; lamps: {lamps}",
                f"{len(kept)} of {len(days)}",
                f"{min(kept):.0%}",
            ]
        )
    return table(["Night", "Scenes linked", "Least difference kept"], rows)


def threads():
    durations, digests = {}, set()
    with tempfile.TemporaryDirectory() as out:
        for jobs in (1, 2):
            durations[jobs] = seconds(
                lambda jobs=jobs: fix(PHOTOS / "lund", out, jobs=jobs, cache=False)
            )
            files = sorted(path for path in Path(out).iterdir() if not path.name.startswith("."))
            digests.add(hashlib.sha256(b"".join(path.read_bytes() for path in files)).digest())
    row = ["lund, files to files", *map(duration, durations.values()), times(*durations.values())]
    return table(
        ["", "One thread", "Two", "Ratio", "Output"],
        [[*row, "identical" if len(digests) == 1 else "DIFFERENT"]],
    )
