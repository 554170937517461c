"""The paper's bag of 600 words of dense SIFT, with a codebook from the album itself."""

from collections.abc import Sequence

import numpy as np

from samelight._types import Floats, Floats32, Indices
from samelight.extras import import_extra
from samelight.prediction.photo_features import PhotoFeatures, in_batches
from samelight.workers import Workers

_WORDS = 600  # as in the paper
_TRAINING_DESCRIPTORS = 100_000  # from the whole album: well over a hundred for each word
_STEP, _SIZE = 6, 2.7  # pixels of the thumbnail; this size gives a window of 16


def dense_word_similarity(
    photos: Sequence[PhotoFeatures], pairs: Indices, workers: Workers
) -> Floats:
    from sklearn.cluster import MiniBatchKMeans

    def sample(photo: PhotoFeatures) -> Floats32:
        count = _TRAINING_DESCRIPTORS // len(photos) + 1
        return np.random.default_rng(0).choice(_dense_sift(photo), count)

    training = np.concatenate(workers.local.map("Sampling", sample, photos))
    codebook = MiniBatchKMeans(_WORDS, init="random", batch_size=4096, random_state=0).fit(training)

    def histogram(photo: PhotoFeatures) -> Floats:
        words = codebook.predict(_dense_sift(photo))
        return np.bincount(words, minlength=_WORDS) / len(words)

    histograms = np.array(workers.local.map("Describing", histogram, photos))

    def chi_squared_kernel(first: Indices, second: Indices) -> Floats:
        a, b = histograms[first], histograms[second]
        return np.asarray(2 * (a * b / (a + b + 1e-12)).sum(axis=1))

    return in_batches(chi_squared_kernel, pairs, workers)


def _dense_sift(photo: PhotoFeatures) -> Floats32:
    cv2 = import_extra("cv2", "opencv", "use the descriptors of the paper")
    gray = cv2.cvtColor(photo.thumbnail(), cv2.COLOR_RGBA2GRAY)
    height, width = gray.shape
    points = [
        cv2.KeyPoint(x, y, _SIZE, 0)
        for y in range(0, height, _STEP)
        for x in range(0, width, _STEP)
    ]
    return np.asarray(cv2.SIFT_create().compute(gray, points)[1], np.float32)
