"""Vignetting and drift in exposure, against known truth."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

import samelight as sl
from benchmarks.problems import simulated_links, simulated_photos
from benchmarks.scenes import difference, relight, sample, view
from benchmarks.surveys import FALLOFFS, falloff_in, flight, largest_shift, with_falloff
from samelight.color import splines
from samelight.consistency.frames import Frames
from samelight.consistency.presets import SURVEY
from samelight.consistency.solver import AlbumSolver
from samelight.consistency.tilt import TiltOptions, fit_tilts
from samelight.photos.capture import Capture
from samelight.photos.thumbnail import PhotoMetadata
from samelight.workers import Workers

LANDSCAPE, PORTRAIT = (300, 220), (220, 300)
LINE = [(x, 0) for x in range(0, 841, 70)]


def views_of(sizes):
    rng = np.random.default_rng(0)
    return [
        view(
            sample("china"),
            rng.uniform([0.3, 0.48], [0.6, 0.66]),
            1.2,
            rng.uniform(-10, 10),
            0,
            size,
        )[0]
        for size in sizes
    ]


def with_settings(images):
    rng = np.random.default_rng(1)
    exposed = (relight(each, rng.uniform(-0.8, 0) + rng.uniform(-0.15, 0.15, 3)) for each in images)
    return [np.uint8(255 * (each / 255) ** rng.uniform(0.85, 1.2) + 0.5) for each in exposed]


@pytest.fixture(scope="module")
def truths():
    return views_of([LANDSCAPE] * 5 + [PORTRAIT])


@pytest.mark.parametrize("shape", FALLOFFS)
@pytest.mark.parametrize("before_the_curve", [True, False])
def test_a_falloff_goes_however_the_camera_was_held(truths, shape, before_the_curve):
    if before_the_curve:
        photos = with_settings([with_falloff(each, shape) for each in truths])
    else:
        photos = [with_falloff(each, shape) for each in with_settings(truths)]
    fixed = sl.harmonize(photos, preset="survey")
    assert falloff_in(truths, photos, shape) > 0.85
    assert abs(falloff_in(truths, fixed, shape)) < 0.13
    # The one upright frame. Its own tone curve steepens its falloff, and that part stays.
    assert (
        abs(falloff_in(truths[5:], fixed[5:], shape))
        < falloff_in(truths[5:], photos[5:], shape) / 4
    )
    assert np.mean([each.mean() for each in fixed]) == pytest.approx(
        np.mean([each.mean() for each in photos]), rel=0.04
    )


def test_an_album_without_a_falloff_gains_none(truths):
    assert abs(falloff_in(truths, sl.harmonize(with_settings(truths), preset="survey"))) < 0.03


def test_each_camera_has_its_own_falloff():
    truths = views_of([LANDSCAPE] * 3 + [(280, 230)] * 3)
    photos = with_settings([*map(with_falloff, truths[:3]), *truths[3:]])
    fixed = sl.harmonize(photos, preset="survey")
    assert abs(falloff_in(truths[:3], fixed[:3])) < 0.15
    assert abs(falloff_in(truths[3:], fixed[3:])) < 0.05


def test_a_lens_is_a_camera_at_a_focal_length_or_else_a_size():
    def photo(shape, camera="", focal_length=0):
        return PhotoMetadata(shape=shape, capture=Capture(camera=camera, focal_length=focal_length))

    one = [photo((400, 600), "A", 18), photo((600, 400), "A", 18), photo((200, 300), "A", 18)]
    others = [photo((400, 600), "A", 50), photo((400, 600), "B", 18), photo((400, 400), "A", 18)]
    unnamed = [photo((400, 600)), photo((600, 400)), photo((200, 300))]
    assert Frames.of(one + others + unnamed).lenses.tolist() == [0, 0, 0, 1, 2, 3, 4, 4, 5]


def test_a_reference_keeps_its_falloff_and_the_others_meet_it():
    left, right = (sample("china")[150:400, x : x + 330] for x in (60, 200))
    photos = [with_falloff(left), relight(with_falloff(right), -0.6)]
    fixed = sl.harmonize(photos, preset="survey", reference=0)
    np.testing.assert_array_equal(fixed[0], photos[0])
    assert difference(fixed[0][:, 140:], fixed[1][:, :190]) < 1.2


@pytest.fixture(scope="module")
def ground():
    names = "astronaut", "coffee", "chelsea"
    return np.hstack([cv2.resize(sample(name), (360, 240)) for name in names]) // 4 * 3 + 16


@pytest.mark.parametrize("reference", [0, None])
@pytest.mark.parametrize("preset", ["default", "survey"])
@pytest.mark.parametrize(("tilt", "noise"), [(0.25, 0), (-0.25, 0.12), (0, 0.3)])
def test_exposure_does_not_run_away_along_a_line(ground, tilt, noise, preset, reference):
    stops = np.random.default_rng(0).normal(0, noise, len(LINE))
    along = np.arange(len(LINE))
    stops -= np.polyfit(along, stops, 1)[0] * along + stops[0]  # a chance trend would be a tilt
    truths, frames = (flight(ground, LINE, (tilt, 0), each, (240, 240)) for each in (0, stops))
    fixed = sl.harmonize(frames, preset=preset, reference=reference)
    errors = [a.mean() / b.mean() for a, b in zip(fixed, truths, strict=True)]
    assert np.ptp(errors) < 0.06
    assert reference is None or largest_shift(truths, fixed) < 5


def tilts_found(centres, headings, exposures, tilts):
    """For square frames at complex `centres`, whose light has the complex gradients `tilts`."""
    pairs = np.argwhere(np.triu(abs(centres - centres[:, None]) < 0.6, 1))
    spots = centres[pairs].mean(axis=1)[:, None] + 0.1 * 1j ** np.arange(4)
    points = (spots[..., None] - centres[pairs][:, None]) / headings[pairs][:, None]
    light = exposures[pairs] + (points * tilts[pairs].conj()[:, None]).real.mean(axis=1)
    places, gaps = np.stack([points.real, points.imag], axis=3), light[:, 0] - light[:, 1]
    overlaps = 1 - abs(np.diff(centres[pairs]))[:, 0]
    found = fit_tilts(pairs, overlaps, places, gaps, len(centres), TiltOptions())
    return found @ [1, 1j]


@pytest.mark.parametrize("of_the_sun", [True, False])
def test_a_tilt_is_found_where_the_camera_turns(of_the_sun):
    rows, columns = np.divmod(np.arange(48), 12)
    if of_the_sun:  # lines flown both ways
        centres, headings = 0.3 * columns + 0.45j * rows, np.where(rows % 2, -1 + 0j, 1)
        tilts = (0.08 - 0.05j) / headings
    else:  # most of a circle
        headings = np.exp(0.1j * np.arange(48))
        centres, tilts = -3j * headings, np.full(48, 0.08 + 0j)
    exposures = np.random.default_rng(0).normal(0, 0.02, 48)
    assert abs(tilts_found(centres, headings, exposures, tilts) + tilts).max() < 0.025


@pytest.mark.parametrize(("wanders", "most"), [(False, 3), (True, 25)])
def test_true_exposures_seldom_pass_for_a_tilt(wanders, most):
    """Of 100 lines. Some random walks are so straight that nothing tells them from a tilt."""
    rng, centres, none = np.random.default_rng(0), 0.3 * np.arange(20) + 0j, np.zeros(20, complex)
    draws = rng.normal(0, 0.05, (100, 20))
    albums = draws.cumsum(axis=1) if wanders else draws
    assert sum(tilts_found(centres, none + 1, each, none).any() for each in albums) <= most


def test_a_steep_ramp_of_exposures_is_real():
    centres, none = 0.3 * np.arange(8) + 0j, np.zeros(8, complex)
    assert not tilts_found(centres, none + 1, 0.1 * np.arange(8), none).any()


def test_a_bias_in_the_luma_of_inexact_links_does_not_add_up():
    pairs = np.array([(a, b) for a in range(60) for b in range(a + 1, min(a + 3, 60))])
    rng = np.random.default_rng(2)
    links, palettes, cameras = simulated_links(rng, pairs, noise=5)
    biased = links.colors[:, :, 1] * (1 + np.diff(pairs)[..., None] / 180)  # 40 levels in all
    links.colors[:, :, 1] = (biased + rng.random(biased.shape)).clip(0, 255)
    links = replace(links, places=rng.integers(65535, size=links.places.shape, dtype=np.uint16))
    solution = AlbumSolver(links, simulated_photos(palettes), SURVEY, Workers(1)).solve()
    grays = splines.evaluate(cameras, np.array([0.5]))[..., 0]
    tones = [255 * solution.correction(k).on_colors(gray).mean() for k, gray in enumerate(grays)]
    assert abs(np.mean(tones[:3]) - np.mean(tones[-3:])) < 5
