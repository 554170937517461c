"""Reads a solution, which is arrays over the whole album, as groups, photos and links."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samelight._graphs import is_among
from samelight._lazy import lazy
from samelight._types import Floats
from samelight.consistency.solution import Solution
from samelight.linking.links import LinkKind, Links
from samelight.output.disagreement import link_differences
from samelight.output.outcomes import Link, PhotoResult, Reason

_LEADERS_NAMED = 3
_LEADING_SHARE = 0.5  # of the strongest lead in its group, from which a photo is worth naming
# A photo that takes less of an edit than the first is not reached, and from the second it is fully.
_EDIT_SHARES = 0.05, 0.9


@dataclass(frozen=True, eq=False)
class Solved:
    solution: Solution
    links: Links  # all of the album's
    brackets: Floats  # each photo's offset within its exposure bracket

    @lazy
    def groups(self) -> list[list[int]]:
        """The largest is first."""
        members = defaultdict(list)
        for index, label in enumerate(self.solution.groups):
            members[label].append(index)
        return sorted((each for each in members.values() if len(each) > 1), key=len, reverse=True)

    def leaders(self, group: list[int]) -> list[int]:
        """The few photos that did most to set its look, best first."""
        if not self.solution.moved[group].any():
            return []
        leads = self.solution.leads[group]
        best = np.argsort(-leads, kind="stable")[:_LEADERS_NAMED]
        return [group[place] for place in best if leads[place] > _LEADING_SHARE * leads.max()]

    def reach_of(self, edited: int, skipped: Sequence[int]) -> list[int]:
        """How many photos take its edit in full, in part, and not at all."""
        shares = np.delete(self.solution.edit_shares[edited], skipped)
        return [int(n) for n in np.bincount(np.digitize(shares, _EDIT_SHARES), minlength=3)[::-1]]

    def photo(self, index: int, name: str, group: int | None) -> PhotoResult:
        correction = self.solution.correction(index)
        alone = self._why_alone(index) if group is None else None
        if self.solution.references[index]:
            return PhotoResult(name, "reference", correction, alone, group)
        if alone and not correction.stages:  # a blank frame still takes its shot's keyframes
            return PhotoResult(name, "unlinked", reason=alone)
        reason = None if correction.stages else Reason.NO_CHANGE
        return PhotoResult(name, "corrected", correction, reason, group)

    def measured_links(self, photos: Sequence[PhotoResult]) -> list[Link]:
        solution, by_hand = self.solution, self.solution.by_hand
        used = solution.used[~is_among(self.links.pairs[solution.used], by_hand.pairs)]
        links = by_hand + self.links[np.concatenate([used, solution.other_light])]
        names = np.array([photo.name for photo in photos], object)[links.pairs.T]
        after = link_differences(links, [photo.correction for photo in photos])
        is_used = np.arange(len(links)) < len(by_hand) + len(used)
        columns = (*names, links.weights, link_differences(links), after, is_used)
        return list(map(Link, *(column.tolist() for column in columns), map(LinkKind, links.kinds)))

    def _why_alone(self, index: int) -> Reason:
        pairs = self.links.pairs[self.solution.other_light]
        unused = pairs[(pairs == index).any(axis=1)]
        if np.not_equal(*self.brackets[unused.T]).any():
            return Reason.BRACKET
        if len(unused):
            return Reason.OTHER_LIGHT
        return Reason.LINKS_CUT if index in self.links.pairs else Reason.NOTHING_SHARED
