"""What is known of each photo before any pair is matched, and kernels that compare many pairs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from samelight import _core
from samelight._types import Bytes, Floats, Indices, Signatures
from samelight.photos.info import PhotoInfo
from samelight.photos.thumbnail import Thumbnail
from samelight.prediction.backdrop import Backdrop, find_backdrop
from samelight.workers import Workers

CODEBOOK_FILE = Path(__file__).with_name("models") / "codebook.npy"
_TINY_SIDE = 8  # as in the paper
_BATCH = 4096  # pairs; it bounds the memory of a kernel's temporary arrays


@dataclass(frozen=True, eq=False, kw_only=True)
class PhotoFeatures(PhotoInfo):
    """Adds the descriptors from which partners are predicted, empty for an unreadable photo."""

    tiny: Bytes = field(default_factory=lambda: np.empty(0, np.uint8))  # the paper's tiny image
    # 128 bits for each visual word, which are zero if the photo lacks the word.
    signature: Signatures = field(default_factory=lambda: np.empty(0, np.uint64))
    backdrop: Backdrop | None = None

    def layout(self) -> Bytes:
        """The tiny image, which is black for an unreadable photo."""
        return np.resize(self.tiny, (_TINY_SIDE, _TINY_SIDE, 3))


def features_of(thumbnail: Thumbnail, prepared: _core.PreparedPhoto) -> PhotoFeatures:
    tiny = 255 * _core.thumbnail(thumbnail.pixels[..., :3], _TINY_SIDE, _TINY_SIDE)[..., :3]
    info, signature = PhotoInfo.of(thumbnail), _codebook().signature_of(prepared)
    return PhotoFeatures(
        **vars(info),
        tiny=tiny.astype(np.uint8),
        signature=signature,
        backdrop=find_backdrop(thumbnail.pixels),
    )


def in_batches(kernel: Callable[..., Floats], pairs: Indices, workers: Workers) -> Floats:
    """`kernel` is given the first photos of some pairs, and their second photos."""
    batches = np.array_split(pairs, 1 + len(pairs) // _BATCH)
    return np.concatenate(workers.local.map(None, lambda some: kernel(*some.T), batches))


def word_similarity(
    signatures: Signatures, pairs: Indices, workers: Workers, *, centred: bool = False
) -> Floats:
    """The selective match kernel on two photos' visual words."""
    kernel = _core.WordKernel(signatures, centred)
    return in_batches(lambda a, b: kernel.compare(np.stack([a, b], axis=1)), pairs, workers)


@cache
def _codebook() -> _core.Codebook:
    return _core.Codebook(np.load(CODEBOOK_FILE))
