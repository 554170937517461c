"""Links between photos of different subjects before one plain backdrop."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from samelight import _core
from samelight._graphs import Pair, as_pairs, ranks_within, unique_pairs
from samelight._types import Flags, Floats, Indices
from samelight.color.spaces import from_linear, to_linear
from samelight.linking.backdrop_light import USABLE_TONES, are_usable, log_light
from samelight.linking.backdrop_sets import Backdrops, sort_into_sets
from samelight.linking.colourways import judge_subjects
from samelight.linking.links import SAMPLES, Comparisons, LinkKind, Links, Overlap
from samelight.linking.scenes import camera_labels
from samelight.prediction.photo_features import PhotoFeatures

_PARTNERS = 3  # so that no one photo, nor the cut of one link, decides
_COVERAGE = 0.3  # a backdrop weighs as a typical overlap, however much of the frame it fills
# A smaller overlap is often a chance likeness of two products, whose gain field would leave
# blotches on the backdrop.
_SLIGHT = 0.08
_GREYS = SAMPLES // 2  # they carry the gain to tones that the backdrop lacks
_DARKEST = 1 / 255
_DOUBT = 2  # the light on a subject is less certain than that on the backdrop, by this factor
_BATCH = 256  # links; it bounds the memory of temporary arrays
# Seconds. A flash cannot be used at a faster shutter, nor are lamps bright enough: this is a sky.
_FASTEST_SHUTTER = 1 / 640


@dataclass(frozen=True, eq=False)
class SharedBackdrop:
    """A `LinkSource`. It also takes back the links between colourways of one subject."""

    features: Sequence[PhotoFeatures]
    scenes: Indices  # of each photo; a pair never spans two
    brackets: Floats
    adds_links: bool

    def compare(self, earlier: Comparisons) -> Comparisons:
        found = {
            index: each.backdrop
            for index, each in enumerate(self.features)
            if each.backdrop and not 0 < each.capture.shutter < _FASTEST_SHUTTER
        }
        if len(found) < 2:
            return {}
        # From here on, photos are numbered among those that have a backdrop.
        photos = np.array(list(found))
        captures = [self.features[index].capture for index in found]
        backdrops = Backdrops.of(list(found.values()), captures)
        matched = {pair: each for pair, each in earlier.items() if found.keys() >= set(pair)}
        links = Links.of(matched)
        links = replace(links, pairs=np.searchsorted(photos, links.pairs))

        setups = self._setups(photos)
        sets, _ = _sets_within(backdrops, setups, links.pairs[:0])
        is_colourway, is_unlike, is_slight = _judge(links, backdrops, sets)
        dropped = photos[links.pairs[is_colourway | (is_slight & self.adds_links)]]
        outcome: dict[Pair, Overlap | None] = dict.fromkeys(map(tuple, dropped.tolist()))
        if self.adds_links:
            kept = [pair for pair, each in earlier.items() if each and pair not in outcome]
            groups = _core.connected_parts(len(self.scenes), as_pairs(kept))
            sets, strains = _sets_within(backdrops, setups, links.pairs[is_unlike])
            pairs = _partners(sets, groups[photos], backdrops.usable - strains / 2)
            for a, b, overlap in _overlaps(backdrops, pairs):
                outcome[int(photos[a]), int(photos[b])] = overlap
        return outcome

    def _setups(self, photos: Indices) -> Indices:
        """A label for each. Plain walls look alike, so another camera means another wall."""
        labels = np.stack([self.scenes, camera_labels(self.features), self.brackets], axis=1)
        return np.unique(labels[photos], axis=0, return_inverse=True)[1].ravel()


def _sets_within(backdrops: Backdrops, setups: Indices, unlike: Indices) -> tuple[Indices, Floats]:
    sets, strains = np.empty_like(setups), np.empty(len(setups))
    for setup in range(setups.max() + 1):
        members = np.flatnonzero(setups == setup)
        sets[members], strains[members] = sort_into_sets(backdrops, members, unlike)
    return sets, strains


def _batches(count: int) -> list[Indices]:
    return np.array_split(np.arange(count), 1 + count // _BATCH)


def _judge(links: Links, backdrops: Backdrops, sets: Indices) -> Flags:
    """(3, links): which join colourways, show two backdrops to differ, or say less than these."""
    verdicts = np.zeros((3, len(links)), bool)
    for batch in _batches(len(links)):
        first, second = links.pairs[batch].T
        light = backdrops.change(first, second)
        in_one_set = sets[first] == sets[second]
        is_one = in_one_set | backdrops.could_be_one(first, second, light)
        verdicts[:2, batch] = is_one & judge_subjects(links[batch], backdrops.subjects, light)
        verdicts[2, batch] = in_one_set & light.is_measured & (links[batch].weights < _SLIGHT)
    return verdicts


def _partners(sets: Indices, groups: Indices, merits: Floats) -> Indices:
    """Pairs that join the `groups` within each set: a few photos of each, to the set's best."""
    _, parts = np.unique(sets << 32 | groups, return_inverse=True)
    ranks = ranks_within(parts, merits)
    envoys, leaders = np.flatnonzero(ranks < _PARTNERS), np.flatnonzero(ranks == 0)
    places = ranks_within(sets[leaders], merits[leaders])
    hubs = np.full((len(sets), _PARTNERS), -1)
    is_hub = places < _PARTNERS
    hubs[sets[leaders[is_hub]], places[is_hub]] = leaders[is_hub]
    pairs = np.stack([envoys.repeat(_PARTNERS), hubs[sets[envoys]].ravel()], axis=1)
    return unique_pairs(pairs[(pairs[:, 1] >= 0) & np.not_equal(*groups[pairs.T])])


