"""Which pairs to try, in which order (HaCohen et al. 2013, section 5.2)."""

from dataclasses import dataclass

import numpy as np

from samelight import _core
from samelight._graphs import ranks_within
from samelight._types import Flags, Floats, Indices
from samelight.linking.pair_matcher import PairMatcher

_FIRST_ROUND = 6  # of the likely tries, before any can be skipped
_TRIES_PER_BURST = 4
_WELL_TIED = 3  # shared neighbours, beyond which a link would add little
_WELL_LINKED = 8


@dataclass(frozen=True, eq=False)
class Candidates:
    pairs: Indices
    scores: Floats  # above zero if the classifier calls a pair matchable
    bursts: Indices  # of each photo
    cameras: Indices


@dataclass(frozen=True, kw_only=True)
class LinkStrategy:
    """How many partners each photo tries in each phase."""

    likely: int = 15  # those that the classifier calls matchable
    hopeful: int = 3  # the next best, whatever their score
    bridging: int = 3  # the next best outside the photo's own group
    thrifty: bool = True  # pass over tries that would add little; the paper does not

    @property
    def all_pairs_up_to(self) -> int:
        """The number of photos whose pairs are no more than their tries."""
        return 2 * (self.likely + self.hopeful + self.bridging) + 1

    def run(self, candidates: Candidates, matcher: PairMatcher) -> None:
        search = _Search(candidates, matcher)
        own, other = search.own, search.other
        is_likely = search.scores > 0
        if not self.thrifty:
            search.try_pairs(search.best(is_likely, self.likely))
            search.try_pairs(search.best(search.is_open, self.hopeful))
            search.try_pairs(search.best(search.is_open & search.would_bridge(), self.bridging))
            return
        per_burst = own * len(candidates.bursts) + candidates.bursts[other]
        is_varied = ranks_within(per_burst, search.scores) < _TRIES_PER_BURST
        search.try_pairs(search.best(is_likely & is_varied, _FIRST_ROUND))

        is_useful = is_varied & search.would_tie()
        # Time favours a camera's own photos, so one hopeful try is kept for the other cameras.
        abroad = search.best(is_useful & (candidates.cameras[own] != candidates.cameras[other]), 1)
        is_lonely = (
            np.bincount(matcher.linked().ravel(), minlength=search.count)[own] < _WELL_LINKED
        )
        hopeful = search.best(is_useful & is_lonely, self.hopeful - 1)
        search.try_pairs(
            abroad | hopeful | search.best(is_useful & is_likely, self.likely - _FIRST_ROUND)
        )
        # A pair that both its photos chose was one try, not two. What that saved is spent now.
        left = self.likely + self.hopeful - search.pairs_tried() / 2
        search.try_pairs(search.best(is_varied & is_likely & search.would_tie(), np.floor(left)))

        # A large group needs only its best few ways out, not three from every photo.
        bridges = search.best(search.is_open & search.would_bridge(), self.bridging)
        groups = search.groups()
        allowance = self.bridging * np.sqrt(np.bincount(groups))[groups[own]]
        search.try_pairs(
            bridges
            & (ranks_within(groups[own], np.where(bridges, search.scores, -np.inf)) < allowance)
        )


class _Search:
    """Every candidate pair twice, once as each of its photos sees it."""

    def __init__(self, candidates: Candidates, matcher: PairMatcher) -> None:
        self._pairs, self._matcher = candidates.pairs, matcher
        self.count = len(candidates.bursts)
        self.own, self.other = np.concatenate([candidates.pairs, candidates.pairs[:, ::-1]]).T
        self.scores = np.tile(candidates.scores, 2)
        self.is_open = np.ones(len(self.scores), bool)
        self._order = _core.Neighbours(
            self.count, candidates.pairs, candidates.scores
        ).local_order()

    def best(self, eligible: Flags, tries: int | Floats) -> Flags:
        return eligible & (ranks_within(self.own, np.where(eligible, self.scores, -np.inf)) < tries)

    def pairs_tried(self) -> Indices:
        counts: Indices = np.bincount(self.own[~self.is_open], minlength=self.count)
        return np.asarray(counts[self.own])

    def would_tie(self) -> Flags:
        """The open pairs whose photos are not yet well tied through others."""
        linked = self._matcher.linked()
        ties = _core.Neighbours(self.count, linked, np.ones(len(linked))).shared_by(self._pairs)
        return self.is_open & np.tile(ties < _WELL_TIED, 2)

    def try_pairs(self, chosen: Flags) -> None:
        either_way = np.logical_or(*np.split(chosen, 2))
        self._matcher.match(self._pairs[either_way], self._order)
        self.is_open = self.is_open & ~np.tile(either_way, 2)
        self._order = self._order[::-1]  # start among the photos that are still in memory

    def groups(self) -> Indices:
        return _core.connected_parts(self.count, self._matcher.linked())

    def would_bridge(self) -> Flags:
        groups = self.groups()
        return np.asarray(groups[self.own] != groups[self.other])
