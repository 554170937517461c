"""Photos that are already in memory, and the layouts and ranges that they may have.

A pixel is no-data if any of its values is NaN, infinite, or masked in a masked array.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from samelight._types import Flags, Floats, Image
from samelight.photos.thumbnail import Thumbnail, shrink, to_bytes

_PILLOW_MODES = ("L", "RGB", "RGBA", "F", "I;16", "I;16L", "I;16B", "I;16N")
_SAMPLE_SIDE = 64  # a range or layout is judged on about this many pixels a side
# No highlight of an HDR photo outnumbers its ordinary tones so, and nearly all 8-bit levels do.
_FAR_ABOVE_WHITE, _LEVELS_PER_TONE = 4, 5
# A wide gamut takes one or two channels below zero, but never the mean of all three this far.
_FAR_BELOW_BLACK = -0.2
# Values that are centred on zero end at about 1 or, if they were standardised, go below -1.
_SIGNED_LIMIT = 1.25
_STRAY_SHARE = 0.005  # so few values decide nothing
_SAME_EDGES = 0.4  # a photo's channels correlate more than this, and different views less


@dataclass(frozen=True, eq=False)
class ArrayPhoto:
    name: str
    image: Image  # as it was given, perhaps a masked array
    mask: Flags | None = None  # false at all no-data
    path: ClassVar[None] = None
    sidecars: ClassVar[tuple[()]] = ()

    def people_in_sidecars(self) -> frozenset[str]:
        return frozenset()

    def thumbnail(self) -> Thumbnail:
        return Thumbnail(to_bytes(shrink(self.image, self.mask)), self.image.shape[:2])


def check_image(image: object, name: str = "the image") -> Image:
    """Raises TypeError or ValueError unless `image` has a layout and dtype that samelight takes."""
    if not hasattr(image, "__array__") and not hasattr(image, "__array_interface__"):
        raise TypeError(f"{name} must be an array, not {type(image).__name__}.")
    mode = _pillow_mode(image)
    if mode and mode not in _PILLOW_MODES:
        way_out = 'to "I;16"' if mode == "I" else 'to "RGB" or "RGBA"'
        kind = "P (palette)" if mode == "P" else mode
        raise ValueError(f"{name} is a Pillow image in mode {kind}. Convert it {way_out}.")
    array = image if isinstance(image, np.ma.MaskedArray) else np.asarray(image)
    if array.dtype.str[1:] not in ("u1", "u2", "f2", "f4", "f8"):
        raise TypeError(f"{name} must be uint8, uint16 or float, not {array.dtype}.")
    if array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)) or array.size == 0:
        is_planar = array.ndim == 3 and len(array) in (1, 3, 4)
        raise ValueError(
            f"{name} must be (H, W), (H, W, 3) or (H, W, 4), not {array.shape}."
            + (" Its channels come first: move them last." if is_planar else "")
        )
    return array


def check_several(images: object) -> None:
    """Raises ValueError if what should be a list or stack of images is one image."""
    shape = tuple(getattr(images, "shape", ()))
    if _pillow_mode(images):
        raise ValueError("A Pillow image is one image. Give a list of images.")
    if len(shape) == 2 or (len(shape) == 3 and shape[2] <= 4):
        raise ValueError(f"An array of shape {shape} is one image. Give a list of images.")
    if len(shape) == 3 and shape[0] in (3, 4) and _may_be_channels(np.asarray(images)[:3]):
        raise ValueError(
            f"An array of shape {shape} looks like one image with its channels first. Give a list "
            f"of images with their channels last or, if these are grey images, list(array)."
        )


def check_range(image: Image, name: str, usable: Flags | None = None) -> None:
    """Raises ValueError if floats do not have black at 0 and white at 1. They may go beyond."""
    if image.dtype.kind != "f":
        return
    some = np.ascontiguousarray(image[_sample_grid(image)])
    if some.min() >= _FAR_BELOW_BLACK and some.max() <= _FAR_ABOVE_WHITE:
        return
    colors = sample_colors(image, usable)
    if are_levels(colors):
        raise ValueError(
            f"{name} holds floats up to {colors.max():.0f}, but floats must have white at 1. "
            "If its range is 0..255, divide it by 255."
        )
    below = np.count_nonzero(colors.mean(axis=1) < _FAR_BELOW_BLACK)
    if below > _STRAY_SHARE * len(colors) and (
        colors.max() < _SIGNED_LIMIT or colors.min() < -_SIGNED_LIMIT
    ):
        raise ValueError(
            f"{name} holds negative floats down to {colors.min():.2g}, but floats must have the "
            "range 0..1. If its range is -1..1, use (image + 1) / 2."
        )


def sample_colors(image: Image, usable: Flags | None = None) -> Floats:
    """(samples, channels), without alpha. No-data is left out, also if only a fill marks it."""
    grid = _sample_grid(image)
    some = image[grid]
    kept = np.ones(some.shape[:2], bool) if usable is None else usable[grid]
    if (missing := no_data(some)) is not None:
        kept = kept & ~missing
    colors = np.atleast_3d(np.asarray(some))[kept, :3].astype(np.float64)
    highest, lowest = colors.max(initial=-np.inf), colors.min(initial=np.inf)
    return np.asarray(colors[(colors != highest).any(axis=1) & (colors != lowest).any(axis=1)])


def are_levels(colors: Floats) -> bool:
    """Whether floats count levels, as in 0..255, and so do not have white at 1."""
    above, tones = np.sum(colors > _FAR_ABOVE_WHITE), np.sum((colors > 0) & (colors < 1))
    return bool(above > _LEVELS_PER_TONE * tones and above > _STRAY_SHARE * colors.size)


def no_data(image: Image) -> Flags | None:
    """(H, W), or None if there is none."""
    missing, values = np.ma.getmask(image), np.asarray(image)
    if values.dtype.kind == "f" and not np.isfinite([values.min(), values.max()]).all():
        missing = missing | ~np.isfinite(values)
    if missing is np.ma.nomask or not missing.any():
        return None
    return np.asarray(np.atleast_3d(missing).any(axis=2))


def masked_like(original: object, values: Image) -> Image:
    """`values`, under a copy of the original's mask if it has one."""
    if not isinstance(original, np.ma.MaskedArray):
        return values
    mask = np.ma.getmask(original).copy()
    return np.ma.MaskedArray(values, mask, fill_value=original.fill_value)


