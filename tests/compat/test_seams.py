"""The core's part of the compensator, against known truth and NumPy."""

import numpy as np
import pytest

from benchmarks.scenes import relight, sample
from samelight import _core
from samelight._graphs import ranks_within

PHOTO = sample("china")


def on_canvas(image, usable=None):
    return _core.CanvasImage(image, np.ones(image.shape[:2], bool) if usable is None else usable)


def offsets_found(a, b, told):
    """For each cell, in pixels: where the first image's corner lies in the second."""
    places = _core.shared_cells(on_canvas(a), on_canvas(b), *told, 1500)[1]
    return np.rint(places[:, 1] * b.shape[1::-1] - places[:, 0] * a.shape[1::-1])


@pytest.mark.parametrize("error", [(0, 0), (5, -4), (-23, 14), (30, 31)])
def test_a_wrong_corner_is_found_to_a_pixel_whatever_the_exposure(error):
    a, b = PHOTO[:380, :400], relight(PHOTO[37:, 221:], -1.5)
    found = offsets_found(a, b, np.add((-221, -37), error))
    assert (abs(np.add(found, (221, 37))) <= 1).all(axis=1).mean() > 0.9


def test_parallax_is_followed_tile_by_tile():
    a = PHOTO[200:, 100:500]
    b = np.hstack([PHOTO[200:, 100:300], PHOTO[197:-3, 300:500]])
    found = offsets_found(a, b, (0, 0))
    for truth in ((0, 0), (0, 3)):
        assert (abs(found - truth) <= 1).all(axis=1).mean() > 0.35


@pytest.mark.parametrize("seed", range(40))
def test_cells_are_means_of_usable_pixels_for_any_shapes(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.choice([1, 2, 7, 9, 40, 131], (2, 2))
    images = [rng.integers(0, 256, (*size[::-1], 3), np.uint8) for size in sizes]
    masks = [rng.random(image.shape[:2]) > 0.02 for image in images]
    offset = rng.integers(-sizes[0] // 2, sizes[1] // 2 + 1)
    colors, places, _, area = _core.shared_cells(*map(on_canvas, images, masks), *offset, 10**6)
    assert len(colors) <= area <= 4 * len(colors)
    for k in range(2):
        for color, centre in zip(colors[:50, k], places[:, k] * sizes[k], strict=False):
            ends = np.rint(2 * centre).astype(int)  # odd where a cell is one pixel wide
            window = tuple(slice((end - 1) // 2, end // 2 + 1) for end in ends[::-1])
            assert masks[k][window].all()
            np.testing.assert_allclose(255 * color, images[k][window].mean(axis=(0, 1)), atol=1e-3)


@pytest.mark.parametrize("share", [0.15, 0.7, 3])
def test_the_calmest_of_each_band(share):
    rng = np.random.default_rng(0)
    colors, roughness = rng.uniform(-0.2, 1.2, (900, 1, 1)) + np.zeros((2, 3)), rng.random(900)
    bands = (16 * colors[:, 0, 0].clip(0, 1)).astype(int)
    expected = ranks_within(bands, -roughness.round(1)) < share * np.bincount(bands)[bands]
    chosen = _core.calmest(colors, roughness.round(1), share)
    np.testing.assert_array_equal(chosen, np.flatnonzero(expected))


@pytest.mark.parametrize("channels", [1, 3, 4])
@pytest.mark.parametrize("dtype", ["u1", "i2", "f4"])
def test_only_black_pixels_outside_the_mask_are_restored(dtype, channels):
    rng = np.random.default_rng(0)
    image, usable = (rng.random((30, 41, channels)) < 0.3).astype(dtype), rng.random((30, 41)) < 0.3
    expected = (image + 1) * (usable | image.any(axis=2))[..., None]
    border = _core.BlackBorder(image, usable)
    image += 1
    border.restore()
    np.testing.assert_array_equal(image, expected)
