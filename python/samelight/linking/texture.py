"""Links from the dense matcher, and the choice of the pairs that it is given."""

from dataclasses import dataclass

import numpy as np

from samelight._types import Indices
from samelight.linking.links import Comparisons
from samelight.linking.options import LinkOptions
from samelight.linking.pair_matcher import PairMatcher
from samelight.linking.reading import DescribedPhotos
from samelight.linking.scenes import camera_labels
from samelight.prediction.candidates import all_pairs, bursts_of, find_candidates, neighbours_in
from samelight.prediction.features import pair_features
from samelight.prediction.photo_features import word_similarity
from samelight.prediction.small_albums import FEW_PAIRS, link_small_album
from samelight.prediction.strategy import Candidates
from samelight.prediction.tries import Tries
from samelight.workers import Workers

# Frames apart. The longer steps keep small errors from adding up along a chain of neighbours.
_SEQUENCE_STEPS = 1, 2, 4, 8


@dataclass(frozen=True, eq=False)
class SharedTexture:
    """A `LinkSource`."""

    described: DescribedPhotos
    scenes: Indices  # of each photo; a pair never spans two
    options: LinkOptions
    matcher: PairMatcher
    workers: Workers

    def compare(self, _: Comparisons) -> Comparisons:
        pairs = self.options.pairs
        if pairs is not None:
            self.matcher.match(pairs[self.scenes[pairs[:, 0]] == self.scenes[pairs[:, 1]]])
        elif self.options.matches is None:
            self._search()
        return self.matcher.tried

    def _search(self) -> None:
        options = self.options
        scenes = [np.flatnonzero(self.scenes == label) for label in np.unique(self.scenes)]
        if options.sequence and not options.all_pairs:
            neighbours = [neighbours_in(scene, _SEQUENCE_STEPS) for scene in scenes]
            self.matcher.match(np.concatenate(neighbours))
            return
        small_up_to = len(self.scenes) if options.all_pairs else options.strategy.small_up_to
        # All together, which keeps the workers busy however small the scenes are.
        if small := [scene for scene in scenes if len(scene) <= small_up_to]:
            self._search_small(np.concatenate([all_pairs(scene) for scene in small]))
        for scene in scenes:
            if len(scene) > small_up_to:
                options.strategy.run(self._candidates_in(scene), self.matcher)

    def _search_small(self, pairs: Indices) -> None:
        members, within = np.unique(pairs, return_inverse=True)
        if self.options.all_pairs or not self.options.strategy.thrifty or len(pairs) < FEW_PAIRS:
            self.matcher.match(pairs)
            return
        signatures = np.array([self.described.features[index].signature for index in members])
        similarity = word_similarity(signatures, within.reshape(-1, 2), self.workers)
        link_small_album(Tries(len(self.scenes), pairs, similarity, self.matcher))

    def _candidates_in(self, scene: Indices) -> Candidates:
        features, model, workers = self.described.features, self.options.matchability, self.workers
        members, people = [features[index] for index in scene], people_in(self.described, scene)
        signatures = np.array([each.signature for each in members])
        pairs = find_candidates(members, signatures, workers)  # numbered within the scene
        scores = model.score(pair_features(model.descriptors, members, people, pairs, workers))
        bursts = bursts_of(len(features), scene[pairs], word_similarity(signatures, pairs, workers))
        return Candidates(scene[pairs], scores, bursts, camera_labels(features))


def people_in(described: DescribedPhotos, indices: Indices) -> list[frozenset[str]]:
    """Who is tagged in each photo. Sidecars are read afresh, as the cache does not watch them."""
    return [
        described.photos[index].people_in_sidecars() | set(described.features[index].people)
        for index in indices
    ]
