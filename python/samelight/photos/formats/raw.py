"""Camera RAW, developed plainly by LibRaw. Stored corrections rest on just this development."""

import io
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from samelight._lazy import lazy
from samelight._types import Image
from samelight.errors import PhotoError, as_photo_error
from samelight.extras import import_extra
from samelight.photos import icc
from samelight.photos.color_space import color_space
from samelight.photos.formats.jpeg import Jpeg
from samelight.photos.formats.source import Source, names_adobe_rgb
from samelight.photos.metadata.jpeg_segments import EXIF_PREFIX
from samelight.photos.metadata.tiff_tags import Directory, Tag, read_exif
from samelight.photos.thumbnail import shrink

# The rest of a RAW file's first directory describes its sensor data or its preview.
_DESCRIPTIVE = {Tag.MAKE, Tag.MODEL, Tag.DATE_TIME, Tag.ARTIST, Tag.COPYRIGHT, Tag.IPTC, 270}
_DESCRIPTIVE |= {18246, 18249, *range(40091, 40096)}  # Windows' rating, title and keywords
_SRGB_CURVE = (2.4, 12.92)
_ORIENTATION_OF_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)
_HEADER_SIZE = 1 << 20  # metadata comes before the sensor's data
_XMP = re.compile(rb"<x:xmpmeta[ >][^\0]{0,65535}?</x:xmpmeta>")
_DAMAGED = "the RAW file is damaged, or its camera is unknown"
_PANASONIC = b"IIU\0"
_BASELINE_EXPOSURE, _PREVIEW_COLOR_SPACE = 50730, 50970  # tags of DNG
_MAX_BASELINE_EXPOSURE = 5  # stops; more is damage
_ADOBE_RGB = 3
_PREVIEW_SIDE, _MIN_PREVIEW_SIDE = 480, 16  # short sides: plenty to decode, and too few to use


class Raw(Source):
    format, new_format, decodes_upright = "raw", "tiff", True

    def __init__(self, data: bytes) -> None:
        self.data = data
        with self._opened() as raw:
            sizes = raw.sizes
        self.shape = (sizes.width, sizes.height) if sizes.flip & 4 else (sizes.height, sizes.width)
        self.turn = _ORIENTATION_OF_FLIP[sizes.flip & 7]
        tags = camera_tags(data)
        packet = _XMP.search(data, 0, _HEADER_SIZE)  # CR3 has it in a box, others in their preview
        self.xmp = tags.blob(Tag.XMP) or (packet[0] if packet else b"")
        self.exif = replace(
            tags, entries={k: v for k, v in tags.entries.items() if k in _DESCRIPTIVE}
        )
        self.profile = icc.srgb()
        stops = tags.number(_BASELINE_EXPOSURE)
        self.baseline_exposure = stops if -1 <= stops <= _MAX_BASELINE_EXPOSURE else 0
        self._preview_profile = icc.adobe_rgb() if _has_adobe_rgb_preview(tags) else b""

    def decode(self, shrink: int = 1) -> Image:
        return self.half_size if shrink >= 2 else self._develop(half_size=False)

    @lazy
    def half_size(self) -> Image:
        return self._develop(half_size=True)

    def embedded_preview(self) -> Image | None:
        """The largest, as small float RGBA in the working space. None if none can be decoded."""
        # rawpy does not implement previews in JPEG XL or H.265.
        with suppress(PhotoError, NotImplementedError), self._opened() as raw:
            found, profile = raw.extract_thumb().data, b""
            if isinstance(found, bytes):
                jpeg = Jpeg(found)
                found = jpeg.decode(max(1, min(jpeg.shape) // _PREVIEW_SIDE))
                profile = jpeg.profile_for(found)
            if min(found.shape[:2]) >= _MIN_PREVIEW_SIDE:
                space = color_space(profile or self._preview_profile)
                return space.into_working().render(shrink(found))
        return None

    def _develop(self, *, half_size: bool) -> Image:
        # OpenMP's threads end with the one that started them. A forked child would wait for them.
        with self._opened() as raw, ThreadPoolExecutor(1) as thread:
            developed = thread.submit(
                raw.postprocess,
                use_camera_wb=True,
                no_auto_bright=True,
                adjust_maximum_thr=0,  # a kind of automatic brightening too
                gamma=_SRGB_CURVE,
                output_bps=16,
                half_size=half_size,
            )
            pixels: Image = developed.result()
        return pixels

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        rawpy = import_extra("rawpy", "raw", "read camera RAW")
        damage = as_photo_error(_DAMAGED, rawpy.LibRawError, OSError)
        with damage, rawpy.imread(io.BytesIO(self.data)) as raw:
            yield raw


def _has_adobe_rgb_preview(tags: Directory) -> bool:
    """A converter makes a preview of its own, whatever the camera was set to."""
    if _PREVIEW_COLOR_SPACE in tags.entries:
        return tags.integer(_PREVIEW_COLOR_SPACE) == _ADOBE_RGB
    return names_adobe_rgb(tags)


def camera_tags(data: bytes) -> Directory:
    """Most RAW formats are TIFF. CR3 has a box per directory; RAF and RW2 use a preview's."""
    view = memoryview(data)

    def after(marker: bytes) -> Directory:
        at = data.find(marker, 0, _HEADER_SIZE)
        return read_exif(view[at + len(marker) :] if at >= 0 else b"")

    if data.startswith(_PANASONIC):  # its own EXIF lacks the ISO and exposure mode
        own, preview = read_exif(view), after(EXIF_PREFIX)
        if not preview.entries:
            return own
        if preview.order == own.order:
            preview.entries = own.entries | preview.entries
            preview.children = own.children | preview.children
        return preview
    if data[4:12] != b"ftypcrx ":
        return read_exif(view) if data[:2] in (b"II", b"MM") else after(EXIF_PREFIX)
    children: dict[int, Directory] = {Tag.EXIF: after(b"CMT2"), Tag.GPS: after(b"CMT4")}
    return replace(after(b"CMT1"), children={k: v for k, v in children.items() if v.entries})
