"""Each photo's outcome and correction."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from samelight._lazy import lazy
from samelight._types import Image, PathLike
from samelight.color.correction import Correction
from samelight.errors import LeftAloneWarning
from samelight.photos.collection import Collection, PhotoKey
from samelight.photos.info import PhotoInfo
from samelight.photos.photo import Photo
from samelight.workers import Workers

if TYPE_CHECKING:
    from samelight.output.saving import Saved

Outcome = Literal["corrected", "reference", "unlinked", "skipped"]

LEFT_OUT = "left out"
NOTHING_SHARED = "it shares nothing with any other photo"
OTHER_LIGHT = "it is in other light than the photos like it; --same-light overrules that"
BRACKET = "it is part of an exposure bracket; --no-brackets overrules that"
NO_REGIONS = "no region of a reference was found in it"


@dataclass(frozen=True)
class PhotoResult:
    name: str
    outcome: Outcome
    correction: Correction = field(default_factory=Correction)
    reason: str | None = None
    group: int | None = None  # an index into `Result.groups`
    output: str | None = None  # once saved: its path in the output folder


@dataclass(frozen=True)
class Link:
    a: str
    b: str
    weight: float  # the share of the two photos that was matched
    before: float  # the median CIEDE2000 on what they share
    after: float
    used: bool  # false between photos whose light differs, or that belong to a bracket


@dataclass(frozen=True, eq=False)
class Subject:
    """The photos that a result is about, as they were read."""

    collection: Collection
    nodes: Sequence[PhotoInfo]
    workers: Workers
    retouched: Mapping[int, Photo] = field(default_factory=dict)  # their outputs
    in_doubt: frozenset[int] = frozenset()  # left out since they may be a photo that was
    notes: Sequence[str] = ()  # on choices that had no effect


class Result:
    """Index it by a photo's name, path or position to get its `PhotoResult`.

    Attributes
    ----------
    pairs_tried, pairs_matched : int
        The pairs that were compared, and those of them that were not already in the cache.
    """

    pairs_tried = pairs_matched = 0

    def __init__(self, subject: Subject, photos: Sequence[PhotoResult] = ()) -> None:
        self._subject, self._photos = subject, photos

    def __getitem__(self, photo: PhotoKey) -> PhotoResult:
        return self.photos[self._subject.collection.index_of(photo)]

    @lazy
    def photos(self) -> list[PhotoResult]:
        return list(self._photos)

    @lazy
    def groups(self) -> list[list[str]]:
        """The names of the photos that are linked, directly or not. The largest group is first."""
        return []

    @lazy
    def links(self) -> list[Link]:
        return []

    def images(self) -> list[Image]:
        """The corrected arrays of an album of arrays."""
        subject, results = self._subject, self.photos

        def correct(index: int) -> Image:
            photo = subject.retouched.get(index, subject.collection.photos[index])
            if photo.image is None:
                raise TypeError("This album is made of files. Use save().")
            return (
                Correction() if index in subject.retouched else results[index].correction
            ).apply(photo.image)

        return subject.workers.local.map("Correcting", correct, range(len(results)))

    def save(
        self,
        folder: PathLike,
        *,
        overwrite: bool = False,
        dry_run: bool = False,
        report: bool = True,
    ) -> "Saved":
        """Writes every photo under its name, the result file and the report.

        Parameters
        ----------
        overwrite : bool
            Also replace files that samelight did not write, or that have changed since.
            Originals are never replaced.
        dry_run : bool
            Only work out what would be written.

        Raises
        ------
        SamelightError
            If the folder cannot be used. Nothing has been written then.

        Warns
        -----
        LeftAloneWarning
            If a photo was skipped.
        """
        from samelight.output.saving import save

        saved = save(
            self, self._subject, folder, overwrite=overwrite, dry_run=dry_run, report=report
        )
        if saved.problems:
            warnings.warn("\n".join(saved.problems), LeftAloneWarning, stacklevel=2)
        return saved
