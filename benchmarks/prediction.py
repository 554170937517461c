"""What is lost by trying only the likely pairs, and how well those are predicted."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.metrics import precision_recall_curve

import samelight as sl
from benchmarks.data import NOT_PHOTOS, PHOTOS, files_of, load
from benchmarks.measure import table
from benchmarks.scenes import bursts, difference, flicker_and_fade, flickering_fade
from samelight.linking.build import labelled_pairs
from samelight.linking.reading import describe
from samelight.photos.collect import collect
from samelight.prediction.features import FEATURES
from samelight.prediction.matchability import fit_matchability
from samelight.workers import Workers

ALBUMS = ["davis", "ettlingen", "lund", "park_objects", "subjects", "conch", "seneca"]


@cache
def examples(album, kind):
    return labelled_pairs(
        describe(collect(PHOTOS / album, exclude=NOT_PHOTOS).photos), kind, Workers()
    )


def left_out(kind, names=None):
    """For each album, trained on the others: recall at 87% precision, and both at 0."""
    figures = []
    for album in ALBUMS:
        model = fit_matchability(
            kind, [examples(other, kind) for other in ALBUMS if other != album], names
        )
        features, matched = examples(album, kind)
        scores = model.score(features)
        precision, recall, _ = precision_recall_curve(matched, scores)
        hits = (matched & (scores > 0)).sum()
        figures.append(
            [
                recall[precision >= 0.87].max(),
                hits / matched.sum(),
                hits / max((scores > 0).sum(), 1),
            ]
        )
    return np.array(figures)


def classifier():
    rows = []
    for kind in FEATURES:
        recalls = left_out(kind)[:, 0]
        rows.append([kind, *(f"{recall:.0%}" for recall in (*recalls, recalls.mean()))])
    omissions = {
        "all": (),
        "no time": ("time",),
        "no tiny image": ("tiny",),
        "no place": ("place",),
    }
    omissions["no words"] = "words", "words_in_between"
    ablation = [
        [
            label,
            *(
                f"{figure:.0%}"
                for figure in left_out(
                    "default", [name for name in FEATURES["default"] if name not in omitted]
                ).mean(axis=0)[1:]
            ),
        ]
        for label, omitted in omissions.items()
    ]
    first = table(["Recall at 87% precision", *ALBUMS, "Mean"], rows)
    return (
        f"{first}\n\n{table(['Descriptors', 'Mean recall at 0', 'Mean precision at 0'], ablation)}"
    )


def against_all_pairs(name, photos):
    likely, every = (
        sl.Album(photos, all_pairs=each, exclude=NOT_PHOTOS).solve() for each in (False, True)
    )
    stay = [
        ours.group is not None
        for ours, theirs in zip(likely.photos, every.photos, strict=True)
        if theirs.group is not None
    ]
    gaps = []
    for ours, theirs in zip(likely.photos, every.photos, strict=True):
        picture = load(photos[0].parent / ours.name)
        gaps.append(difference(ours.correction.apply(picture), theirs.correction.apply(picture)))
    return [
        name,
        len(gaps),
        f"{likely.pairs_tried / len(gaps):.1f}",
        f"{np.mean(stay):.1%}",
        f"{np.mean(gaps):.2f}",
    ]


def strategy():
    albums = ["seneca", "ettlingen", "conch", "park_objects"]
    rows = [against_all_pairs(", ".join(albums), [PHOTOS / album for album in albums])]
    with tempfile.TemporaryDirectory() as scratch:
        bursts(
            Path(scratch),
            [load(files_of(album)[5], 1000) for album in ("sceaux", "lund", "ettlingen")],
        )
        rows.append(
            against_all_pairs(
                "bursts of 20, two clocks an hour apart", sorted(Path(scratch).iterdir())
            )
        )
    return table(
        ["Album", "Photos", "Pairs tried per photo", "Stay linked", "ΔE from all pairs"], rows
    )


def sequence():
    rows = []
    for album in ("sceaux", "lund", "davis"):
        steady, frames = flickering_fade(load(files_of(album)[5], 1000), 200)
        gone, kept = flicker_and_fade(steady, frames, sl.harmonize(frames, sequence=True))
        rows.append([album, f"{gone:.1%}", f"{kept:.1%}"])
    return table(["200 frames of", "Flicker gone", "Fade kept"], rows)
