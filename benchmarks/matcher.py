"""How well and how fast the matcher finds shared content."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import combinations, groupby, pairwise

import cv2
import numpy as np

import samelight as sl
from benchmarks import sift
from benchmarks.data import PHOTOS, files_of, files_to_time, load, unrelated_pairs
from benchmarks.measure import duration, fastest, least_seconds, race, table, times
from benchmarks.problems import prepare
from benchmarks.scenes import OVERLAYS, sample
from samelight import _core
from samelight.linking.pair_matcher import FOR_SAMPLES, find_overlap

TUNED_ON = ["lund", "conch", "seneca", "lecture_room", "sacre_coeur"]
HELD_OUT = ["ettlingen", "seasons", "davis", "pano_deck", "park_objects"]

prepared = cache(lambda path: prepare(load(path)))
sift_features = cache(lambda path: sift.features(load(path)))


def linked(pairs):
    with ThreadPoolExecutor() as pool:
        return np.array(
            list(pool.map(lambda pair: find_overlap(*map(prepared, pair)) is not None, pairs))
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


def sift_all_pairs(images):
    for pair in combinations([sift.features(image) for image in images], 2):
        sift.inliers(*pair)


def albums():
    """Our whole job against the peer's matching alone."""
    rows = []
    for name in TUNED_ON + HELD_OUT if PHOTOS.is_dir() else TUNED_ON[:1]:
        images = [load(path) for path in files_to_time(name)[:20]]
        sides = partial(sl.harmonize, images, jobs=1), partial(sift_all_pairs, images)
        with warnings.catch_warnings(action="ignore", category=sl.LeftAloneWarning):
            ours, theirs = least_seconds(sides, 2)
        result = sl.Album(images).solve()
        tried = f"{result.pairs_tried} of {len(images) * (len(images) - 1) // 2}"
        rows.append([*race(name if PHOTOS.is_dir() else "made views", ours, theirs), tried])
    return table(["20 photos of", "`harmonize`", "SIFT's matching", "Ratio", "Pairs tried"], rows)


def unrelated_images():
    if PHOTOS.is_dir():
        return [list(map(load, pair)) for pair in unrelated_pairs(100, seed=4)]
    samples = "china", "flower", "astronaut", "coffee", "chelsea"
    return list(combinations([cv2.resize(sample(each), (640, 480)) for each in samples], 2))


def speed():
    a, b = (load(path) for path in files_to_time("ettlingen")[:2])
    unrelated = unrelated_images()
    ours, theirs = ([list(map(f, pair)) for pair in unrelated] for f in (prepare, sift.features))

    def reject(options=FOR_SAMPLES, kernels=None):
        return lambda: [_core.match(*pair, options, kernels=kernels) for pair in ours]

    slower = _core.instruction_sets()[:-1]
    each = fastest(
        {
            "prepare": lambda: prepare(a),
            "features": lambda: sift.features(a),
            "transfer": lambda: sl.transfer(a, b, jobs=1),
            "pair": lambda: sift_all_pairs([a, b]),
        }
    )
    all_pairs = fastest(
        {
            "sift": lambda: [sift.inliers(*pair) for pair in theirs],
            "late": reject(_core.MatchOptions(reject_early=False, only_for_samples=True)),
            **{name: reject(kernels=name) for name in (None, *slower)},
        },
        budget=0.2,
    )
    each |= {name: total / len(unrelated) for name, total in all_pairs.items()}
    rows = [
        race("preparing one photo", each["prepare"], each["features"]),
        race("`transfer`, against matching the pair", each["transfer"], each["pair"]),
        race("rejecting an unrelated pair", each[None], each["sift"]),
        *(race(f"the same, with the {name} kernels", each[name], each["sift"]) for name in slower),
    ]
    saving = f"Without early rejection, that takes {times(each['late'], each[None])} as long."
    return f"{table(['One thread', 'samelight', 'SIFT', 'Ratio'], rows)}\n\n{saving}"


STEPS = ["seeds", "coarse search", "coarse regions", "glance", "fine search", "round trip"]
STEPS += ["overlays", "fine regions", "flat areas", "subjects"]


def steps():
    """Where the time of a pair goes. A step that a pair did not reach counts as zero."""
    kinds = [unrelated_images(), pairwise(map(load, files_to_time("lund")))]
    stats = [
        [_core.match(*map(prepare, pair), FOR_SAMPLES).stats for pair in pairs] for pairs in kinds
    ]
    rows = []
    for step in STEPS:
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
        rows.append([name, sum(find_overlap(*pair) is not None for pair in stamped)])
    return table(["The same on both photos", "Linked, of 100 unrelated pairs"], rows)
