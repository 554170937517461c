"""The kernels by which pairs are judged (HaCohen et al. 2013, section 5.1).

Those of time, place and faces are zero where a photo lacks them, and can only raise a score.
"""

from collections.abc import Sequence

import numpy as np

from samelight import _core
from samelight._graphs import ranks_within
from samelight._types import Floats, Indices
from samelight.prediction.dense_words import dense_word_similarity
from samelight.prediction.photo_features import PhotoFeatures, in_batches, word_similarity
from samelight.workers import Workers

FEATURES = {
    "default": ("words", "words_in_between", "tiny", "time", "place", "faces"),
    "paper": ("dense_words", "tiny", "time", "faces"),
}
FROM_METADATA = ("time", "place", "faces")

# The shipped classifiers were trained with the numbers below. To change one is to train them anew.
_TIME_SCALE = 60  # seconds for which a photographer stays with one subject
_PLACE_SCALE = 50  # metres; a few times the error of a phone's position
_CLOSE = 10  # each photo's most similar ones, through which two photos may be related
# Added before taking logarithms. Below them, a similarity says nothing more.
_WORDS_FLOOR, _IN_BETWEEN_FLOOR = 1e-5, 2e-3
_EARTH_RADIUS = 6_371_000  # metres


def positions_of(photos: Sequence[PhotoFeatures]) -> Floats:
    """(photos, 3): metres from the centre of the Earth, or NaN."""
    degrees = [photo.capture.position or (np.nan, np.nan) for photo in photos]
    latitude, longitude = np.radians(degrees).T
    across = np.cos(latitude)
    directions = [across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)]
    return np.asarray(_EARTH_RADIUS * np.stack(directions, axis=1))


def pair_features(
    kind: str,
    photos: Sequence[PhotoFeatures],
    people: Sequence[frozenset[str]],
    pairs: Indices,
    workers: Workers,
) -> dict[str, Floats]:
    """For each name in `FEATURES[kind]`, a number for each pair. Higher is more alike."""
    a, b = pairs.T
    times = np.array([photo.capture.time for photo in photos], np.float64)
    features = {
        "tiny": _tiny_image_similarity(photos, pairs, workers),
        "time": np.nan_to_num(np.exp(-abs(times[a] - times[b]) / _TIME_SCALE)),
        "faces": _shared_people(people, pairs, workers),
    }
    if kind == "paper":
        return features | {"dense_words": dense_word_similarity(photos, pairs, workers)}
    signatures, positions = np.array([photo.signature for photo in photos]), positions_of(photos)
    similarity = word_similarity(signatures, pairs, workers, centred=True)
    # Two photos that both resemble a third are likelier to match than they look.
    ranks = ranks_within(pairs.ravel(), similarity.repeat(2)).reshape(-1, 2)
    is_close = ranks.min(axis=1) < _CLOSE
    neighbours = _core.Neighbours(len(photos), pairs[is_close], similarity[is_close])
    distances = np.linalg.norm(positions[a] - positions[b], axis=1)
    return features | {
        "words": np.log(similarity + _WORDS_FLOOR),
        "words_in_between": np.log(neighbours.shared_by(pairs) + _IN_BETWEEN_FLOOR),
        "place": np.nan_to_num(np.exp(-distances / _PLACE_SCALE)),
    }


def _tiny_image_similarity(
    photos: Sequence[PhotoFeatures], pairs: Indices, workers: Workers
) -> Floats:
    tiny = np.array([photo.tiny for photo in photos], np.int16)
    return in_batches(
        lambda a, b: 1 - abs(tiny[a] - tiny[b]).mean(axis=(1, 2, 3)) / 255, pairs, workers
    )


def _shared_people(people: Sequence[frozenset[str]], pairs: Indices, workers: Workers) -> Floats:
    column = {name: index for index, name in enumerate(frozenset().union(*people))}
    shows = np.zeros((len(people), len(column)), bool)
    for row, names in zip(shows, people, strict=True):
        row[[column[name] for name in names]] = True
    return in_batches(lambda a, b: (shows[a] & shows[b]).sum(axis=1, dtype=float), pairs, workers)
