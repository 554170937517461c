"""Which pairs to try, in which order (HaCohen et al. 2013, section 5.2)."""

from dataclasses import dataclass

import numpy as np

from samelight._graphs import ranks_within
from samelight._types import Floats, Indices
from samelight.prediction.tries import Matcher, Tries

_FIRST_ROUND = 6  # of the likely tries; only the links that these find can show others redundant
_TRIES_PER_BURST = 4  # its frames are so alike that more would tell nothing new
_ENOUGH_LINKS = 8  # a photo that has as many needs no unlikely tries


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
    def small_up_to(self) -> int:
        """The number of photos whose pairs are no more than their tries."""
        return 2 * (self.likely + self.hopeful + self.bridging) + 1

    def run(self, candidates: Candidates, matcher: Matcher) -> None:
        tries = Tries(len(candidates.bursts), candidates.pairs, candidates.scores, matcher)
        if self.thrifty:
            self._link_within_groups(tries, candidates)
            self._bridge_groups(tries)
        else:
            tries.make(tries.best(tries.is_likely, self.likely))
            tries.make(tries.best(tries.is_untried, self.hopeful))
            tries.make(tries.best(tries.would_bridge(), self.bridging))

    def _link_within_groups(self, tries: Tries, candidates: Candidates) -> None:
        """Spends the likely and hopeful tries in three rounds, each knowing the links so far."""
        photo, partner, is_likely = tries.photo, tries.partner, tries.is_likely
        photo_and_burst = photo * tries.count + candidates.bursts[partner]
        is_best_of_burst = ranks_within(photo_and_burst, tries.scores) < _TRIES_PER_BURST

        # 1. The few likeliest partners.
        tries.make(tries.best(is_best_of_burst & is_likely, _FIRST_ROUND))

        # 2. The rest, where a link would add something. Capture times favour a camera's own
        # photos, so one hopeful try is kept for the other cameras. A photo that has overlap enough
        # makes just one, beyond its neighbours' neighbours.
        is_useful = is_best_of_burst & tries.would_add()
        is_other_camera = candidates.cameras[photo] != candidates.cameras[partner]
        lacks_overlap = tries.lacks_overlap()
        has_few_links = lacks_overlap & (tries.links_of_photo() < _ENOUGH_LINKS)
        tries.make(
            tries.best(is_useful & is_likely & lacks_overlap, self.likely - _FIRST_ROUND)
            | tries.best(is_best_of_burst & is_likely & tries.would_add(1), 1)
            | tries.best(is_useful & is_other_camera, 1)
            | tries.best(is_useful & has_few_links, self.hopeful - 1)
        )

        # 3. A pair that both its photos chose cost one try, not two. What that saved is spent now.
        unspent = np.floor(self.likely + self.hopeful - tries.made_by_photo() / 2)
        is_useful = is_best_of_burst & tries.would_add() & tries.lacks_overlap()
        tries.make(tries.best(is_useful & is_likely, unspent))

    def _bridge_groups(self, tries: Tries) -> None:
        """A large group needs only its best few ways out, not some from every photo."""
        bridges, groups = tries.best(tries.would_bridge(), self.bridging), tries.groups()
        group = groups[tries.photo]
        allowance = self.bridging * np.sqrt(np.bincount(groups))[group]
        tries.make(tries.best(bridges, allowance, owners=group))
