"""From described photos to the match graph."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from samelight import _core
from samelight._graphs import Pair, is_among
from samelight._types import Floats
from samelight.linking.backdrops import SharedBackdrop
from samelight.linking.brackets import bracket_offsets
from samelight.linking.cache import Cache
from samelight.linking.closer_look import CloserLook
from samelight.linking.links import Links, LinkSource, Overlap
from samelight.linking.options import LinkOptions
from samelight.linking.pair_matcher import PairMatcher
from samelight.linking.palettes import SimilarPalettes
from samelight.linking.point_matches import GivenPoints
from samelight.linking.reading import DescribedPhotos
from samelight.linking.scenes import partition
from samelight.linking.texture import SharedTexture, people_in
from samelight.prediction.candidates import all_pairs
from samelight.prediction.features import pair_features
from samelight.prediction.matchability import Examples
from samelight.prediction.photo_features import PhotoFeatures
from samelight.workers import ALL_CORES, Workers

_WORTH_TRIMMING = 5000  # links, which take 40 MB


@dataclass(frozen=True, eq=False)
class MatchGraph:
    features: list[PhotoFeatures]  # blank where there is an error
    errors: dict[int, str]  # why a photo could not be read
    links: Links
    brackets: Floats  # each photo's offset within its exposure bracket, which is kept
    pairs_tried: int
    pairs_matched: int  # the others came from the cache, or were given
    notes: Sequence[str] = ()  # on pairs that could not be compared


def link(
    described: DescribedPhotos, options: LinkOptions | None = None, workers: Workers = ALL_CORES
) -> MatchGraph:
    """Finds what the photos share."""
    options = options or LinkOptions()  # which reads the shipped model
    graph = _graph_from_sources(described, options, workers)
    if len(graph.links) > _WORTH_TRIMMING:
        _core.return_freed_memory()  # the sources' own copies of the samples, which are gone now
    return graph


def _graph_from_sources(
    described: DescribedPhotos, options: LinkOptions, workers: Workers
) -> MatchGraph:
    features, errors = described.features, described.errors
    names = [photo.name for photo in described.photos]
    with closing(described.prepared), closing(Cache(enabled=described.use_cache)) as cache:
        captures = [each.capture for each in features]
        scenes = partition(names, captures, options.group_by, options.pause_minutes)
        scenes[list(errors)] = -1 - np.arange(len(errors))  # each unreadable photo is alone
        brackets = bracket_offsets(captures) if options.keeps_brackets else np.zeros(len(captures))
        matcher = PairMatcher(features, described.prepared, cache, workers)
        sources: list[LinkSource] = [
            SharedTexture(described, scenes, options, matcher, workers),
            *([CloserLook(described, scenes, cache, workers)] if options.looks_closer else []),
            GivenPoints(features, scenes, options.matches or {}),
        ]
        if options.uses_backdrops:
            sources.append(SharedBackdrop(features, scenes, brackets, options.infers_links))
        if options.infers_links:
            sources.append(SimilarPalettes(features, names, scenes, workers))
        found: dict[Pair, Overlap | None] = {}
        for source in sources:
            found |= source.compare(found)
    tried = len(matcher.tried if options.matches is None else found)  # as whole photos, or given
    return MatchGraph(
        features, errors, Links.of(found), brackets, tried, matcher.matched, matcher.notes(names)
    )


def labelled_pairs(described: DescribedPhotos, descriptors: str, workers: Workers) -> Examples:
    """Training data: the features of all pairs, and whether the matcher linked each."""
    graph = link(
        described,
        LinkOptions(all_pairs=True, closer_look=False, only_shared=True, backdrops=False),
        workers,
    )
    readable = np.setdiff1d(np.arange(len(described.photos)), list(graph.errors))
    members = [graph.features[index] for index in readable]
    pairs = all_pairs(np.arange(len(members)))
    features = pair_features(descriptors, members, people_in(described, readable), pairs, workers)
    return features, is_among(readable[pairs], graph.links.pairs)
