"""The file formats, and the reader for each."""

from collections.abc import Callable

from samelight.errors import PhotoError
from samelight.photos.formats.avif import Avif
from samelight.photos.formats.heic import Heic
from samelight.photos.formats.jpeg import Jpeg
from samelight.photos.formats.png import Png
from samelight.photos.formats.raw import Raw
from samelight.photos.formats.signatures import (
    RAW_SUFFIXES,
    format_by_content,
    unread_format_by_suffix,
)
from samelight.photos.formats.source import Source
from samelight.photos.formats.tiff import Tiff
from samelight.photos.formats.webp import Webp

_READERS: dict[str, Callable[[bytes], Source]] = {
    "JPEG": Jpeg,
    "PNG": Png,
    "TIFF": Tiff,
    "WebP": Webp,
    "AVIF": Avif,
    "HEIC": Heic,
    "RAW": Raw,
}


def open_source(data: bytes, suffix: str) -> Source:
    """Goes by content, but for RAW, which would open as the TIFF of its preview."""
    if not data:
        raise PhotoError("the file is empty")
    name = format_by_content(data) or unread_format_by_suffix(suffix)
    if name in ("TIFF", None) and suffix.lower() in RAW_SUFFIXES:
        name = "RAW"
    if name is None:
        raise PhotoError("it is not a JPEG, PNG, TIFF, WebP, AVIF, HEIC or camera RAW file")
    if name in ("animation", "GIF"):
        raise PhotoError("it is an animation or a GIF")
    if name not in _READERS:
        raise PhotoError(f"the {name} format cannot be read; convert it to PNG or TIFF")
    return _READERS[name](data)
