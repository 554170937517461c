"""Makes the warped images of a panorama agree where they overlap."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from samelight import _core
from samelight._types import Floats
from samelight.color.correction import Correction
from samelight.color.images import no_data
from samelight.compat import opencv_images
from samelight.compat.gains import pack_gains, unpack_gains
from samelight.compat.panorama import compensate
from samelight.photos.arrays import ArrayPhoto, array_photo
from samelight.workers import Workers


class ExposureCompensator:
    """Takes the place of a `cv2.detail.ExposureCompensator`, with tone curves instead of gains.

    It solves as the survey preset does, so vignetting and uneven light go too. Images are BGR or
    grey, with or without alpha and of any depth, as arrays or `cv2.UMat`.

    Parameters
    ----------
    reference : int, optional
        The image that keeps its colours. Without one, the panorama keeps its average look.
    jobs : int, optional
        Threads to use; by default, one for each core.

    Attributes
    ----------
    corrections : list of Correction
        After `feed`, each image's correction, for RGB.

    Examples
    --------
    >>> import numpy as np
    >>> import samelight as sl
    >>> from samelight.compat import ExposureCompensator
    >>> photo = sl.sample_images()[1][..., ::-1]
    >>> left, right = photo[:, :300].copy(), photo[:, 180:] // 2
    >>> masks = [np.full((360, 300), 255, np.uint8)] * 2
    >>> compensator = ExposureCompensator(reference=0)
    >>> compensator.feed([(0, 0), (180, 0)], [left, right], masks)
    >>> right = compensator.apply(1, (180, 0), right, masks[1])
    >>> print(abs(right.mean() - photo[:, 180:].mean()) < 3)
    True
    """

    def __init__(self, *, reference: int | None = None, jobs: int | None = None) -> None:
        self._reference, self._workers = reference, Workers(jobs)
        self.corrections: list[Correction] = []
        self._whites: dict[np.dtype[Any], int] = {}
        self._updates = True
        # OpenCV's defaults. They tune its gains, and curves have no use for them.
        self._feeds, self._similarity, self._block_size, self._filterings = 1, 1.0, (32, 32), 2

    def feed(
        self, corners: Sequence[Sequence[int]], images: Sequence[Any], masks: Sequence[Any]
    ) -> None:
        """Learns each image's correction from the overlaps.

        Parameters
        ----------
        corners : sequence of (x, y)
            Where the images' top left corners lie in the panorama.
        images : sequence of arrays or UMat
            The warped images.
        masks : sequence of (H, W) arrays or UMat
            255 where an image has pixels.

        Raises
        ------
        ValueError
            If the three differ in length, or a mask does not fit its image.

        Examples
        --------
        >>> import numpy as np
        >>> import samelight as sl
        >>> from samelight.compat import ExposureCompensator
        >>> compensator = ExposureCompensator()
        >>> image, mask = sl.sample_images()[1], np.full((360, 480), 255, np.uint8)
        >>> compensator.feed([(0, 0), (0, 0)], [image, image // 2], [mask, mask])
        >>> len(compensator.corrections)
        2
        """
        if not len(corners) == len(images) == len(masks):
            raise ValueError(
                f"Each image needs a corner and a mask, but there are {len(images)} images, "
                f"{len(corners)} corners and {len(masks)} masks."
            )
        pixels = [opencv_images.pixels_of(image) for image in images]
        usable = [opencv_images.usable_in(mask) for mask in masks]
        for index, (image, mask) in enumerate(zip(pixels, usable, strict=True)):
            if mask is not None and mask.shape != image.shape[:2]:
                raise ValueError(f"Mask {index} must be {image.shape[:2]}, not {mask.shape}.")
        for dtype in {image.dtype for image in pixels}:
            alike = [index for index, image in enumerate(pixels) if image.dtype == dtype]
            self._whites[dtype] = opencv_images.white_among(
                [pixels[k] for k in alike], [usable[k] for k in alike], opencv_images.ALL_DEPTHS
            )
        if pixels and (self._updates or len(pixels) != len(self.corrections)):
            working = (opencv_images.to_working(each, self._whites[each.dtype]) for each in pixels)
            photos = [array_photo(str(k), image, usable[k]) for k, image in enumerate(working)]
            self._fit(corners, photos)

    def apply(self, index: int, corner: Sequence[int], image: Any, mask: Any) -> Any:
        """Corrects an image of any size in place, as OpenCV does, and returns it.

        Parameters
        ----------
        index : int
            Its position among those that were fed.
        corner : (x, y)
            Not used.
        image : array or UMat
        mask : (H, W) array or UMat
            Black pixels outside it stay black.

        Returns
        -------
        array or UMat
            The image itself or, if it is read-only, a copy.

        Examples
        --------
        >>> import numpy as np
        >>> import samelight as sl
        >>> from samelight.compat import ExposureCompensator
        >>> compensator = ExposureCompensator()
        >>> image, mask = sl.sample_images()[1], np.full((360, 480), 255, np.uint8)
        >>> compensator.feed([(0, 0), (0, 0)], [image, image // 2], [mask, mask])
        >>> compensator.apply(0, (0, 0), image, mask) is image
        True
        """
        if not 0 <= index < len(self.corrections):
            raise ValueError(
                f"Image {index} is not among the {len(self.corrections)} that were fed."
            )
        given = opencv_images.pixels_of(image)
        pixels, is_umat = np.asarray(given), opencv_images.is_umat(image)
        white = self._whites.get(pixels.dtype) or opencv_images.white_among(
            [given], [None], opencv_images.USUAL_DEPTHS
        )
        is_own = isinstance(image, np.ndarray) and pixels.flags.writeable
        corrected = np.ascontiguousarray(pixels) if is_own or is_umat else pixels.copy()
        usable, missing = opencv_images.usable_in(mask), no_data(given)
        kept = None if missing is None else pixels[missing]
        # A black border stays black. A mirrored one is corrected, since blenders draw on it.
        border = None
        if usable is not None and usable.shape == pixels.shape[:2]:
            border = _core.BlackBorder(corrected, usable)
        opencv_images.correct_in_place(self.corrections[index], corrected, white)
        if border:
            border.restore()
        if missing is not None:
            corrected[missing] = kept
        if is_umat:
            import cv2

            return cv2.copyTo(corrected, np.ones(pixels.shape[:2], np.uint8), image)
        if not is_own:
            return corrected.reshape(np.shape(image))
        if corrected is not pixels:
            pixels[...] = corrected
        return image

    def getMatGains(self) -> list[Floats]:
        """What `feed` learnt, as a matrix for each image. It is of use only to `setMatGains`.

        Returns
        -------
        list of arrays

        Examples
        --------
        >>> from samelight.compat import ExposureCompensator
        >>> compensator = ExposureCompensator()
        >>> compensator.getMatGains()  # nothing was fed
        []
        """
        return list(map(pack_gains, self.corrections))

    def setMatGains(self, umv: Sequence[Any]) -> None:
        """Takes the place of `feed`, with what `getMatGains` gave.

        Parameters
        ----------
        umv : sequence of arrays
            OpenCV's own gains are refused.

        Examples
        --------
        >>> import numpy as np
        >>> import samelight as sl
        >>> from samelight.compat import ExposureCompensator
        >>> compensator = ExposureCompensator()
        >>> image, mask = sl.sample_images()[1], np.full((360, 480), 255, np.uint8)
        >>> compensator.feed([(0, 0), (0, 0)], [image, image // 2], [mask, mask])
        >>> later = ExposureCompensator()
        >>> later.setMatGains(compensator.getMatGains())
        >>> len(later.corrections)
        2
        """
        self.corrections = list(map(unpack_gains, umv))

    def getUpdateGain(self) -> bool:
        """What `setUpdateGain` was given, or OpenCV's default.

        Examples
        --------
        >>> from samelight.compat import ExposureCompensator
        >>> ExposureCompensator().getUpdateGain()
        True
        """
        return self._updates

    def setUpdateGain(self, b: bool) -> None:
        """If false, `feed` keeps what is known already for that number of images.

        Parameters
        ----------
        b : bool

        Examples
        --------
        >>> from samelight.compat import ExposureCompensator
        >>> ExposureCompensator().setUpdateGain(False)
        """
        self._updates = bool(b)

    def getNrFeeds(self) -> int:
        """What `setNrFeeds` was given, or OpenCV's default.

        Examples
        --------
        >>> from samelight.compat import ExposureCompensator
        >>> ExposureCompensator().getNrFeeds()
        1
        """
        return self._feeds

    def setNrFeeds(self, nr_feeds: int) -> None:
        """Has no effect: one `feed` solves exactly.

        Parameters
        ----------
        nr_feeds : int

        Examples
        --------
        >>> from samelight.compat import ExposureCompensator
        >>> ExposureCompensator().setNrFeeds(2)
        """
        self._feeds = nr_feeds

    def getSimilarityThreshold(self) -> float:
        """What `setSimilarityThreshold` was given, or OpenCV's default.

        Examples
        --------
        >>> from samelight.compat import ExposureCompensator
        >>> ExposureCompensator().getSimilarityThreshold()
        1.0
        """
        return self._similarity

    def setSimilarityThreshold(self, similarity_threshold: float) -> None:
        """Has no effect: pixels that disagree count as outliers in any case.

        Parameters
        ----------
        similarity_threshold : float

        Examples
        --------
        >>> from samelight.compat import ExposureCompensator
        >>> ExposureCompensator().setSimilarityThreshold(0.5)
        """
        self._similarity = similarity_threshold

    def getBlockSize(self) -> tuple[int, int]:
        """What `setBlockSize` was given, or OpenCV's default.

        Examples
        --------
        >>> from samelight.compat import ExposureCompensator
        >>> ExposureCompensator().getBlockSize()
        (32, 32)
        """
        return self._block_size

    def setBlockSize(self, width: int | Sequence[int], height: int | None = None) -> None:
        """Has no effect: there are no blocks.

        Parameters
        ----------
        width, height : int
            Or both as one pair.

        Examples
        --------
        >>> from samelight.compat import ExposureCompensator
        >>> ExposureCompensator().setBlockSize(16, 8)
        """
        across, down = np.ravel(width if height is None else [width, height]).tolist()
        self._block_size = across, down

    def getNrGainsFilteringIterations(self) -> int:
        """What `setNrGainsFilteringIterations` was given, or OpenCV's default.

        Examples
        --------
        >>> from samelight.compat import ExposureCompensator
        >>> ExposureCompensator().getNrGainsFilteringIterations()
        2
        """
        return self._filterings

    def setNrGainsFilteringIterations(self, nr_iterations: int) -> None:
        """Has no effect: the gain across an image is smooth already.

        Parameters
        ----------
        nr_iterations : int

        Examples
        --------
        >>> from samelight.compat import ExposureCompensator
        >>> ExposureCompensator().setNrGainsFilteringIterations(3)
        """
        self._filterings = nr_iterations

    def _fit(self, corners: Sequence[Sequence[int]], photos: Sequence[ArrayPhoto]) -> None:
        pinned = frozenset(() if self._reference is None else [self._reference])
        if not pinned <= set(range(len(photos))):
            raise ValueError(f"There is no image {self._reference} among {len(photos)}.")
        origins = np.array([(x, y) for x, y in corners], np.int64)
        self.corrections = compensate(photos, origins, pinned, self._workers)
