"""The file formats, and which of them a file is in."""

from samelight.errors import PhotoError
from samelight.photos.formats.avif import Avif
from samelight.photos.formats.heic import Heic
from samelight.photos.formats.jpeg import Jpeg
from samelight.photos.formats.png import Png
from samelight.photos.formats.raw import Raw
from samelight.photos.formats.source import Source
from samelight.photos.formats.tiff import Tiff
from samelight.photos.formats.webp import Webp
from samelight.photos.metadata.chunks import PNG_SIGNATURE


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


JPEG_SUFFIXES = _suffixes("jpg jpeg jpe jfif mpo")
RAW_SUFFIXES = _suffixes(
    "3fr arw cr2 cr3 crw dcr dng erf fff iiq kdc mef mos mrw nef nrw"
    " orf pef raf raw rw2 rwl sr2 srf srw x3f"
)
# With some that cannot be read, so that a picture is never left out without a word.
PHOTO_SUFFIXES = (
    JPEG_SUFFIXES
    | RAW_SUFFIXES
    | _suffixes("png tif tiff webp avif heic heif hif")
    | _suffixes("bmp exr gif hdr jp2 jxl pgm ppm psb psd")
)


def open_source(data: bytes, suffix: str) -> Source:
    """Goes by content, but for RAW, which would open as the TIFF of its preview."""
    if not data:
        raise PhotoError("the file is empty")
    if data.startswith(b"\xff\xd8\xff"):
        return Jpeg(data)
    if suffix.lower() in RAW_SUFFIXES:
        return Raw(data)
    if data.startswith(PNG_SIGNATURE):
        return Png(data)
    if data[:4] in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"):
        return Tiff(data)
    if data[:4] == b"RIFF" and data[8:12] == b"WEBP":
        return Webp(data)
    brands = data[8 : min(int.from_bytes(data[:4]), 256)] if data[4:8] == b"ftyp" else b""
    if b"avis" in brands or b"msf1" in brands or data.startswith(b"GIF8"):
        raise PhotoError("it is an animation or a GIF")
    if b"avif" in brands:
        return Avif(data)
    if b"hei" in brands or b"mif1" in brands:
        return Heic(data)
    raise PhotoError("it is not a JPEG, PNG, TIFF, WebP, AVIF, HEIC or camera RAW file")
