"""Images as pipelines hold them: channels on any axis, batches of one, and Pillow's modes."""

import numpy as np
import PIL.Image
import pytest

import samelight as sl
from benchmarks.scenes import difference
from samelight import kernels
from tests.test_arrays import CORRECTION, DOORS


@pytest.fixture(scope="module")
def stack(views):
    return np.array(views[1][:2])


@pytest.fixture(scope="module")
def fixed(stack):
    return sl.harmonize(stack, reference=1)


@pytest.mark.parametrize("axis", [0, 1, 2, 3, -3])
def test_a_stack_may_have_its_channels_on_any_axis(stack, fixed, axis):
    found = sl.harmonize(np.moveaxis(stack, -1, axis), reference=1, channel_axis=axis)
    np.testing.assert_array_equal(found, np.moveaxis(fixed, -1, axis), strict=True)
    assert found.flags.c_contiguous


@pytest.mark.parametrize("axis", [0, 1, -3])
def test_a_list_takes_its_images_axis_or_that_of_their_stack(stack, fixed, axis):
    found = sl.harmonize(list(stack.transpose(0, 3, 1, 2)), reference=1, channel_axis=axis)
    np.testing.assert_array_equal(found, fixed.transpose(0, 3, 1, 2))
    assert all(each.flags.c_contiguous for each in found)


@pytest.mark.parametrize(
    ("arrange", "axis"),
    [
        (lambda image: image.transpose(2, 0, 1).copy(), 0),
        (lambda image: image.transpose(2, 0, 1)[None], 1),
        (lambda image: image[None], -1),
    ],
)
def test_every_door_takes_channels_first_and_a_batch_of_one(stack, arrange, axis):
    a, b = map(arrange, stack)
    for door in (
        sl.transfer,
        lambda a, b, **axis: sl.Album([a, b], **axis).solve().images()[0],
        lambda a, _, **axis: CORRECTION.apply(a, **axis),
        lambda a, _, **axis: kernels.apply_curves([0, 1, 2], a, **axis),
    ):
        expected = arrange(door(*stack))
        np.testing.assert_array_equal(door(a, b, channel_axis=axis), expected, strict=True)
    found = sl.match(sl.prepare(a, channel_axis=axis), b, channel_axis=axis)
    np.testing.assert_array_equal(found.flow, sl.match(*stack).flow)


@pytest.mark.filterwarnings("error")
def test_a_batch_of_one_comes_back_as_it_was(stack):
    found = sl.harmonize(stack[:1])
    np.testing.assert_array_equal(found, stack[:1], strict=True)
    assert not np.shares_memory(found, stack)


def test_grey_images_and_masks_may_have_an_axis_of_one(stack):
    grey, masks = stack[..., 1], np.ones(stack.shape[:3], bool)
    masks[:, :40] = False
    found = sl.harmonize(grey[:, None], masks=masks[:, None], channel_axis=1)
    np.testing.assert_array_equal(found, sl.harmonize(grey, masks=masks)[:, None], strict=True)


def test_a_masked_array_keeps_its_mask_with_channels_first(stack):
    planes = np.ma.masked_less(stack[0].transpose(2, 0, 1), 20)
    found = CORRECTION.apply(planes, channel_axis=0)
    expected = CORRECTION.apply(planes.transpose(1, 2, 0)).transpose(2, 0, 1)
    np.testing.assert_array_equal(found.data, expected.data)
    np.testing.assert_array_equal(found.mask, planes.mask)


def test_a_wrong_axis_is_named(stack):
    for call, cause in (
        (lambda: sl.harmonize(stack, channel_axis=1), "1, 3 or 4 channels"),
        (lambda: sl.harmonize(stack, channel_axis=4), "no channel_axis 4"),
        (lambda: sl.harmonize(stack[0].T, channel_axis=0), "one image"),
        (lambda: sl.harmonize(stack.transpose(0, 3, 1, 2)), "give channel_axis"),
        (lambda: sl.transfer(stack, stack[0]), "batch of 2"),
    ):
        with pytest.raises(ValueError, match=cause):
            call()


@pytest.mark.parametrize("mode", PIL.Image.MODES)
def test_every_door_takes_every_pillow_mode(mode):
    blank = PIL.Image.new(mode, (40, 30))
    assert CORRECTION.apply(blank).shape[:2] == (30, 40)
    assert not sl.match(blank, blank).linked


@pytest.mark.parametrize("mode", ["P", "PA", "CMYK", "YCbCr", "LAB", "HSV", "RGBX"])
def test_colour_modes_come_back_as_rgb_arrays(stack, fixed, mode):
    picture = PIL.Image.fromarray(stack[0])
    source = picture.quantize().convert(mode) if mode[0] == "P" else picture.convert(mode)
    found = sl.transfer(source, stack[1])
    assert found.shape[2] == (4 if mode == "PA" else 3)
    assert difference(found[..., :3], fixed[0]) < difference(stack[0], fixed[0]) / 2


def test_transparency_becomes_alpha(stack):
    grey, alpha = stack[0, ..., 1], stack[0, ..., 0]
    found = kernels.apply_curves([0, 1, 2], PIL.Image.fromarray(np.dstack([grey, alpha])))
    np.testing.assert_array_equal(found[..., 1], kernels.apply_curves([0, 1, 2], grey))
    np.testing.assert_array_equal(found[..., 3], alpha)
    palette = PIL.Image.fromarray(stack[0]).quantize()
    palette.info["transparency"] = 5
    np.testing.assert_array_equal(CORRECTION.apply(palette)[..., 3] == 0, np.asarray(palette) == 5)


@pytest.mark.parametrize(
    ("dtype", "white"),
    [("i4", 255), ("i4", 65535), ("f4", 1), ("f4", 255), ("f4", 65535), (">u2", 65535)],
)
def test_grey_modes_keep_their_range(stack, dtype, white):
    grey = stack[0, ..., 1] / 255
    found = kernels.apply_curves([0, 1, 0], PIL.Image.fromarray((grey * white).astype(dtype)))
    np.testing.assert_allclose(found / white, grey - grey**2 / 2, atol=1.5 / 255)


def test_integers_beyond_sixteen_bits_are_named(stack):
    for door in DOORS:
        with pytest.raises(ValueError, match="mode I"):
            door(stack[0], PIL.Image.new("I", (80, 80), 70000))
