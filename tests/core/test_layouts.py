"""Any strides and sample type, on each instruction set, against NumPy's own copies and casts."""

import numpy as np
import pytest

from benchmarks.problems import random_spline
from samelight import _core

CURVES = [("curves", random_spline(np.random.default_rng(0), shape=(3,)))]
FIELD = [("gain_field", np.random.default_rng(0).uniform(0.7, 1.3, (3, 4, 2, 3)))]
LAYOUTS = {
    "BGR": lambda image: image[..., ::-1],
    "a crop": lambda image: image[1:, 5:-3],
    "upside down": lambda image: image[::-1],
    "mirrored": lambda image: image[:, ::-1],
    "transposed": lambda image: image.swapaxes(0, 1),
    "every other": lambda image: image[::2, ::2],
    "no alpha": lambda image: image[..., :3],
    "planes": lambda image: image.transpose(2, 0, 1).copy().transpose(1, 2, 0),
}

pytestmark = pytest.mark.parametrize("kernels", _core.instruction_sets())


@pytest.mark.parametrize("dtype", ["u1", "u2", "f2", "f4", "f8"])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_a_view_gives_the_bits_of_its_copy(kernels, dtype, channels):
    white = np.iinfo(dtype).max if "u" in dtype else 1
    image = (white * np.random.default_rng(0).random((5, 1111, channels))).astype(dtype)
    for stages in (CURVES, [("saturation", np.array(1.2)), *CURVES], FIELD):
        for name, layout in LAYOUTS.items():
            view, out = layout(image), layout(np.zeros_like(image))
            expected = _core.apply_correction(stages, view.copy(), kernels="portable")
            assert (_core.apply_correction(stages, view, kernels=kernels) == expected).all(), name
            _core.apply_correction(stages, view, out=out, kernels=kernels)
            assert (out == expected).all(), name


def test_every_float16_is_read_and_rounded_as_numpy_does(kernels):
    image = np.arange(2**16, dtype=np.uint16).view(np.float16).repeat(3).reshape(256, 256, 3)
    with np.errstate(over="ignore", invalid="ignore"):
        expected = _core.apply_correction(CURVES, np.float32(image)).astype(np.float16)
    np.testing.assert_array_equal(_core.apply_correction(CURVES, image, kernels=kernels), expected)
