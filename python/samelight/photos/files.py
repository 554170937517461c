"""Photos that are files: reading one for matching, and rendering it corrected."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from samelight import _core
from samelight._types import Bytes, Flags, Image
from samelight.color.correction import Correction
from samelight.color.frames import as_stored, upright
from samelight.errors import PhotoError, as_photo_error, os_errors_as
from samelight.photos.camera_look import camera_look_of
from samelight.photos.capture import read_capture
from samelight.photos.color_space import ColorSpace, color_space
from samelight.photos.formats import open_source
from samelight.photos.formats.copies import encoding_for, sidecar_for_copy, write_copy
from samelight.photos.formats.encoding import Encoding
from samelight.photos.formats.raw import Raw
from samelight.photos.formats.source import Source
from samelight.photos.measurements import is_named_as_data, looks_like_data
from samelight.photos.metadata.people import people_in
from samelight.photos.photo import MAX_MEGAPIXELS, Preview
from samelight.photos.thumbnail import (
    Thumbnail,
    resize,
    resize_to_bytes,
    shape_within,
    shrink,
    to_bytes,
)

_OVERSAMPLING = 2  # pixels that are read, each way, for one of a thumbnail or a quick preview
# A JPEG decodes fastest at an eighth of its size. That is worth having only 1.5 pixels for each.
_RATIO_FOR_AN_EIGHTH = 12
# Nodes a side of the table for a profile that needs one, with 8-bit samples and with finer ones,
# which show more of its error.
_COARSE_TABLE, _FINE_TABLE = 33, 65
_NO_MEMORY = "there is not enough memory for it; try fewer --jobs"
_GONE = "the file is not there (moved, deleted, or on a drive that was removed?)"


@dataclass(frozen=True)
class FilePhoto:
    name: str
    path: Path
    mask: Path | None = None
    max_megapixels: float = MAX_MEGAPIXELS
    sidecars: tuple[Path, ...] = ()
    # A RAW file is shown and corrected in this look or, by default, in that of its own preview.
    camera_look: Correction | None = None

    @property
    def suffix(self) -> str:
        return self.path.suffix

    def read(self, content_hash: str | None = None) -> bytes:
        """The file's bytes, which must still have the hash, if one is given."""
        gone = as_photo_error(_GONE, FileNotFoundError, NotADirectoryError)
        with os_errors_as("it cannot be read", PhotoError), gone:
            data = self.path.read_bytes()
        if content_hash and hash_of(data) != content_hash:
            raise PhotoError("the file changed after it was matched; run this again")
        return data

    def open(self, content_hash: str | None = None) -> Source:
        source = open_source(self.read(content_hash), self.path.suffix)
        megapixels = source.shape[0] * source.shape[1] / 1e6
        if megapixels > self.max_megapixels:
            raise PhotoError(
                f"its {megapixels:.4g} megapixels are over the limit of {self.max_megapixels:g}"
                " (--max-megapixels raises it)"
            )
        return source

    def inputs(self, content_hash: str | None = None) -> tuple[object, ...]:
        """Everything that the thumbnail depends on."""
        mask = self.mask and hash_of(FilePhoto(self.name, self.mask).read())
        rules = self.path.suffix.lower(), is_named_as_data(self.name), float(self.max_megapixels)
        return content_hash or hash_of(self.read()), mask, *rules

    def people_in_sidecars(self) -> frozenset[str]:
        names: frozenset[str] = frozenset()
        for sidecar in self.sidecars:
            with suppress(OSError):
                names |= people_in(sidecar.read_bytes())
        return names

    def thumbnail(self) -> Thumbnail:
        with as_photo_error(_NO_MEMORY, MemoryError):
            source = self.open()
            height, width = source.shape
            ratio = width // _core.working_size(width, height)[0]
            spare = max(ratio // _OVERSAMPLING, 8 * (ratio >= _RATIO_FOR_AN_EIGHTH))
            look = self._look_of(source)
            factor = 1 if self.mask else max(1, min(spare, height))
            pixels, valid = replace(self, camera_look=look).decode(source, factor)
            if (usable := self._read_mask(source)) is not None:
                valid = usable if valid is None else usable & valid
            small = shrink(pixels, valid)
        small = space_of(source, pixels).into_working().render(small, in_place=True)
        return Thumbnail(
            to_bytes(upright(small, source.orientation)),
            shape=(width, height) if source.orientation > 4 else (height, width),
            content_hash=hash_of(source.data),
            new_format=source.new_format,
            camera_look=look.to_json() if isinstance(source, Raw) else None,
            capture=read_capture(source.exif),
            people=tuple(sorted(people_in(source.xmp) | people_in(source.extended_xmp))),
        )

    def preview(self, long_side: int) -> Image:
        """Upright float RGBA in the working space, at most `long_side` pixels long."""
        source = self.open()
        pixels, valid = self.decode(source, source.shrink_for(long_side))
        return upright(_shown(source, pixels, valid, long_side), source.orientation)

    def render(
        self,
        correction: Correction,
        content_hash: str | None = None,
        encoding: Encoding | None = None,
        on_decoded: Callable[[Preview], None] | None = None,
    ) -> tuple[bytes, list[str]]:
        """The corrected file, and what its owner should know about it."""
        if not correction.stages and not encoding:
            return self.read(content_hash), []
        source = self.open(content_hash)
        if not correction.stages and encoding == Encoding(source.format):
            return source.data, []
        look = self._look_of(source)
        fixed_point = (
            encoding_for(source, encoding).format == "jpeg" and not correction.needs_floats
        )
        correction = look.then(correction)

        def preview(pixels: Image, orientation: int, long_side: int) -> Bytes:
            # Whole rows are skipped for nothing, where skipping columns would cost a copy.
            step = max(1, round(max(source.shape) / (_OVERSAMPLING * long_side)))
            rows = look.render(pixels[::step, ::step]) if look.stages else pixels[::step]
            space = space_of(source, pixels)
            if not space.is_even:  # its darks would show bands if they were rounded first
                return upright(to_bytes(_shown(source, rows, None, long_side)), orientation)
            small = resize_to_bytes(rows, shape_within(source.shape, long_side))
            return space.into_working().render(upright(small[..., :3], orientation))

        def correct(pixels: Image, orientation: int) -> Image:
            if on_decoded and pixels.shape == (*source.shape, 3):
                on_decoded(partial(preview, pixels, orientation))
            if not correction.stages:
                return pixels
            for_file = space_of(source, pixels).around(
                correction, _COARSE_TABLE if pixels.itemsize == 1 else _FINE_TABLE
            )
            return for_file.as_stored(orientation).render(
                pixels, in_place=True, fixed_point=fixed_point
            )

        with as_photo_error(_NO_MEMORY, MemoryError):
            return write_copy(source, correct, encoding)

    def sidecar_for_copy(self, packet: bytes, encoding: Encoding | None = None) -> bytes:
        """This photo's XMP sidecar, made true of the file that `render` gives."""
        return sidecar_for_copy(self.open(), packet, encoding)

    def decode(self, source: Source, shrink: int) -> tuple[Image, Flags | None]:
        """The pixels as stored, a RAW's in its look, and which of them hold data if not all do."""
        pixels = source.decode(shrink)
        if (look := self._look_of(source)).stages:
            pixels = look.render(pixels)
        valid = source.valid(pixels)
        is_plain_16_bit = pixels.shape[2] == 1 and pixels.itemsize == 2 and not source.profile
        if is_plain_16_bit and (is_named_as_data(self.name) or looks_like_data(pixels, valid)):
            raise PhotoError(
                "it looks like depth or thermal data; if it is a photo, give it a grey profile"
            )
        return pixels if source.has_true_alpha or pixels.shape[2] % 2 else pixels[..., :-1], valid

    def _look_of(self, source: Source) -> Correction:
        if not isinstance(source, Raw):
            return Correction()
        return camera_look_of(source) if self.camera_look is None else self.camera_look

    def _read_mask(self, source: Source) -> Flags | None:
        if self.mask is None:
            return None
        try:
            values = FilePhoto(self.mask.name, self.mask, None, self.max_megapixels).open().decode()
        except PhotoError as error:
            raise PhotoError(f"its mask {self.mask.name} is unusable: {error}") from error
        usable = values[..., : 3 if values.shape[2] > 2 else 1].max(axis=2) > 0
        # COLMAP's masks lie on the stored pixels. One of the upright shape was drawn upright.
        if usable.shape != source.shape and source.orientation > 4:
            usable = as_stored(usable, source.orientation)
        if usable.shape != source.shape:
            raise PhotoError(f"its mask {self.mask.name} has another size than the photo")
        return np.asarray(usable)


def _shown(source: Source, pixels: Image, valid: Flags | None, long_side: int) -> Image:
    small = resize(pixels, shape_within(source.shape, long_side), valid)
    return space_of(source, pixels).into_working().render(small)


def hash_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def hash_at(path: Path) -> str | None:
    """None for anything but a regular file that can be read."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def has_hash(path: Path, content_hash: str | None) -> bool:
    return content_hash is not None and hash_at(path) == content_hash


def space_of(source: Source, pixels: Image) -> ColorSpace:
    return color_space(source.profile_for(pixels))
