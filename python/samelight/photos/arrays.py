"""Photos that are already in memory."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from samelight._types import Flags, Image
from samelight.photos.thumbnail import Thumbnail, shrink, to_bytes


@dataclass(frozen=True, eq=False)
class ArrayPhoto:
    name: str
    image: Image
    mask: Flags | None = None
    path: ClassVar[None] = None
    sidecars: ClassVar[tuple[()]] = ()

    def people_in_sidecars(self) -> frozenset[str]:
        return frozenset()

    def thumbnail(self) -> Thumbnail:
        return Thumbnail(to_bytes(shrink(self.image, self.mask)), self.image.shape[:2])


def check_image(image: object, name: str = "the image") -> Image:
    """Raises TypeError or ValueError unless `image` is an array that samelight takes."""
    if not hasattr(image, "__array__") and not hasattr(image, "__array_interface__"):
        raise TypeError(f"{name} must be an array, not {type(image).__name__}.")
    array = np.asarray(image)
    if array.dtype.str[1:] not in ("u1", "u2", "f2", "f4", "f8"):
        raise TypeError(f"{name} must be uint8, uint16 or float, not {array.dtype}.")
    if array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)) or array.size == 0:
        raise ValueError(f"{name} must be (H, W), (H, W, 3) or (H, W, 4), not {array.shape}.")
    if array.dtype.kind == "f" and not np.isfinite([array.min(), array.max()]).all():
        raise ValueError(f"{name} holds NaN or infinity. Replace such pixels, and mask them.")
    return array


def white_of(values: Image) -> int:
    if values.dtype.kind != "f" and values.dtype.str[1:] not in ("u1", "u2"):
        raise TypeError(f"Values must be uint8, uint16 or float, not {values.dtype}.")
    return 1 if values.dtype.kind == "f" else int(np.iinfo(values.dtype).max)


def array_photo(name: str, image: object, mask: object = None) -> ArrayPhoto:
    array = check_image(image, f"image {name}")
    if mask is None:
        return ArrayPhoto(name, array)
    usable = np.asarray(mask)
    if usable.dtype.kind not in "biuf":
        raise TypeError(f"the mask of image {name} must hold numbers, not {usable.dtype}.")
    if usable.shape != array.shape[:2]:
        raise ValueError(f"the mask of image {name} must be {array.shape[:2]}, not {usable.shape}.")
    return ArrayPhoto(name, array, usable != 0)
