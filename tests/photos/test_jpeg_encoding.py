import numpy as np
import pytest

from samelight.photos import vips
from samelight.photos.formats.jpeg_encoding import encode_jpeg
from samelight.photos.metadata.jpeg_segments import join_jpeg, split_jpeg


def without_metadata(jpeg):
    return join_jpeg([], split_jpeg(jpeg))


@pytest.mark.parametrize("full_chroma", [False, True])
@pytest.mark.parametrize("shape", [(37, 53, 3), (37, 53, 1), (1, 1, 3), (3, 1, 1), (1, 3, 1)])
def test_the_file_is_the_one_that_libvips_writes(shape, full_chroma):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    for quality in (1, 10, 50, 75, 89, 92, 95, 100):
        mode = "off" if full_chroma else "on"
        expected = vips.save("jpegsave", vips.from_array(pixels), Q=quality, subsample_mode=mode)
        encoded = encode_jpeg(pixels, quality, full_chroma=full_chroma)
        assert without_metadata(encoded) == without_metadata(expected)


def test_alpha_and_strides_change_nothing():
    rgba = np.random.default_rng(0).integers(0, 256, (20, 30, 4), np.uint8)[::-1]
    assert encode_jpeg(rgba, 92) == encode_jpeg(rgba[..., :3].copy(), 92)
