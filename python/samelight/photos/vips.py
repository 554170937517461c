"""The one door to libvips, which is loaded on first use."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NoReturn

import numpy as np

from samelight._types import Image
from samelight.errors import PhotoError, SamelightError

VipsImage = Any

_DTYPES = {"uchar": np.uint8, "ushort": np.uint16, "float": np.float32}
_FETCHED_ROWS = 64
_READS_IN_PARTS = 1 | 4  # flags of a loader. One without them needs the threads of libvips


@cache
def library() -> Any:
    import pyvips

    # Its cache of operations would keep whole photos in memory.
    pyvips.cache_set_max(0)
    logging.getLogger("pyvips").addHandler(logging.NullHandler())
    return pyvips


@dataclass
class _Threads:
    """libvips keeps idle threads for later work. A forked child would wait for them for ever."""

    calls: list[None] = field(default_factory=list)  # one for each under way
    are_lost: bool = False
    may_hold_locks: bool = False

    def after_fork(self) -> None:
        self.are_lost = "pyvips" in sys.modules
        self.may_hold_locks = bool(self.calls)


_THREADS = _Threads()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_THREADS.after_fork)


def _refuse_after_fork(action: str) -> NoReturn:
    raise SamelightError(
        f"A process that was forked after libvips was used cannot {action}. Start it with"
        ' multiprocessing\'s "spawn" method (for a DataLoader, multiprocessing_context="spawn").'
    )


@contextmanager
def failing_as(message: str) -> Iterator[None]:
    """libvips keeps one error text for all threads, so its own words may be about another file."""
    if _THREADS.may_hold_locks:
        _refuse_after_fork("read photos")
    _THREADS.calls.append(None)
    try:
        yield
    except library().Error as error:
        raise PhotoError(message) from error
    finally:
        _THREADS.calls.pop()


def load(loader: str, data: bytes, **options: object) -> VipsImage:
    """Reads the header. Without `fail_on`, half a file would decode to half a picture."""
    with failing_as("the file is damaged, or of a variant that cannot be read"):
        source = library().Source.new_from_memory(data)  # a buffer would be copied
        image, more = getattr(library().Image, f"{loader}_source")(
            source, flags=True, **{"access": "sequential", "fail_on": "error", **options}
        )
    # pyvips keeps memory alive for an image and all that is made from it, but not a source's.
    image._references.append(data)
    if _THREADS.are_lost and not more["flags"] & _READS_IN_PARTS:
        _refuse_after_fork("read WebP or interlaced PNG")
    return image


def to_array(
    image: VipsImage, failure: str = "the picture in the file is damaged or ends early"
) -> Image:
    """(H, W, bands), writable. Unlike the image's own `numpy`, it works in a forked child."""
    pixels = np.empty((image.height, image.width, image.bands), _DTYPES[image.format])
    with failing_as(failure):
        if not _THREADS.are_lost:
            on_one_thread(image).write(_wrap(pixels))
            return pixels
        region = library().Region.new(image)  # computed in the calling thread
        for top in range(0, image.height, _FETCHED_ROWS):
            rows = pixels[top : top + _FETCHED_ROWS]
            rows.data.cast("B")[:] = region.fetch(0, top, image.width, len(rows))
    return pixels


def from_array(pixels: Image) -> VipsImage:
    """An (H, W, bands) array as grey or RGB, with or without alpha. The memory is shared."""
    kinds = ("grey16", "rgb16") if pixels.dtype == np.uint16 else ("b-w", "srgb")
    return _wrap(np.ascontiguousarray(pixels)).copy(interpretation=kinds[pixels.shape[2] > 2])


def save(saver: str, image: VipsImage, **options: object) -> bytes:
    if _THREADS.are_lost:
        _refuse_after_fork("write photos other than JPEG")
    with failing_as("the corrected picture could not be encoded"):
        return bytes(
            getattr(on_one_thread(image), f"{saver}_buffer")(**{"keep": "none", **options})
        )


def on_one_thread(image: VipsImage) -> VipsImage:
    """Photos are worked on side by side. Threads for each would only add buffers and switches."""
    image = image.copy()
    image.set_type(library().GValue.gint_type, "concurrency", 1)
    return image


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