def _overlaps(backdrops: Backdrops, pairs: Indices) -> Iterator[tuple[int, int, Overlap]]:
    for batch in _batches(len(pairs)):
        light = backdrops.change(*pairs[batch].T)
        is_sound = light.is_measured & np.isfinite(light.unevenness)
        sound = pairs[batch[is_sound]]
        first, second = _samples(backdrops.colors[sound], light.gains[is_sound, None])
        for (a, b), colors, gains in zip(sound.tolist(), first, second / first, strict=True):
            yield a, b, Overlap.inferred(LinkKind.BACKDROP, _COVERAGE, colors, gains).drawn()


def _samples(both: Floats, gains: Floats) -> tuple[Floats, Floats]:
    """Of backdrops (links, 2, blocks, 3): their own colours, and greys under the same `gains`.

    The greys scatter as the gain does over the backdrop. So only a link between photos with the
    very same falloff counts as exact.
    """
    is_hidden = np.isnan(both).any(axis=(1, 3))
    turns = np.arange(_GREYS) % (~is_hidden).sum(axis=1, keepdims=True)
    blocks = np.take_along_axis(np.argsort(is_hidden, axis=1, kind="stable"), turns, axis=1)
    shown = np.take_along_axis(both, blocks[:, None, :, None], axis=2).clip(_DARKEST, None)
    first, second = shown.swapaxes(0, 1)
    ratios = log_light(second) - log_light(first)
    scatter = (ratios - np.median(ratios, axis=1, keepdims=True)) * are_usable(shown).all(axis=1)
    scatter = _DOUBT * scatter.mean(axis=2, keepdims=True) / 2
    # Each channel runs up to where the lighter of the two would clip.
    greys = to_linear(np.linspace(_DARKEST, USABLE_TONES[1], _GREYS))[:, None]
    return (
        np.hstack([first, from_linear(greys * np.exp(np.minimum(-gains, 0) - scatter))]),
        np.hstack([second, from_linear(greys * np.exp(np.minimum(gains, 0) + scatter))]),
    )
