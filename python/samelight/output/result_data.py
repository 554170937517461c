"""A result as plain data, from which the copies, the result file and the report are made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from samelight._lazy import lazy
from samelight._types import Bytes
from samelight.color.correction import Correction
from samelight.edits.choices import Choices
from samelight.linking.links import INFERRED_KINDS
from samelight.output.changes import Change, changes_between
from samelight.output.checks import Check, checks_of
from samelight.output.outcomes import EditResult, Link, PhotoResult
from samelight.output.solved import Solved
from samelight.photos.collection import Collection
from samelight.photos.info import PhotoInfo
from samelight.photos.photo import Photo
from samelight.workers import ALL_CORES, Workers


@dataclass(frozen=True, eq=False, repr=False)
class ResultData:
    """The lists are built when they are first read, so that a solve for each edit stays quick."""

    collection: Collection
    infos: Sequence[PhotoInfo]  # each photo as it was read
    decided: Mapping[int, PhotoResult]  # by index, the photos whose outcome no solve gives
    solved: Solved | None = None  # for all the others
    choices: Choices = field(default_factory=Choices)
    notes: Sequence[str] = ()  # on pairs that failed, and on choices that had no effect
    pairs_tried: int = 0
    pairs_matched: int = 0
    workers: Workers = ALL_CORES

    @lazy
    def photos(self) -> list[PhotoResult]:
        if not self.solved:
            return list(self.decided.values())
        group_of = {name: number for number, names in enumerate(self.groups) for name in names}
        return [
            self.decided.get(index) or self.solved.photo(index, name, group_of.get(name))
            for index, name in enumerate(self.collection.names)
        ]

    @lazy
    def groups(self) -> list[list[str]]:
        """The names of the photos that are linked, directly or not. The largest group is first."""
        return list(map(self._names_of, self.solved.groups)) if self.solved else []

    @lazy
    def leaders(self) -> list[list[str]]:
        """For each group, the few photos that did most to set its look, best first.

        There are none if the group did not move, follows a pinned photo, or keeps its mean look.
        """
        solved = self.solved
        return [self._names_of(solved.leaders(group)) for group in solved.groups] if solved else []

    @lazy
    def links(self) -> list[Link]:
        return self.solved.measured_links(self.photos) if self.solved else []

    @lazy
    def edits(self) -> list[EditResult]:
        """How many photos each edit reached."""
        if not self.solved:
            return []
        names, skipped = self.collection.names, list(self.decided)
        return [
            EditResult(names[index], look.scope, *self.solved.reach_of(index, skipped))
            for index, look in sorted(self.choices.looks().items())
            if index not in self.decided
        ]

    @lazy
    def links_by_photo(self) -> dict[str, list[Link]]:
        """For each photo, those with common spots come first, and then the strongest."""
        links: dict[str, list[Link]] = {name: [] for name in self.collection.names}
        for link in sorted(
            self.links, key=lambda link: (link.kind in INFERRED_KINDS, -link.weight)
        ):
            links[link.a].append(link)
            links[link.b].append(link)
        return links

    @lazy
    def changes(self) -> list[Change]:
        """A retouched photo has none: its copy is the user's own work."""

        def pictures(index: int) -> tuple[Bytes, Bytes]:
            before = self.infos[index].thumbnail()
            return before, corrections[index].render(before)

        corrections = [self.to_render(index)[1] for index in range(len(self.photos))]
        changed = [i for i, each in enumerate(corrections) if each.stages and self.infos[i].key]
        found = dict(
            zip(changed, changes_between(pictures, changed, self.workers.local), strict=True)
        )
        return [found.get(index, Change()) for index in range(len(corrections))]

    @lazy
    def checks(self) -> list[tuple[Check, ...]]:
        """For each photo, the reasons to look at it."""
        return [
            checks_of(photo, change, self.links_by_photo[photo.name])
            for photo, change in zip(self.photos, self.changes, strict=True)
        ]

    def is_changed(self, index: int) -> bool:
        return bool(self.photos[index].correction.stages) or index in self.choices.retouches

    def to_render(self, index: int) -> tuple[Photo, Correction]:
        """What a photo's output is made from. A retouched copy is delivered as it is."""
        if retouch := self.choices.retouches.get(index):
            return retouch.copy, Correction()
        return self.collection.photos[index], self.photos[index].correction

    def _names_of(self, indices: list[int]) -> list[str]:
        return [self.collection.names[index] for index in indices]
