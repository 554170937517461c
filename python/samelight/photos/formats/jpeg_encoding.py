"""Pixels as a JPEG file with no metadata but JFIF's segment."""

import numpy as np

from samelight._types import Bytes


def encode_jpeg(pixels: Bytes, quality: int, *, full_chroma: bool = False) -> bytes:
    """`pixels` are (H, W, 1 or 3). Colour has half the resolution each way, unless `full_chroma`.

    libvips gives the same file in half as much time again, and simplejpeg has a coarser DCT.
    """
    import imagecodecs

    # Optimised Huffman tables would save some 3% of the bytes, in several times the time.
    subsampling = "444" if full_chroma or pixels.shape[2] == 1 else "420"
    return bytes(
        imagecodecs.jpeg8_encode(np.ascontiguousarray(pixels), quality, subsampling=subsampling)
    )
