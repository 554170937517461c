"""From photos to the match graph."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from samelight._graphs import Pair
from samelight._types import Floats, Indices
from samelight.linking.cache import Cache
from samelight.linking.links import Links
from samelight.linking.pair_matcher import PairMatcher
from samelight.linking.photo_features import PREPARED, PhotoFeatures
from samelight.linking.point_matches import overlap_at
from samelight.linking.reading import read_nodes
from samelight.linking.scenes import PAUSE_MINUTES, partition
from samelight.photos.collection import Collection
from samelight.prediction.candidates import all_pairs, bursts_of, find_candidates, neighbours_in
from samelight.prediction.features import pair_features, word_similarity
from samelight.prediction.matchability import Examples, Matchability
from samelight.prediction.strategy import Candidates, LinkStrategy
from samelight.workers import Workers

_SEQUENCE_STEPS = 1, 2, 4, 8


@dataclass(frozen=True, kw_only=True, eq=False)
class Pairing:
    """How pairs are chosen. Given `pairs` or `matches` replace any search."""

    matchability: Matchability
    strategy: LinkStrategy
    all_pairs: bool = False
    sequence: bool = False
    pairs: Indices | None = None
    matches: dict[Pair, Floats] | None = None
    group_by: str | None = None
    pause_minutes: float = PAUSE_MINUTES
    use_cache: bool = True


@dataclass(frozen=True, eq=False)
class MatchGraph:
    features: list[PhotoFeatures]  # blank where there is an error
    errors: dict[int, str]
    links: Links
    pairs_tried: int
    pairs_matched: int  # the others came from the cache


def build_graph(collection: Collection, pairing: Pairing, workers: Workers) -> MatchGraph:
    use_cache = pairing.use_cache and collection.has_files
    with closing(Cache(enabled=use_cache)) as cache, PREPARED.in_use():
        nodes, errors = read_nodes(collection, cache, workers)
        captures = [node.info.capture for node in nodes]
        labels = partition(collection.names, captures, pairing.group_by, pairing.pause_minutes)
        labels[list(errors)] = -1 - np.arange(len(errors))
        matcher = PairMatcher(nodes, cache, workers)
        _match(collection, nodes, labels, pairing, matcher, workers)
    if matcher.failed:
        collection.notes.append(_note_on(matcher.failed, collection.names))
    return MatchGraph(nodes, errors, Links.of(matcher.tried), len(matcher.tried), matcher.matched)


def _note_on(failed: dict[Pair, str], names: Sequence[str]) -> str:
    (a, b), reason = min(failed.items())
    others = f" Pairs that failed in all: {len(failed):,}." if len(failed) > 1 else ""
    return f"{names[a]} and {names[b]} could not be compared: {reason}.{others}"


def _match(
    collection: Collection,
    nodes: Sequence[PhotoFeatures],
    labels: Indices,
    pairing: Pairing,
    matcher: PairMatcher,
    workers: Workers,
) -> None:
    if pairing.pairs is not None or pairing.matches is not None:
        if pairing.pairs is not None:
            matcher.match(pairing.pairs[np.equal(*labels[pairing.pairs.T])])
        for (a, b), points in (pairing.matches or {}).items():
            if labels[a] == labels[b]:
                matcher.tried[a, b] = overlap_at((nodes[a], nodes[b]), points)
        return
    order = np.argsort(labels, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    if pairing.sequence and not pairing.all_pairs:
        matcher.match(np.concatenate([neighbours_in(part, _SEQUENCE_STEPS) for part in parts]))
        return
    limit = len(nodes) if pairing.all_pairs else pairing.strategy.all_pairs_up_to
    matcher.match(
        np.concatenate([all_pairs(part if len(part) <= limit else part[:0]) for part in parts])
    )
    for part in (part for part in parts if len(part) > limit):
        pairing.strategy.run(
            _candidates(collection, nodes, part, pairing.matchability, workers), matcher
        )


def _candidates(
    collection: Collection,
    nodes: Sequence[PhotoFeatures],
    part: Indices,
    model: Matchability,
    workers: Workers,
) -> Candidates:
    members = [nodes[index] for index in part]
    signatures = np.array([node.signature for node in members])
    pairs = find_candidates([node.info for node in members], signatures, workers)
    similarity = word_similarity(signatures, pairs, workers)
    people = _people_of(collection, nodes, part)
    scores = model.score(pair_features(model.descriptors, members, people, pairs, workers))
    cameras = np.unique([node.info.capture.camera for node in nodes], return_inverse=True)[1]
    return Candidates(part[pairs], scores, bursts_of(len(nodes), part[pairs], similarity), cameras)


def _people_of(
    collection: Collection, nodes: Sequence[PhotoFeatures], part: Indices
) -> list[frozenset[str]]:
    return [
        collection.photos[index].people_in_sidecars() | set(nodes[index].info.people)
        for index in part
    ]


def labelled_pairs(collection: Collection, descriptors: str, workers: Workers) -> Examples:
    """Training data: the features of all pairs, and the matcher's verdict on each."""
    pairing = Pairing(
        matchability=Matchability(descriptors, {}, 0), strategy=LinkStrategy(), all_pairs=True
    )
    graph = build_graph(collection, pairing, workers)
    part = np.setdiff1d(np.arange(len(graph.features)), list(graph.errors))
    members, pairs = [graph.features[index] for index in part], all_pairs(np.arange(len(part)))
    people = _people_of(collection, graph.features, part)
    codes = [len(graph.features), 1]
    matched = np.isin(part[pairs] @ codes, graph.links.pairs @ codes)
    return pair_features(descriptors, members, people, pairs, workers), matched
