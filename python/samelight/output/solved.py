"""Reads a solution, which is arrays over the whole album, as groups, photos and links."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samelight._types import Floats
from samelight.consistency.disagreement import link_differences
from samelight.consistency.solution import Solution
from samelight.linking.links import Links
from samelight.output.outcomes import Link, PhotoResult, Reason


@dataclass(frozen=True, eq=False)
class Solved:
    solution: Solution
    links: Links  # all of the album's
    brackets: Floats  # each photo's offset within its exposure bracket

    def groups(self, names: Sequence[str]) -> list[list[str]]:
        members = defaultdict(list)
        for name, label in zip(names, self.solution.groups, strict=True):
            members[label].append(name)
        return sorted((each for each in members.values() if len(each) > 1), key=len, reverse=True)

    def photo(self, index: int, name: str, group: int | None) -> PhotoResult:
        correction = self.solution.correction(index)
        alone = self._why_alone(index) if group is None else None
        if self.solution.references[index]:
            return PhotoResult(name, "reference", correction, alone, group)
        if alone:
            return PhotoResult(name, "unlinked", reason=alone)
        reason = None if correction.stages else Reason.NO_CHANGE
        return PhotoResult(name, "corrected", correction, reason, group)

    def measured_links(self, photos: Sequence[PhotoResult]) -> list[Link]:
        links = self.links[np.concatenate([self.solution.used, self.solution.other_light])]
        names = np.array([photo.name for photo in photos], object)[links.pairs.T]
        after = link_differences(links, [photo.correction for photo in photos])
        is_used = np.arange(len(links)) < len(self.solution.used)
        columns = (*names, links.weights, link_differences(links), after, is_used)
        return list(map(Link, *(column.tolist() for column in columns)))

    def _why_alone(self, index: int) -> Reason:
        pairs = self.links.pairs[self.solution.other_light]
        unused = pairs[(pairs == index).any(axis=1)]
        if np.not_equal(*self.brackets[unused.T]).any():
            return Reason.BRACKET
        return Reason.OTHER_LIGHT if len(unused) else Reason.NOTHING_SHARED
