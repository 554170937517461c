"""The paper's bag of 600 words of dense SIFT, with a codebook from the album itself."""

from collections.abc import Sequence

import numpy as np

from samelight._types import Floats, Floats32, Indices
from samelight.extras import import_extra
from samelight.linking.photo_features import PhotoFeatures
from samelight.prediction.features import in_batches
from samelight.workers import Workers

_WORDS, _TRAINING_DESCRIPTORS = 600, 100_000
_STEP, _SIZE = 6, 2.7  # pixels of the thumbnail; this size gives a window of 16


def dense_word_similarity(
    nodes: Sequence[PhotoFeatures], pairs: Indices, workers: Workers
) -> Floats:
    from sklearn.cluster import MiniBatchKMeans

    def sample(node: PhotoFeatures) -> Floats32:
        return np.random.default_rng(0).choice(
            _dense_sift(node), _TRAINING_DESCRIPTORS // len(nodes) + 1
        )

    training = np.concatenate(workers.local.map("Sampling", sample, nodes))
    codebook = MiniBatchKMeans(_WORDS, init="random", batch_size=4096, random_state=0).fit(training)

    def histogram(node: PhotoFeatures) -> Floats:
        words = codebook.predict(_dense_sift(node))
        return np.bincount(words, minlength=_WORDS) / len(words)

    histograms = np.array(workers.local.map("Describing", histogram, nodes))

    def kernel(some: Indices) -> Floats:
        a, b = histograms[some.T]
        return np.asarray(2 * (a * b / (a + b + 1e-12)).sum(axis=1))

    return in_batches(kernel, pairs, workers)


def _dense_sift(node: PhotoFeatures) -> Floats32:
    cv2 = import_extra("cv2", "opencv", "use the descriptors of the paper")
    gray = cv2.cvtColor(node.thumbnail(), cv2.COLOR_RGBA2GRAY)
    height, width = gray.shape
    points = [
        cv2.KeyPoint(x, y, _SIZE, 0)
        for y in range(0, height, _STEP)
        for x in range(0, width, _STEP)
    ]
    return np.asarray(cv2.SIFT_create().compute(gray, points)[1], np.float32)
