"""What a photographer would look for in the results."""

import numpy as np
import pytest

import samelight as sl
from benchmarks import albums
from benchmarks.data import PHOTOS, tool
from benchmarks.scenes import OVERLAYS, as_night, difference, relight, sample, saturate, view
from tests.helpers import read_image, set_tags, write_image


def test_a_consistent_album_is_left_as_it_is(views):
    assert max(map(difference, views[0], sl.harmonize(views[0]))) < 0.2


def test_a_change_smaller_than_a_new_jpeg_is_not_made(views):
    rng = np.random.default_rng(0)
    noisy = [
        (view + rng.normal(0, 2, view.shape)).round().clip(0, 255).astype("u1") for view in views[0]
    ]
    assert {photo.reason for photo in sl.Album(noisy).solve().photos} == {"it needs no change"}


@pytest.mark.usefixtures("shared")
def test_a_reference_does_not_bring_drift_back():
    album, casts = sl.Album(PHOTOS / "lund"), []
    for _ in range(2):
        grays = np.array(
            [photo.correction.on_colors(np.full(3, 0.5)) for photo in album.solve().photos]
        )
        yellow = 255 * (grays[:, 0] - grays[:, 2])
        casts.append(yellow[-5:].mean() - yellow[14])
        album.pin(14)
    assert casts[1] == pytest.approx(casts[0], abs=3)


def test_a_survey_keeps_its_mean_look(views):
    before, after = np.array(views[1]), np.array(sl.harmonize(views[1], preset="survey"))
    assert after.mean() == pytest.approx(before.mean(), rel=0.03)
    assert after.std(axis=(1, 2)).mean() == pytest.approx(before.std(axis=(1, 2)).mean(), rel=0.04)


def test_saturation_is_matched(views):
    truths, spoiled = views
    fixed = sl.harmonize(list(map(saturate, spoiled, [1, 0.65, 1.3, 0.8, 1.15])), reference=0)
    assert np.mean(list(map(difference, truths, fixed))) < 1


def test_content_that_only_one_photo_shows_keeps_its_detail():
    scene = (60 + sample("china") * 0.55).astype(np.uint8)
    dark, bright = relight(view(scene)[0], -1.5), relight(view(scene, turn=5)[0], 0.6)
    bright = np.clip(bright * 1.1 + 10, 0, 250).astype(np.uint8)
    dark[:60, :200] = np.linspace(170, 235, 200)[:, None]  # clouds
    bright[-80:, :100] = np.linspace(28, 60, 100)[:, None]  # someone in the foreground
    fixed = sl.harmonize([dark, bright, view(scene, zoom=1.3)[0]])
    clouds, person = fixed[0][30, :200, 1].astype(int), fixed[1][-40, :100, 1].astype(int)
    assert clouds.max() < 250
    assert np.ptp(clouds) > 20
    assert (fixed[0][30, :200, ::2].mean(axis=1) - clouds).max() < 7  # not magenta
    # The links are exact, so the person may darken, but no further than the camera had lightened.
    assert person.min() >= relight(np.array((28 - 10) / 1.1), -0.6)
    assert np.ptp(person) > 15


@pytest.mark.parametrize("reference", [None, 0])
def test_a_pure_white_background_stays_pure_white(reference):
    product = (sample("coffee")[::2, ::2] * 0.7).astype(np.uint8)
    shots = [
        np.pad(
            relight(product, stops),
            ((40 + shift, 60), (50, 50 + shift), (0, 0)),
            constant_values=255,
        )
        for shift, stops in ((0, -0.6), (10, [0.7, 0.4, 0.1]), (20, 0.3))
    ]
    for fixed in sl.harmonize(shots, reference):
        assert (fixed[:30] == 255).all()


@pytest.mark.parametrize("overlay", ["a caption bar", "a logo", "a frame with a caption"])
@pytest.mark.parametrize("turn", [0, 8])
def test_an_overlay_does_not_pull_on_the_curves(overlay, turn):
    a, b = (view(sample("china"), zoom=1.6, turn=each, size=(640, 440))[0] for each in (0, turn))
    stamp, inside = OVERLAYS[overlay], np.s_[40:320, 40:-40]
    fixed = sl.transfer(stamp(relight(b, [-1, -0.8, -0.5])), stamp(a))
    assert difference(fixed[inside], b[inside]) < 1.2


