"""What every file format offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from samelight._lazy import lazy
from samelight._types import Flags, Image
from samelight.errors import PhotoError
from samelight.photos import icc, vips
from samelight.photos.metadata import photoshop, xmp_copy
from samelight.photos.metadata.tiff_tags import Directory, Tag

# Turns a whole image's decoded pixels, with their EXIF orientation, into corrected ones. It may
# overwrite them.
Render = Callable[[Image, int], Image]

C2PA_BOX = b"jumdc2pa"
_INTEROP_INDEX = 1
LOSSY_QUALITY = 92  # a second generation at less shows more than the first did
_UNSTATED_DPI = 72  # the most that libvips gives a file that states none


def names_adobe_rgb(exif: Directory) -> bool:
    """Cameras set to Adobe RGB embed no profile, and say so only in this tag."""
    return exif.child(Tag.EXIF).child(Tag.INTEROP).text(_INTEROP_INDEX) == "R03"


class Source(ABC):
    """A file with its header read. One that cannot be corrected rightly raises `PhotoError`."""

    # Whether decoding turns the pixels upright, as against leaving them as they are stored.
    decodes_upright: ClassVar[bool] = False
    format: ClassVar[str]

    data: bytes
    shape: tuple[int, int]  # of the decoded pixels
    exif: Directory
    xmp: bytes
    extended_xmp: bytes = b""  # a second packet, for what did not fit in JPEG's first
    profile: bytes  # empty if the file neither holds nor names one
    new_format: str | None = None  # set if it cannot be written in its own
    has_true_alpha: bool = True  # a TIFF's fourth channel may mean something else
    turn: int = 1  # the orientation that decoding gives to the stored pixels
    keeps_gain_map: bool = False  # in a format that is not copied around its pixels
    lost: tuple[str, ...] = ()  # what the file holds and a corrected copy cannot

    @abstractmethod
    def decode(self, shrink: int = 1) -> Image:
        """(H, W, 1 to 4) of uint8 or uint16. If it is cheap, up to `shrink` times smaller."""

    def shrink_for(self, long_side: int) -> int:
        """The most that `decode` may shrink it, for a picture so many pixels long."""
        return max(1, min(max(self.shape) // long_side, *self.shape))

    def valid(self, pixels: Image) -> Flags | None:
        """Which of the decoded pixels hold data, if the file declares that some do not."""
        return None

    def with_xmp(self, packet: bytes) -> bytes | None:
        """The file with other XMP and the very same pixels, if Lightroom would read it there."""
        return None

    @property
    def tied_to_format(self) -> list[str]:
        """What only a copy in its own format keeps."""
        return ["gain map"] * self.keeps_gain_map

    @property
    def resources(self) -> bytes:
        """Photoshop's, with the IPTC record."""
        return photoshop.with_iptc(self.exif.blob(Tag.PHOTOSHOP), self.exif.blob(Tag.IPTC))

    @property
    def dpi(self) -> int:
        """What it states outside its EXIF, or 0."""
        return 0

    @property
    def orientation(self) -> int:
        stored = self.exif.number(Tag.ORIENTATION, 1)
        return int(stored) if stored in range(1, 9) and not self.decodes_upright else 1

    @property
    def is_signed(self) -> bool:
        return C2PA_BOX in self.data

    @lazy
    def effective_profile(self) -> bytes:
        return self.profile or (icc.adobe_rgb() if names_adobe_rgb(self.exif) else b"")

    def profile_for(self, pixels: Image) -> bytes:
        """Viewers ignore a profile for another kind of pixel, so the same is done here."""
        profile = self.effective_profile
        suits = icc.is_rgb if pixels.shape[2] > 2 else icc.is_gray
        return profile if suits(profile) else b""


class VipsSource(Source):
    """A format that libvips decodes and encodes, so that a copy can be in it too."""

    loader: ClassVar[str]

    def __init__(self, data: bytes, mended: bytes | None = None, **options: object) -> None:
        """`mended` is decoded in place of a file that libvips would refuse."""
        self.data = data
        self.load = partial(vips.load, self.loader, mended or data, **options)
        self.header = header = self.load()
        if header.interpretation == "cmyk":
            raise PhotoError("it is CMYK; convert it to RGB")
        if header.format not in ("uchar", "ushort") or header.bands > 4:
            raise PhotoError("it holds other data than 8- or 16-bit grey or RGB")
        self.shape = header.height, header.width
        self.profile = vips.blob(header, "icc-profile-data")
        self.xmp = vips.blob(header, "xmp-data")

    def decode(self, shrink: int = 1) -> Image:
        return vips.to_array(self.load())

    @abstractmethod
    def rewrite(self, render: Render, xmp: bytes) -> bytes:
        """The file with its pixels rendered, its XMP replaced, and all else kept."""

    def xmp_for_copy(self, packet: bytes, *, is_sidecar: bool = False) -> bytes:
        """A packet about this file, made true of what `rewrite` gives."""
        if not self.decodes_upright:
            return packet
        if not self.keeps_gain_map:
            packet = xmp_copy.without_attachments(packet)
        return xmp_copy.turned(packet, self.turn, self.shape, may_turn_further=is_sidecar)

    @property
    def dpi(self) -> int:
        dots = round(self.header.xres * 25.4)
        return dots if _UNSTATED_DPI < dots < 1e6 else 0

    def save_lossy(self, saver: str, image: vips.VipsImage, **options: object) -> bytes:
        """For formats that do not record their quality: a smaller file may be a worse one."""
        encoded = vips.save(saver, image, Q=LOSSY_QUALITY, **options)
        return (
            encoded if len(encoded) >= len(self.data) else vips.save(saver, image, Q=100, **options)
        )
