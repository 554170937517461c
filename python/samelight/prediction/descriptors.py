"""What is known of each photo before any pair is matched."""

from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np

from samelight import _core
from samelight._types import Bytes, Signatures
from samelight.photos.capture import Capture

CODEBOOK_FILE = Path(__file__).with_name("models") / "codebook.npy"
_TINY_SIDE = 8  # as in the paper


class Descriptors(Protocol):
    """All that prediction reads of a photo."""

    @property
    def capture(self) -> Capture: ...
    @property
    def people(self) -> tuple[str, ...]: ...
    @property
    def tiny(self) -> Bytes: ...
    @property
    def signature(self) -> Signatures: ...
    def thumbnail(self) -> Bytes: ...


def tiny_image(thumbnail: Bytes) -> Bytes:
    colors = _core.thumbnail(thumbnail[..., :3], _TINY_SIDE, _TINY_SIDE)[..., :3]
    return (255 * colors).astype(np.uint8)


def signature_of(photo: _core.PreparedPhoto) -> Signatures:
    """128 bits for each visual word, which are zero if the photo lacks the word."""
    return _codebook().signature_of(photo)


@cache
def _codebook() -> _core.Codebook:
    return _core.Codebook(np.load(CODEBOOK_FILE))
