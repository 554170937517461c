"""Photos that are already in memory."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from samelight._types import Flags, Image
from samelight.color.correction import Correction
from samelight.color.given import GivenImage, as_array, given_image
from samelight.color.images import check_range, no_data
from samelight.photos import vips
from samelight.photos.formats.encoding import Encoding
from samelight.photos.formats.new_file import Metadata, encode, notes_on
from samelight.photos.photo import Preview
from samelight.photos.thumbnail import (
    Thumbnail,
    resize,
    resize_to_bytes,
    shape_within,
    working_shape,
)


@dataclass(frozen=True, eq=False)
class ArrayPhoto:
    name: str
    image: Image  # with its channels last, perhaps a masked array
    mask: Flags | None = None  # false at all no-data
    given: GivenImage | None = None  # the form that the caller holds it in
    path = None
    sidecars = ()

    @property
    def suffix(self) -> str:
        return ".tif" if self.image.dtype.kind == "f" else ".png"

    def inputs(self, content_hash: str | None = None) -> tuple[object, ...]:
        return ()

    def preview(self, long_side: int) -> Image:
        return resize(self.image, shape_within(self.image.shape[:2], long_side), self.mask)

    def render(
        self,
        correction: Correction,
        content_hash: str | None = None,
        encoding: Encoding | None = None,
        on_decoded: Callable[[Preview], None] | None = None,
    ) -> tuple[bytes, list[str]]:
        pixels, lost = np.atleast_3d(np.asarray(correction.apply(self.image))), []
        if pixels.dtype.kind == "f":
            if encoding in (None, Encoding("tiff")):
                image = vips.from_array(pixels.astype(np.float32))
                return vips.save("tiffsave", image, compression="deflate"), []
            if not ((pixels >= 0) & (pixels <= 1)).all():
                lost.append("values beyond black and white")
            levels = np.nan_to_num(pixels.astype(np.float32)).clip(0, 1) * 65535
            pixels = np.rint(levels).astype(np.uint16)
        pixels = pixels.astype(pixels.dtype.newbyteorder("="), copy=False)
        data, unheld = encode(pixels, Metadata(), encoding or Encoding("png"))
        return data, notes_on(lost + unheld)

    def sidecar_for_copy(self, packet: bytes, encoding: Encoding | None = None) -> bytes:
        return packet

    def people_in_sidecars(self) -> frozenset[str]:
        return frozenset()

    def thumbnail(self) -> Thumbnail:
        pixels = resize_to_bytes(self.image, working_shape(self.image), self.mask)
        return Thumbnail(pixels, shape=self.image.shape[:2])


def array_photo(
    name: str, image: object, mask: object = None, channel_axis: int = -1
) -> ArrayPhoto:
    given = given_image(image, f"image {name}", channel_axis)
    array = given.pixels
    usable = None if mask is None else _checked_mask(mask, name, array.shape[:2])
    if (missing := no_data(array)) is not None:
        usable = np.ones_like(missing) if usable is None else usable
        if (missing & usable & ~np.atleast_3d(np.ma.getmaskarray(array)).any(axis=2)).any():
            raise ValueError(
                f"image {name} holds NaN or infinity that no mask covers. Give it a mask that is "
                "zero there, or use numpy.ma.masked_invalid."
            )
        usable &= ~missing
    check_range(array, f"image {name}", usable)
    return ArrayPhoto(name, array, usable, given)


def _checked_mask(mask: object, name: str, shape: tuple[int, ...]) -> Flags:
    values = as_array(mask)
    if values.dtype.kind not in "biuf":
        raise TypeError(f"the mask of image {name} must hold numbers, not {values.dtype}.")
    if [side for side in values.shape if side != 1] != [side for side in shape if side != 1]:
        raise ValueError(f"the mask of image {name} must be {shape}, not {values.shape}.")
    return np.asarray(np.ma.filled(values, 0) != 0).reshape(shape)
