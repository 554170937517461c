import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator

from benchmarks.problems import random_spline
from benchmarks.twins import splines as twin
from samelight import _core
from samelight.color import splines
from samelight.color.correction import Correction
from samelight.color.stages import Curves, Saturation, Table, color_grid


@pytest.mark.parametrize("segments", [1, 5, 32])
def test_evaluation_equals_the_twin_and_inverts(segments):
    rng = np.random.default_rng(segments)
    for spline in random_spline(rng, segments, (20,)):
        x = np.concatenate([rng.uniform(-1, 2, 200), np.linspace(0, 1, segments + 1)])
        y = splines.evaluate(spline, x)
        np.testing.assert_allclose(y, twin.evaluate(spline, x), atol=1e-12)
        np.testing.assert_allclose(splines.invert(spline, y), x, atol=1e-12)


def test_parameters_are_the_start_and_the_slopes():
    parabola = [0.1, 0, 0.4, 0.8, 1.2, 1.6, 2]
    np.testing.assert_allclose(splines.evaluate(parabola, splines.GRID), 0.1 + splines.GRID**2)
    np.testing.assert_allclose(splines.evaluate(parabola, [-1, 2]), [0.1, 3.1])


def test_roughness_equals_numerical_integration():
    np.testing.assert_allclose(_core.roughness(1, 0.5, 0.1), twin.roughness(1, 0.5, 0.1), atol=1e-5)


def test_fine_splines_meet_both_ends_and_never_turn_back():
    smooth = splines.monotone_through(np.sqrt(splines.CONTROL_POINTS + 0.1))
    np.testing.assert_allclose(
        splines.evaluate(smooth, splines.GRID), np.sqrt(splines.GRID + 0.1), atol=1e-3
    )
    np.testing.assert_allclose(splines.evaluate(smooth, [0, 1]), np.sqrt([0.1, 1.1]))
    assert (splines.monotone_through(np.sin(9 * splines.CONTROL_POINTS))[1:] > 0).all()


@pytest.mark.parametrize("seed", range(5))
def test_pair_fit_ignores_outliers_and_equals_the_twin(seed):
    rng = np.random.default_rng(seed)
    a = rng.uniform(0.05, 0.95, 2000)
    b = np.where(
        rng.random(2000) < 0.2, rng.random(2000), 0.9 * a**1.3 + rng.normal(0, 0.005, 2000)
    )
    fit = _core.fit_difference(np.stack([a, b], axis=1))
    x = np.linspace(0.1, 0.9, 30)
    y = 0.9 * x**1.3
    np.testing.assert_allclose(splines.evaluate(fit, (x + y) / 2), y - x, atol=0.005)
    np.testing.assert_allclose(
        splines.evaluate(fit, x[:-3]), twin.evaluate(twin.fit_difference(a, b), x[:-3]), atol=1e-3
    )
    np.testing.assert_allclose(_core.fit_difference(np.stack([b, a], axis=1)), -fit, atol=1e-9)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_integers_are_rounded_once(dtype):
    rng = np.random.default_rng(0)
    white = np.iinfo(dtype).max
    image = rng.integers(white + 1, size=(37, 53, 4), dtype=dtype)
    first, second = random_spline(rng, shape=(2, 3))
    exact = twin.apply_curves(second, twin.apply_curves(first, image / white)).clip(0, 1) * white
    for channels in (3, 4):
        result = Correction((Curves(first), Curves(second))).apply(image[..., :channels])
        assert abs(result[..., :3] - exact).max() <= 0.5 + white * 4e-7
    assert (result[..., 3] == image[..., 3]).all()


@pytest.mark.parametrize("factor", [0, 0.7, 1.3, 2, 2.5])
def test_the_tables_for_bytes_follow_floating_point(factor):
    rng = np.random.default_rng(0)
    image = rng.integers(256, size=(300, 300, 3), dtype=np.uint8)
    image[0, :8] = 255 * np.indices((2, 2, 2)).reshape(3, -1).T
    correction = Correction(
        (Saturation(np.array(float(factor))), Curves(random_spline(rng, 32, (3,))))
    )
    exact = 255 * correction.apply(image / 255).clip(0, 1)
    assert abs(correction.apply(image) - exact).max() < 0.5 + 2.1 / 32  # half a step, at slope 2


def test_floats_are_not_clipped():
    rng = np.random.default_rng(0)
    image, curves = rng.uniform(-1, 3, (20, 30, 3)), random_spline(rng, shape=(3,))
    np.testing.assert_allclose(
        Correction((Curves(curves),)).apply(image), twin.apply_curves(curves, image), atol=1e-5
    )


def test_saturation_keeps_luma():
    gray = Correction((Saturation(np.array(0.0)),)).on_colors(np.array([1.0, 0.5, 0.0]))
    np.testing.assert_allclose(gray, 0.299 + 0.587 / 2, atol=1e-6)


def test_a_table_is_exact_on_affine_maps_and_close_to_scipy_on_smooth_ones():
    rng = np.random.default_rng(0)
    levels, colors, matrix = np.linspace(0, 1, 17), rng.random((500, 3)), rng.random((3, 3))
    colors[:100] = rng.integers(0, 5, (100, 3)) / 4 * 0.9  # ties between the channels
    affine = Correction((Table(color_grid(levels) @ matrix + 0.1),))
    np.testing.assert_allclose(affine.on_colors(colors), colors @ matrix + 0.1, atol=1e-5)
    nodes = np.sin(color_grid(levels) @ matrix)
    expected = RegularGridInterpolator([levels] * 3, nodes)(colors[:, ::-1])
    np.testing.assert_allclose(Correction((Table(nodes),)).on_colors(colors), expected, atol=2e-3)
    beyond = np.array([-0.5, 0.3, 2.0])
    np.testing.assert_allclose(
        Correction((Table(color_grid(levels)),)).on_colors(beyond), beyond, atol=1e-6
    )


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("channels", [0, np.s_[:3], np.s_[:]])
def test_a_corrected_crop_is_the_crop_of_the_corrected_whole(dtype, channels):
    rng = np.random.default_rng(0)
    white = 1 if dtype == np.float32 else np.iinfo(dtype).max
    image = (white * rng.random((300, 300, 4))).astype(dtype)[..., channels]
    curves, table = Curves(random_spline(rng, 32, (3,))), Table(rng.random((5, 5, 5, 3)))
    less, more = Saturation(np.array(0.7)), Saturation(np.array(1.3))
    for stages in ([curves], [less], [more, curves], [less, curves, curves], [more, table, less]):
        correction = Correction(tuple(stages))
        whole = correction.apply(image)
        for height, width in [(1, 1), (7, 9), (64, 65), (80, 83), (200, 290)]:
            crop = np.s_[3 : 3 + height, 5 : 5 + width]
            np.testing.assert_array_equal(correction.apply(image[crop]), whole[crop])
