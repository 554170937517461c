"""What is done to one photo: an ordered list of stages."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from samelight import _core
from samelight._types import Floats, Image
from samelight.color.images import check_image, check_range, masked_like, no_data
from samelight.color.stages import KINDS, MAX_TABLE_SIZE, Stage, Table, color_grid

# Limits on what is stored.
_MAX_STAGES = 16  # a solved correction has up to six
_MAX_OUTPUT = 1e6  # times white, for any colour from black to white
# A smaller image may be a crop of one highlight, and says nothing of the whole one's range.
_PIXELS_THAT_SHOW_A_RANGE = 64 * 64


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
        stages = tuple(KINDS[record["kind"]].from_json(record) for record in records)
        nodes = sum(stage.size**3 for stage in stages if isinstance(stage, Table))
        if nodes > MAX_TABLE_SIZE**3:
            raise ValueError(f"a correction's tables have more than {MAX_TABLE_SIZE}³ nodes")
        # The core checks the shapes of curves. A table's own values are within 0..1.
        unbounded = cls(tuple(stage for stage in stages if not isinstance(stage, Table)))
        if not (abs(unbounded.on_colors(color_grid(np.linspace(0, 1, 3)))) < _MAX_OUTPUT).all():
            raise ValueError("a correction takes colours out of range")
        return cls(stages)

    def to_json(self) -> list[dict[str, Any]]:
        return [stage.to_json() for stage in self.stages]
