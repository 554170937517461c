"""Keeping a photo, its own strength, links by hand, and the grey picker."""

import json
from dataclasses import replace

import numpy as np
import pytest

import samelight as sl
from benchmarks.scenes import difference, relight, sample, saturate
from samelight.edits.choices import Choices
from samelight.edits.edit import Edit
from samelight.edits.file import EDITS_NAME
from tests.edits.test_choices import type_edits
from tests.edits.test_file import change
from tests.helpers import contents, outcomes, read_image, refused, run, set_tags, write_image

WARM = [0.1, -0.2, -0.6]


@pytest.fixture
def strangers():
    """One picture's pixels in three orders: the same colours, and no common texture."""
    rng, photo = np.random.default_rng(0), relight(sample("china")[::2, ::2], -0.5)
    return [rng.permutation(photo.reshape(-1, 3)).reshape(photo.shape) for _ in range(3)]


def test_a_kept_photo_is_untouched_leads_no_other_and_takes_no_edit(views):
    album, without = sl.Album(views[1][:3]), sl.Album(views[1][1:3])
    album.pin(0)
    album.edit(0, exposure=1, scope="album")
    album.keep(0)
    album.edit(1, tint=0.3, scope="album")
    without.edit(0, tint=0.3, scope="album")
    result = album.solve()
    assert (result[0].outcome, result[0].reason) == ("unlinked", sl.Reason.KEPT)
    np.testing.assert_array_equal(result.images()[0], views[1][0])
    assert max(map(difference, result.images()[1:], without.solve().images())) < 0.3
    assert result.checks[0] == ()


def test_the_command_keeps_photos_byte_for_byte(photos, tmp_path):
    command = "fix", photos, "-o", tmp_path / "out", "--keep", "1.jpg"
    assert run(*command, "--keep", "2.jpg").status == 0
    assert all(
        contents(tmp_path / "out")[name] == contents(photos)[name] for name in ("1.jpg", "2.jpg")
    )
    assert "1.jpg is kept" in refused(*command, "--reference", "1.jpg")
    assert "7.jpg" in refused(*command, "--keep", "7.jpg")
    type_edits(photos, {"name": "1.jpg", "left_out": True})
    assert "1.jpg is left out" in run(*command).messages


def test_a_photos_own_strength_changes_no_other(views):
    album = sl.Album(views[1][:3])
    album.edit(1, contrast=0.2)
    full, half = album.solve().images(), album.solve(strength=0.5).images()
    album.set_strength(1, 0.5)
    np.testing.assert_array_equal(album.solve().images(), [full[0], half[1], full[2]])
    album.set_strength(1, 1)
    np.testing.assert_array_equal(album.solve(strength=0.5).images(), [half[0], full[1], half[2]])
    album.set_strength(1, None)
    np.testing.assert_array_equal(album.solve().images(), full)
    with pytest.raises(sl.SamelightError, match="from 0 to 1"):
        album.set_strength(1, 50)


def test_a_join_overrules_other_light_and_a_cut():
    photo = sample("china")
    night = (photo * np.linspace(0.03, 0.6, photo.shape[1])[:, None]).astype(np.uint8)
    album = sl.Album([photo, night])
    assert album.solve()[1].reason == sl.Reason.OTHER_LIGHT
    album.cut(0, 1)
    album.same_light(1, 0)
    result = album.solve()
    assert [(link.kind, link.used) for link in result.links] == [("given", True)]
    np.testing.assert_array_equal(
        result.images(), sl.Album([photo, night], same_light=True).solve().images()
    )
    album.cut(0, 1)
    assert not album.solve().groups


@pytest.mark.usefixtures("exiftool")
def test_a_join_overrules_a_bracket_for_its_own_frames(tmp_path):
    for name, stops in (("a", -1), ("b", 0), ("c", 1)):
        path = write_image(tmp_path / f"{name}.jpg", relight(sample("china"), stops - 1))
        set_tags(path, f"-ExposureCompensation={stops}", "-ExposureMode#=2")
    album = sl.Album(tmp_path)
    album.same_light("a.jpg", "b.jpg")
    assert album.solve().groups == [["a.jpg", "b.jpg"]]
    assert album.solve()["c.jpg"].reason == sl.Reason.BRACKET


def test_a_join_without_texture_moves_one_photo_and_carries_edits(strangers):
    album = sl.Album([strangers[0], relight(strangers[1], WARM)], only_shared=True)
    assert not album.solve().groups
    album.same_light(1, 0)
    result = album.solve()
    assert not result[0].correction.stages
    assert difference(result.images()[1], strangers[1]) < 0.4 * difference(
        relight(strangers[1], WARM), strangers[1]
    )
    assert ([link.kind for link in result.links], result.groups) == (["given"], [["0", "1"]])
    assert sl.Check.COLOURS_ONLY in result.checks[1]
    album.edit(0, exposure=0.5)
    assert album.sliders(1).exposure == 0.5
    album.release(1)
    assert not album.solve()[1].correction.stages


