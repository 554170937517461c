"""The kinds of stage that a correction is made of.

Stages act in the working space: sRGB primaries and transfer curve, white at 1, not clamped.

A stage is *batched* if its values have a leading axis with one entry for each photo. That is how an
album is solved; `stage[index]` is then the stage of one photo.
"""

import base64
import operator
import zlib
from dataclasses import dataclass
from typing import Any, ClassVar, NotRequired, Self, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from samelight import _core
from samelight._types import Flags, Floats, Image, Indices
from samelight.color import splines
from samelight.color.frames import as_stored
from samelight.color.spaces import LUMA

# A change that moves no 8-bit value is not worth a new generation of a lossy file.
NEGLIGIBLE = 0.5 / 255
MAX_TABLE_SIZE = 129  # nodes a side, in a stored table; those that samelight makes have up to 33
# A field's gains multiply value + offset. A change of exposure does just that to all but the
# darkest sRGB values, whose curve is a power with about this offset.
GAIN_OFFSET = 0.04


class StageRecord(TypedDict):
    """A stage as it is stored. A file's reader checks these types, and `from_json` the rest."""

    kind: str
    values: float | list[list[float]] | str  # text is packed numbers, in Base64
    size: NotRequired[int]
    shape: NotRequired[list[int]]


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
        if np.ndim(self.values) > self.axes:
            return np.array([self[photo].on_colors(each) for photo, each in enumerate(colors)])
        return _core.apply_correction([self.averaged().to_core()], colors[None])[0, ...]

    def averaged(self) -> Self:
        """The pointwise stage that does what this one does on average over the photo."""
        return self

    def as_stored(self, orientation: int) -> Self:
        """One photo's stage, for pixels that an EXIF orientation has yet to turn upright."""
        return self

    def to_core(self) -> tuple[str, Floats]:
        return self.kind, np.asarray(self.values)

    def to_json(self) -> StageRecord:
        return {"kind": self.kind, "values": self.values.tolist()}

    @classmethod
    def from_json(cls, record: StageRecord) -> "Stage":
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


class Matrix(Stage):
    """A (3, 3) matrix on linear light. Row by row, it gives red, green and blue."""

    kind, axes, format_version = "matrix", 2, 2
    limits = -10, 10  # between real primaries, no entry is much over 2

    def identity(self) -> Floats:
        return np.eye(3)


class Transfer(Stage):
    """What red, green and blue become at `INPUTS`, by a profile's curves. Never stored."""

    kind, axes = "transfer", 2
    INPUTS: ClassVar[Floats] = np.linspace(0, 1, 2049) ** 2  # crowded where curves are steepest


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

    def to_json(self) -> StageRecord:
        packed = _to_text(zlib.compress(_to_bytes(self.values.clip(0, 1) * self._STEPS)))
        return {"kind": self.kind, "size": self.size, "values": packed}

    @classmethod
    def from_json(cls, record: StageRecord) -> "Table":
        if record.get("size") not in range(2, MAX_TABLE_SIZE + 1):
            raise ValueError(f"a table has 2 to {MAX_TABLE_SIZE} nodes a side")
        table = _StoredTable(record["size"], _from_text(record))
        table.steps()  # to refuse damage now, and not when the table is used
        return table


class _StoredTable(Table):
    """A table from a file. It stays packed between uses: unpacked, it can be 4,000 times that."""

    def __init__(self, size: int, packed: bytes) -> None:
        self._size, self._packed = size, packed

    @property
    def size(self) -> int:
        return self._size

    @property
    def values(self) -> Floats:
        return self.steps() / self._STEPS

    def steps(self) -> Image:
        try:
            data = zlib.decompressobj().decompress(self._packed, 6 * self.size**3)
        except zlib.error as error:
            raise ValueError("a table cannot be unpacked") from error
        return np.frombuffer(data, "<u2").reshape(self.size, self.size, self.size, 3)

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
    # As stored. One across a whole panorama needs the columns. The core takes no more levels.
    MAX_SHAPE = 256, 513, 32

    def __init__(self, values: Floats) -> None:
        super().__init__(np.rint(values * self._STEPS).clip(0, 65535) / self._STEPS)

    def averaged(self) -> Self:
        """For each luma, the mean gain over the photo's area, as a field of one row and column."""
        # By the trapezoid rule: a node on the edge covers half as much as one inside.
        rows, columns = (
            np.convolve(np.ones(max(n - 1, 1)), [1, 1])[:n] for n in self.values.shape[-4:-2]
        )
        areas = np.outer(rows, columns)[..., None, None]
        return type(self)((self.values * areas).sum(axis=(-4, -3), keepdims=True) / areas.sum())

    def as_stored(self, orientation: int) -> Self:
        return type(self)(as_stored(self.values, orientation))

    def to_json(self) -> StageRecord:
        return _grid_record(self.kind, self.values * self._STEPS)

    @classmethod
    def from_json(cls, record: StageRecord) -> Self:
        shape = record.get("shape", [])
        if len(shape) != 3 or min(shape) < 1 or any(map(operator.gt, shape, cls.MAX_SHAPE)):
            raise ValueError(f"a gain field has from 1 to {cls.MAX_SHAPE} rows, columns and levels")
        return cls(_grid_steps(record) / cls._STEPS)


