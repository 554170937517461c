"""The compression of thumbnails."""

import zlib
from contextlib import suppress

import numpy as np
import pytest

from benchmarks.scenes import sample
from samelight import _core


@pytest.mark.parametrize("shape", [(1, 1), (3, 7), (2, 8), (5, 9), (40, 33), (1, 4096)])
@pytest.mark.parametrize("bits", range(9))
def test_pixels_come_back_exactly(shape, bits):
    pixels = np.random.default_rng(bits).integers(1 << bits, size=(*shape, 4), dtype=np.uint8)
    assert np.array_equal(_core.unpack_pixels(_core.pack_pixels(pixels)), pixels)


def test_a_photo_is_about_as_small_as_deflate_makes_its_differences():
    pixels = np.uint8(255 * _core.thumbnail(sample("china"), 340, 226) + 0.5)
    deflated = zlib.compress(np.diff(pixels.transpose(2, 0, 1), axis=1).tobytes())
    assert len(_core.pack_pixels(pixels)) < 1.1 * len(deflated)


def test_damaged_data_are_refused_or_give_other_pixels():
    rng = np.random.default_rng(0)
    packed = _core.pack_pixels(rng.integers(20, size=(4, 11, 4), dtype=np.uint8))
    for data in [packed + b"\0", *(packed[:length] for length in range(len(packed)))]:
        with pytest.raises(ValueError, match="not packed"):
            _core.unpack_pixels(data)
    for place, value in rng.integers([len(packed), 256], size=(500, 2)):
        damaged = bytearray(packed)
        damaged[place] = value
        with suppress(ValueError):
            assert _core.unpack_pixels(bytes(damaged)).shape[2] == 4
