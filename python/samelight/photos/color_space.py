"""Between a photo's own profile and the working space.

Most profiles are curves and a matrix, and pixels go through just those, into the working space and
back. One table for the whole correction would miss by many levels where a channel begins to clip.

Any other profile is only asked about a grid of colours, and the answers become a 3D table. That
rounds once, and clips nothing on the way through sRGB. A correction that depends on place cannot be
one table. Pixels then go by a table to the sRGB curve on the profile's own primaries, and from
there by a matrix, so that the table spans exactly the profile's gamut.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from samelight._lazy import lazy
from samelight._types import Floats
from samelight.color import splines
from samelight.color.correction import Correction
from samelight.color.spaces import from_linear, to_linear
from samelight.color.stages import Curves, Matrix, Stage, Table, color_grid
from samelight.errors import PhotoError
from samelight.photos import icc, vips
from samelight.photos.matrix_profiles import MatrixProfile

_UNUSABLE = "its colour profile is damaged or cannot be used; convert it to sRGB"
# Profiles within this of sRGB are taken for it. Its many versions differ by a level or so.
_SAME_AS_SRGB = 0.006
# From black to white a usable profile rises by more than this, and never by as much in one step.
_MIN_RANGE = 0.5
_CONVERSION_SIZE = 65  # nodes a side, in the tables into and out of the working space
_PREVIEW_SIZE = 33  # in that for thumbnails and previews, which are rounded to 8 bits
_EVEN = 0.1  # tones from the sRGB curve. Usual gammas stay within it, and a linear profile does not
_CROWDING_POWER = 0.7  # puts the first node within about one 8-bit level of black
_MIN_VOLUME = 0.01  # of the gamut in linear light, where sRGB has 1


class ColorSpace:
    """What the numbers in a file mean. An empty profile stands for sRGB."""

    def __init__(self, profile: bytes) -> None:
        whole = icc.completed(profile)
        if whole is None:
            raise PhotoError(_UNUSABLE)
        self._profile = whole
        self._is_gray = icc.is_gray(whole)
        self._grids: dict[int, _Grid] = {}

    @lazy
    def is_working_space(self) -> bool:
        if not self._profile:
            return True
        self._refuse_degenerate()
        return not self._is_gray and self._is_srgb()

    @property
    def is_even(self) -> bool:
        """Whether its numbers are spaced about evenly to the eye, as a linear profile's are not."""
        return self.is_working_space or bool(abs(self._gray_response - splines.GRID).max() < _EVEN)

    def into_working(self) -> Correction:
        if self.is_working_space:
            return Correction()
        if self._matrix_profile:
            return Correction(tuple(self.conversions[0]))
        return Correction((self._shaper, Table(self._grid(_PREVIEW_SIZE).working)))

    def around(self, correction: Correction, table_size: int) -> Correction:
        """The correction of this space's numbers that does what `correction` does."""
        if self.is_working_space:
            return correction
        if not correction.is_pointwise or self._matrix_profile:
            into, back = self.conversions
            return Correction((*into, *correction.stages, *back))
        grid = self._grid(table_size)
        corrected = self.from_working(correction.on_colors(grid.working))
        # A profile's two directions need not agree, so only the change is taken from them.
        return Correction((self._shaper, Table(grid.nodes + corrected - grid.round_trip)))

    def to_working(self, colors: Floats) -> Floats:
        return from_linear(self._to_xyz(colors) @ _srgb_from_xyz())

    def from_working(self, colors: Floats) -> Floats:
        xyz = to_linear(colors) @ np.linalg.inv(_srgb_from_xyz())
        image = self._tagged(xyz.astype(np.float32)).copy(interpretation="xyz")
        with vips.failing_as(_UNUSABLE):
            device = vips.to_array(
                image.icc_export(pcs="xyz", intent="relative", depth=16), _UNUSABLE
            )
        device = device.reshape(*colors.shape[:-1], -1) / 65535
        return np.broadcast_to(device, colors.shape)

    def _is_srgb(self) -> bool:
        probes = color_grid(np.linspace(0, 1, 6))
        # In linear light but for the greys: near the gamut's edge the encoding magnifies rounding.
        color_error = abs(to_linear(self.to_working(probes)) - to_linear(probes))
        gray_error = abs(self._gray_response - splines.GRID)
        return bool(max(color_error.max(), gray_error.max()) < _SAME_AS_SRGB)

    def _refuse_degenerate(self) -> None:
        """A profile that maps all greys, or all hues, to one would flatten the photo."""
        grays = self._gray_response
        rises = grays[-1] - grays[0] > _MIN_RANGE and np.diff(grays).max() < _MIN_RANGE
        corners = to_linear(self.to_working(np.eye(4, 3)))
        volume = 1 if self._is_gray else abs(np.linalg.det(corners[:3] - corners[3]))
        if not (rises and volume > _MIN_VOLUME):
            raise PhotoError(_UNUSABLE)

    def _to_xyz(self, colors: Floats) -> Floats:
        device = np.rint(colors.clip(0, 1) * 65535).astype(np.uint16)
        image = self._tagged(device[..., 1:2] if self._is_gray else device)
        with vips.failing_as(_UNUSABLE):
            xyz = vips.to_array(
                image.icc_import(pcs="xyz", intent="relative", embedded=True), _UNUSABLE
            )
        return np.asarray(xyz, np.float64).reshape(colors.shape)

    def _tagged(self, colors: Any) -> vips.VipsImage:
        image = vips.from_array(colors.reshape(len(colors), -1, colors.shape[-1]))
        return vips.with_blobs(image, {"icc-profile-data": self._profile})

    @lazy
    def _gray_response(self) -> Floats:
        return self.to_working(np.repeat(splines.GRID[:, None], 3, axis=1))[:, 1]

    @lazy
    def _shaper(self) -> Curves:
        """Spaces a table's nodes evenly to the eye."""
        if self.is_even:
            return Curves(np.tile(splines.identity(1), (3, 1)))
        slopes = splines.through(self._gray_response, 32)[1:].clip(0.2, None)
        spline = np.concatenate([[0], slopes])
        return Curves(np.tile(spline / splines.evaluate(spline, [1]), (3, 1)))

    @lazy
    def _srgb_from_own(self) -> Floats:
        # As white less cyan, magenta and yellow. A pure primary's XYZ may be negative, and cut off.
        *secondaries, white = to_linear(self.to_working(1 - np.eye(4, 3)))
        primaries = np.eye(3) if self._is_gray else (white - secondaries).T
        return np.asarray(primaries / primaries.sum(axis=1, keepdims=True))  # grey stays grey

    @lazy
    def _matrix_profile(self) -> MatrixProfile | None:
        return MatrixProfile.read(self._profile)

    @lazy
    def conversions(self) -> tuple[list[Stage], list[Stage]]:
        """The stages that take this space's numbers into the working space, and back."""
        if self._matrix_profile:
            return self._matrix_profile.conversions()
        srgb_from_own = self._srgb_from_own
        own_from_srgb = np.linalg.inv(srgb_from_own).astype(np.float64)
        own = from_linear(to_linear(self._grid(_CONVERSION_SIZE).working) @ own_from_srgb.T)
        # A pure power curve is far steeper at black than sRGB's, so nodes crowd there.
        crowding = splines.monotone_through(splines.CONTROL_POINTS**_CROWDING_POWER)
        own_nodes = color_grid(splines.invert(crowding, np.linspace(0, 1, _CONVERSION_SIZE)))
        device = self.from_working(from_linear(to_linear(own_nodes) @ srgb_from_own.T))
        return (
            [self._shaper, _keeping_gray(own), Matrix(srgb_from_own)],
            [Matrix(own_from_srgb), Curves(np.tile(crowding, (3, 1))), _keeping_gray(device)],
        )

    def _grid(self, size: int) -> "_Grid":
        if size not in self._grids:
            nodes = color_grid(splines.invert(self._shaper.values[0], np.linspace(0, 1, size)))
            self._grids[size] = _Grid(self, nodes)
        return self._grids[size]


class _Grid:
    """A table's nodes: in a space, in the working space, and taken back from there."""

    def __init__(self, space: ColorSpace, nodes: Floats) -> None:
        self._space, self.nodes, self.working = space, nodes, space.to_working(nodes)

    @lazy
    def round_trip(self) -> Floats:
        return self._space.from_working(self.working)


def _keeping_gray(nodes: Floats) -> Table:
    """Greys meet only a table's diagonal. A tint there that is just rounding is taken out."""
    nodes, diagonal = nodes.copy(), np.diag_indices(len(nodes), 3)
    if np.ptp(nodes[diagonal], axis=1).max() < _SAME_AS_SRGB:
        nodes[diagonal] = nodes[diagonal].mean(axis=1, keepdims=True)
    return Table(nodes)


@lru_cache(maxsize=8)
def color_space(profile: bytes) -> ColorSpace:
    return ColorSpace(profile)


@lru_cache(maxsize=1)
def _srgb_from_xyz() -> Floats:
    """Measured through libvips, so that its choice of white and scale cancels."""
    srgb = ColorSpace(icc.srgb())
    return np.linalg.inv(srgb._to_xyz(np.eye(3))).astype(np.float64)
