"""Whole albums, files to files, judged by the independent scorer."""

import hashlib
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path
from typing import get_args, get_type_hints

import cv2
import numpy as np

import samelight as sl
from benchmarks.data import NOT_PHOTOS, PHOTOS, files_of, files_to_time, load, tool
from benchmarks.measure import duration, seconds, table, times
from benchmarks.scenes import as_night
from samelight import pipeline
from samelight.consistency.presets import DEFAULT
from samelight.edits.choices import Choices

# The first five were used in tuning; the others were not.
KNOWN = ["originals/berlin_01.jpg", "sceaux/100_7105.JPG", "originals/berlin_03.jpg"]
KNOWN += [
    "originals/berlin_02.jpg",
    "lund/15.jpg",
    "ettlingen/fountain_0005.jpg",
    "subjects/dog8/01.jpg",
]
EVENTS = "small_room", "reception", "lecture_room"  # the albums whose faces the scorer knows
# The last three were not used in tuning.
REAL = *EVENTS, "sacre_coeur", "sceaux", "lund", "ettlingen", "conch", "seasons"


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
    for name in REAL:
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


def people():
    harms = "most_sunk_photo", "most_faded_photo", "photos_tinted"
    of_faces = "faces_darkened", "faces_burnt", "skin_spread_before", "skin_spread_after"
    of_faces += ("skin_colour_kept",)
    runs = [(name, None) for name in (*EVENTS, "sacre_coeur")] + [("reception", "party_7.jpg")]
    rows, score = [], tool("score")
    for name, reference in runs:
        with tempfile.TemporaryDirectory() as scratch:
            folders = PHOTOS / name, fix(PHOTOS / name, scratch, reference)
            found = score.agree(*folders) | (score.people(*folders) if name in EVENTS else {})
        label = f"{name}, `--reference {reference}`" if reference else name
        figures = (f"{found[key]:.2f}" if key in found else "" for key in harms + of_faces)
        rows.append([label, *figures])
    header = ["Album", "Most sunk photo", "Most faded photo", "Photos tinted", "Faces darkened"]
    return table([*header, "Faces burnt", "Skin spread before", "After", "Skin colour kept"], rows)


def steps():
    """The default, and then without each of its optional steps."""
    optional = [name for name, value in vars(DEFAULT).items() if value and _may_be_none(name)]
    variants = {"Nothing": DEFAULT} | {
        f"`{name}`": replace(DEFAULT, **{name: None}) for name in optional
    }
    score, rows = tool("score"), {name: [name] for name in variants}

    def corrections(photos, reference=None):
        """For each variant, from one set of links."""
        collection = pipeline.collect(photos, exclude=NOT_PHOTOS)
        graph = pipeline.link(pipeline.describe(collection.photos))
        choices = Choices() if reference is None else Choices().with_pin(reference)
        for name, options in variants.items():
            result = pipeline.solve(collection, pipeline.set_up(graph, options), choices)
            yield rows[name], [photo.correction for photo in result.photos]

    def applied(found, images):
        return [each.apply(image) for each, image in zip(found, images, strict=True)]

    for album in ("small_room", "sacre_coeur"):
        before = [score.load(photo.path) for photo in sl.Album(PHOTOS / album).photos]
        ties = score.find_ties(before)
        for row, found in corrections(PHOTOS / album):
            after = [image.clip(0, 1) for image in applied(found, before)]
            figures = score.agreement(before, after, *ties)
            keys = "after", "most_sunk_photo", "most_faded_photo"
            row.append(", ".join(f"{figures[key]:.2f}" for key in keys))
    for row, found in corrections(PHOTOS / "lund"):
        grays = np.array([each.on_colors(np.full(3, 0.5)) for each in found])
        warmth = 255 * (grays[:, 0] - grays[:, 2])
        row.append(f"{abs(warmth[:5].mean() - warmth[-5:].mean()):.0f}")
    truths, spoiled = known_album(0)
    for row, found in corrections(spoiled, reference=0):
        row.append(f"{recovered(truths, applied(found, spoiled)):.2f}")
    for row, found in corrections(truths):
        row.append(sum(bool(each.stages) for each in found))
    header = ["Without", "small_room: ΔE, most sunk, most faded", "sacre_coeur: the same"]
    header += ["lund: drift in levels", "Made album: ΔE from the truth", "True photos changed"]
    return table(header, list(rows.values()))


def _may_be_none(option):
    return type(None) in get_args(get_type_hints(type(DEFAULT))[option])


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

    def worst(album):
        with tempfile.TemporaryDirectory() as out:
            saved = zip(album.photos, album.solve().save(out, report=False).photos, strict=True)
            shares = [
                score.damage(score.load(photo.path), score.load(Path(out, copy.output)))
                for photo, copy in saved
            ]
        return f"{max(shares):.2%}"

    for folder in sorted(set(PHOTOS.iterdir()) - {PHOTOS / "licences", PHOTOS / "SOURCES.md"}):
        album = sl.Album(folder, exclude=NOT_PHOTOS)
        groups = album.solve().groups
        row = [folder.name, len(album.names), sum(map(len, groups)), worst(album)]
        for group in groups:
            album.pin(group[len(group) // 2])
        rows.append([*row, worst(album)])
    return table(["Album", "Photos", "Linked", "Most damaged photo", "With references"], rows)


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
                lambda jobs=jobs: fix(files_to_time("lund"), out, jobs=jobs, cache=False)
            )
            files = sorted(path for path in Path(out).iterdir() if not path.name.startswith("."))
            digests.add(hashlib.sha256(b"".join(path.read_bytes() for path in files)).digest())
    row = ["lund, files to files", *map(duration, durations.values()), times(*durations.values())]
    return table(
        ["", "One thread", "Two", "Ratio", "Output"],
        [[*row, "identical" if len(digests) == 1 else "DIFFERENT"]],
    )
