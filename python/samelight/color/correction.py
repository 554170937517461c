"""What is done to one photo: an ordered list of stages."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from samelight import _core
from samelight._types import Floats, Image
from samelight.color.frames import Window
from samelight.color.given import given_image, masked_like
from samelight.color.images import check_range, no_data
from samelight.color.stages import KINDS, MAX_TABLE_SIZE, Stage, StageRecord, Table, color_grid

# Limits on what is stored.
_MAX_STAGES = 16  # a solved correction has up to six
_MAX_OUTPUT = 1e6  # times white, for any colour from black to white
# A smaller image may be a crop of one highlight, and says nothing of the whole one's range.
_PIXELS_THAT_SHOW_A_RANGE = 64 * 64


@dataclass(frozen=True, eq=False)
class Correction:
    """A photo's correction. With no stages it changes nothing."""

    stages: tuple[Stage, ...] = ()

    @property
    def is_pointwise(self) -> bool:
        """Whether a pixel's colour alone, and not its place, decides what it becomes."""
        return all(stage.is_pointwise for stage in self.stages)

    @property
    def format_version(self) -> int:
        """That of the earliest result file that can hold it."""
        return max((stage.format_version for stage in self.stages), default=1)

    def apply(self, image: Any, *, window: Window | None = None, channel_axis: int = -1) -> Any:
        """A corrected copy of an sRGB image, in the form that `harmonize` would return.

        The array is the whole upright photo, at any size. For a crop or a strip of it, give
        `window`: (left, top, whole_width, whole_height).

        Integers are rounded once, floats are not clipped, and alpha is left as it is. So is any
        pixel that holds NaN or infinity, or is masked in a masked array.
        """
        given = given_image(image, channel_axis=channel_axis)
        image = given.pixels
        if image.shape[0] * image.shape[1] > _PIXELS_THAT_SHOW_A_RANGE:
            check_range(image, "the image")
        values, corrected = np.asarray(image), given.blank()
        if self.stages:
            _core.apply_correction(self._for_core(), values, window=window, out=corrected)
        else:
            corrected[...] = values
        if np.ma.is_masked(image):
            missing = no_data(image)
            corrected[missing] = values[missing]
        return given.returned(masked_like(image, corrected.astype(image.dtype, copy=False)))

    def render(
        self, image: Image, *, window: Window | None = None, in_place: bool = False
    ) -> Image:
        """`apply` without its checks. With `in_place`, the result may take the image's memory."""
        is_usable = in_place and image.flags.behaved and image.dtype.isnative
        out = image if is_usable else None
        return _core.apply_correction(self._for_core(), image, window=window, out=out)

    def at(self, colors: Image, places: Floats) -> Image:
        """Samples of shape (..., 3), corrected at `places`: (..., 2), as (x, y) from 0 to 1."""
        listed = np.broadcast_to(places, (*colors.shape[:-1], 2)).reshape(-1, 2)
        corrected = _core.apply_correction(
            self._for_core(), colors.reshape(-1, 1, 3), places=listed
        )
        return corrected.reshape(colors.shape)

    def on_colors(self, colors: Image) -> Image:
        """Colours of shape (..., 3) that have no place. A field gives its mean over the photo."""
        return self.averaged().render(colors.reshape(1, -1, 3)).reshape(colors.shape)

    def then(self, other: "Correction") -> "Correction":
        return Correction(self.stages + other.stages)

    def averaged(self) -> "Correction":
        """With each field's gains averaged over the photo, so that places no longer matter."""
        return Correction(tuple(stage.averaged() for stage in self.stages))

    def as_stored(self, orientation: int) -> "Correction":
        """The same correction, for pixels that an EXIF orientation has yet to turn upright."""
        return Correction(tuple(stage.as_stored(orientation) for stage in self.stages))

    @classmethod
    def from_json(cls, records: list[StageRecord]) -> "Correction":
        """Raises ValueError if the records are no correction."""
        if len(records) > _MAX_STAGES:
            raise ValueError(f"a correction has more than {_MAX_STAGES} stages")
        if unknown := {record["kind"] for record in records} - KINDS.keys():
            raise ValueError(f"no stage is of the kind {min(unknown)!r}")
        stages = tuple(KINDS[record["kind"]].from_json(record) for record in records)
        nodes = sum(stage.size**3 for stage in stages if isinstance(stage, Table))
        if nodes > MAX_TABLE_SIZE**3:
            raise ValueError(f"a correction's tables have more than {MAX_TABLE_SIZE}³ nodes")
        # The core checks the shapes of curves. A table's own values are within 0..1.
        unbounded = cls(tuple(stage for stage in stages if not isinstance(stage, Table)))
        if not (abs(unbounded.on_colors(color_grid(np.linspace(0, 1, 3)))) < _MAX_OUTPUT).all():
            raise ValueError("a correction takes colours out of range")
        return cls(stages)

    def to_json(self) -> list[StageRecord]:
        return [stage.to_json() for stage in self.stages]

    def _for_core(self) -> list[tuple[str, Floats]]:
        return [stage.to_core() for stage in self.stages]
