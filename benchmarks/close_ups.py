"""What the closer look finds, and what it costs."""

import time

import cv2
import numpy as np

import samelight as sl
from benchmarks.data import files_of, load, unrelated_pairs
from benchmarks.measure import table
from benchmarks.scenes import difference, relight
from samelight import _core
from samelight.linking.build import link
from samelight.linking.options import LinkOptions
from samelight.linking.reading import describe
from samelight.photos.collect import collect
from samelight.workers import Workers

SETS = ["sacre_coeur", "sceaux", "lund", "seneca", "ettlingen", "park_objects", "subjects"]
SETS += ["davis", "oxford", "lecture_room", "small_room", "reception"]


def linked(photos, closer_look=True):
    described = describe(collect(photos).photos, Workers(1), use_cache=False)
    options = LinkOptions(closer_look=closer_look, only_shared=True)
    return link(described, options, Workers(1)).links.pairs


def close_up_of(picture, zoom, rng):
    height, width = picture.shape[:2]
    middle = (0.5 + rng.uniform(-0.4, 0.4, 2) * (1 - 1 / zoom)) * [width, height]
    move = cv2.getRotationMatrix2D(middle.tolist(), rng.uniform(-5, 5), zoom * 640 / width)
    size = np.array([640, 640 * height // width])
    move[:, 2] += size / 2 - middle
    return cv2.warpAffine(picture, move, size, None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT)


def zooms():
    rng, rows = np.random.default_rng(0), []
    pictures = [load(files_of(name)[index], 1600) for name in SETS for index in (0, -1)]
    for zoom in (2, 3, 4, 5, 6):
        plain, errors = 0, []
        for wide in pictures:
            truth = close_up_of(wide, zoom, rng)
            source = relight(truth, rng.uniform(-0.8, 0.1, 3))
            plain += len(linked([source, wide], closer_look=False))
            if len(linked([source, wide])):
                errors.append([difference(x, truth) for x in (source, sl.transfer(source, wide))])
        rows.append(
            [zoom, plain, len(errors), "{:.1f} → {:.1f}".format(*np.median(errors, axis=0))]
        )
    heads = [f"Linked of {len(pictures)}, without", "With", "Median ΔE before and after `transfer`"]
    return table(["Zoom", *heads], rows)


def albums():
    def measured(draws, closer_look):
        start, sizes, links = time.process_time(), [], 0
        for files in draws:
            pairs = linked(files, closer_look)
            sizes.append(np.bincount(_core.connected_parts(len(files), pairs)))
            links += len(pairs)
        sizes = np.concatenate(sizes)
        return [links, sizes.max(), (sizes == 1).sum()], time.process_time() - start

    rng, rows = np.random.default_rng(0), []
    names = "lecture_room", "small_room", "reception", "subjects", "wxbs"
    cases = {name: [files_of(name)] for name in names}
    cases["one photo of each of 12 sets, 20 draws"] = [
        [rng.choice(files_of(name)) for name in SETS] for _ in range(20)
    ]
    cases["200 unrelated pairs"] = [list(pair) for pair in unrelated_pairs(200)]
    for name, draws in cases.items():
        (before, plain), (after, closer) = (measured(draws, each) for each in (False, True))
        changes = [f"{a} → {b}" for a, b in zip(before, after, strict=True)]
        rows.append([name, *changes, f"{closer / plain:.2f}"])
    heads = "Links", "Largest group", "Lone photos", "CPU time of reading and linking, ratio"
    return table(["Without → with", *heads], rows)