def test_joins_form_chains_and_move_an_edited_photo_but_no_pinned_one(strangers):
    images = [strangers[0], relight(strangers[1], WARM), relight(strangers[2], WARM)]
    album = sl.Album(images, only_shared=True)
    album.edit(2, exposure=0.01, scope="photo")
    album.same_light(1, 0)
    album.same_light(2, 1)
    assert difference(album.solve().images()[2], strangers[2]) < 0.4 * difference(
        images[2], strangers[2]
    )
    album.pin(1)
    assert not album.solve()[1].correction.stages
    with pytest.raises(sl.SamelightError, match="Name another"):
        album.same_light(1, 1)


@pytest.mark.parametrize("is_pinned", [False, True])
def test_the_grey_picker_makes_its_spot_neutral(views, is_pinned):
    images = [image.copy() for image in views[1][:3]]
    height, width = images[1].shape[:2]
    images[1][height // 4 - 15 : height // 4 + 15, -width // 10 - 15 : -width // 10 + 15] = (
        150,
        135,
        110,
    )
    album = sl.Album(images)
    album.edit(0, exposure=0.3, contrast=0.4, curves={"red": [(0, 0), (0.5, 0.55), (1, 1)]})
    if is_pinned:
        album.pin(1)
    shown, offered = album.sliders(1), album.grey_edit(1, 0.9, 0.25)
    assert album.sliders(1) == shown == replace(offered, temperature=0, tint=0)
    album.pick_grey(1, 0.9, 0.25)
    assert album.sliders(1) == offered
    assert np.ptp(album.solve().images()[1][height // 4, -width // 10]) <= 1


@pytest.mark.parametrize(
    ("photo", "x", "cause"),
    [
        (0, 0, "clipped"),
        (0, 1, "too dark"),
        (0, 40, "0 to 1"),
        (0, np.nan, "0 to 1"),
        (1, 0.5, "black and white"),
    ],
)
def test_the_grey_picker_refuses_a_spot_that_shows_no_light(photo, x, cause):
    image = sample("flower").copy()
    image[:, :30], image[:, -30:] = (255, 240, 200), (4, 2, 6)
    album = sl.Album([image, saturate(image, 0)])
    with pytest.raises(sl.SamelightError, match=cause):
        album.pick_grey(photo, x, 0.5)
    assert album.choices == Choices()


def test_choices_follow_renamed_photos_and_are_released(photos):
    change(
        photos,
        lambda now: (
            now.with_kept(0).with_strength(1, 0).with_edit(1, Edit(tint=0.2)).with_join(1, 2)
        ),
    )
    assert (photos / EDITS_NAME).stat().st_size < 10_000
    album = sl.Album(photos)
    album.load_edits()
    for old, new in (("0", "z"), ("1", "y"), ("2", "x")):
        (photos / f"{old}.jpg").rename(photos / f"{new}.jpg")
    renamed = sl.Album(photos)
    renamed.load_edits()
    assert (renamed.choices.kept, renamed.choices.joins) == ({2}, {(1, 0)})
    assert renamed.choices.of(1) == replace(album.choices.of(1), joins={0})
    renamed.release(1)
    renamed.release(2)
    assert renamed.choices == Choices()


def test_an_edit_outlives_its_base_if_the_picture_is_changed(photos):
    change(photos, lambda now: now.with_edit(1, Edit(tint=0.2)))
    write_image(photos / "1.jpg", relight(read_image(photos / "1.jpg"), -1))
    album = sl.Album(photos)
    album.load_edits()
    assert (album.choices.edits, album.choices.bases) == ({1: Edit(tint=0.2)}, {})


def test_edits_of_version_1_keep_their_looks_from_the_first_change_on(photos, tmp_path):
    zeros = {"name": "2.jpg", "pinned": False, "edit": {"exposure": 0.0, "curves": {}}}
    type_edits(photos, {"name": "1.jpg", "edit": {"exposure": 0.5}}, zeros)
    run("fix", photos, "-o", tmp_path / "old")
    assert outcomes(tmp_path / "old")["2.jpg"]["outcome"] == "corrected"
    run("fix", photos, "-o", tmp_path / "pinned", "--reference", "0.jpg")
    change(photos)
    assert json.loads((photos / EDITS_NAME).read_text())["format_version"] == 2
    run("fix", photos, "-o", tmp_path / "new")
    old, new, pinned = (contents(tmp_path / each) for each in ("old", "new", "pinned"))
    assert (old["1.jpg"], old["1.jpg"], old["2.jpg"]) == (
        new["1.jpg"],
        pinned["1.jpg"],
        new["2.jpg"],
    )


def test_the_report_gives_no_share_for_a_join_without_texture(strangers, tmp_path):
    album = sl.Album([strangers[0], relight(strangers[1], WARM)], only_shared=True)
    album.same_light(1, 0)
    album.solve().save(tmp_path)
    page = (tmp_path / "samelight-report.html").read_text("utf-8")
    assert "same light, as given" in page
    assert "% shared" not in page