def white_of(values: Image) -> int:
    if values.dtype.kind != "f" and values.dtype.str[1:] not in ("u1", "u2"):
        raise TypeError(f"Values must be uint8, uint16 or float, not {values.dtype}.")
    return 1 if values.dtype.kind == "f" else int(np.iinfo(values.dtype).max)


def array_photo(name: str, image: object, mask: object = None) -> ArrayPhoto:
    array = check_image(image, f"image {name}")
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
    return ArrayPhoto(name, array, usable)


def _sample_grid(image: Image) -> tuple[slice, ...]:
    return tuple(slice(None, None, max(1, side // _SAMPLE_SIDE)) for side in image.shape[:2])


def _checked_mask(mask: object, name: str, shape: tuple[int, ...]) -> Flags:
    values = np.asanyarray(mask)
    if values.dtype.kind not in "biuf":
        raise TypeError(f"the mask of image {name} must hold numbers, not {values.dtype}.")
    if values.shape != shape:
        raise ValueError(f"the mask of image {name} must be {shape}, not {values.shape}.")
    return np.asarray(np.ma.filled(values, 0) != 0)


def _pillow_mode(image: object) -> str | None:
    return getattr(image, "mode", None) if hasattr(image, "getbands") else None


def _may_be_channels(planes: Image) -> bool:
    """The shape cannot tell channels from grey images, but different views have different edges."""
    if min(planes.shape[1:]) < _SAMPLE_SIDE:
        return True
    step = min(planes.shape[1:]) // _SAMPLE_SIDE
    small = np.nan_to_num(planes[:, ::step, ::step].astype(np.float64), posinf=0, neginf=0)
    edges = abs(np.diff(small)).reshape(len(planes), -1)
    if not np.ptp(edges, axis=1).all():
        return True
    return bool(np.triu(np.corrcoef(edges), 1).max() > _SAME_EDGES)
