"""What is done to one photo: an ordered list of stages.

Stages act in the working space: sRGB primaries and transfer curve, white at 1, not clamped.
"""

import base64
import zlib
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from samelight import _core
from samelight._types import Floats, Image
from samelight.photos.arrays import check_image, check_range, masked_like, no_data

LUMA = np.array([0.299, 0.587, 0.114])

# Limits on what is stored. A solved correction has up to five stages, or one table of 33 a side.
_MAX_STAGES, _MAX_TABLE_SIZE = 16, 129
_MAX_OUTPUT = 1e6  # times white, for any colour from black to white
# A smaller image may be a crop of one highlight, and says nothing of the whole one's range.
_PIXELS_THAT_SHOW_A_RANGE = 64 * 64


@dataclass(frozen=True, eq=False)
class Stage:
    kind: ClassVar[str]
    rank: ClassVar[int]
    limits: ClassVar[tuple[float, float]]  # a stored value beyond them is damage
    values: Floats

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "values": self.values.tolist()}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        values = np.array(record["values"], np.float64)
        if values.ndim != cls.rank:
            raise ValueError(f"a stage of the kind {cls.kind} has a wrong shape")
        if not ((values >= cls.limits[0]) & (values <= cls.limits[1])).all():
            raise ValueError(f"a stage of the kind {cls.kind} has a value out of range")
        return cls(values)


class Curves(Stage):
    """A spline for each of red, green and blue: (3, segments + 2), with up to 32 segments."""

    kind, rank = "curves", 2
    limits = -2000, 2000  # the steepest edit has slopes of a few hundred


class Saturation(Stage):
    """One factor on each colour's distance from the grey of its luma."""

    kind, rank = "saturation", 0
    limits = -0.01, 10  # edits span 0 to about 2, give or take rounding


class Table(Stage):
    """Colours on an even grid over 0..1, indexed [blue, green, red]: (size, size, size, 3)."""

    kind = "table"

    @classmethod
    def rounded(cls, nodes: Floats) -> "Table":
        """To 16 bits, as it is stored, so that a saved result repeats exactly."""
        return cls(np.rint(nodes.clip(0, 1) * 65535) / 65535)

    def to_json(self) -> dict[str, Any]:
        packed = zlib.compress(np.rint(self.values.clip(0, 1) * 65535).astype("<u2").tobytes())
        return {
            "kind": self.kind,
            "size": len(self.values),
            "values": base64.b64encode(packed).decode(),
        }


class StoredTable(Table):
    """A table from a file. It stays packed between uses: unpacked, it can be 4,000 times that."""

    def __init__(self, size: int, packed: bytes) -> None:
        self.size, self._packed = size, packed

    @property
    def values(self) -> Floats:
        return self._levels() / 65535

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        if record["size"] not in range(2, _MAX_TABLE_SIZE + 1):
            raise ValueError(f"a table has 2 to {_MAX_TABLE_SIZE} nodes a side")
        table = cls(record["size"], base64.b64decode(record["values"]))
        table._levels()
        return table

    def _levels(self) -> Image:
        try:
            data = zlib.decompressobj().decompress(self._packed, 6 * self.size**3)
        except zlib.error as error:
            raise ValueError("a table cannot be unpacked") from error
        return np.frombuffer(data, "<u2").reshape(self.size, self.size, self.size, 3)


def color_grid(levels: Floats) -> Floats:
    """Every colour whose channels are among `levels`, in the layout of a `Table`."""
    return np.stack(np.meshgrid(levels, levels, levels, indexing="ij")[::-1], axis=-1)


@dataclass(frozen=True, eq=False)
class Correction:
    """A photo's correction. With no stages it changes nothing."""

    stages: tuple[Stage, ...] = ()

    def apply(self, image: Image) -> Image:
        """A corrected copy of an sRGB array, of the same shape and dtype.

        Integers are rounded once, floats are not clipped, and alpha is left as it is. So is any
        pixel that holds NaN or infinity, or is masked in a masked array.
        """
        image = check_image(image)
        if image.shape[0] * image.shape[1] > _PIXELS_THAT_SHOW_A_RANGE:
            check_range(image, "the image")
        if not self.stages:
            return image.copy()
        values = np.asarray(image)
        corrected = self.render(values).astype(image.dtype, copy=False)
        if (missing := no_data(image)) is not None:
            corrected[missing] = values[missing]
        return masked_like(image, corrected)

    def render(self, image: Image, *, in_place: bool = False) -> Image:
        """`apply` without its checks. With `in_place`, the result may take the image's memory."""
        values = [np.asarray(stage.values) for stage in self.stages]
        return _core.apply_correction(values, image, in_place=in_place)

    def on_colors(self, colors: Floats) -> Floats:
        """The correction of an array of any shape whose last axis is RGB."""
        return self.render(colors.reshape(1, -1, 3)).reshape(colors.shape)

    @classmethod
    def from_json(cls, records: list[dict[str, Any]]) -> "Correction":
        """Raises ValueError, TypeError or KeyError if the records are no correction."""
        if len(records) > _MAX_STAGES:
            raise ValueError(f"a correction has more than {_MAX_STAGES} stages")
        kinds = {stage.kind: stage for stage in (Saturation, Curves, StoredTable)}
        stages = tuple(kinds[record["kind"]].from_json(record) for record in records)
        nodes = sum(stage.size**3 for stage in stages if isinstance(stage, StoredTable))
        if nodes > _MAX_TABLE_SIZE**3:
            raise ValueError(f"a correction's tables have more than {_MAX_TABLE_SIZE}³ nodes")
        # The core checks the shapes of curves. A table's own values are within 0..1.
        unbounded = cls(tuple(stage for stage in stages if not isinstance(stage, Table)))
        if not (abs(unbounded.on_colors(color_grid(np.linspace(0, 1, 3)))) < _MAX_OUTPUT).all():
            raise ValueError("a correction takes colours out of range")
        return cls(stages)

    def to_json(self) -> list[dict[str, Any]]:
        return [stage.to_json() for stage in self.stages]
