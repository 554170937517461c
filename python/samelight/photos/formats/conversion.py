"""A photo in another format than its own, with all that the new one can hold."""

import struct
from dataclasses import replace

import numpy as np

from samelight.color.frames import upright
from samelight.photos import icc
from samelight.photos.color_space import color_space
from samelight.photos.formats.encoding import Encoding
from samelight.photos.formats.new_file import Metadata, encode
from samelight.photos.formats.source import Render, Source
from samelight.photos.formats.tiff_encoding import OLD_LAYOUT
from samelight.photos.metadata import orientation, xmp_copy
from samelight.photos.metadata.extended_xmp import merged
from samelight.photos.metadata.tiff_tags import RATIONAL, SHORT, Directory, Entry, Tag

_GEOTIFF = {33550, 33922, 34264, 34735, 34736, 34737, 50844, Tag.GDAL_METADATA}
# Tags that describe the old encoding, or hold what has a place of its own in `Metadata`.
_NOT_CARRIED = {*OLD_LAYOUT, Tag.SUBFILE_TYPE, Tag.GDAL_NODATA, *_GEOTIFF}
_NOT_CARRIED |= {Tag.XMP, Tag.ICC, Tag.IPTC, Tag.PHOTOSHOP}
_INCH = 2


def convert(source: Source, render: Render, encoding: Encoding) -> tuple[bytes, list[str]]:
    """The new file, and the parts of the old one that it lacks."""
    pixels, lost = source.decode(), [*source.lost, *source.tied_to_format]
    valid = source.valid(pixels)
    if pixels.shape[2] % 2 == 0 and not source.has_true_alpha:
        pixels = np.ascontiguousarray(pixels[..., :-1])
        lost.append("extra channel")
    pixels, profile = render(pixels, source.orientation), source.profile_for(pixels)
    if encoding.format == "jpeg" and pixels.itemsize > 1 and not color_space(profile).is_even:
        pixels, profile = color_space(profile).into_working().render(pixels), b""
        lost.append("linear profile, which 8 bits are too few for, and is in sRGB")
    if valid is not None:  # no-data becomes transparency
        if pixels.shape[2] % 2:
            pixels = np.dstack([pixels, np.full_like(pixels[..., 0], np.iinfo(pixels.dtype).max)])
        pixels[..., -1] *= valid
    if _GEOTIFF & source.exif.entries.keys():
        lost.append("georeferencing")
    turn = _further_turn(source, encoding)
    packet = merged(source.xmp, source.extended_xmp)
    metadata = Metadata(
        exif=_exif_of(source, turn),
        xmp=converted_xmp(source, packet, encoding),
        profile=icc.completed(profile) or b"",
        resources=source.resources,
    )
    data, unheld = encode(upright(pixels, turn), metadata, encoding)
    return data, lost + unheld


def whole_turn(source: Source, encoding: Encoding) -> int:
    """The orientation that takes the old file's stored pixels to the new one's."""
    return orientation.then(source.turn, _further_turn(source, encoding))


def converted_xmp(
    source: Source, packet: bytes, encoding: Encoding, *, is_sidecar: bool = False
) -> bytes:
    """A packet about the old file, made true of the new one."""
    packet, turn = xmp_copy.without_attachments(packet), _further_turn(source, encoding)
    if turn == 1 and not source.decodes_upright:
        return packet
    shape = source.shape[::-1] if turn > 4 else source.shape
    return xmp_copy.turned(packet, whole_turn(source, encoding), shape, may_turn_further=is_sidecar)


def _further_turn(source: Source, encoding: Encoding) -> int:
    """Many viewers ignore a PNG's orientation, so its pixels are turned upright."""
    return source.orientation if encoding.format == "png" else 1


def _exif_of(source: Source, turn: int) -> Directory:
    old = source.exif
    entries = {tag: entry for tag, entry in old.entries.items() if tag not in _NOT_CARRIED}
    exif = Directory(old.order, entries, dict(old.children))
    if Tag.ORIENTATION in entries:
        exif.set(Tag.ORIENTATION, SHORT, [source.orientation if turn == 1 else 1])
    if source.dpi and not exif.dpi():
        dots = Entry(RATIONAL, struct.pack(f"{exif.order}II", source.dpi, 1))
        entries |= {Tag.X_RESOLUTION: dots, Tag.Y_RESOLUTION: dots}
        exif.set(Tag.RESOLUTION_UNIT, SHORT, [_INCH])
    camera = old.child(Tag.EXIF)
    width, height = (camera.entries.get(tag) for tag in (Tag.PIXELS_ACROSS, Tag.PIXELS_DOWN))
    if turn > 4 and width and height:
        swapped: dict[int, Entry] = {Tag.PIXELS_ACROSS: height, Tag.PIXELS_DOWN: width}
        exif.children[Tag.EXIF] = replace(camera, entries=camera.entries | swapped)
    return exif
