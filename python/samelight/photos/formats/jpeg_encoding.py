"""Pixels as a JPEG file with no metadata but JFIF's segment."""

import numpy as np

from samelight._types import Bytes

_LAYOUTS = {1: "GRAYSCALE", 3: "RGB", 4: "EXT_RGBX"}


def encode_jpeg(pixels: Bytes, quality: int, *, full_chroma: bool = False) -> bytes:
    """`pixels` are grey, RGB, or RGBA whose alpha is ignored.

    Colour has half the resolution each way, unless `full_chroma`. Optimised Huffman tables would
    save some 3% of the bytes, in several times the time.
    """
    import imagecodecs

    is_gray = pixels.shape[2] == 1
    encoded = imagecodecs.jpeg8_encode(
        np.ascontiguousarray(pixels),
        quality,
        colorspace=imagecodecs.JPEG8.CS[_LAYOUTS[pixels.shape[2]]],
        outcolorspace="GRAYSCALE" if is_gray else "YCBCR",
        subsampling="444" if full_chroma or is_gray else "420",
    )
    return bytes(encoded)
