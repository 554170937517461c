"""A second chance for photos that are alone or in small groups: as close-ups, or as wide shots."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np

from samelight import _core
from samelight._graphs import Pair, as_pairs, ranks_within, unique_pairs
from samelight._types import Flags, Floats, Indices
from samelight.errors import PhotoError
from samelight.linking.batches import Batches
from samelight.linking.cache import Cache, key_of
from samelight.linking.close_ups import Sighting, glance, look
from samelight.linking.links import Comparisons, Overlap
from samelight.linking.prepared import PreparedPhotos
from samelight.linking.reading import DescribedPhotos
from samelight.linking.scenes import camera_labels
from samelight.prediction.photo_features import PhotoFeatures, word_similarity
from samelight.workers import Workers

_SMALL_GROUP = 8  # photos. Those of a larger group have enough others to agree with
# The partners that a loose photo glances at, each for a sixth of a rejection's time:
_LOOKALIKES = 8  # by visual words, in both directions
_FRAMES = 40  # its camera's, on either side in time. Words seldom survive a zoom, so these are many
_MIN_SIGHTING = 3.7  # the score of a glance that earns a look
_LOOKS = 3  # for each loose photo. One takes as long as four rejections
_BLOCK = 256  # close-ups, which stay prepared while the wide shots pass


@dataclass(frozen=True, eq=False)
class CloserLook:
    """A `LinkSource`. It glances at many partners, and looks closely at the most promising.

    A try is a row (loose photo, close-up, wide shot), in which the first is one of the other two.
    """

    described: DescribedPhotos
    scenes: Indices  # of each photo; a pair never spans two
    cache: Cache
    workers: Workers

    def compare(self, earlier: Comparisons) -> Comparisons:
        tries = self._tries_after(earlier)
        if not len(tries):
            return {}
        batches = Batches("Looking closer", self.cache, self.workers)
        sightings = self._glance(tries[:, 1:], batches)
        scores = sightings[:, 0]
        chosen = (scores > _MIN_SIGHTING) & (ranks_within(tries[:, 0], scores) < _LOOKS)
        # Should a pair match in both directions, the better sighting comes last and stands.
        order = np.flatnonzero(chosen)[np.argsort(scores[chosen], kind="stable")]
        return self._look(tries[order, 1:], sightings[order, 1:], batches)

    def _tries_after(self, earlier: Comparisons) -> Indices:
        photos = self.described.features
        tried = as_pairs(earlier)
        is_linked = np.array([each is not None for each in earlier.values()], bool)
        groups = _core.connected_parts(len(photos), tried[is_linked])
        is_loose = np.bincount(groups)[groups] <= _SMALL_GROUP

        def could_join(pairs: Indices) -> Indices:
            """Each pair as (loose photo, partner), and so twice if both are loose."""
            photo, partner = np.concatenate([pairs, pairs[:, ::-1]]).T
            apart = (groups[photo] != groups[partner]) & (
                self.scenes[photo] == self.scenes[partner]
            )
            return np.stack([photo, partner], axis=1).compress(apart & is_loose[photo], axis=0)

        # The pairs that were tried are those that were predicted, or else all.
        photo, partner = self._most_alike(could_join(tried)).T
        both_ways = np.concatenate([[photo, photo, partner], [photo, partner, photo]], axis=1).T
        frames = _with_no_longer_lens(photos, could_join(_nearby_frames(photos, is_loose)))
        tries = np.unique(np.concatenate([both_ways, frames[:, [0, 0, 1]]]), axis=0)
        # In an order that the photos' content decides, and with it every tie.
        _, ranks = np.unique([each.key for each in photos], return_inverse=True)
        return np.asarray(tries[np.lexsort(ranks[tries].T)])

    def _most_alike(self, pairs: Indices) -> Indices:
        if not len(pairs):
            return pairs
        members, within = np.unique(pairs, return_inverse=True)
        photos = [self.described.features[index] for index in members]
        signatures, within = np.array([each.signature for each in photos]), within.reshape(-1, 2)
        order = np.argsort(np.array([each.key for each in photos])[within[:, 1]], kind="stable")
        similarity = word_similarity(signatures, within[order], self.workers)
        return np.asarray(pairs[order][ranks_within(pairs[order, 0], similarity) < _LOOKALIKES])

    def _glance(self, pairs: Indices, batches: Batches) -> Floats:
        """A `Sighting` for each (close-up, wide shot)."""
        photos = self.described.features
        keys = [key_of("glance", photos[a].key, photos[b].key) for a, b in pairs.tolist()]
        blocks = np.unique(pairs[:, 0], return_inverse=True)[1] // _BLOCK
        tasks = {
            keys[row]: (photos[pairs[row, 0]], photos[pairs[row, 1]])
            for row in np.lexsort([pairs[:, 1], blocks])
        }
        with closing(PreparedPhotos()) as halved:
            found = batches.run(partial(glance, self.described.prepared, halved), tasks, Sighting)
        return np.array([(0, 0, 0) if isinstance(found[k], PhotoError) else found[k] for k in keys])

    def _look(self, pairs: Indices, places: Floats, batches: Batches) -> Comparisons:
        photos = self.described.features
        keys = [key_of("look", photos[a].key, photos[b].key) for a, b in pairs.tolist()]
        tasks = {
            key: (photos[a], photos[b], *place)
            for key, (a, b), place in zip(keys, pairs, places.tolist(), strict=True)
        }
        found = batches.run(partial(look, self.described.prepared), tasks, Overlap | None)
        links: dict[Pair, Overlap] = {}
        for key, (a, b) in zip(keys, pairs.tolist(), strict=True):
            if isinstance(overlap := found[key], Overlap):
                links[min(a, b), max(a, b)] = overlap if a < b else overlap.swapped()
        return links


def _nearby_frames(photos: Sequence[PhotoFeatures], is_loose: Flags) -> Indices:
    """Pairs of a loose photo and one that the same camera took shortly before or after it."""
    dated = [
        (each.capture.camera, each.capture.time, each.key, index)
        for index, each in enumerate(photos)
        if each.capture.camera and each.capture.time is not None
    ]
    order = np.array([index for *_, index in sorted(dated)], np.int64)
    positions = np.flatnonzero(is_loose[order])[:, None]
    others = (positions + np.arange(-_FRAMES, _FRAMES + 1)).clip(0, len(order) - 1)
    pairs = order[np.stack(np.broadcast_arrays(positions, others), axis=2).reshape(-1, 2)]
    cameras = camera_labels(photos)
    return unique_pairs(pairs[cameras[pairs[:, 0]] == cameras[pairs[:, 1]]])


def _with_no_longer_lens(photos: Sequence[PhotoFeatures], pairs: Indices) -> Indices:
    """Those of (photo, partner) whose partner is the likelier wide shot, or as likely."""
    own, other = np.array([each.capture.focal_length for each in photos])[pairs].T
    return np.asarray(pairs[other <= own])
