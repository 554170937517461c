"""Which format a file is in, by its first bytes or by its suffix."""

import re
from pathlib import Path
from typing import NamedTuple


class _Format(NamedTuple):
    extensions: str  # parted by spaces
    signature: bytes | None = None  # a pattern for the first bytes, if one tells the format

    @property
    def suffixes(self) -> frozenset[str]:
        return frozenset(f".{name}" for name in self.extensions.split())


_READ = {
    "JPEG": _Format("jpg jpeg jpe jfif jif jfi pjpeg pjpg pjp jps mpo insp", rb"\xff\xd8\xff"),
    "PNG": _Format("png apng", rb"\x89PNG\r\n\x1a\n"),
    "TIFF": _Format("tif tiff btf tf8", rb"II[*+]\0|MM\0[*+]"),
    "WebP": _Format("webp", rb"RIFF....WEBP"),
    "AVIF": _Format("avif"),  # this and HEIC are told by their brands
    "HEIC": _Format("heic heif hif"),
    "RAW": _Format(
        "3fr arq arw cr2 cr3 crw dcr dng erf fff gpr iiq k25 kdc mdc mef mos mrw nef nrw"
        " orf ori pef raf raw rw2 rwl sr2 srf srw x3f",
        rb"IIR[OS]|MMOR|IIU\0|FUJIFILMCCD-RAW|....ftypcrx |II....HEAPCCDR|\0MRM|FOVb",
    ),
}
# Formats that cannot be read, so that a picture is never passed over without a word.
_UNREAD = {
    "BMP": _Format("bmp dib", rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0"),
    "Cineon": _Format("cin", rb"\x80\x2a\x5f\xd7|\xd7\x5f\x2a\x80"),
    "DDS": _Format("dds", rb"DDS \x7c\0\0\0"),
    "DPX": _Format("dpx", rb"SDPX|XPDS"),
    "FITS": _Format("fits fts", rb"SIMPLE  = "),
    "GIF": _Format("gif", rb"GIF8[79]a"),
    "GIMP": _Format("xcf", rb"gimp xcf "),
    "JPEG 2000": _Format("jp2 j2k j2c jpf jpx", rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51"),
    "JPEG XL": _Format("jxl", rb"\0\0\0\x0cJXL "),
    "JPEG XR": _Format("jxr wdp hdp", rb"II\xbc\x01"),
    "OpenEXR": _Format("exr", rb"v/1\x01"),
    "PCX": _Format("pcx"),
    "Photoshop": _Format("psd psb", rb"8BPS\0[\x01\x02]"),
    "PNM": _Format(
        "pnm pbm pgm ppm pam pfm", rb"P[1-6fF]\s+(?:#[^\n]*\n\s*)*\d+\s+\d+\s|P7\n(?:WIDTH|#)"
    ),
    "QOI": _Format("qoi", rb"qoif\0"),
    "Radiance HDR": _Format("hdr", rb"#\?(?:RADIANCE|RGBE)"),
    "SGI": _Format("sgi"),
    "TGA": _Format("tga targa"),
}
_FORMATS = _READ | _UNREAD
JPEG_SUFFIXES, RAW_SUFFIXES = _READ["JPEG"].suffixes, _READ["RAW"].suffixes
PHOTO_SUFFIXES = frozenset(suffix for each in _FORMATS.values() for suffix in each.suffixes)
_HEAD_SIZE = 256


def format_by_content(data: bytes) -> str | None:
    head = data[:_HEAD_SIZE]
    for name, (_, signature) in _FORMATS.items():
        if signature and re.match(signature, head, re.DOTALL):
            return name
    brands = head[8 : int.from_bytes(head[:4])] if head[4:8] == b"ftyp" else b""
    if b"avis" in brands or b"msf1" in brands:
        return "animation"
    if b"avif" in brands:
        return "AVIF"
    return "HEIC" if b"hei" in brands or b"mif1" in brands else None


def unread_format_by_suffix(suffix: str) -> str | None:
    """Some formats, such as TGA, have no signature."""
    return next((name for name, each in _UNREAD.items() if suffix.lower() in each.suffixes), None)


def looks_like_photo(path: Path) -> bool:
    """Whether a regular file begins as a picture does. False if it cannot be read."""
    try:
        if not path.is_file():  # opening a pipe would wait
            return False
        with path.open("rb") as file:
            return format_by_content(file.read(_HEAD_SIZE)) is not None
    except OSError:
        return False
