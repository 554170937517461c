"""The kernels by which pairs are judged (HaCohen et al. 2013, section 5.1).

Those of time, place and faces are zero where a photo lacks them, and can only raise a score.
"""

from collections.abc import Callable, Sequence

import numpy as np

from samelight import _core
from samelight._graphs import ranks_within
from samelight._types import Floats, Indices, Signatures
from samelight.linking.photo_features import PhotoFeatures, PhotoInfo
from samelight.workers import Workers

FEATURES = {
    "default": ("words", "words_in_between", "tiny", "time", "place", "faces"),
    "paper": ("dense_words", "tiny", "time", "faces"),
}
FROM_METADATA = ("time", "place", "faces")

_TIME_SCALE = 60  # seconds
_PLACE_SCALE = 50  # metres
_EARTH_RADIUS = 6_371_000
_CLOSE = 10  # each photo's most similar ones
_BATCH = 4096


def in_batches(kernel: Callable[[Indices], Floats], pairs: Indices, workers: Workers) -> Floats:
    batches = np.array_split(pairs, 1 + len(pairs) // _BATCH)
    return np.concatenate(workers.local.map(None, kernel, batches))


def word_similarity(
    signatures: Signatures, pairs: Indices, workers: Workers, *, centred: bool = False
) -> Floats:
    return in_batches(_core.WordKernel(signatures, centred).compare, pairs, workers)


def positions_of(facts: Sequence[PhotoInfo]) -> Floats:
    """Metres from the centre of the Earth, or NaN."""
    latitude, longitude = np.radians(
        [each.capture.position or (np.nan, np.nan) for each in facts]
    ).T
    across = np.cos(latitude)
    directions: Floats = np.stack(
        [across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)], axis=1
    )
    return _EARTH_RADIUS * directions


def pair_features(
    kind: str,
    nodes: Sequence[PhotoFeatures],
    people: Sequence[frozenset[str]],
    pairs: Indices,
    workers: Workers,
) -> dict[str, Floats]:
    a, b = pairs.T
    facts, tiny = [node.info for node in nodes], np.array([node.tiny for node in nodes], np.int16)
    times = np.array([each.capture.time for each in facts], np.float64)
    features = {
        "tiny": in_batches(
            lambda some: 1 - abs(tiny[some[:, 0]] - tiny[some[:, 1]]).mean(axis=(1, 2, 3)) / 255,
            pairs,
            workers,
        ),
        "time": np.nan_to_num(np.exp(-abs(times[a] - times[b]) / _TIME_SCALE)),
        "faces": _shared_people(people, pairs, workers),
    }
    if kind == "paper":
        from samelight.prediction.dense_words import dense_word_similarity

        return features | {"dense_words": dense_word_similarity(nodes, pairs, workers)}
    similarity = word_similarity(
        np.array([node.signature for node in nodes]), pairs, workers, centred=True
    )
    # Two photos that both resemble a third are likelier to match than they look.
    is_close = (
        (ranks_within(pairs.ravel(), similarity.repeat(2)) < _CLOSE).reshape(-1, 2).any(axis=1)
    )
    in_between = _core.Neighbours(len(nodes), pairs[is_close], similarity[is_close]).shared_by(
        pairs
    )
    distances = np.linalg.norm(np.subtract(*positions_of(facts)[pairs.T]), axis=1)
    return features | {
        "words": np.log(similarity + 1e-5),
        "words_in_between": np.log(in_between + 2e-3),
        "place": np.nan_to_num(np.exp(-distances / _PLACE_SCALE)),
    }


def _shared_people(people: Sequence[frozenset[str]], pairs: Indices, workers: Workers) -> Floats:
    column = {name: index for index, name in enumerate(frozenset().union(*people))}
    shows = np.zeros((len(people), len(column)), bool)
    for row, names in zip(shows, people, strict=True):
        row[[column[name] for name in names]] = True
    return in_batches(
        lambda some: (shows[some[:, 0]] & shows[some[:, 1]]).sum(axis=1, dtype=float),
        pairs,
        workers,
    )
