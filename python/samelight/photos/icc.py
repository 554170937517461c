"""ICC profiles for files that name their colour space instead of carrying a profile."""

import re
import struct
from collections.abc import Sequence

import numpy as np

from samelight._types import Floats
from samelight.color.spaces import to_linear
from samelight.errors import PhotoError

# x and y of white, red, green and blue.
_D65 = (0.3127, 0.3290)
SRGB_PRIMARIES = (*_D65, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
ADOBE_PRIMARIES = (*_D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
P3_PRIMARIES = (*_D65, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060)
_REC2020_PRIMARIES = (*_D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046)

_MIN_GAMUT_AREA = 1e-3  # twice that between white and two primaries, of which sRGB's least is 0.047
_MAX_MISSING_BYTES = 64  # writers drop padding or miscount; more than this is damage
_DATA_SPACE = slice(16, 20)  # of the header: the kind of pixel that a profile is for
_MAX_TAGS = 100  # Little CMS refuses a profile with more
_COLOR_TAGS = re.compile(rb".XYZ|.TRC|A2B.|B2A.|D2B.|B2D.|wtpt|chad")

_D50 = np.array([0.9642, 1.0, 0.8249])
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)


def xyz_from_rgb(primaries: Sequence[float]) -> Floats:
    """The matrix from linear RGB to XYZ, adapted to D50."""
    x, y = np.reshape(primaries, (4, 2)).T
    white, *colors = np.stack([x, y, 1 - x - y], axis=1)
    white = white / white[1]
    matrix = np.transpose(colors) * np.linalg.solve(np.transpose(colors), white)
    gains = (_BRADFORD @ _D50) / (_BRADFORD @ white)
    return np.linalg.solve(_BRADFORD, gains[:, None] * _BRADFORD @ matrix).astype(np.float64)


def spans_a_gamut(primaries: Sequence[float]) -> bool:
    """Whether red, green and blue make a triangle with white inside it."""
    points = np.reshape(primaries, (4, 2))
    spokes = points[1:] - points[0]
    areas = np.linalg.det(np.stack([spokes, np.roll(spokes, 1, axis=0)], axis=1))
    white_x, white_y = points[0]
    is_real = min(white_x, white_y, 1 - white_x - white_y) > 0.05 and points.max() <= 1
    return bool(is_real and max(areas.min(), -areas.max()) > _MIN_GAMUT_AREA)


def completed(profile: bytes) -> bytes | None:
    """A profile that is shorter than it says, made whole. Empty for sRGB, None if it cannot be."""
    size = int.from_bytes(profile[:4])
    if len(profile) >= size:
        return profile
    table_end = 132 + 12 * int.from_bytes(profile[128:132])
    if table_end > len(profile) or size - len(profile) > _MAX_MISSING_BYTES:
        return None
    rows = _tag_table(profile)
    if not any(_COLOR_TAGS.match(name) and at + length > len(profile) for name, at, length in rows):
        return profile.ljust(size, b"\0")
    words = profile.replace(b"\0", b"").lower()  # its name may be in UTF-16
    return b"" if b"srgb" in words and b"linear" not in words else None


def is_rgb(profile: bytes) -> bool:
    return profile[_DATA_SPACE] == b"RGB "


def is_gray(profile: bytes) -> bool:
    return profile[_DATA_SPACE] == b"GRAY"


def tags_of(profile: bytes) -> dict[bytes, bytes]:
    """Each tag's data, as far as the profile holds it."""
    return {name: profile[at : at + length] for name, at, length in _tag_table(profile)}


def _tag_table(profile: bytes) -> list[tuple[bytes, int, int]]:
    count = min(int.from_bytes(profile[128:132]), _MAX_TAGS, (len(profile) - 132) // 12)
    return [struct.unpack_from(">4sII", profile, 132 + 12 * row) for row in range(count)]


def matrix_profile(name: str, primaries: Sequence[float], gamma: float | None) -> bytes:
    """A version 2 display profile. Without a gamma, its curve is that of sRGB."""

    def xyz(values: Floats) -> bytes:
        return b"XYZ \0\0\0\0" + np.rint(values * 65536).astype(">i4").tobytes()

    steps = [gamma * 256] if gamma else to_linear(np.linspace(0, 1, 1024)) * 65535
    curve = struct.pack(">4s4xI", b"curv", len(steps)) + np.rint(steps).astype(">u2").tobytes()
    tags = {
        b"desc": struct.pack(">4s4xI", b"desc", len(name) + 1) + name.encode() + bytes(79),
        b"cprt": b"text\0\0\0\0No copyright\0",
        b"wtpt": xyz(_D50),
    }
    for channel, column in zip((b"r", b"g", b"b"), xyz_from_rgb(primaries).T, strict=True):
        tags |= {channel + b"XYZ": xyz(column), channel + b"TRC": curve}
    table, body = struct.pack(">I", len(tags)), b""
    for signature, value in tags.items():
        table += struct.pack(">4sII", signature, 132 + 12 * len(tags) + len(body), len(value))
        body += value + bytes(-len(value) % 4)
    size = 128 + len(table) + len(body)
    header = struct.pack(
        ">I4xI12s6H4s28x", size, 0x02100000, b"mntrRGB XYZ ", 2026, 1, 1, 0, 0, 0, b"acsp"
    )
    return (header + xyz(_D50)[8:]).ljust(128, b"\0") + table + body


def srgb() -> bytes:
    return matrix_profile("sRGB", SRGB_PRIMARIES, None)


def adobe_rgb() -> bytes:
    return matrix_profile("Compatible with Adobe RGB (1998)", ADOBE_PRIMARIES, 563 / 256)


def coded_profile(primaries: int, transfer: int) -> bytes:
    """The profile for the code points of ITU-T H.273. Empty for sRGB, and for video's near kin."""
    if transfer in (16, 18):
        raise PhotoError("it has an HDR transfer curve (PQ or HLG); export an SDR version")
    known = {9: ("Rec. 2020", _REC2020_PRIMARIES), 12: ("Display P3", P3_PRIMARIES)}
    gamma = {4: 2.2, 5: 2.8, 8: 1.0}.get(transfer)
    if primaries not in known and gamma is None:
        return b""
    return matrix_profile(*known.get(primaries, ("Rec. 709", SRGB_PRIMARIES)), gamma)
