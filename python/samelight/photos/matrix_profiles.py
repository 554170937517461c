"""Reads the ICC profiles that are a curve for each channel and a matrix (ICC.1:2022, annex F).

libvips gives a profile's answers in 16 bits of linear light, which cannot tell the darkest levels
of a power curve apart. The tags themselves can.
"""

import struct
from dataclasses import dataclass

import numpy as np

from samelight._types import Floats
from samelight.color.spaces import from_linear, to_linear
from samelight.color.stages import Matrix, Stage, Transfer
from samelight.photos import icc

# A power curve is flat at black, where its inverse would magnify rounding without limit. With this
# least slope, a power of 2.2 differs only below the first 8-bit level.
_LEAST_SLOPE = 1 / 1024
_ROUNDING = 0.002  # a white or a curve that is this near to sRGB's was meant to be it
_PARAMETER_COUNTS = (1, 3, 4, 5, 7)  # for each type of parametric curve


@dataclass(frozen=True, eq=False)
class MatrixProfile:
    curves: Floats  # (3, knots): the linear light at `Transfer.INPUTS`
    srgb_from_own: Floats

    @classmethod
    def read(cls, profile: bytes) -> "MatrixProfile | None":
        """None if the profile is of another kind. Where it has tables too, they count."""
        tags, is_gray = icc.tags_of(profile), icc.is_gray(profile)
        if profile[20:24] != b"XYZ " or any(name[:3] in (b"A2B", b"D2B") for name in tags):
            return None
        channels = [b"k"] * 3 if is_gray else [b"r", b"g", b"b"]
        try:
            with np.errstate(all="ignore"):
                curves = np.array([_curve(tags[each + b"TRC"]) for each in channels])
            columns = [] if is_gray else [_fixed(tags[each + b"XYZ"], 8, 3) for each in channels]
        except (LookupError, ValueError, struct.error):
            return None
        if not (np.isfinite(curves).all() and (curves[:, -1] > curves[:, 0]).all()):
            return None
        return cls(_rising(curves), np.eye(3) if is_gray else _srgb_from(np.transpose(columns)))

    def conversions(self) -> tuple[list[Stage], list[Stage]]:
        """The stages that take the profile's numbers into the working space, and back."""
        into: list[Stage] = [Matrix(self.srgb_from_own)]
        back: list[Stage] = [Matrix(np.linalg.inv(self.srgb_from_own).astype(np.float64))]
        encoded, inputs = from_linear(self.curves), Transfer.INPUTS
        if abs(encoded - inputs).max() < _ROUNDING:
            return into, back
        decoded = np.array([np.interp(to_linear(inputs), each, inputs) for each in self.curves])
        return [Transfer(encoded), *into], [*back, Transfer(decoded)]


def _fixed(tag: bytes, offset: int, count: int) -> Floats:
    return np.asarray(np.frombuffer(tag, ">i4", count, offset) / 65536)


def _curve(tag: bytes) -> Floats:
    x = Transfer.INPUTS
    if tag[:4] == b"curv":
        steps = np.frombuffer(tag, ">u2", struct.unpack_from(">I", tag, 8)[0], 12)
        if len(steps) < 2:
            return x ** (steps[0] / 256 if len(steps) else 1)
        return np.asarray(np.interp(x, np.linspace(0, 1, len(steps)), steps / 65535))
    if tag[:4] != b"para":
        raise ValueError("the tag is no curve")
    (kind,) = struct.unpack_from(">H", tag, 8)
    given = _fixed(tag, 12, _PARAMETER_COUNTS[kind])
    power, a, b, c, d, e, f = np.r_[given, [1, 1, 0, 0, 0, 0, 0][len(given) :]]
    curved = np.maximum(a * x + b, 0) ** power
    return np.asarray(curved + c if kind < 3 else np.where(x >= d, curved + e, c * x + f))


def _rising(curves: Floats) -> Floats:
    """With no flat or falling stretch, so that they have inverses. The ends stay."""
    toe = _LEAST_SLOPE * Transfer.INPUTS
    lifted = np.maximum.accumulate(curves - toe, axis=1) + toe
    return np.asarray(lifted * curves[:, -1:] / lifted[:, -1:])


def _srgb_from(xyz_from_own: Floats) -> Floats:
    matrix = np.linalg.solve(icc.xyz_from_rgb(icc.SRGB_PRIMARIES), xyz_from_own)
    white = matrix.sum(axis=1, keepdims=True)
    return np.asarray(matrix / white if abs(white - 1).max() < _ROUNDING else matrix, np.float64)
