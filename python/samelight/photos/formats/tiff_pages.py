"""Which page of a TIFF file is the photo, which is its mask, and whether it can be corrected."""

from samelight.errors import PhotoError
from samelight.photos.metadata.tiff_tags import Directory, Tag

_REDUCED, MASK = 1, 4  # flags of the subfile type
_THUMBNAIL_SIDE = 256  # up to this, a preview may be padded to another shape
_NOT_RGB = {5: "CMYK", 8: "Lab", 9: "Lab", 10: "Lab", 32844: "HDR", 32845: "HDR"}
_NOT_RGB |= {32803: "sensor data", 34892: "sensor data"}
# None, the fax codes, LZW, both kinds of JPEG, Deflate, PackBits and WebP.
_READABLE_COMPRESSIONS = {1, 2, 3, 4, 5, 6, 7, 8, 32946, 32773, 50001}
_OTHER_COMPRESSIONS = {34887: "LERC", 34925: "LZMA", 34926: "ZSTD", 50000: "ZSTD", 34933: "PNG"}
_OTHER_COMPRESSIONS |= dict.fromkeys((33003, 33004, 33005, 34712), "JPEG 2000")
_OTHER_COMPRESSIONS |= dict.fromkeys((50002, 52546), "JPEG XL")


def photo_page(pages: list[Directory]) -> int:
    """The largest. Any others must be its previews or masks."""
    index = max(range(len(pages)), key=lambda at: (not _flags(pages[at]), _size(pages[at])))
    photo = pages[index]
    if Tag.DNG_VERSION in pages[0].entries or _flags(photo) & _REDUCED:
        raise PhotoError("it begins with a preview, as camera RAW does; give it its RAW suffix")
    _refuse_unsuitable(photo)
    if not all(page is photo or _flags(page) or _is_preview(page, photo) for page in pages):
        raise PhotoError("it has several pages; save each as a file")
    return index


def mask_page(pages: list[Directory], photo: Directory) -> int | None:
    masks = (at for at, page in enumerate(pages) if _flags(page) == MASK)
    return next((at for at in masks if _size(pages[at]) == _size(photo)), None)


def _flags(page: Directory) -> int:
    return page.integer(Tag.SUBFILE_TYPE) & (_REDUCED | MASK)


def _size(page: Directory) -> tuple[int, int]:
    return page.integer(Tag.WIDTH), page.integer(Tag.HEIGHT)


def _is_preview(page: Directory, photo: Directory) -> bool:
    """Scanners and cameras often leave theirs untagged."""
    (width, height), (full_width, full_height) = _size(page), _size(photo)
    is_small = 2 * width <= full_width + 1 and 2 * height <= full_height + 1
    # To within the rounding of each side.
    has_same_shape = abs(width * full_height - height * full_width) <= full_width + full_height
    return is_small and (has_same_shape or max(width, height) <= _THUMBNAIL_SIDE)


def _refuse_unsuitable(page: Directory) -> None:
    if kind := _NOT_RGB.get(page.integer(Tag.PHOTOMETRIC)):
        raise PhotoError(f"it is {kind}; convert it to RGB")
    bits = page.integer(Tag.BITS_PER_SAMPLE, 1)
    if page.number(Tag.SAMPLE_FORMAT, 1) != 1 or bits > 16:
        raise PhotoError("it holds floating-point, signed or 32-bit data; save it with 16 bits")
    if bits not in (1, 2, 4, 8, 16):
        raise PhotoError(f"it has {bits} bits a sample; save it with 8 or 16")
    if (code := page.integer(Tag.COMPRESSION, 1)) not in _READABLE_COMPRESSIONS:
        name = _OTHER_COMPRESSIONS.get(code, f"number {code}")
        raise PhotoError(f"its compression ({name}) cannot be read; save it with Deflate or LZW")
    if Tag.PHOTOSHOP_LAYERS in page.entries:
        raise PhotoError("it has layers; save a flattened copy")
