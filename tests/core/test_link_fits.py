"""What the core measures in a link's samples, against plain NumPy."""

import numpy as np
import pytest

from benchmarks.problems import random_spline
from samelight import _core
from samelight.color.spaces import LUMA
from samelight.color.stages import GAIN_OFFSET, Curves, Saturation


def samples(count=200, links=3):
    rng = np.random.default_rng(count)
    shared = rng.uniform(0, 270, (links, count, 1, 1)) * rng.uniform(0.7, 1, (links, count, 1, 3))
    return np.uint8((shared * [[1], [0.8]] + rng.normal(0, 12, (links, count, 2, 3))).clip(0, 255))


def variety(colors, knots=13):
    lumas = colors @ LUMA
    usable = colors.max(axis=1) < 250
    hats = np.maximum(0, 1 - abs(lumas[usable, None] / 255 * (knots - 1) - np.arange(knots)))
    chroma = (colors - lumas[:, None])[usable]
    left = chroma - hats @ np.linalg.lstsq(hats, chroma)[0]
    return np.sqrt(np.mean(left**2) + 0.3**2) / (lumas.std() + 0.3)


def test_variety_is_the_chroma_that_luma_does_not_explain():
    colors = samples()[:, :, 0]
    assert _core.varieties(colors, 13) == pytest.approx(list(map(variety, colors)), rel=1e-4)


def test_varieties_are_compared_with_equal_histograms():
    link = samples()[0]
    found = _core.variety_ratios(link[None], 13)[0]
    link[link.max(axis=(1, 2)) >= 250] = 255
    for side in (0, 1):
        own, other = link[:, side], link[:, 1 - side]
        ranks = np.argsort(np.argsort(other, axis=0, kind="stable"), axis=0)
        matched = np.take_along_axis(np.sort(own, axis=0), ranks, axis=0)
        assert found[side] == pytest.approx(variety(own) / variety(matched), rel=1e-4)


@pytest.mark.parametrize("count", [1, 2, 7, 200, 512])
def test_the_light_is_measured_by_medians_and_ranks(count):
    links = samples(count)
    found = _core.measure_lights(links)
    levels = (links * np.float32(LUMA)).sum(axis=3) + np.float32(0.5)
    for index, (a, b) in enumerate(np.log2((levels.astype(int) / 255) ** 2.2 + 0.002).mT):
        assert found["stops"][index] == pytest.approx(abs(np.sort(b - a)[count // 2]))
        forward = b - np.sort(b)[np.argsort(np.lexsort([b, a]))]
        backward = a - np.sort(a)[np.argsort(np.lexsort([a, b]))]
        expected = np.sqrt(np.mean((forward - backward) ** 2)) / 2
        assert found["unevenness"][index] == pytest.approx(expected)


@pytest.mark.parametrize("is_gray", [(False, False), (True, False), (False, True), (True, True)])
def test_a_field_s_samples_are_corrected_and_weighed(is_gray):
    rng, link = np.random.default_rng(0), samples()[0]
    factors, curves = rng.uniform(0.8, 1.2, (2, 2)), random_spline(rng, shape=(2, 3))
    places = rng.integers(65536, size=(200, 2, 2), dtype=np.uint16)
    photos = factors, curves, np.array(is_gray)
    (found,) = _core.field_samples([[0, 1]], link[None], places[None], [3.0], *photos, GAIN_OFFSET)

    colors = link.swapaxes(0, 1) / 255
    for stage in (Saturation(factors[:, 0]), Curves(curves), Saturation(factors[:, 1])):
        colors = stage.on_colors(colors)
    colors = colors.clip(0, None) + GAIN_OFFSET
    lumas = (colors @ LUMA)[..., None]
    borrowed = lumas * (1 if all(is_gray) else (colors / lumas)[::-1])
    colors = np.where(np.reshape(is_gray, (2, 1, 1)), borrowed, colors)
    gaps = np.diff(np.log(link / 255 @ LUMA + 0.1))[:, 0]
    counts = (abs(gaps - np.median(gaps)) < 0.3) & (link.max(axis=(1, 2)) < 253)
    assert 100 < counts.sum() < 200
    weights = counts[:, None] * lumas.prod(axis=0) * 3 / 200
    expected = np.hstack([*colors, places.reshape(200, 4) / 65535, weights])
    np.testing.assert_allclose(found, expected, rtol=1e-5)
