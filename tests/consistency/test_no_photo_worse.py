"""The default's promises, from pixels to pixels, on made scenes."""

import numpy as np
import pytest
from skimage.color import rgb2lab

import samelight as sl
from benchmarks.scenes import dappled, difference, flared, relight, sample, spoiled_views, view
from samelight.color.correction import Correction
from samelight.color.spaces import LUMA
from samelight.color.stages import GainField

VISIBLE = 3  # in L*, for a photo that is seen on its own
FRONT = np.s_[190:, 140:250]


def lightness(image):
    return rgb2lab(image)[..., 0]


def walls(*stops):
    """One background under light that differs from photo to photo, so that no link is exact."""
    scene = np.uint8(30 + 0.7 * sample("china"))
    return [
        dappled(view(scene, (0.45 + 0.02 * seed, 0.55), turn=3 * seed)[0], each, seed)
        for seed, each in enumerate(stops)
    ]


def with_in_front(image, subject):
    image = image.copy()
    image[FRONT] = subject
    return image


def face(stops):
    return relight(sample("astronaut")[70:180, 170:280], stops)


def solved(images, reference=None, **options):
    album = sl.Album(images, **options)
    if reference is not None:
        album.pin(reference)
    result = album.solve()
    assert [len(names) for names in result.groups] == [len(images)]
    return result


@pytest.mark.parametrize("scene", ["china", "coffee", "astronaut"])
def test_dark_frames_come_up_and_good_ones_stay(scene):
    truths, _ = spoiled_views(sample(scene), 5)
    result = solved(list(map(relight, truths, [0, -1.5, -2, -1.7, -0.05])))
    assert max(map(difference, truths, result.images())) < 2
    assert set(result.leaders[0]) == {"0", "4"}


def test_they_do_so_in_uneven_light_too():
    before = walls(0.3, -1.4, -1.7, -1.5)
    was, now = (
        np.array([lightness(each).mean() for each in album])
        for album in (before, solved(before).images())
    )
    assert abs(now[0] - was[0]) < VISIBLE
    assert (now[0] - now[1:] < (was[0] - was[1:]) / 3).all()


@pytest.mark.parametrize("stops", [-0.7, -2.5], ids=["light skin", "dark skin"])
def test_a_face_does_not_sink_so_that_a_wall_can_agree(stops):
    before = walls(1.3, 0, -0.1, 0.1)
    before[0] = with_in_front(before[0], face(stops))

    def loss(**options):
        after = solved(before, **options).images()[0]
        return (lightness(before[0][FRONT]) - lightness(after[FRONT])).mean()

    assert loss(preset="survey") > 2 * VISIBLE  # the wall does pull on it
    assert loss() < 2 * VISIBLE


def test_a_slide_keeps_its_writing():
    is_ink = np.indices((110, 110)).prod(axis=0) % 7 < 2
    before = walls(-2, 0.2, 0.3, 0.1)
    before[0] = with_in_front(before[0], np.where(is_ink, 175, 225)[..., None])
    after = solved(before).images()[0]
    was, now = (lightness(each[FRONT]) for each in (before[0], after))
    assert now[~is_ink].mean() - now[is_ink].mean() > 0.8 * np.ptp(was)
    assert after[FRONT].max() < 255
    assert after[:190].mean() > 1.2 * before[0][:190].mean()  # and the room still comes up


def test_a_gain_field_does_not_spread_from_the_walls_to_a_slide():
    slide = np.s_[100:, 220:]
    before = walls(-1.5, 0.2, 0.3, 0.1)
    is_ink = np.indices(before[0][slide].shape[:2]).prod(axis=0) % 7 < 1
    before[0][slide] = np.where(is_ink, 140, 220)[..., None]
    correction = solved(before)[0].correction
    curves = Correction([each for each in correction.stages if not isinstance(each, GainField)])
    added = lightness(correction.apply(before[0])) - lightness(curves.apply(before[0]))
    assert added[:100].mean() > 2  # the walls do get a gain
    assert abs(added[slide][40:, 40:][is_ink[40:, 40:]].mean()) < 1


def test_a_sky_gets_no_halo():
    before = walls(0, 0.2, 0.3, 0.1)
    across = np.linspace(-1, 1, before[0].shape[1])[:, None]
    before[0] = relight(before[0], 0.5 - 2 * np.exp(-8 * across**2))  # its middle is in shade
    before[0][:110] = 80, 115, 170
    after = solved(before).images()[0]
    assert np.ptp(lightness(after[:90])) < 1


def test_a_bright_reference_burns_no_subject_that_a_flash_lit():
    before = walls(0.6, -1.8, -1.6)
    before[1] = with_in_front(before[1], face(-0.2))
    after = solved(before, reference=0).images()
    np.testing.assert_array_equal(after[0], before[0])
    was, now = (lightness(each[1][FRONT]) for each in (before, after))
    assert np.median(now) < 85
    assert np.mean(after[1][FRONT] == 255) <= np.mean(before[1][FRONT] == 255) + 0.01
    assert now.std() > 0.7 * was.std()
    assert after[1][:190].mean() > 1.2 * before[1][:190].mean()


@pytest.mark.parametrize("preset", ["default", "survey"])
def test_through_an_exact_link_a_photo_that_is_too_bright_is_corrected_fully(views, preset):
    reference, truth = (relight(each, -1.3) for each in views[0][:2])
    fixed = sl.harmonize([reference, relight(truth, 1.2)], 0, preset=preset)[1]
    assert difference(fixed, truth) < 1


def test_flare_is_evened_out(views):
    truths = [relight(each, -0.7) for each in views[0][:4]]
    before = [*truths[:3], flared(truths[3])]
    result = solved(before, reference=0)
    by_color_alone = result[3].correction.averaged().apply(before[3])
    left = difference(result.images()[3], truths[3])
    assert left < difference(before[3], truths[3]) / 2
    assert left < 0.7 * difference(by_color_alone, truths[3])


@pytest.mark.parametrize("stops", [0, -2], ids=["well exposed", "dark"])
def test_a_consistent_album_does_not_move(views, stops):
    result = solved([relight(each, stops) for each in views[0]])
    assert not any(photo.correction.stages for photo in result.photos)
    assert result.leaders == [[]]


@pytest.mark.parametrize("reference", [None, 0])
@pytest.mark.parametrize("preset", ["default", "survey"])
def test_exposure_can_be_kept_while_colour_is_matched(views, preset, reference):
    casts = np.array([[0, 0, 0], [0.3, 0, -0.4], [-0.3, 0, 0.4], [0.1, -0.1, 0.3]])
    before = list(map(relight, views[0], np.array([[-0.4], [-1.5], [-0.6], [-1]]) + casts))
    after = sl.harmonize(before, reference, preset=preset, keep_exposure=True)

    def spread_of_casts(album):
        means, truths = (np.array(each).mean(axis=(1, 2)) for each in (album, views[0][:4]))
        logs = np.log(means / truths)
        return (logs - logs.mean(axis=1, keepdims=True)).std(axis=0).mean()

    for was, now in zip(before, after, strict=True):
        assert abs(now @ LUMA - was @ LUMA).mean() < 2
    assert spread_of_casts(after) < spread_of_casts(before) / 3


def test_a_transfer_can_keep_exposure(views):
    reference, truth = views[0][0], relight(views[0][1], -1)
    source = relight(truth, [0.25, -0.05, -0.4])
    fixed = sl.transfer(source, reference, keep_exposure=True)
    assert abs(fixed @ LUMA - source @ LUMA).mean() < 2
    assert difference(fixed, truth) < difference(source, truth) / 3
