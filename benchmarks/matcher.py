"""How well and how fast the matcher finds shared content."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import combinations, groupby, pairwise

import cv2
import numpy as np

import samelight as sl
from benchmarks import sift
from benchmarks.data import PHOTOS, files_of, load, unrelated_pairs
from benchmarks.measure import duration, race, seconds, table, times
from benchmarks.problems import prepare
from benchmarks.scenes import OVERLAYS
from samelight import _core
from samelight.linking.pair_matcher import find_overlap

prepared = cache(lambda path: prepare(load(path)))
sift_features = cache(lambda path: sift.features(load(path)))


def linked(pairs):
    with ThreadPoolExecutor() as pool:
        return np.array(
            list(pool.map(lambda pair: _core.match(*map(prepared, pair)).linked, pairs))
        )


def sift_inliers(pairs):
    with ThreadPoolExecutor() as pool:
        return np.array(list(pool.map(lambda pair: sift.inliers(*map(sift_features, pair)), pairs)))


def same_subject_pairs():
    subjects = {path: path.parent.name for path in files_of("subjects")}
    subjects |= {path: path.stem.rpartition("_")[0] for path in files_of("park_objects")}
    return [(a, b) for a, b in combinations(subjects, 2) if subjects[a] == subjects[b]]


def links():
    unrelated = unrelated_pairs(5000, seed=1)
    false_links, by_chance = linked(unrelated).sum(), sift_inliers(unrelated)
    threshold = np.sort(by_chance)[-1 - false_links]
    rows = [["unrelated", "5,000", false_links, (by_chance > threshold).sum()]]
    for name, pairs in (
        ("same subject, in another pose or place", same_subject_pairs()),
        ("sacre_coeur", list(combinations(files_of("sacre_coeur"), 2))),
    ):
        rows.append(
            [name, len(pairs), linked(pairs).sum(), (sift_inliers(pairs) > threshold).sum()]
        )
    return table(
        ["Pairs", "Tried", "samelight links", f"SIFT links (over {threshold} inliers)"], rows
    )


def oxford_pairs():
    """Two photos at 640 px, and where each pixel of the first truly lies in the second."""
    for scene in ("graf", "bark", "leuven"):
        folder = PHOTOS / "oxford" / scene
        a = load(folder / "img1.jpg")
        scale = a.shape[1] / cv2.imread(str(folder / "img1.jpg")).shape[1]
        pixels = np.moveaxis(np.indices(a.shape[:2])[::-1], 0, -1)
        for k in range(2, 7):
            homography = np.loadtxt(folder / f"H1to{k}p")
            places = cv2.perspectiveTransform((pixels + 0.5) / scale - 0.5, homography)
            yield (
                f"oxford {scene}",
                a,
                load(folder / f"img{k}.jpg"),
                (places + 0.5) * scale - 0.5 - pixels,
            )


def middlebury_pairs():
    for folder in sorted((PHOTOS / "middlebury").iterdir()):
        a, b = (cv2.imread(str(folder / f"view{k}.png"))[..., ::-1] for k in (1, 5))
        scale = 640 / a.shape[1]
        a, b = (cv2.resize(image, None, fx=scale, fy=scale) for image in (a, b))
        disparity = cv2.imread(str(folder / "disp1.png"), cv2.IMREAD_GRAYSCALE)
        disparity = cv2.resize(disparity, a.shape[1::-1], interpolation=cv2.INTER_NEAREST)
        shift = np.where(disparity > 0, disparity * (-scale / 3), np.nan)
        yield f"middlebury {folder.name}", a, b, np.dstack([shift, 0 * shift])


def flow():
    scenes = {}
    for name, a, b, truth in (*oxford_pairs(), *middlebury_pairs()):
        found = sl.match(a, b)
        error = np.linalg.norm(found.flow - truth, axis=2)[found.confidence > 0.5]
        error = error[np.isfinite(error)]
        scenes.setdefault(name, []).append(error if found.linked else None)
    rows = []
    for name, pairs in scenes.items():
        errors = [error for error in pairs if error is not None]
        within = [np.mean(error <= 5) for error in errors]
        median = np.median(np.concatenate(errors))
        rows.append(
            [
                name,
                f"{len(errors)} of {len(pairs)}",
                f"{np.mean(within):.1%}",
                f"{min(within):.1%}",
                f"{median:.2f} px",
            ]
        )
    return table(["Scene", "Pairs linked", "Within 5 px", "Worst pair", "Median error"], rows)


def speed():
    images = [load(path) for path in files_of("lund")]
    stages = {}
    for name, describe, compare in (
        ("ours", prepare, find_overlap),
        ("sift", sift.features, sift.inliers),
    ):
        runs = []
        for _ in range(2):
            start = time.perf_counter()
            described = [describe(image) for image in images]
            middle = time.perf_counter()
            for pair in combinations(described, 2):
                compare(*pair)
            runs.append([time.perf_counter() - start, (middle - start) / len(images)])
        stages[name] = np.min(runs, axis=0)

    unrelated = unrelated_pairs(200)
    ours = [tuple(map(prepared, pair)) for pair in unrelated]
    theirs = [tuple(map(sift_features, pair)) for pair in unrelated]

    def rejecting(**options):
        return seconds(lambda: [_core.match(*pair, **options) for pair in ours]) / len(ours)

    early, late = rejecting(), rejecting(options=_core.MatchOptions(reject_early=False))
    by_sift = seconds(lambda: [sift.inliers(*pair) for pair in theirs], 2) / len(theirs)
    rows = [
        race("preparing and matching all 406 pairs of lund", stages["ours"][0], stages["sift"][0]),
        race("preparing one photo", stages["ours"][1], stages["sift"][1]),
        race("rejecting an unrelated pair", early, by_sift),
        *(
            race(f"the same, with the {name} kernels", rejecting(kernels=name), by_sift)
            for name in _core.instruction_sets()[:-1]
        ),
    ]
    saving = f"Without early rejection, that takes {duration(late)}: {times(late, early)} as long."
    return f"{table(['One thread', 'samelight', 'SIFT', 'Ratio'], rows)}\n\n{saving}"


def steps():
    """Where the time of a pair goes. A step that a pair did not reach counts as zero."""
    kinds = [unrelated_pairs(200), list(pairwise(files_of("lund")))]
    stats = [[_core.match(*map(prepared, pair)).stats for pair in pairs] for pairs in kinds]
    rows = []
    for step in max(stats[1], key=len):
        row = [step]
        for pairs in stats:
            spent, count = np.mean([pair.get(step, (0, 0)) for pair in pairs], axis=0)
            row += [duration(spent), f"{count:,.0f}"]
        rows.append(row)
    left = "Seeds or nodes left"
    return table(["Step", "Unrelated pair", left, "Neighbours in lund", left], rows)


def subject_shares(first, second):
    """The share of a subject that is matched to itself, and of all matches that cross."""
    found = sl.match(load(first, 1000), load(second, 1000))
    a, b = (
        cv2.imread(str(PHOTOS / "davis/masks" / path.parent.name / f"{path.stem}.png")).any(axis=2)
        for path in (first, second)
    )
    if not found.linked or not a.any():
        return None
    y, x = np.nonzero(found.confidence)
    u, v = np.rint(found.flow[y, x] + np.stack([x, y], axis=1)).astype(int).T
    here, there = a[y, x], b[v.clip(0, len(b) - 1), u.clip(0, b.shape[1] - 1)]
    return (here & there).sum() / a.sum(), np.mean(here != there)


def moving_subjects():
    clips = [list(frames) for _, frames in groupby(files_of("davis"), lambda path: path.parent)]
    rows = []
    for name, pairs_of in (
        ("consecutive", pairwise),
        ("any two", lambda clip: combinations(clip, 2)),
    ):
        shares = [
            each for clip in clips for pair in pairs_of(clip) if (each := subject_shares(*pair))
        ]
        rows.append([name, len(shares), *(f"{share:.1%}" for share in np.mean(shares, axis=0))])
    return table(
        ["Frames", "Pairs linked", "Subject matched to subject", "Matches that cross"], rows
    )


def overlays():
    pairs = unrelated_pairs(100, seed=2)
    rows = []
    for name, stamp in OVERLAYS.items():
        stamped = [[prepare(stamp(load(path).copy())) for path in pair] for pair in pairs]
        rows.append([name, sum(_core.match(*pair).linked for pair in stamped)])
    return table(["The same on both photos", "Linked, of 100 unrelated pairs"], rows)
