"""Makes the warped images of a panorama agree where they overlap."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from samelight._types import Flags, Image
from samelight.compat.seams import Seam, find_seams
from samelight.compat.shading import apply_shading, fit_shading
from samelight.consistency.backends import backend_named
from samelight.consistency.model import model_for
from samelight.consistency.propagation import Propagator
from samelight.consistency.solver import Problem, make_solver
from samelight.correction import Correction
from samelight.graph.links import Links, Overlap, Pair
from samelight.photos.arrays import array_photo, check_image
from samelight.photos.thumbnail import to_bytes
from samelight.workers import Workers


class ExposureCompensator:
    """Takes the place of a `cv2.detail.ExposureCompensator`, with tone curves instead of gains.

    A gentle gain across each image then takes up vignetting. Images are BGR, BGRA or grey, as
    arrays or `cv2.UMat`.

    Parameters
    ----------
    reference : int, optional
        The image that keeps its colours. Without one, the panorama keeps its average look.
    jobs : int, optional
        Threads to use; by default, one for each core.

    Attributes
    ----------
    corrections : list of Correction
        After `feed`, each image's curves and saturation, for RGB.
    """

    def __init__(self, *, reference: int | None = None, jobs: int | None = None) -> None:
        self._reference, self._workers = reference, Workers(jobs)
        self.corrections: list[Correction] = []

    def feed(
        self, corners: Sequence[Sequence[int]], images: Sequence[Any], masks: Sequence[Any]
    ) -> None:
        """Learns from images whose top left corners lie at (x, y), where their masks are 255."""
        if not len(corners) == len(images) == len(masks) > 0:
            raise ValueError(
                f"Each image needs a corner and a mask, but there are {len(images)} images, "
                f"{len(corners)} corners and {len(masks)} masks."
            )
        pinned = frozenset(() if self._reference is None else [self._reference])
        if not pinned <= set(range(len(images))):
            raise ValueError(f"There is no image {self._reference} among {len(images)}.")
        photos = [
            array_photo(str(index), _swapped(_pixels(image)), _usable(mask))
            for index, (image, mask) in enumerate(zip(images, masks, strict=True))
        ]
        thumbnails = self._workers.map(None, lambda photo: photo.thumbnail(), photos)
        origins = np.array([(y, x) for x, y in corners], np.int64)
        seams = find_seams(photos, origins, self._workers)
        overlaps = {
            pair: Overlap.drawn_from(seam.coverage, to_bytes(seam.colors))
            for pair, seam in seams.items()
        }
        problem = Problem(
            links=Links.of(overlaps),
            palettes=np.array([each.palette() for each in thumbnails]),
            is_gray=np.array([each.is_gray() for each in thumbnails]),
            brackets=np.zeros(len(photos)),
            model=model_for("default"),
            backend=backend_named("goldfarb-idnani"),
            workers=self._workers,
            is_panorama=True,
        )
        solution = Propagator(make_solver(problem)).solve(pinned, {}, 1, 0)
        self.corrections = [solution.correction(index) for index in range(len(photos))]
        believed = {
            (a, b): self._corrected((a, b), seams[a, b]) for a, b in solution.links.pairs.tolist()
        }
        self._shading = fit_shading(believed, len(photos), pinned)

    def apply(self, index: int, corner: Sequence[int], image: Any, mask: Any) -> Any:
        """Corrects an image of any size in place, as OpenCV does, and returns it."""
        if not 0 <= index < len(self.corrections):
            raise ValueError(
                f"Image {index} is not among the {len(self.corrections)} that were fed."
            )
        pixels = _pixels(image)
        corrected = _swapped(self.corrections[index].apply(_swapped(pixels)))
        apply_shading(self._shading[index], corrected)
        usable = _usable(mask)
        if usable is not None and usable.shape == pixels.shape[:2]:
            # A black border stays black. A mirrored one is corrected, since blenders draw on it.
            corrected[~usable & ~np.atleast_3d(pixels).any(axis=2)] = 0
        if _is_umat(image):
            import cv2

            return cv2.copyTo(corrected, np.ones(pixels.shape[:2], np.uint8), image)
        if not pixels.flags.writeable:
            return corrected
        pixels[...] = corrected
        return image

    def _corrected(self, pair: Pair, seam: Seam) -> Seam:
        sides = [
            self.corrections[index].render(seam.colors[None, :, side])[0]
            for side, index in enumerate(pair)
        ]
        return replace(seam, colors=np.stack(sides, axis=1))


def _is_umat(image: object) -> bool:
    return type(image).__name__ == "UMat"


def _array(image: Any) -> Any:
    return image.get() if _is_umat(image) else image


def _pixels(image: Any) -> Image:
    pixels = check_image(_array(image))
    if pixels.dtype.kind == "f" and pixels[::8, ::8].mean() > 4:
        raise ValueError("A float image has white at 1. Divide it by 255, or pass it as uint8.")
    return pixels


def _usable(mask: Any) -> Flags | None:
    """A warped mask has a soft edge, where the image is mixed with its border."""
    if mask is None:
        return None
    values = np.asarray(_array(mask))
    return np.asarray((values == values.max()) & (values > 0))


def _swapped(image: Image) -> Image:
    """BGR from RGB, and the reverse."""
    return image if image.ndim == 2 else image.take([2, 1, 0, 3][: image.shape[2]], axis=2)
