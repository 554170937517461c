"""The compensator on real panoramas, with the images that the `stitching` package hands it."""

import time
from functools import cache, partial
from itertools import combinations, product
from typing import NamedTuple

import cv2
import numpy as np
from skimage.color import deltaE_ciede2000, rgb2lab

from benchmarks.data import files_of
from benchmarks.measure import duration, table, times
from benchmarks.panoramas import COMPENSATORS
from samelight.color.stages import GAIN_OFFSET
from samelight.compat import ExposureCompensator

_CELL, _WIDE_CELL = 8, 32  # pixels a side, whose mean colours are compared
_SMOOTHNESS = 64  # pixels: the Gaussian's sigma, for the gains that show what can be reached
_MAX_ROUND_TRIP = 1  # pixels, by the flow there and back


class Warped(NamedTuple):
    corner: tuple
    image: np.ndarray
    mask: np.ndarray


class Recorder:
    """Stands in for a stitcher's compensator."""

    def __init__(self):
        self.fed, self.applied = [], []

    def feed(self, corners, images, masks):
        self.fed = list(map(Warped, corners, images, masks))

    def apply(self, index, corner, image, mask):
        self.applied.append(Warped(corner, image.copy(), mask))
        return image


@cache
def registered(album):
    """The warped images at the scale of the seams, and at full scale."""
    from stitching import Stitcher

    cv2.setRNGSeed(0)
    stitcher = Stitcher(
        detector="sift", confidence_threshold=0.5, crop=False, finder="voronoi", blender_type="no"
    )
    stitcher.compensator = recorder = Recorder()
    stitcher.stitch(list(map(str, files_of(album))))
    return recorder.fed, recorder.applied


def compensated(compensator, fed, full):
    """The corrected images, and the CPU seconds of `feed` and of all calls of `apply`."""
    copies = [each._replace(image=each.image.copy()) for each in full]
    start = time.process_time()
    compensator.feed(*zip(*fed, strict=True))
    middle = time.process_time()
    images = [compensator.apply(index, *each) for index, each in enumerate(copies)]
    return images, (middle - start, time.process_time() - middle)


class Seam:
    """Where two images show the same spots: as the stitcher placed them, or by optical flow."""

    def __init__(self, pair, windows, full, by_flow, cell):
        self.pair, self.windows, self.cell = pair, windows, cell
        first, second = self._cut([each.mask for each in full])
        self.places = np.dstack(np.indices(first.shape, np.float32)[::-1])
        usable = first == 255
        if by_flow:
            a, b = (
                _equalised(image, (first & second) == 255)
                for image in self._cut([each.image for each in full])
            )
            flow = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
            there, back = flow.calc(a, b, None), flow.calc(b, a, None)
            self.places += there
            usable &= np.linalg.norm(there + self._moved(back), axis=2) < _MAX_ROUND_TRIP
        self.cells = self._means(np.float32(usable & (self._moved(second) == 255))) > 0.999

    def errors(self, images, evened):
        """The CIEDE2000 of each cell. If `evened`, after smooth gains for this overlap alone."""
        a, b = (np.float32(each[..., ::-1]) / 255 for each in self._cut(images))
        a, b = self._means(a), self._means(self._moved(b))
        if evened:
            first, second = (self._around(each + GAIN_OFFSET) for each in (a, b))
            gains = np.sqrt(second / first)
            a, b = (a + GAIN_OFFSET) * gains - GAIN_OFFSET, (b + GAIN_OFFSET) / gains - GAIN_OFFSET
        return deltaE_ciede2000(rgb2lab(a[self.cells]), rgb2lab(b[self.cells]))

    def _around(self, cells):
        sums = cv2.GaussianBlur(cells * self.cells[..., None], (0, 0), _SMOOTHNESS / self.cell)
        return sums + 1e-9

    def _means(self, image):
        scale = 1 / self.cell
        return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)

    def _cut(self, images):
        return [images[k][window] for k, window in zip(self.pair, self.windows, strict=True)]

    def _moved(self, image):
        return cv2.remap(image, self.places, None, cv2.INTER_LINEAR)


def _equalised(image, usable):
    """Grey, with the same histogram whatever the exposure."""
    gray = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    ranks = np.bincount(gray[usable], minlength=256).cumsum() / usable.sum()
    return np.uint8(255 * ranks)[gray]


def seams_of(full, by_flow, cell):
    found = []
    for pair in combinations(range(len(full)), 2):
        corners = np.array([full[k].corner[::-1] for k in pair])
        start = corners.max(axis=0)
        size = (corners + [full[k].mask.shape for k in pair]).min(axis=0) - start
        if size.min() < _WIDE_CELL:
            continue
        windows = [tuple(map(slice, at, at + size)) for at in start - corners]
        first, second = (full[k].mask[window] for k, window in zip(pair, windows, strict=True))
        if np.count_nonzero(first & second) > (2 * _WIDE_CELL) ** 2:
            found.append(Seam(pair, windows, full, by_flow, cell))
    return [seam for seam in found if seam.cells.any()]


def seam_error(seams, images, evened=False):
    return np.concatenate([seam.errors(images, evened) for seam in seams]).mean()


def seams():
    rows = []
    for album in ("pano_cliff", "pano_deck"):
        fed, full = registered(album)
        results = [compensated(make(), fed, full)[0] for make in COMPENSATORS.values()]
        for by_flow, cell in product((False, True), (_CELL, _WIDE_CELL)):
            found = seams_of(full, by_flow, cell)
            errors = [seam_error(found, images) for images in results]
            ratios = np.array([errors[-1], seam_error(found, results[-1], evened=True)])
            figures = (f"{each:.2f}" for each in (*errors, *ratios / min(errors[1:-1])))
            rows.append([f"{album}, {'by flow' if by_flow else 'as placed'}, {cell} px", *figures])
    return table(["Overlaps", *COMPENSATORS, "Over OpenCV's best", "The same, evened"], rows)


def _enlarged(warped, factor):
    image, mask = (
        cv2.resize(each, None, fx=factor, fy=factor, interpolation=how)
        for each, how in ((warped.image, cv2.INTER_LINEAR), (warped.mask, cv2.INTER_NEAREST))
    )
    return Warped(tuple(factor * each for each in warped.corner), image, mask)


def cost():
    makers, rows = (partial(ExposureCompensator, jobs=1), COMPENSATORS["Block gains"]), []
    for album, count, factor in (
        ("pano_deck", 2, 1),
        ("pano_deck", 4, 1),
        ("pano_deck", 7, 1),
        ("pano_deck", 16, 1),
        ("pano_cliff", 7, 1),
        ("pano_deck", 2, 2),
        ("pano_deck", 2, 4),
        ("pano_cliff", 7, 4),
    ):
        fed, full = (each[:count] for each in registered(album))
        full = [_enlarged(each, factor) for each in full]
        runs = [[compensated(make(), fed, full)[1] for make in makers] for _ in range(5)]
        ours, theirs = np.min(runs, axis=0)
        megapixels = np.median([each.mask.size for each in full]) / 1e6
        steps = (f"{duration(a)} / {duration(b)}" for a, b in zip(ours, theirs, strict=True))
        rows.append(
            [f"{count} of {album}", f"{megapixels:.1f}", *steps, times(sum(ours), sum(theirs))]
        )
    return table(["Images", "Megapixels each", "`feed`", "`apply`", "Cost of both"], rows)
