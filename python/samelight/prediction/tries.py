"""The pairs that a strategy may still try, and what its tries have found."""

from typing import Protocol

import numpy as np

from samelight import _core
from samelight._graphs import degrees, ranks_within
from samelight._types import Flags, Floats, Indices

_AMPLE_OVERLAP = 2.0  # times a photo's area, over all its links. More hardly changes its correction
_ENOUGH_COMMON_NEIGHBOURS = 3  # two photos that have as many gain little from a link of their own


class Matcher(Protocol):
    """All that the strategy knows of matching."""

    def match(self, pairs: Indices) -> None:
        """Tries the pairs."""

    def linked(self) -> Indices:
        """The pairs that have matched so far."""

    def overlaps(self) -> Floats:
        """For each of those, the mean share of its two photos that matched."""


class Tries:
    """Every candidate pair twice, once as a try of each of its photos.

    The arrays that it holds and returns have an entry for each try, except for `groups`.
    """

    def __init__(self, count: int, pairs: Indices, scores: Floats, matcher: Matcher) -> None:
        self.count, self._pairs, self._matcher = count, pairs, matcher
        self.photo, self.partner = np.concatenate([pairs, pairs[:, ::-1]]).T
        self.scores = np.tile(scores, 2)
        self.is_likely, self.is_untried = self.scores > 0, np.ones(len(self.scores), bool)

    def best(self, eligible: Flags, limit: int | Floats, owners: Indices | None = None) -> Flags:
        """Up to `limit` eligible tries of each owner, which by default is each photo."""
        scores = np.where(eligible, self.scores, -np.inf)
        return eligible & (ranks_within(self.photo if owners is None else owners, scores) < limit)

    def make(self, chosen: Flags) -> None:
        by_either_photo = chosen.reshape(2, -1).any(axis=0)
        self._matcher.match(self._pairs[by_either_photo])
        self.is_untried = self.is_untried & ~np.tile(by_either_photo, 2)

    def made_by_photo(self) -> Indices:
        return self._count_by_photo(self.photo[~self.is_untried])

    def links_of_photo(self) -> Indices:
        return self._count_by_photo(self._matcher.linked().ravel())

    def lacks_overlap(self) -> Flags:
        """Its photo's links do not yet show enough of it."""
        totals = degrees(self._matcher.linked(), self._matcher.overlaps(), self.count)
        return np.asarray(totals[self.photo] < _AMPLE_OVERLAP)

    def groups(self) -> Indices:
        """A label for each photo, shared by all that are linked, directly or not."""
        return _core.connected_parts(self.count, self._matcher.linked())

    def would_add(self, enough: int = _ENOUGH_COMMON_NEIGHBOURS) -> Flags:
        """Untried, and its photos are not yet well tied through `enough` others."""
        linked = self._matcher.linked()
        common = _core.Neighbours(self.count, linked, np.ones(len(linked))).shared_by(self._pairs)
        return self.is_untried & np.tile(common < enough, 2)

    def would_bridge(self) -> Flags:
        """Untried, and its photos are in two groups."""
        groups = self.groups()
        return np.asarray(self.is_untried & (groups[self.photo] != groups[self.partner]))

    def _count_by_photo(self, photos: Indices) -> Indices:
        return np.asarray(np.bincount(photos, minlength=self.count)[self.photo])
