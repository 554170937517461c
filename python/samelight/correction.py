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
from samelight.photos.arrays import check_image

LUMA = np.array([0.299, 0.587, 0.114])


@dataclass(frozen=True, eq=False)
class Stage:
    kind: ClassVar[str]
    rank: ClassVar[int]
    values: Floats

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "values": self.values.tolist()}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        values = np.array(record["values"], np.float64)
        if values.ndim != cls.rank:
            raise ValueError(f"a stage of the kind {cls.kind} has a wrong shape")
        return cls(values)


class Curves(Stage):
    """A spline for each of red, green and blue: (3, segments + 2), with up to 32 segments."""

    kind, rank = "curves", 2


class Saturation(Stage):
    """One factor on each colour's distance from the grey of its luma."""

    kind, rank = "saturation", 0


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

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        size = record["size"]
        if size not in range(2, 130):
            raise ValueError("a table has 2 to 129 nodes a side")
        try:
            data = zlib.decompressobj().decompress(base64.b64decode(record["values"]), 6 * size**3)
        except zlib.error as error:
            raise ValueError("a table cannot be unpacked") from error
        return cls(np.frombuffer(data, "<u2").reshape(size, size, size, 3) / 65535)


def color_grid(levels: Floats) -> Floats:
    """Every colour whose channels are among `levels`, in the layout of a `Table`."""
    return np.stack(np.meshgrid(levels, levels, levels, indexing="ij")[::-1], axis=-1)


@dataclass(frozen=True, eq=False)
class Correction:
    """A photo's correction. With no stages it changes nothing."""

    stages: tuple[Stage, ...] = ()

    def apply(self, image: Image) -> Image:
        """A corrected copy of an sRGB array, of the same shape and dtype.

        Integers are rounded once, floats are not clipped, and alpha is left as it is.
        """
        image = check_image(image)
        if not self.stages:
            return image.copy()
        return self.render(image).astype(image.dtype, copy=False)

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
        kinds = {stage.kind: stage for stage in (Saturation, Curves, Table)}
        correction = cls(tuple(kinds[record["kind"]].from_json(record) for record in records))
        correction.on_colors(np.zeros(3))  # the core checks the rest
        return correction

    def to_json(self) -> list[dict[str, Any]]:
        return [stage.to_json() for stage in self.stages]
