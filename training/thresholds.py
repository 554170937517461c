"""Finds the matcher's thresholds again, and prints them beside the shipped ones.

    python -m training.thresholds [--pairs N] [--keypoints N] [--working-area N]

A region's score grows with the seeds that vote for it, so the thresholds depend on the number of
keypoints. Each comes from the score that a stated share of unrelated pairs reaches by chance.
"""

import argparse
from functools import cache
from itertools import combinations

import numpy as np

from benchmarks.data import files_of, load, unrelated_pairs
from benchmarks.measure import table
from samelight import _core

# For each threshold: the score that it applies to, the share of unrelated pairs that may reach it,
# and a margin. The shares are those of the shipped thresholds with the default options, so other
# options get the same strictness. The order is the matcher's, since each changes the later scores.
TARGETS = {
    "min_coarse_region_score": (lambda found: found.level_scores[0], 0.08, 1),
    "min_coarse_score": (lambda found: found.level_scores[0], 0.011, 1),
    "min_fine_region_score": (lambda found: found.level_scores[1], 0.005, 1),
    # False links must be rarer than a sample can show, so this lies well above its tail.
    "min_link_score": (lambda found: found.score, 0.001, 1.4),
}
ONE_SCENE = ["sacre_coeur", "sceaux", "ettlingen"]


def related_pairs(count):
    """Pairs that show one building. Some see different sides of it, and cannot be linked."""
    pairs = [pair for album in ONE_SCENE for pair in combinations(files_of(album), 2)]
    return [pairs[index] for index in np.random.default_rng(0).permutation(len(pairs))[:count]]


def matcher(preparing):
    """A function that matches pairs of files, preparing each file once."""

    @cache
    def prepared(path):
        image = load(path, 1280)
        size = _core.working_size(image.shape[1], image.shape[0], preparing)
        return _core.PreparedPhoto(_core.thumbnail(image, *size), preparing)

    def match(pairs, **options):
        matching = _core.MatchOptions(**options)
        return (_core.match(prepared(a), prepared(b), matching) for a, b in pairs)

    return match


def calibrate(match, unrelated):
    """The rows of the table, and the thresholds by name."""
    rows, thresholds = [], {}
    for name, (score_of, share, margin) in TARGETS.items():
        scores = np.array([score_of(found) for found in match(unrelated, **thresholds)])
        thresholds[name] = margin * float(np.quantile(scores, 1 - share))
        shipped = getattr(_core.MatchOptions(), name)
        passing = f"{np.mean(scores > shipped):.2%}"
        rows.append([name, shipped, passing, f"{thresholds[name]:.2f}"])
    return rows, thresholds


def main():
    defaults = _core.PrepareOptions()
    parser = argparse.ArgumentParser(prog="python -m training.thresholds", description=__doc__)
    parser.add_argument("--pairs", type=int, default=10000, help="the most of each kind")
    parser.add_argument("--keypoints", type=int, default=defaults.keypoints)
    parser.add_argument("--working-area", type=int, default=defaults.working_area)
    given = parser.parse_args()
    match = matcher(
        _core.PrepareOptions(keypoints=given.keypoints, working_area=given.working_area)
    )
    unrelated, related = unrelated_pairs(given.pairs), related_pairs(given.pairs)
    rows, thresholds = calibrate(match, unrelated)
    print(table(["Threshold", "Shipped", "Passed by chance", "Found"], rows), end="\n\n")

    # The check draws its unrelated pairs anew, from the same albums.
    rows = [
        [
            name,
            len(pairs),
            *(sum(found.linked for found in match(pairs, **each)) for each in ({}, thresholds)),
        ]
        for name, pairs in (("related", related), ("unrelated", unrelated_pairs(given.pairs, 3)))
    ]
    print(table(["Pairs", "Tried", "Linked as shipped", "Linked as found"], rows))


if __name__ == "__main__":
    main()
