"""The kinds of stage that a correction is made of.

Stages act in the working space: sRGB primaries and transfer curve, white at 1, not clamped.

A stage is *batched* if its values have a leading axis with one entry for each photo. That is how an
album is solved; `stage[index]` is then the stage of one photo.
"""

import base64
import math
import zlib
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from samelight._types import Flags, Floats, Image, Indices
from samelight.color import splines
from samelight.color.spaces import LUMA

# A change that moves no 8-bit value is not worth a new generation of a lossy file.
NEGLIGIBLE = 0.5 / 255
MAX_TABLE_SIZE = 129  # nodes a side, in a stored table; a solved one has 33
# A field's gains multiply value + offset. A change of exposure does just that to all but the
# darkest sRGB values, whose curve is a power with about this offset.
GAIN_OFFSET = 0.04


@dataclass(frozen=True, eq=False)
class Stage:
    kind: ClassVar[str]  # its tag in the core, the result file and the editor's shader
    axes: ClassVar[int]  # of one photo's values
    limits: ClassVar[tuple[float, float]]  # a stored value beyond them is damage
    is_pointwise: ClassVar[bool] = True  # whether a pixel's colour alone decides what it becomes
    format_version: ClassVar[int] = 1  # of the first result file that can hold it

    values: Floats

    def __getitem__(self, photos: int | slice | Indices | Flags) -> Self:
        """Of a batched stage: one photo's stage, or the batched stage of several."""
        return type(self)(np.array(self.values[photos]))

    def identity(self) -> Floats:
        """The values that change nothing, in a shape that broadcasts against `values`."""
        return np.ones(())

    def weakened(self, shares: ArrayLike) -> Self:
        """Part of the way from no change (0) to this stage (1). One share, or one a photo."""
        shares = np.reshape(shares, np.shape(shares) + (1,) * self.axes)
        return type(self)(shares * self.values + (1 - shares) * self.identity())

    def in_effect(self) -> Flags:
        """For each photo, whether the stage moves anything by a visible amount."""
        return self._any(abs(self.values - self.identity()) >= NEGLIGIBLE)

    def on_colors(self, colors: Floats) -> Floats:
        """(photos, samples, 3), each photo through its own values. Not batched: (samples, 3)."""
        raise NotImplementedError

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "values": self.values.tolist()}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Stage":
        values = np.array(record["values"], np.float64)
        if values.ndim != cls.axes:
            raise ValueError(f"a stage of the kind {cls.kind} has a wrong shape")
        if not ((values >= cls.limits[0]) & (values <= cls.limits[1])).all():
            raise ValueError(f"a stage of the kind {cls.kind} has a value out of range")
        return cls(values)

    def _any(self, flags: Flags) -> Flags:
        """Over each photo's own axes."""
        return np.asarray(np.any(flags, axis=tuple(range(-self.axes, 0))))


class Curves(Stage):
    """A spline for each of red, green and blue: (3, segments + 2), with up to 32 segments."""

    kind, axes = "curves", 2
    limits = -2000, 2000  # the steepest edit has slopes of a few hundred

    def identity(self) -> Floats:
        return splines.identity(self.values.shape[-1] - 2)

    def in_effect(self) -> Flags:
        levels = splines.GRID[::2]
        return self._any(abs(splines.evaluate(self.values, levels) - levels) >= NEGLIGIBLE)

    def on_colors(self, colors: Floats) -> Floats:
        return splines.evaluate(self.values, colors.swapaxes(-1, -2)).swapaxes(-1, -2)


class Saturation(Stage):
    """One factor on each colour's distance from the grey of its luma."""

    kind, axes = "saturation", 0
    limits = -0.01, 10  # edits span 0 to about 2, give or take rounding
    # A factor this close to 1 moves all but the purest colours by less than a level.
    _NEGLIGIBLE = 0.01

    def in_effect(self) -> Flags:
        return np.asarray(abs(self.values - 1) >= self._NEGLIGIBLE)

    def on_colors(self, colors: Floats) -> Floats:
        gray = (colors @ LUMA)[..., None]
        return np.asarray(gray + np.asarray(self.values)[..., None, None] * (colors - gray))


class Table(Stage):
    """Colours on an even grid over 0..1, indexed [blue, green, red]: (size, size, size, 3)."""

    kind, axes = "table", 4
    _STEPS = 65535  # from black to white, as it is stored

    @classmethod
    def rounded(cls, nodes: Floats) -> "Table":
        """To 16 bits, as it is stored, so that a saved result repeats exactly."""
        return Table(np.rint(nodes.clip(0, 1) * cls._STEPS) / cls._STEPS)

    @property
    def size(self) -> int:
        return int(self.values.shape[-2])

    def identity(self) -> Floats:
        return color_grid(np.linspace(0, 1, self.size))

    def to_json(self) -> dict[str, Any]:
        packed = _pack(self.values.clip(0, 1) * self._STEPS)
        return {"kind": self.kind, "size": self.size, "values": packed}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Table":
        if record["size"] not in range(2, MAX_TABLE_SIZE + 1):
            raise ValueError(f"a table has 2 to {MAX_TABLE_SIZE} nodes a side")
        _unpack(record["values"], (record["size"],) * 3)  # to refuse damage now, and not at its use
        return _StoredTable(record["size"], record["values"])


class _StoredTable(Table):
    """A table from a file. It stays packed between uses: unpacked, it can be 4,000 times that."""

    def __init__(self, size: int, packed: str) -> None:
        self._size, self._packed = size, packed

    @property
    def size(self) -> int:
        return self._size

    @property
    def values(self) -> Floats:
        return _unpack(self._packed, (self.size,) * 3) / self._STEPS

    def weakened(self, shares: ArrayLike) -> Any:
        return Table(self.values).weakened(shares)


class GainField(Stage):
    """Gains that vary across the photo and with luma, as a bilateral grid (Chen et al. 2007).

    The values are (rows, columns, levels, 3). Along each axis the nodes span 0 to 1 evenly, and an
    axis may have just one. A pixel takes the gain that is interpolated trilinearly at its place in
    the upright photo and at its luma, which is clamped to 0..1. Each channel then becomes
    (value + GAIN_OFFSET) * gain - GAIN_OFFSET.

    Gains are rounded as they are stored, to 16 bits between 0 and 16, so that a saved result
    repeats exactly.
    """

    kind, axes = "gain_field", 4
    is_pointwise, format_version = False, 2
    _STEPS = 4096  # to a gain of 1

    def __init__(self, values: Floats) -> None:
        super().__init__(np.rint(values * self._STEPS).clip(0, 65535) / self._STEPS)


KINDS: dict[str, type[Stage]] = {stage.kind: stage for stage in (Curves, Saturation, Table)}


def color_grid(levels: Floats) -> Floats:
    """Every colour whose channels are among `levels`, in the layout of a `Table`."""
    return np.stack(np.meshgrid(levels, levels, levels, indexing="ij")[::-1], axis=-1)


def _pack(steps: Floats) -> str:
    """As 16-bit integers, deflated, in Base64."""
    return base64.b64encode(zlib.compress(np.rint(steps).astype("<u2").tobytes())).decode()


def _unpack(packed: str, grid: tuple[int, ...]) -> Image:
    """Three integers for each node of the grid. No more than those are ever inflated."""
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(packed), 6 * math.prod(grid))
    except zlib.error as error:
        raise ValueError("a stage's values cannot be unpacked") from error
    return np.frombuffer(data, "<u2").reshape(*grid, 3)
