"""Which pairs to try, in which order (HaCohen et al. 2013, section 5.2)."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from samelight import _core
from samelight._graphs import ranks_within
from samelight._types import Flags, Floats, Indices

_FIRST_ROUND = 6  # of the likely tries; only the links that these find can show others redundant
_TRIES_PER_BURST = 4  # its frames are so alike that more would tell nothing new
_ENOUGH_COMMON_NEIGHBOURS = 3  # two photos that have as many gain little from a link of their own
_ENOUGH_LINKS = 8  # a photo that has as many needs no unlikely tries


class Matcher(Protocol):
    """All that the strategy knows of matching."""

    def match(self, pairs: Indices, order: Indices) -> None:
        """Tries the pairs. Photos that are close in `order` have many pairs between them."""

    def linked(self) -> Indices:
        """The pairs that have matched so far."""


@dataclass(frozen=True, eq=False)
class Candidates:
    pairs: Indices
    scores: Floats  # above zero if the classifier calls a pair matchable
    bursts: Indices  # a label for each photo
    cameras: Indices  # likewise


@dataclass(frozen=True, kw_only=True)
class LinkStrategy:
    """How many partners each photo tries in each phase. The numbers are the paper's."""

    likely: int = 15  # those that the classifier calls matchable
    hopeful: int = 3  # the next best, whatever their score
    bridging: int = 3  # the next best outside the photo's own group
    thrifty: bool = True  # pass over tries that would add little; the paper does not

    @property
    def all_pairs_up_to(self) -> int:
        """The number of photos whose pairs are no more than their tries."""
        return 2 * (self.likely + self.hopeful + self.bridging) + 1

    def run(self, candidates: Candidates, matcher: Matcher) -> None:
        tries = _Tries(candidates, matcher)
        if self.thrifty:
            self._link_within_groups(tries, candidates)
            self._bridge_groups(tries)
        else:
            tries.make(tries.best(tries.is_likely, self.likely))
            tries.make(tries.best(tries.is_untried, self.hopeful))
            tries.make(tries.best(tries.would_bridge(), self.bridging))

    def _link_within_groups(self, tries: "_Tries", candidates: Candidates) -> None:
        """Spends the likely and hopeful tries in three rounds, each knowing the links so far."""
        photo, partner, is_likely = tries.photo, tries.partner, tries.is_likely
        photo_and_burst = photo * tries.count + candidates.bursts[partner]
        is_best_of_burst = ranks_within(photo_and_burst, tries.scores) < _TRIES_PER_BURST

        # 1. The few likeliest partners.
        tries.make(tries.best(is_best_of_burst & is_likely, _FIRST_ROUND))

        # 2. The rest, where a link would add something. Capture times favour a camera's own
        # photos, so one hopeful try is kept for the other cameras.
        is_useful = is_best_of_burst & tries.would_add()
        is_other_camera = candidates.cameras[photo] != candidates.cameras[partner]
        has_few_links = tries.links_of_photo() < _ENOUGH_LINKS
        tries.make(
            tries.best(is_useful & is_likely, self.likely - _FIRST_ROUND)
            | tries.best(is_useful & is_other_camera, 1)
            | tries.best(is_useful & has_few_links, self.hopeful - 1)
        )

        # 3. A pair that both its photos chose cost one try, not two. What that saved is spent now.
        unspent = np.floor(self.likely + self.hopeful - tries.made_by_photo() / 2)
        tries.make(tries.best(is_best_of_burst & is_likely & tries.would_add(), unspent))

    def _bridge_groups(self, tries: "_Tries") -> None:
        """A large group needs only its best few ways out, not some from every photo."""
        bridges, groups = tries.best(tries.would_bridge(), self.bridging), tries.groups()
        group = groups[tries.photo]
        allowance = self.bridging * np.sqrt(np.bincount(groups))[group]
        tries.make(tries.best(bridges, allowance, owners=group))


class _Tries:
    """Every candidate pair twice, once as a try of each of its photos.

    The arrays that it holds and returns have an entry for each try, except for `groups`.
    """

    def __init__(self, candidates: Candidates, matcher: Matcher) -> None:
        self._pairs, self._matcher = candidates.pairs, matcher
        self.count = len(candidates.bursts)  # of photos
        self.photo, self.partner = np.concatenate([self._pairs, self._pairs[:, ::-1]]).T
        self.scores = np.tile(candidates.scores, 2)
        self.is_likely, self.is_untried = self.scores > 0, np.ones(len(self.scores), bool)
        self._order = _core.Neighbours(self.count, self._pairs, candidates.scores).local_order()

    def best(self, eligible: Flags, limit: int | Floats, owners: Indices | None = None) -> Flags:
        """Up to `limit` eligible tries of each owner, which by default is each photo."""
        scores = np.where(eligible, self.scores, -np.inf)
        return eligible & (ranks_within(self.photo if owners is None else owners, scores) < limit)

    def make(self, chosen: Flags) -> None:
        by_either_photo = chosen.reshape(2, -1).any(axis=0)
        self._matcher.match(self._pairs[by_either_photo], self._order)
        self.is_untried = self.is_untried & ~np.tile(by_either_photo, 2)
        self._order = self._order[::-1]  # start among the photos that are still in memory

    def made_by_photo(self) -> Indices:
        return self._count_by_photo(self.photo[~self.is_untried])

    def links_of_photo(self) -> Indices:
        return self._count_by_photo(self._matcher.linked().ravel())

    def groups(self) -> Indices:
        """A label for each photo, shared by all that are linked, directly or not."""
        return _core.connected_parts(self.count, self._matcher.linked())

    def would_add(self) -> Flags:
        """Untried, and its photos are not yet well tied through others."""
        linked = self._matcher.linked()
        common = _core.Neighbours(self.count, linked, np.ones(len(linked))).shared_by(self._pairs)
        return self.is_untried & np.tile(common < _ENOUGH_COMMON_NEIGHBOURS, 2)

    def would_bridge(self) -> Flags:
        """Untried, and its photos are in two groups."""
        groups = self.groups()
        return np.asarray(self.is_untried & (groups[self.photo] != groups[self.partner]))

    def _count_by_photo(self, photos: Indices) -> Indices:
        return np.asarray(np.bincount(photos, minlength=self.count)[self.photo])
