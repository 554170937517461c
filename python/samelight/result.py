"""What solving an album gives."""

import warnings
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from samelight._types import Image, PathLike
from samelight.consistency.solution import Solution
from samelight.correction import Correction
from samelight.errors import LeftAloneWarning
from samelight.photos.arrays import ArrayPhoto
from samelight.photos.collection import Collection, PhotoKey
from samelight.workers import Workers

if TYPE_CHECKING:
    from samelight.graph.build import MatchGraph
    from samelight.saving import Saved

NOTHING_SHARED = "it shares nothing with any other photo"
OTHER_LIGHT = "it differs from the photos like it by its light, or as part of a bracket"

Outcome = Literal["corrected", "reference", "unlinked", "skipped"]


@dataclass(frozen=True)
class PhotoResult:
    name: str
    outcome: Outcome
    correction: Correction
    reason: str | None = None
    group: int | None = None  # an index into `Result.groups`
    content_hash: str | None = None  # SHA-256 of the file
    output: str | None = None  # once saved: its path in the output folder


@dataclass(frozen=True)
class Link:
    a: str
    b: str
    weight: float  # the share of the two photos that was matched
    before: float  # the median CIEDE2000 on what they share
    after: float
    used: bool  # false between photos whose light differs, or that belong to a bracket


class Result:
    """Each photo's outcome and correction. Index it by a photo's name, path or position."""

    def __init__(
        self, collection: Collection, graph: "MatchGraph", solution: Solution, workers: Workers
    ) -> None:
        self._collection, self._graph, self._solution = collection, graph, solution
        self._workers = workers

    def __getitem__(self, photo: PhotoKey) -> PhotoResult:
        return self.photos[self._collection.index_of(photo)]

    @property
    def pairs_tried(self) -> int:
        return self._graph.pairs_tried

    @property
    def pairs_matched(self) -> int:
        """Of the pairs tried, those that were not already in the cache."""
        return self._graph.pairs_matched

    @cached_property
    def groups(self) -> list[list[str]]:
        """The names of the photos that are linked, directly or not. The largest group is first."""
        members = defaultdict(list)
        for photo, label in zip(self._collection.photos, self._solution.groups, strict=True):
            members[label].append(photo.name)
        return sorted(
            (names for names in members.values() if len(names) > 1), key=len, reverse=True
        )

    @cached_property
    def photos(self) -> list[PhotoResult]:
        group_of = {name: number for number, names in enumerate(self.groups) for name in names}
        return [
            self._photo_result(index, photo.name, group_of.get(photo.name))
            for index, photo in enumerate(self._collection.photos)
        ]

    @cached_property
    def links(self) -> list[Link]:
        from samelight.consistency.disagreement import link_differences

        used, unused = self._solution.links, self._solution.other_light
        links = used + unused
        names = np.array([photo.name for photo in self.photos], object)[links.pairs.T]
        after = link_differences(links, [photo.correction for photo in self.photos])
        columns = (
            *names,
            links.weights,
            link_differences(links),
            after,
            np.arange(len(links)) < len(used),
        )
        return list(map(Link, *(column.tolist() for column in columns)))

    def images(self) -> list[Image]:
        """The corrected arrays of an album of arrays."""
        arrays = [photo.image for photo in self._collection.photos if isinstance(photo, ArrayPhoto)]
        if not arrays:
            raise TypeError("This album is made of files. Use save().")
        corrections = [photo.correction for photo in self.photos]
        return self._workers.local.map(
            "Correcting", lambda i: corrections[i].apply(arrays[i]), range(len(arrays))
        )

    def save(self, folder: PathLike, *, overwrite: bool = False, dry_run: bool = False) -> "Saved":
        """Writes every photo under its name, and `samelight-result.json`.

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
        from samelight.saving import save

        saved = save(self, folder, overwrite=overwrite, dry_run=dry_run)
        if saved.problems:
            warnings.warn("\n".join(saved.problems), LeftAloneWarning, stacklevel=2)
        return saved

    def _photo_result(self, index: int, name: str, group: int | None) -> PhotoResult:
        node = self._graph.nodes[index].facts
        if index in self._graph.errors:
            return PhotoResult(name, "skipped", Correction(), self._graph.errors[index])
        alone = None
        if group is None:
            alone = OTHER_LIGHT if index in self._solution.other_light.pairs else NOTHING_SHARED
        if self._solution.pinned[index]:
            return PhotoResult(name, "reference", Correction(), alone, group, node.content_hash)
        if alone:
            return PhotoResult(name, "unlinked", Correction(), alone, group, node.content_hash)
        correction = self._solution.correction(index)
        reason = None if correction.stages else "it needs no change"
        return PhotoResult(name, "corrected", correction, reason, group, node.content_hash)
