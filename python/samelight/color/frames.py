"""How an array of pixels lies in its upright photo."""

from samelight._types import Image


def upright(pixels: Image, orientation: int) -> Image:
    """A view of stored pixels as EXIF says to show them."""
    if orientation > 4:
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    return pixels[::-1] if orientation in (3, 4, 7, 8) else pixels


def as_stored(pixels: Image, orientation: int) -> Image:
    """Undoes `upright`."""
    return upright(pixels, inverse_of(orientation))


def inverse_of(orientation: int) -> int:
    """Only the two quarter turns do not undo themselves."""
    return {6: 8, 8: 6}.get(orientation, orientation)
