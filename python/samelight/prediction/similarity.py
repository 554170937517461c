"""Evaluates a kernel on many pairs of photos."""

from collections.abc import Callable

import numpy as np

from samelight import _core
from samelight._types import Floats, Indices, Signatures
from samelight.workers import Workers

_BATCH = 4096  # pairs; it bounds the memory of a kernel's temporary arrays


def in_batches(
    kernel: Callable[[Indices, Indices], Floats], pairs: Indices, workers: Workers
) -> Floats:
    """`kernel` is given the first photos of some pairs, and their second photos."""
    batches = np.array_split(pairs, 1 + len(pairs) // _BATCH)
    return np.concatenate(workers.local.map(None, lambda some: kernel(*some.T), batches))


def word_similarity(
    signatures: Signatures, pairs: Indices, workers: Workers, *, centred: bool = False
) -> Floats:
    """The selective match kernel on two photos' visual words."""
    kernel = _core.WordKernel(signatures, centred)
    return in_batches(lambda a, b: kernel.compare(np.stack([a, b], axis=1)), pairs, workers)
