"""The one door to libvips, which is loaded on first use."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from samelight._types import Image
from samelight.errors import PhotoError

VipsImage = Any

_DTYPES = {"uchar": np.uint8, "ushort": np.uint16, "float": np.float32}


@cache
def library() -> Any:
    import pyvips

    # Its cache of operations would keep whole photos in memory.
    pyvips.cache_set_max(0)
    logging.getLogger("pyvips").addHandler(logging.NullHandler())
    return pyvips


@contextmanager
def failing_as(message: str) -> Iterator[None]:
    """libvips keeps one error text for all threads, so its own words may be about another file."""
    try:
        yield
    except library().Error as error:
        raise PhotoError(message) from error


def load(loader: str, data: bytes, **options: object) -> VipsImage:
    """Reads the header. Without `fail_on`, half a file would decode to half a picture."""
    with failing_as("the file is damaged, or of a variant that cannot be read"):
        return getattr(library().Image, f"{loader}_buffer")(
            data, access="sequential", fail_on="error", **options
        )


def to_array(image: VipsImage) -> Image:
    """(H, W, bands), writable."""
    pixels = np.empty((image.height, image.width, image.bands), _DTYPES[image.format])
    with failing_as("the picture in the file is damaged or ends early"):
        image.write(_wrap(pixels))
    return pixels


def from_array(pixels: Image) -> VipsImage:
    """An (H, W, bands) array as grey or RGB, with or without alpha. The memory is shared."""
    kinds = ("grey16", "rgb16") if pixels.dtype == np.uint16 else ("b-w", "srgb")
    return _wrap(np.ascontiguousarray(pixels)).copy(interpretation=kinds[pixels.shape[2] > 2])


def save(saver: str, image: VipsImage, **options: object) -> bytes:
    with failing_as("the corrected picture could not be encoded"):
        return bytes(getattr(image, f"{saver}_buffer")(**{"keep": "none", **options}))


def blob(image: VipsImage, name: str) -> bytes:
    return bytes(image.get(name)) if image.get_typeof(name) else b""


def with_blobs(image: VipsImage, blobs: dict[str, bytes]) -> VipsImage:
    image = image.copy()
    for name, value in blobs.items():
        if value:
            image.set_type(library().GValue.blob_type, name, value)
    return image


def _wrap(pixels: Image) -> VipsImage:
    height, width, bands = pixels.shape
    kind = next(name for name, dtype in _DTYPES.items() if pixels.dtype == dtype)
    return library().Image.new_from_memory(pixels.data.cast("B"), width, height, bands, kind)
