"""Albums at the edge of what makes sense, in every mode. No step may divide by zero."""

import numpy as np
import pytest

from samelight import Album

pytestmark = pytest.mark.filterwarnings("error")

SIDE = 48
MODES = {
    "default": {},
    "survey": {"preset": "survey"},
    "paper": {"preset": "paper"},
    "sequence": {"sequence": True},
    "keep_exposure": {"keep_exposure": True},
}
every_mode = pytest.mark.parametrize("mode", MODES.values(), ids=MODES)


def views():
    """Three exposures of the same blocks of colour, each with its own cast."""
    blocks = np.random.default_rng(0).uniform(0.1, 0.8, (SIDE // 4, SIDE // 4, 3))
    scene = blocks.repeat(4, axis=0).repeat(4, axis=1)
    return [np.float32(scene * gain) for gain in ([1, 1, 1], [0.8, 0.7, 0.6], [1, 1.1, 1.2])]


def gray(image):
    return image.mean(axis=2, keepdims=True).repeat(3, axis=2)


def flat(color):
    return np.full((SIDE, SIDE, 3), color, np.float32)


def album_of(images, linked=3, **options):
    """The first few are linked, pixel to pixel."""
    points = np.indices((SIDE, SIDE)).reshape(2, -1).T.astype(float)
    pairs = [(a, b) for b in range(min(linked, len(images))) for a in range(b)]
    return Album(images, matches=dict.fromkeys(pairs, (points, points)), **options)


@every_mode
@pytest.mark.parametrize("count", [1, 2])
def test_copies_of_one_photo_stay_as_they_are(mode, count):
    images = views()[:1] * count
    np.testing.assert_allclose(album_of(images, **mode).solve().images(), images, atol=1 / 255)


@every_mode
def test_blank_photos_beside_linked_ones_stay_as_they_are(mode):
    images = [*views(), flat(0), flat(1), flat([0.2, 0.4, 0.6])]
    fixed = album_of(images, **mode).solve().images()
    assert np.isfinite(fixed).all()
    np.testing.assert_allclose(fixed[3:], images[3:], atol=1e-6)


@every_mode
@pytest.mark.parametrize("color", [0, 1, 0.5])
@pytest.mark.parametrize("is_reference", [False, True])
def test_a_link_to_a_blank_photo_erases_no_other(mode, color, is_reference):
    album = album_of([*views(), flat(color)], linked=4, **mode)
    if is_reference:
        album.pin(3)
    fixed = album.solve().images()
    assert np.isfinite(fixed).all()
    assert min(each.std() for each in fixed[:3]) > 0.02


@every_mode
@pytest.mark.parametrize("choice", ["cut", "pin", "leave_out", "strength"])
def test_photos_come_back_exactly_when_nothing_may_change(mode, choice):
    images = views()
    album = album_of(images, **mode)
    for index in range(3):
        if choice == "cut":
            album.cut(index, (index + 1) % 3)
        elif choice != "strength":
            getattr(album, choice)(index)
    result = album.solve(strength=0 if choice == "strength" else 1)
    np.testing.assert_array_equal(result.images(), images)


@every_mode
def test_gray_photos_stay_gray(mode):
    fixed = album_of([gray(each) for each in views()], **mode).solve().images()
    assert np.ptp(fixed, axis=3).max() < 1e-5


@every_mode
def test_a_gray_reference_drains_no_colour(mode):
    first, *others = views()
    album = album_of([gray(first), *others], **mode)
    album.pin(0)
    for before, after in zip(others, album.solve().images()[1:], strict=True):
        assert np.ptp(after, axis=2).mean() > 0.5 * np.ptp(before, axis=2).mean()


@every_mode
def test_tones_above_white_are_not_clipped(mode):
    fixed = album_of([2 * each for each in views()], **mode).solve().images()
    assert np.isfinite(fixed).all()
    assert np.max(fixed) > 1.2


@every_mode
def test_order_threads_and_solver_make_no_visible_difference(mode):
    images = views()
    fixed = album_of(images, jobs=1, **mode).solve().images()
    assert not np.allclose(fixed, images, atol=2 / 255)
    np.testing.assert_array_equal(album_of(images, jobs=3, **mode).solve().images(), fixed)
    # The order decides which way round a link is sampled, and where the descent stops.
    gaps = abs(np.array(album_of(images[::-1], **mode).solve().images())[::-1] - fixed)
    assert gaps.mean() < 0.25 / 255
    assert gaps.max() < 2 / 255
    pytest.importorskip("osqp")
    other = album_of(images, solver="osqp", **mode).solve().images()
    np.testing.assert_allclose(other, fixed, atol=1 / 255)