def test_day_is_not_forced_onto_night():
    day = sample("china")
    night = as_night(day)
    assert sl.match(day, night).linked
    with pytest.warns(sl.LeftAloneWarning, match="light"):
        np.testing.assert_array_equal(sl.transfer(night, day), night)
    fixed = sl.harmonize([day, relight(day, -0.5), night, relight(night, -0.5)])
    assert difference(fixed[0], fixed[1]) < difference(day, relight(day, -0.5)) / 10
    assert difference(fixed[2], fixed[3]) < 1
    assert fixed[0].mean() - fixed[2].mean() > 0.8 * (day.mean() - night.mean())


def test_the_verdict_of_other_light_can_be_overruled():
    day = sample("china")
    night = as_night(day)
    fixed = sl.transfer(night, day, same_light=True)
    assert abs(fixed.mean() - day.mean()) < 0.8 * (day.mean() - night.mean())
    np.testing.assert_array_equal(sl.harmonize([night, day], 1, same_light=True)[0], fixed)


def test_a_photo_three_stops_under_is_not_taken_for_night():
    day = sample("china")
    assert difference(sl.transfer(relight(day, -3), day), day) < 3


def test_black_and_white_stays_neutral_and_drains_nothing(views):
    gray = saturate(relight(views[0][3], -1.2), 0)
    with_gray, without = sl.harmonize([*views[1][:3], gray], 0), sl.harmonize(views[1][:3], 0)
    assert np.ptp(with_gray[3], axis=2).max() == 0
    assert difference(with_gray[3], saturate(views[0][3], 0)) < 1.5
    assert max(map(difference, with_gray, without)) < 0.3


def test_a_black_and_white_reference_gives_its_tones_and_takes_no_colour(views):
    fixed = sl.transfer(relight(views[0][1], -1), saturate(views[0][0], 0))
    assert difference(fixed, views[0][1]) < 2


@pytest.mark.usefixtures("exiftool")
@pytest.mark.parametrize(
    ("tags", "seconds_apart", "is_bracket"),
    [
        (lambda stops: [f"-ExposureCompensation={stops}"], 1, True),
        (lambda stops: ["-ExposureMode=Manual", f"-ExposureTime={2**stops / 100}"], 1, True),
        (lambda stops: ["-ExposureMode=Auto", f"-ExposureTime={2**stops / 100}"], 1, False),
        (lambda stops: [f"-ExposureCompensation={stops}"], 25, False),
    ],
)
def test_brackets_are_not_levelled(tmp_path, tags, seconds_apart, is_bracket):
    scene = relight(view(sample("china"))[0], -1)
    for index, stops in enumerate((0, -1, 1)):
        path = write_image(tmp_path / f"in/{index}.jpg", relight(scene, stops))
        set_tags(
            path, f"-DateTimeOriginal=2026:05:01 12:00:{index * seconds_apart:02}", *tags(stops)
        )
    sl.Album(tmp_path / "in").solve().save(tmp_path / "out")
    gap = difference(*(read_image(tmp_path / f"out/{index}.jpg") for index in (1, 2)))
    assert gap > 15 if is_bracket else gap < 3


@pytest.mark.usefixtures("exiftool")
@pytest.mark.parametrize(
    ("group_by", "groups"), [(None, ["0123"]), ("folder", ["01", "23"]), ("time", ["02", "13"])]
)
def test_users_can_draw_the_lines(tmp_path, views, group_by, groups):
    for index, image in enumerate(views[1][:4]):
        path = write_image(tmp_path / f"{index // 2}/{index}.jpg", image)
        set_tags(path, f"-DateTimeOriginal=2026:05:01 1{index % 2}:0{index}:00")
    result = sl.Album(tmp_path, group_by=group_by).solve()
    assert ["".join(name[2] for name in names) for names in result.groups] == groups


@pytest.mark.usefixtures("shared")
def test_a_real_album_agrees_and_no_photo_gets_worse(tmp_path):
    """The limits are what the default promises, and not what it happens to reach."""
    folder = PHOTOS / "sacre_coeur"
    score = tool("score").agree(folder, albums.fix(folder, tmp_path))
    assert score["after"] <= 3.7
    assert score["contrast_kept"] >= 0.94
    assert score["colourfulness_kept"] >= 0.9
    assert 0.98 <= score["brightness_kept"] <= 1.2
    assert score["most_sunk_photo"] <= 0.02
    assert score["most_faded_photo"] <= 0.06
    assert score["photos_tinted"] <= 0.08


@pytest.mark.usefixtures("shared")
def test_as_a_survey_it_agrees_better_and_keeps_its_mean_look(tmp_path):
    folder = PHOTOS / "sacre_coeur"
    score = tool("score").agree(folder, albums.fix(folder, tmp_path, preset="survey"))
    assert score["after"] <= 3
    assert score["contrast_kept"] >= 0.92
    assert score["brightness_kept"] == pytest.approx(1, abs=0.05)
