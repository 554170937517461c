"""Images as callers hold them: arrays, torch tensors or Pillow images, with channels on any axis.

Neither torch nor Pillow is imported. Whoever holds one of their images has done that.
"""

import operator
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from samelight._types import Image
from samelight.color.images import SAMPLE_SIDE, are_levels, sample_colors

_CHANNELS = (1, 3, 4)
_DTYPES = ("u1", "u2", "f2", "f4", "f8")
_PLAIN_MODES = ("L", "RGB", "RGBA", "I", "F")  # of Pillow, beside the kinds of I;16
_SAME_EDGES = 0.4  # a photo's channels correlate more than this, and different views less


@dataclass(eq=False, slots=True)
class GivenImage:
    """An image's pixels, and what it takes to hand a new image back in the same form."""

    pixels: Image  # (H, W), (H, W, 3) or (H, W, 4); perhaps a view, or a masked array
    shape: tuple[int, ...]  # as it was given
    channel_axis: int  # in that shape, counted from the end
    tensor_type: tuple[Any, Any] | None = None  # a tensor's device and dtype
    white: int = 1  # of floats that counted levels, and were divided by this

    def blank(self) -> Image:
        """Room for new pixels, laid out so that `returned` makes a contiguous image of it."""
        room = np.empty(self.shape, self.pixels.dtype.newbyteorder("="))
        return _moved(room, self.channel_axis, -1).reshape(self.pixels.shape)

    def returned(self, pixels: Image) -> Any:
        """New pixels with the caller's axes and type. For a Pillow image that is an array."""
        shape = list(self.shape)
        shape.append(shape.pop(self.channel_axis))
        array = _moved(pixels.reshape(shape), -1, self.channel_axis)
        if self.tensor_type:
            return sys.modules["torch"].from_numpy(array).to(*self.tensor_type)
        return array if self.white == 1 else array * self.white


def given_image(image: Any, name: str = "the image", channel_axis: int = -1) -> GivenImage:
    """Raises TypeError or ValueError unless `image` has a layout and dtype that samelight takes."""
    if isinstance(image, GivenImage):
        return image
    if _is_pillow(image):
        return _from_pillow(image, name)
    if not hasattr(image, "__array__") and not hasattr(image, "__array_interface__"):
        raise TypeError(f"{name} must be an array, not {type(image).__name__}.")
    array = as_array(image)
    if array.dtype.str[1:] not in _DTYPES:
        raise TypeError(f"{name} must be uint8, uint16 or float, not {array.dtype}.")
    axis = _axis_from_end(channel_axis, array.shape)
    pixels = _moved(array, axis, -1)
    if pixels.ndim == 4 and len(pixels) == 1:
        pixels = pixels[0]
    if pixels.shape[2:] == (1,):
        pixels = pixels[..., 0]
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,), (4,)) or pixels.size == 0:
        raise ValueError(_wrong_shape(name, array.shape, axis))
    tensor_type = (image.device, image.dtype) if _is_tensor(image) else None
    return GivenImage(pixels, array.shape, axis, tensor_type)


def given_images(images: Iterable[Any], channel_axis: int = -1) -> list[GivenImage]:
    """Those of a list or a stack. Raises ValueError if it is one image."""
    if _is_pillow(images):
        raise ValueError("A Pillow image is one image. Give a list of images.")
    if shape := tuple(getattr(images, "shape", ())):
        _check_stack(images, shape, channel_axis)
    if len(shape) == 4:
        axis = _axis_from_end(channel_axis, shape)
        stack: Any = images
        images, channel_axis = (stack.swapaxes(0, 1), -3) if axis == -4 else (stack, axis)
    return [given_image(each, f"image {index}", channel_axis) for index, each in enumerate(images)]


def gathered_like(original: Any, images: Sequence[Any], channel_axis: int = -1) -> Any:
    """What was returned for each of `given_images`, in a stack if they came in one."""
    if not (_is_tensor(original) or isinstance(original, np.ndarray)):
        return images
    axis = int(original.ndim == 4 and _axis_from_end(channel_axis, original.shape) == -4)
    if _is_tensor(original):
        return sys.modules["torch"].stack(images, axis)
    return masked_like(
        original, np.stack(list(map(np.asarray, images)), axis, dtype=original.dtype)
    )


