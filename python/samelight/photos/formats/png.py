"""PNG. Palettes and depths under 8 bits are expanded."""

from samelight.errors import PhotoError
from samelight.photos import icc, vips
from samelight.photos.formats.source import Render, VipsSource
from samelight.photos.metadata.binary import unpack
from samelight.photos.metadata.chunks import Chunk, first_body, join_png, split_png
from samelight.photos.metadata.tiff_tags import read_exif

_PIXELS = {b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"hIST", b"iDOT"}
# These are written in terms of the colour type and depth, and hold only while those do.
_IN_PIXEL_TERMS = {b"bKGD", b"sBIT"}
_XMP_KEYWORD = b"XML:com.adobe.xmp\0"


class Png(VipsSource):
    loader = "pngload"

    def __init__(self, data: bytes) -> None:
        self.chunks = split_png(data)
        if first_body(self.chunks, b"acTL"):
            raise PhotoError("it is an animation")
        super().__init__(data)
        self.exif = read_exif(first_body(self.chunks, b"eXIf"))
        if packet := next(filter(_is_plain_xmp, self.chunks), None):
            self.xmp = bytes(packet.body).split(b"\0", 5)[-1]
        if codes := first_body(self.chunks, b"cICP"):
            self.profile = icc.coded_profile(*unpack("BB", codes, 0))
        elif not self.profile and not first_body(self.chunks, b"sRGB") and self.header.bands > 2:
            self.profile = self._described_profile()

    def with_xmp(self, packet: bytes) -> bytes:
        return self.rewrite(lambda pixels: pixels, packet)

    def rewrite(self, render: Render, xmp: bytes) -> bytes:
        image = vips.from_array(render(self.decode()))
        header, *rest = split_png(vips.save("pngsave", image, compression=3, filter="paeth"))
        same_terms = header.body[8:10] == self.chunks[0].body[8:10]
        dropped = _PIXELS if same_terms else _PIXELS | _IN_PIXEL_TERMS
        kept = [chunk for chunk in self.chunks if chunk.name not in dropped]
        if xmp != self.xmp:
            kept = [chunk for chunk in kept if chunk.body[: len(_XMP_KEYWORD)] != _XMP_KEYWORD]
            kept.append(Chunk(b"iTXt", _XMP_KEYWORD + bytes(4) + xmp))
        return join_png([header, *kept, *(chunk for chunk in rest if chunk.name in _PIXELS)])

    def _described_profile(self) -> bytes:
        """From gAMA and cHRM. Writers that mean sRGB put its primaries and a gamma of 2.2 there."""
        primaries, gamma = icc.SRGB_PRIMARIES, None
        if body := first_body(self.chunks, b"cHRM"):
            primaries = tuple(round(value / 1e5, 3) for value in unpack(">8I", body, 0))
        if (body := first_body(self.chunks, b"gAMA")) and abs(
            unpack(">I", body, 0)[0] - 45455
        ) > 1000:
            gamma = 1e5 / max(unpack(">I", body, 0)[0], 1000)
        if gamma is None and primaries[2:] == icc.SRGB_PRIMARIES[2:]:
            return b""
        return icc.matrix_profile("PNG", primaries, gamma)


def _is_plain_xmp(chunk: Chunk) -> bool:
    return chunk.name == b"iTXt" and chunk.body[: len(_XMP_KEYWORD) + 2] == _XMP_KEYWORD + bytes(2)
