"""Which format a file is in, by its first bytes or by its suffix."""

import re
from pathlib import Path


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


JPEG_SUFFIXES = _suffixes("jpg jpeg jpe jfif jif jfi pjpeg pjpg pjp jps mpo insp")
RAW_SUFFIXES = _suffixes(
    "3fr arq arw cr2 cr3 crw dcr dng erf fff gpr iiq k25 kdc mdc mef mos mrw nef nrw"
    " orf ori pef raf raw rw2 rwl sr2 srf srw x3f"
)
# Formats that cannot be read, so that a picture is never passed over without a word.
_UNREAD_SUFFIXES = {
    "BMP": _suffixes("bmp dib"),
    "Cineon": _suffixes("cin"),
    "DDS": _suffixes("dds"),
    "DPX": _suffixes("dpx"),
    "FITS": _suffixes("fits fts"),
    "GIF": _suffixes("gif"),
    "GIMP": _suffixes("xcf"),
    "JPEG 2000": _suffixes("jp2 j2k j2c jpf jpx"),
    "JPEG XL": _suffixes("jxl"),
    "JPEG XR": _suffixes("jxr wdp hdp"),
    "OpenEXR": _suffixes("exr"),
    "PCX": _suffixes("pcx"),
    "Photoshop": _suffixes("psd psb"),
    "PNM": _suffixes("pnm pbm pgm ppm pam pfm"),
    "QOI": _suffixes("qoi"),
    "Radiance HDR": _suffixes("hdr"),
    "SGI": _suffixes("sgi"),
    "TGA": _suffixes("tga targa"),
}
PHOTO_SUFFIXES = JPEG_SUFFIXES.union(
    RAW_SUFFIXES,
    _suffixes("png apng tif tiff btf tf8 webp avif heic heif hif"),
    *_UNREAD_SUFFIXES.values(),
)

_HEAD_SIZE = 256
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "WebP": rb"RIFF....WEBP",
    "RAW": rb"IIR[OS]|MMOR|IIU\0|FUJIFILMCCD-RAW|....ftypcrx |II....HEAPCCDR|\0MRM|FOVb",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "Cineon": rb"\x80\x2a\x5f\xd7|\xd7\x5f\x2a\x80",
    "DDS": rb"DDS \x7c\0\0\0",
    "DPX": rb"SDPX|XPDS",
    "FITS": rb"SIMPLE  = ",
    "GIF": rb"GIF8[79]a",
    "GIMP": rb"gimp xcf ",
    "JPEG 2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "JPEG XL": rb"\0\0\0\x0cJXL ",
    "JPEG XR": rb"II\xbc\x01",
    "OpenEXR": rb"v/1\x01",
    "Photoshop": rb"8BPS\0[\x01\x02]",
    "PNM": rb"P[1-6fF]\s+(?:#[^\n]*\n\s*)*\d+\s+\d+\s|P7\n(?:WIDTH|#)",
    "QOI": rb"qoif\0",
    "Radiance HDR": rb"#\?(?:RADIANCE|RGBE)",
}


def format_by_content(data: bytes) -> str | None:
    head = data[:_HEAD_SIZE]
    for name, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return name
    brands = head[8 : int.from_bytes(head[:4])] if head[4:8] == b"ftyp" else b""
    if b"avis" in brands or b"msf1" in brands:
        return "animation"
    if b"avif" in brands:
        return "AVIF"
    return "HEIC" if b"hei" in brands or b"mif1" in brands else None


def unread_format_by_suffix(suffix: str) -> str | None:
    """Some formats, such as TGA, have no signature."""
    return next((name for name, own in _UNREAD_SUFFIXES.items() if suffix.lower() in own), None)


def looks_like_photo(path: Path) -> bool:
    """Whether a regular file begins as a picture does. False if it cannot be read."""
    try:
        if not path.is_file():  # opening a pipe would wait
            return False
        with path.open("rb") as file:
            return format_by_content(file.read(_HEAD_SIZE)) is not None
    except OSError:
        return False