def as_array(values: Any) -> Image:
    """A masked array stays one. A tensor is detached, and copied only if NumPy cannot view it."""
    if isinstance(values, np.ma.MaskedArray):
        return values
    if not _is_tensor(values):
        return np.asarray(values)
    torch, tensor = sys.modules["torch"], values.detach()
    if tensor.is_floating_point() and tensor.dtype not in (torch.half, torch.float, torch.double):
        tensor = tensor.cpu().float()
    return np.asarray(tensor.numpy(force=True))


def masked_like(original: object, values: Image) -> Image:
    """`values`, under a copy of the original's mask if it has one."""
    if not isinstance(original, np.ma.MaskedArray):
        return values
    mask = np.ma.getmask(original).copy()
    return np.ma.MaskedArray(values, mask, fill_value=original.fill_value)


def _is_tensor(image: object) -> bool:
    return isinstance(image, getattr(sys.modules.get("torch"), "Tensor", ()))


def _is_pillow(image: object) -> bool:
    return hasattr(image, "getbands")


def _from_pillow(image: Any, name: str) -> GivenImage:
    if image.mode == "La":  # it converts to nothing else
        image = image.convert("LA")
    if image.mode == "1":
        image = image.convert("L")
    if image.mode.partition(";")[0] not in _PLAIN_MODES:
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    array = np.asarray(image)
    # I and F have no white of their own. Pillow fills them with the levels of 8 or 16 bits.
    if image.mode == "I" and array.size:
        if array.min() < 0 or array.max() > 65535:
            raise ValueError(f"{name} is in mode I, with values beyond 0..65535. Scale it to that.")
        array = array.astype(np.uint8 if array.max() < 256 else np.uint16)
    if image.mode == "F" and are_levels(colors := sample_colors(array)):
        white = 255 if colors.max() < 2 * 255 else 65535  # a sharp filter overshoots
        return replace(given_image(array / white, name), white=white)
    return given_image(array, name)


def _axis_from_end(channel_axis: int, shape: Sequence[int]) -> int:
    axis = operator.index(channel_axis)
    if len(shape) < 3:
        return -1
    # The 1 or 3 of a stack also serves for the images out of it.
    if len(shape) == 3 and (axis == 3 or (axis == 1 and shape[1] not in _CHANNELS)):
        axis -= 1
    if not -len(shape) <= axis < len(shape):
        raise ValueError(f"An image of shape {tuple(shape)} has no channel_axis {channel_axis}.")
    return axis % len(shape) - len(shape)


def _moved(array: Image, source: int, destination: int) -> Image:
    return array if source == destination else np.moveaxis(array, source, destination)


def _wrong_shape(name: str, shape: tuple[int, ...], axis: int) -> str:
    if axis == -1:
        message = f"{name} must be (H, W), (H, W, 3) or (H, W, 4), not {shape}."
    else:
        message = f"{name} must have 1, 3 or 4 channels on its channel_axis, and is {shape}."
    if len(shape) == 4 and shape[0] > 1 and shape[axis] in _CHANNELS:
        return f"{name} is a batch of {shape[0]} images, and must be one."
    if axis == -1 and len(shape) in (3, 4) and shape[-3] in _CHANNELS:
        return message + " Its channels come first: give channel_axis=-3."
    return message


def _check_stack(images: Any, shape: tuple[int, ...], channel_axis: int) -> None:
    if len(shape) == 2 or (len(shape) == 3 and (shape[2] <= 4 or channel_axis != -1)):
        raise ValueError(f"An array of shape {shape} is one image. Give a list of images.")
    if len(shape) == 3 and shape[0] in (3, 4) and _may_be_channels(as_array(images[:3])):
        raise ValueError(
            f"An array of shape {shape} looks like one image with its channels first. Give a list "
            "of images and their channel_axis or, if these are grey images, list(array)."
        )


def _may_be_channels(planes: Image) -> bool:
    """The shape cannot tell channels from grey images, but different views have different edges."""
    if min(planes.shape[1:]) < SAMPLE_SIDE:
        return True
    step = min(planes.shape[1:]) // SAMPLE_SIDE
    small = np.nan_to_num(planes[:, ::step, ::step].astype(np.float64), posinf=0, neginf=0)
    edges = abs(np.diff(small)).reshape(len(planes), -1)
    if not np.ptp(edges, axis=1).all():
        return True
    return bool(np.triu(np.corrcoef(edges), 1).max() > _SAME_EDGES)
