"""The result of solving an album. Its parts are built when asked for, so a solve stays quick."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from samelight._lazy import lazy
from samelight._types import Floats
from samelight.consistency.solution import Solution
from samelight.linking.build import MatchGraph
from samelight.output.result import (
    BRACKET,
    NOTHING_SHARED,
    OTHER_LIGHT,
    Link,
    PhotoResult,
    Result,
    Subject,
)


class SolvedResult(Result):
    def __init__(
        self,
        subject: Subject,
        graph: MatchGraph,
        solution: Solution,
        skipped: Mapping[int, str],
        brackets: Floats,
    ) -> None:
        super().__init__(subject)
        self.pairs_tried, self.pairs_matched = graph.pairs_tried, graph.pairs_matched
        self.solution, self._skipped, self._brackets = solution, skipped, brackets
        self._links = graph.links

    @lazy
    def groups(self) -> list[list[str]]:
        members = defaultdict(list)
        for name, label in zip(self._subject.collection.names, self.solution.groups, strict=True):
            members[label].append(name)
        return sorted(
            (names for names in members.values() if len(names) > 1), key=len, reverse=True
        )

    @lazy
    def photos(self) -> list[PhotoResult]:
        group_of = {name: number for number, names in enumerate(self.groups) for name in names}
        names = self._subject.collection.names
        return [self._photo(index, name, group_of.get(name)) for index, name in enumerate(names)]

    @lazy
    def links(self) -> list[Link]:
        from samelight.consistency.disagreement import link_differences

        links = self._links[np.concatenate([self.solution.used, self.solution.other_light])]
        names = np.array(self._subject.collection.names, object)[links.pairs.T]
        after = link_differences(links, [photo.correction for photo in self.photos])
        is_used = np.arange(len(links)) < len(self.solution.used)
        columns = (*names, links.weights, link_differences(links), after, is_used)
        return list(map(Link, *(column.tolist() for column in columns)))

    def _why_alone(self, index: int) -> str:
        pairs = self._links.pairs[self.solution.other_light]
        unused = pairs[(pairs == index).any(axis=1)]
        if np.not_equal(*self._brackets[unused.T]).any():
            return BRACKET
        return OTHER_LIGHT if len(unused) else NOTHING_SHARED

    def _photo(self, index: int, name: str, group: int | None) -> PhotoResult:
        if index in self._skipped:
            return PhotoResult(name, "skipped", reason=self._skipped[index])
        correction = self.solution.correction(index)
        alone = self._why_alone(index) if group is None else None
        if self.solution.references[index]:
            return PhotoResult(name, "reference", correction, alone, group)
        if alone:
            return PhotoResult(name, "unlinked", reason=alone)
        reason = None if correction.stages else "it needs no change"
        return PhotoResult(name, "corrected", correction, reason, group)
