"""The result as users hold it: its data, and the two ways to get the corrected photos."""

import warnings
from dataclasses import dataclass
from typing import Any

from samelight._types import Image, PathLike
from samelight.errors import LeftAloneWarning
from samelight.output.outcomes import PhotoResult
from samelight.output.result_data import ResultData
from samelight.output.saving import Saved, save
from samelight.photos.arrays import ArrayPhoto
from samelight.photos.collection import PhotoKey


def render(result: ResultData) -> list[Image]:
    """The corrected arrays of an album of arrays."""

    def correct(index: int) -> Any:
        photo, correction = result.to_render(index)
        if not isinstance(photo, ArrayPhoto):
            raise TypeError("This album is made of files. Use save().")
        return correction.apply(photo.given or photo.image)

    return result.workers.local.map("Correcting", correct, range(len(result.photos)))


@dataclass(frozen=True, eq=False, repr=False)
class Result(ResultData):
    """Index it by a photo's name, path or position to get its `PhotoResult`.

    Attributes
    ----------
    photos : list of PhotoResult
    groups : list of lists of names
    leaders : list of lists of names
        For each group, the few photos that did most to set its look, best first. There are none if
        the group did not move, follows a pinned photo, or keeps its mean look.
    links : list of Link
    checks : list of tuples of Check
        For each photo, the reasons to look at it, gravest first. Most have none.
    edits : list of EditResult
        For each edit, how many photos it reached in full, in part and not at all.
    notes : sequence of str
        What its owner should know, such as the parts of a retouch that others cannot follow.
    pairs_tried, pairs_matched : int
        The pairs that were compared, and those of them that were not already in the cache.

    Examples
    --------
    >>> import samelight as sl
    >>> result = sl.Album(sl.write_samples("photos")).solve()
    >>> [len(group) for group in result.groups], result["flower_1.jpg"].outcome
    ([4, 3], 'corrected')
    """

    def __getitem__(self, photo: PhotoKey) -> PhotoResult:
        return self.photos[self.collection.index_of(photo)]

    def images(self) -> list[Image]:
        """The corrected arrays of an album of arrays, each in the form that it was given in.

        Returns
        -------
        list of arrays

        Raises
        ------
        TypeError
            If the album is made of files.

        Examples
        --------
        >>> import samelight as sl
        >>> album = sl.Album(sl.sample_images("flower"))
        >>> album.solve().images()[0].shape
        (360, 480, 3)
        """
        return render(self)

    def save(
        self,
        folder: PathLike,
        *,
        overwrite: bool = False,
        dry_run: bool = False,
        report: bool = True,
        format: str | None = None,
        quality: int | None = None,
    ) -> Saved:
        """Writes every photo under its name, the result file and the report.

        Parameters
        ----------
        folder : path
            It is made if need be, and holds one album.
        overwrite : bool
            Also replace files that samelight did not write, or that have changed since.
            Originals are never replaced.
        dry_run : bool
            Only work out what would be written.
        report : bool
            Whether to write `samelight-report.html`.
        format : {"jpeg", "tiff", "png"}, optional
            One format for every photo, corrected or not. Without it, each keeps its own.
        quality : int, optional
            From 1 to 100, for the format "jpeg". With it, untouched JPEGs are encoded again too.

        Returns
        -------
        Saved
            With `photos`, each with its `output`, and `problems` and `notes` as lines of text.

        Raises
        ------
        SamelightError
            If the folder, format or quality cannot be used. Nothing has been written then.

        Warns
        -----
        LeftAloneWarning
            If a photo was skipped.

        Examples
        --------
        >>> import samelight as sl
        >>> result = sl.Album(sl.write_samples("photos")).solve()
        >>> result.save("fixed", format="tiff", report=False).photos[0].output
        'china_1.tif'
        """
        saved = save(
            self,
            folder,
            overwrite=overwrite,
            dry_run=dry_run,
            report=report,
            format=format,
            quality=quality,
        )
        if saved.problems:
            warnings.warn("\n".join(saved.problems), LeftAloneWarning, stacklevel=2)
        return saved
