"""Pixels and metadata as a new JPEG, TIFF or PNG file, and what that format cannot hold."""

import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from samelight._types import Bytes, Image
from samelight.errors import PhotoError
from samelight.photos import vips
from samelight.photos.formats.encoding import Encoding
from samelight.photos.formats.jpeg_encoding import encode_jpeg
from samelight.photos.formats.tiff_encoding import encode_tiff
from samelight.photos.metadata import jpeg_segments as jpeg
from samelight.photos.metadata import photoshop
from samelight.photos.metadata.chunks import Chunk, join_png, split_png, xmp_chunk
from samelight.photos.metadata.extended_xmp import xmp_segments
from samelight.photos.metadata.raw_profiles import raw_profile
from samelight.photos.metadata.tiff_tags import BYTE, UNDEFINED, Directory, Entry, Tag, write_tiff

_JPEG_QUALITY = 95  # no loss shows, and above it files grow fast
FULL_CHROMA_QUALITY = 90  # below it a small file is the aim, so colour has half the resolution
_MAX_JPEG_SIDE = 65500
_MAX_EXIF = jpeg.MAX_PAYLOAD - len(jpeg.EXIF_PREFIX)
_ICC_PREFIX = b"ICC_PROFILE\0"
_INCHES_PER_METRE = 39.3701


@dataclass(frozen=True, kw_only=True)
class Metadata:
    """What a file says besides its pixels, in no format's own terms."""

    exif: Directory = field(default_factory=Directory)
    xmp: bytes = b""
    profile: bytes = b""
    resources: bytes = b""  # Photoshop's


def encode(pixels: Image, metadata: Metadata, encoding: Encoding) -> tuple[bytes, list[str]]:
    """The file, and the parts that it lacks. `pixels` are (H, W, 1 to 4), of uint8 or uint16."""
    lost: list[str] = []
    if encoding.format == "jpeg":
        return _jpeg(pixels, metadata, encoding.quality or _JPEG_QUALITY, lost), lost
    if encoding.format == "png":
        return _png(pixels, metadata, lost), lost
    return _tiff(pixels, metadata), lost


def notes_on(lost: Iterable[str]) -> list[str]:
    return [f"the copy lacks the original's {part}" for part in lost]


def _tiff(pixels: Image, metadata: Metadata) -> bytes:
    tags = replace(metadata.exif, entries=dict(metadata.exif.entries))
    if metadata.resources:
        tags.entries[Tag.PHOTOSHOP] = Entry(BYTE, metadata.resources)
    if iptc := photoshop.iptc_in(metadata.resources):
        tags.entries[Tag.IPTC] = Entry(UNDEFINED, iptc)
    return encode_tiff(pixels, tags, "deflate", xmp=metadata.xmp, profile=metadata.profile)


def _png(pixels: Image, metadata: Metadata, lost: list[str]) -> bytes:
    chunks = []
    if metadata.profile:
        chunks.append(Chunk(b"iCCP", b"ICC profile\0\0" + zlib.compress(metadata.profile)))
    if dpi := metadata.exif.dpi():
        dots = round(dpi * _INCHES_PER_METRE)
        chunks.append(Chunk(b"pHYs", struct.pack(">IIB", dots, dots, 1)))
    if block := _exif_block(metadata.exif, lost):
        chunks.append(Chunk(b"eXIf", block))
    if metadata.xmp:
        chunks.append(xmp_chunk(metadata.xmp))
    if metadata.resources:
        chunks.append(raw_profile(b"iptc", metadata.resources))
    header, *rest = png_chunks(pixels)
    return join_png([header, *chunks, *rest])


def png_chunks(pixels: Image) -> list[Chunk]:
    """The header, the pixels and the end."""
    encoded = vips.save("pngsave", vips.from_array(pixels), compression=3, filter="paeth")
    return [chunk for chunk in split_png(encoded) if chunk.name in (b"IHDR", b"IDAT", b"IEND")]


def _jpeg(pixels: Image, metadata: Metadata, quality: int, lost: list[str]) -> bytes:
    if max(pixels.shape) > _MAX_JPEG_SIDE:
        raise PhotoError(f"a JPEG holds {_MAX_JPEG_SIDE:,} pixels a side; choose TIFF or PNG")
    flat = _opaque_bytes(pixels, lost)
    encoded = encode_jpeg(flat, quality, full_chroma=quality >= FULL_CHROMA_QUALITY)
    block = _exif_block(metadata.exif, lost)
    segments = [jpeg.Segment(jpeg.APP1, jpeg.EXIF_PREFIX + block) if block else jpeg.JFIF]
    segments += xmp_segments(metadata.xmp)
    pieces = jpeg.in_pieces(metadata.profile, len(_ICC_PREFIX) + 2)
    if len(pieces) > 255:
        raise PhotoError("its colour profile is too large for a JPEG; choose TIFF or PNG")
    segments += [
        jpeg.Segment(jpeg.APP2, _ICC_PREFIX + bytes([number, len(pieces)]) + piece)
        for number, piece in enumerate(pieces, 1)
    ]
    segments += [
        jpeg.Segment(jpeg.APP13, photoshop.JPEG_PREFIX + piece)
        for piece in jpeg.in_pieces(metadata.resources, len(photoshop.JPEG_PREFIX))
    ]
    return jpeg.join_jpeg(segments, jpeg.split_jpeg(encoded, is_plain=True))


def _opaque_bytes(pixels: Image, lost: list[str]) -> Bytes:
    white = int(np.iinfo(pixels.dtype).max)
    has_alpha, is_deep = pixels.shape[2] % 2 == 0, white > 255
    if not has_alpha and not is_deep:
        return pixels
    image = vips.from_array(pixels)
    if has_alpha:
        image = image.flatten(background=white, max_alpha=white)
        if pixels[..., -1].min() < white:
            lost.append("transparency, which became white")
    if is_deep:
        image = image.linear(255 / white, 0.5, uchar=True)
        lost.append("depth of more than 8 bits")
    return vips.to_array(image, "the corrected picture could not be encoded")


def _exif_block(exif: Directory, lost: list[str]) -> bytes:
    """Within a JPEG's limit, which PNG's readers share. The largest values give way first."""
    if not exif.entries and not exif.children:
        return b""
    camera = replace(exif.child(Tag.EXIF), entries=dict(exif.child(Tag.EXIF).entries))
    children = exif.children | ({Tag.EXIF: camera} if Tag.EXIF in exif.children else {})
    exif = Directory(exif.order, dict(exif.entries), children)
    # A MakerNote cannot be moved, and in a TIFF or RAW file it may lie far in.
    if Tag.MAKER_NOTE in camera.entries and len(write_tiff(exif)) > _MAX_EXIF:
        del camera.entries[Tag.MAKER_NOTE]
        lost.append("MakerNote")
    values = [(each, tag) for each in (exif, camera) for tag in each.entries]
    values.sort(key=lambda value: len(value[0].entries[value[1]].value))
    while len(block := write_tiff(exif)) > _MAX_EXIF:
        if not values or len(values) > _MAX_EXIF // 12:  # a tag itself takes 12 bytes
            raise PhotoError("its EXIF is too large for this format; choose TIFF")
        directory, tag = values.pop()
        del directory.entries[tag]
        lost.append(f"EXIF tag {tag}")
    return block
