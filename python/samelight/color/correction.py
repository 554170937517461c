"""What is done to one photo: an ordered list of stages."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from samelight import _core
from samelight._types import Floats, Image
from samelight.color.given import given_image, masked_like
from samelight.color.images import check_range, no_data
from samelight.color.stages import KINDS, MAX_TABLE_SIZE, Stage, StageRecord, Table, color_grid

Window = tuple[int, int, int, int]

# Limits on what is stored.
_MAX_STAGES = 16  # a RAW photo's look, the album's correction and the edits take up to 13
_MAX_OUTPUT = 1e6  # times white, for any colour from black to white
# A smaller image may be a crop of one highlight, and says nothing of the whole one's range.
_PIXELS_THAT_SHOW_A_RANGE = 64 * 64


@dataclass(frozen=True, eq=False)
class Correction:
    """A photo's correction. With no stages it changes nothing.

    Attributes
    ----------
    stages : tuple of Stage
        Such as curves, a saturation or a gain field, in the order in which they act.
    is_pointwise : bool
        Whether a pixel's colour alone, and not its place, decides what it becomes.

    Examples
    --------
    >>> import samelight as sl
    >>> album = sl.Album(sl.sample_images("flower"))
    >>> correction = album.solve()[0].correction
    >>> "curves" in [stage.kind for stage in correction.stages]
    True
    """

    stages: tuple[Stage, ...] = ()
    # Set for a result of 0.1.0, whose JPEG copies keep the very pixels that they always had.
    needs_floats: bool = field(default=False, repr=False, kw_only=True)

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

        Parameters
        ----------
        image : array
            The whole upright photo, at any size, unless `window` is given.
        window : (left, top, whole_width, whole_height), optional
            In pixels, for a crop or a strip.
        channel_axis : int
            As for `harmonize`.

        Returns
        -------
        array
            Integers are rounded once, floats are not clipped, and alpha is left as it is. So is any
            pixel that holds NaN or infinity, or is masked in a masked array.

        Examples
        --------
        >>> import samelight as sl
        >>> images = sl.sample_images("flower")
        >>> correction = sl.Album(images).solve()[0].correction
        >>> crop = correction.apply(images[0][50:, 80:], window=(80, 50, 480, 360))
        >>> print((crop == correction.apply(images[0])[50:, 80:]).all())
        True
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
        self,
        image: Image,
        *,
        window: Window | None = None,
        in_place: bool = False,
        fixed_point: bool = False,
    ) -> Image:
        """`apply` without its checks. With `in_place`, the result may take the image's memory.

        With `fixed_point`, 8-bit pixels may take arithmetic whose error is far below a JPEG's.
        """
        is_usable = in_place and image.flags.behaved and image.dtype.isnative
        out = image if is_usable else None
        return _core.apply_correction(
            self._for_core(), image, window=window, out=out, fixed_point=fixed_point
        )

    def at(self, colors: Image, places: Floats) -> Image:
        """Corrects samples whose places in the photo are known.

        Parameters
        ----------
        colors : (..., 3) array
        places : (..., 2) array
            As (x, y) from 0 to 1.

        Returns
        -------
        (..., 3) array

        Examples
        --------
        >>> import numpy as np
        >>> import samelight as sl
        >>> album = sl.Album(sl.sample_images("flower"))
        >>> correction = album.solve()[0].correction
        >>> correction.at(np.full((2, 3), 0.5), np.array([[0, 0], [0.5, 0.5]])).shape
        (2, 3)
        """
        listed = np.broadcast_to(places, (*colors.shape[:-1], 2)).reshape(-1, 2)
        corrected = _core.apply_correction(
            self._for_core(), colors.reshape(-1, 1, 3), places=listed
        )
        return corrected.reshape(colors.shape)

    def on_colors(self, colors: Image) -> Image:
        """Corrects colours that have no place. A field gives its mean over the photo.

        Parameters
        ----------
        colors : (..., 3) array

        Returns
        -------
        (..., 3) array

        Examples
        --------
        >>> import numpy as np
        >>> import samelight as sl
        >>> album = sl.Album(sl.sample_images("flower"))
        >>> correction = album.solve()[0].correction
        >>> print(correction.on_colors(np.full(3, 0.3)) > 0.3)  # the photo was dark
        [ True  True  True]
        """
        return self.averaged().render(colors.reshape(1, -1, 3)).reshape(colors.shape)

    def then(self, other: "Correction") -> "Correction":
        """This correction, followed by another.

        Parameters
        ----------
        other : Correction

        Returns
        -------
        Correction

        Examples
        --------
        >>> import samelight as sl
        >>> album = sl.Album(sl.sample_images("flower"))
        >>> correction = album.solve()[0].correction
        >>> correction.then(correction).stages == 2 * correction.stages
        True
        """
        return Correction(self.stages + other.stages)

    def averaged(self) -> "Correction":
        """With each field's gains averaged over the photo, so that places no longer matter.

        Returns
        -------
        Correction

        Examples
        --------
        >>> import samelight as sl
        >>> album = sl.Album(sl.sample_images("flower"))
        >>> correction = album.solve()[0].correction
        >>> correction.averaged().is_pointwise
        True
        """
        return Correction(tuple(stage.averaged() for stage in self.stages))

    def as_stored(self, orientation: int) -> "Correction":
        """The same correction, for pixels that an EXIF orientation has yet to turn upright."""
        return Correction(tuple(stage.as_stored(orientation) for stage in self.stages))

    @classmethod
    def from_json(cls, records: list[StageRecord]) -> "Correction":
        """The correction that a result file holds for a photo.

        Parameters
        ----------
        records : list of dict
            Each has a `kind` and `values`, as from `to_json`.

        Returns
        -------
        Correction

        Raises
        ------
        ValueError
            If the records are no correction.

        Examples
        --------
        >>> import numpy as np
        >>> import samelight as sl
        >>> to_grey = sl.Correction.from_json([{"kind": "saturation", "values": 0}])
        >>> to_grey.on_colors(np.array([1.0, 0, 0])).round(2)
        array([0.3, 0.3, 0.3])
        """
        if len(records) > _MAX_STAGES:
            raise ValueError(f"a correction has more than {_MAX_STAGES} stages")
        if not all(record.keys() >= {"kind", "values"} for record in records):
            raise ValueError("a stage lacks its kind or its values")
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
        """The stages as a result file holds them.

        Returns
        -------
        list of dict

        Examples
        --------
        >>> import samelight as sl
        >>> sl.Correction.from_json([{"kind": "saturation", "values": 0.5}]).to_json()
        [{'kind': 'saturation', 'values': 0.5}]
        """
        return [stage.to_json() for stage in self.stages]

    def _for_core(self) -> list[tuple[str, Floats]]:
        return [stage.to_core() for stage in self.stages]
