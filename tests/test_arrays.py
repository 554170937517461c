"""No-data, and the layouts and ranges of arrays, at every door that takes one."""

import numpy as np
import PIL.Image
import pytest

import samelight as sl
from benchmarks.scenes import difference, relight, sample
from samelight import kernels
from samelight.color.correction import Correction
from samelight.color.stages import Curves, Saturation

HOLE = np.s_[20:90, 30:120]
CORRECTION = Correction((Saturation(np.array(1.2)), Curves(np.array([[0.02, 1.3, 0.6]] * 3))))
DOORS = [
    lambda good, other: sl.harmonize([good, other]),
    lambda good, other: sl.transfer(other, good),
    lambda good, other: sl.transfer(good, other, model="eigenflow"),
    lambda good, other: sl.Album([good, other]),
    lambda _, other: sl.prepare(other),
    lambda _, other: CORRECTION.apply(other),
    lambda _, other: kernels.apply_curves([0, 1, 2], other),
    sl.match,
    kernels.patchmatch,
]


@pytest.fixture(scope="module")
def pair(views):
    return [np.float32(view / 255) for view in views[1][:2]]


def with_hole(image, fill):
    holed, mask = image.copy(), np.ones(image.shape[:2], bool)
    holed[HOLE], mask[HOLE] = fill, False
    return holed, mask


@pytest.mark.parametrize("fill", [np.nan, np.inf, [0.5, -np.inf, 0.2]])
@pytest.mark.parametrize("model", ["curves", "eigenflow"])
def test_nan_under_a_mask_takes_no_part_and_comes_back(pair, fill, model):
    holed, mask = with_hole(pair[1], fill)
    fixed, expected = (
        sl.transfer(source, pair[0], masks=(mask, None), model=model) for source in (holed, pair[1])
    )
    assert (expected[HOLE] != pair[1][HOLE]).mean() > 0.5
    expected[HOLE] = fill
    np.testing.assert_array_equal(fixed, expected)
    mask[HOLE][0, 0] = True
    with pytest.raises(ValueError, match="no mask covers"):
        sl.transfer(holed, pair[0], masks=(mask, None), model=model)


@pytest.mark.parametrize("fill", [-9999, -1, 255])
def test_a_masked_fill_value_is_not_taken_for_the_range(pair, fill):
    holed, mask = with_hole(pair[1], fill)
    fixed, expected = (
        sl.harmonize([pair[0], source], masks=[None, mask])[1] for source in (holed, pair[1])
    )
    np.testing.assert_array_equal(fixed[mask], expected[mask])


@pytest.mark.parametrize(("dtype", "white", "fill"), [("u1", 255, 77), ("f4", 1, np.nan)])
def test_masked_arrays_come_back_masked(pair, dtype, white, fill):
    plain = (np.array(pair) * white).astype(dtype)
    holed, mask = with_hole(plain[1], fill)
    stack = np.ma.array([plain[0], holed], mask=False, fill_value=7)
    stack[1][HOLE] = np.ma.masked
    expected = sl.harmonize(plain, masks=[None, mask])[1]
    expected[HOLE] = fill
    for fixed in (sl.harmonize(stack), sl.harmonize(list(stack)), sl.Album(stack).solve().images()):
        np.testing.assert_array_equal(fixed[1].data, expected, strict=True)
        np.testing.assert_array_equal(fixed[1].mask, stack.mask[1])
        assert fixed[1].fill_value == 7
        assert not np.shares_memory(fixed[1].mask, stack.mask)
    np.testing.assert_array_equal(
        sl.match(stack[0], stack[1]).flow, sl.match(*plain, masks=(None, mask)).flow
    )


@pytest.mark.parametrize("hide", [np.asarray, np.ma.masked_invalid])
def test_kernels_pass_over_no_data(hide):
    true = sample("china")[150:270, 100:260] / 255
    holed, mask = with_hole(true, np.nan)
    given = hide(holed)
    curved = kernels.apply_curves([0, 1, 2], given)
    assert type(curved) is type(given)
    np.testing.assert_allclose(np.asarray(curved), holed + holed**2 / 2, atol=1e-6)
    values = kernels.evaluate_curve([0, 1, 2], given)
    assert type(values) is type(given)
    np.testing.assert_allclose(np.asarray(values), holed + holed**2 / 2)
    np.testing.assert_array_equal(
        kernels.fit_curve(given.reshape(-1, 3), true.reshape(-1, 3) ** 2),
        kernels.fit_curve(true[mask], true[mask] ** 2),
    )
    touching = np.zeros((114, 154), bool)
    touching[14:90, 24:120] = True
    np.testing.assert_array_equal(kernels.patchmatch(given, true).distances < 0, touching)
    field = kernels.patchmatch(true, given)
    x, y = field.positions[field.distances >= 0].T
    assert len(x) > 0.95 * touching.size
    assert not touching[y, x].any()


@pytest.mark.parametrize("convert", [np.asarray, lambda image: image[..., 1] * np.uint16(257)])
def test_rgb_and_grey_pillow_images_are_their_arrays(views, convert):
    arrays = [convert(view) for view in views[1][:2]]
    np.testing.assert_array_equal(
        sl.harmonize(map(PIL.Image.fromarray, arrays)), sl.harmonize(arrays)
    )


@pytest.mark.parametrize(
    ("convert", "cause"),
    [
        (lambda image: 2 * image - 1, r"-1\.\.1"),
        (lambda image: (image - 0.45) / 0.225, "negative"),
        (lambda image: 255 * image, r"0\.\.255"),
        (lambda image: np.rint(20 * image**3), r"0\.\.255"),
        (lambda image: 65535 * image[..., 0], "white at 1"),
        (lambda image: image.transpose(2, 0, 1), "channels come first"),
    ],
)
def test_other_ranges_and_layouts_are_named(pair, convert, cause):
    for door in DOORS:
        with pytest.raises(ValueError, match=cause):
            door(pair[0], convert(pair[1]))


def test_highlights_and_a_wide_gamut_are_not_clipped(views, pair):
    source = pair[1].copy()
    source[:40] *= 30
    source[-20:, :, :] = np.linspace([-0.5, 1.02, -0.3], [1.09, -0.23, -0.15], source.shape[1])
    fixed = sl.transfer(source, pair[0])
    assert fixed.max() > 10
    assert fixed.min() < -0.1
    middle = np.rint(255 * fixed[40:-20].clip(0, 1)).astype(np.uint8)
    assert difference(middle, views[0][1][40:-20]) < 1.5
    np.testing.assert_array_equal(CORRECTION.apply(source[:9]), CORRECTION.apply(source)[:9])


def test_one_image_in_any_layout_is_not_taken_for_a_stack(views):
    image = views[1][0]
    planes = image.transpose(2, 0, 1)
    with_alpha = np.concatenate([planes, np.full_like(planes[:1], 255)])
    for one in (planes, with_alpha, image[..., 0], image[..., :1], PIL.Image.fromarray(image)):
        with pytest.raises(ValueError, match="one image"):
            sl.harmonize(one)
    with pytest.raises(ValueError, match="channels come first"):
        sl.harmonize(np.stack([planes, planes]))


def test_a_stack_of_three_grey_views_is_still_a_stack():
    photo = sample("camera")
    truths = np.stack([photo[:, left : left + 400] for left in (0, 40, 90)])
    fixed = sl.harmonize(np.stack([truths[0], *relight(truths[1:], -1)]), reference=0)
    assert abs(fixed.astype(int) - truths).mean() < 2