class HueTable(Stage):
    """Changes of single hues: shifts of red, green and blue, as (hues, chromas, levels, 3).

    With chroma C = max - min of its channels, a colour becomes itself plus C times the shift, so
    greys stay as they are. The shift is interpolated trilinearly at the colour's `coordinates`.
    The hues go evenly round the circle from red, and the other axes span 0 to 1.

    Shifts are rounded as they are stored, to 16 bits within ±8.
    """

    kind, axes, format_version = "hue_table", 4, 2
    _STEPS, _LIMIT = 4096, 8
    _MAX_SHAPE = 360, 32, 32  # in a file

    def __init__(self, values: Floats) -> None:
        most = self._LIMIT * self._STEPS
        super().__init__(np.rint(values * self._STEPS).clip(-most, most - 1) / self._STEPS)

    @staticmethod
    def coordinates(colors: Floats) -> Floats:
        """(..., 3), each from 0 to 1: the hue of HSV, the square root of chroma, and luma."""
        red, green, blue = np.moveaxis(colors, -1, 0)
        chroma = np.ptp(colors, axis=-1)
        # The way round the hexagon from red, which is the same through yellow as through magenta.
        sixths = 1 + (green + blue - red - colors.min(axis=-1)) / np.maximum(chroma, 1e-12)
        hue = np.where(blue >= green, 1 - sixths / 6, sixths / 6)
        return np.stack([hue, np.sqrt(chroma), colors @ LUMA], axis=-1).clip(0, 1)

    def identity(self) -> Floats:
        return np.zeros(())

    def to_json(self) -> StageRecord:
        return _grid_record(self.kind, (self.values + self._LIMIT) * self._STEPS)

    @classmethod
    def from_json(cls, record: StageRecord) -> Self:
        shape = record.get("shape", [])
        if len(shape) != 3 or min(shape) < 2 or any(map(operator.gt, shape, cls._MAX_SHAPE)):
            raise ValueError(f"a hue table has from 2 to {cls._MAX_SHAPE} hues, chromas and levels")
        return cls(_grid_steps(record) / cls._STEPS - cls._LIMIT)


class ToneTables(Stage):
    """Evenly spaced inputs, and what red, green and blue become there: (4, knots). Never stored."""

    kind, axes = "tone_tables", 2

    def identity(self) -> Floats:
        return np.asarray(self.values[0])

    def keeping_luma(self) -> "ToneTables":
        """With each grey in the same tint, but as bright as it was."""
        inputs, lifted = self.values[0], np.maximum(self.values[1:], 0) + GAIN_OFFSET
        outputs = lifted / (LUMA @ lifted) * (inputs + GAIN_OFFSET) - GAIN_OFFSET
        return ToneTables(np.vstack([inputs, np.maximum.accumulate(outputs, axis=1)]))


KINDS: dict[str, type[Stage]] = {
    stage.kind: stage for stage in (Curves, Saturation, Matrix, Table, GainField, HueTable)
}


def color_grid(levels: Floats) -> Floats:
    """Every colour whose channels are among `levels`, in the layout of a `Table`."""
    return np.stack(np.meshgrid(levels, levels, levels, indexing="ij")[::-1], axis=-1)


def _grid_record(kind: str, steps: Floats) -> StageRecord:
    """Not deflated, which would save little, and let a small file ask for much memory."""
    return {"kind": kind, "shape": list(steps.shape[:3]), "values": _to_text(_to_bytes(steps))}


def _grid_steps(record: StageRecord) -> Image:
    return np.frombuffer(_from_text(record), "<u2").reshape(*record["shape"], 3)


def _to_bytes(steps: Floats) -> bytes:
    return np.rint(steps).astype("<u2").tobytes()


def _from_text(record: StageRecord) -> bytes:
    if not isinstance(record["values"], str):
        raise ValueError(f"a stage of the kind {record['kind']} has values that are not packed")
    return base64.b64decode(record["values"])


def _to_text(data: bytes) -> str:
    return base64.b64encode(data).decode()
