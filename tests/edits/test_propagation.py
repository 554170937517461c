from itertools import combinations

import cv2
import numpy as np
import pytest

import samelight as sl
from benchmarks.problems import share_of_edit, simulated_links, simulated_solve
from benchmarks.scenes import difference, relight, retouch, sample, saturate, spoiled_views
from samelight.edits.choices import Choices
from samelight.edits.edit import Edit
from tests.helpers import contents, outcomes, read_image, refused, run, write_image


def solve_on(pairs, weights):
    links, palettes, _ = simulated_links(np.random.default_rng(0), np.array(pairs))
    links.coverage[:] = np.reshape(weights, (-1, 1))
    return simulated_solve(links, palettes)


@pytest.fixture
def album(views):
    return sl.Album([*views[1][:3], *spoiled_views(sample("coffee"), 2)[1]])


def test_an_edit_sits_on_the_automatic_result_and_stays_in_its_group(album):
    automatic = album.solve().images()
    album.edit(1, exposure=1, contrast=0.5)
    album.edit(1, exposure=-0.5)
    edited = album.solve().images()
    assert all(difference(edited[k], relight(automatic[k], -0.5)) < 0.5 for k in range(3))
    np.testing.assert_array_equal(edited[3:], automatic[3:])
    album.edit(1, exposure=0, curves=[(0, 0), (1, 1)])
    np.testing.assert_array_equal(album.solve().images(), automatic)


@pytest.mark.parametrize(
    ("edit", "color", "check"),
    [
        ({"temperature": 0.5}, [0.5] * 3, lambda c: c[0] > 0.53 and c[2] < 0.47),
        ({"tint": 0.5}, [0.5] * 3, lambda c: c[1] < 0.5 < min(c[0], c[2])),
        ({"contrast": 0.5}, [0.25, 0.5, 0.75], lambda c: c[0] < 0.22 and c[2] > 0.78),
        ({"saturation": -1}, [0.9, 0.5, 0.1], lambda c: np.ptp(c) < 1e-6),
        (
            {"curves": {"red": [(0, 0), (0.5, 0.7), (1, 1)]}},
            [0.5] * 3,
            lambda c: np.allclose(c, [0.7, 0.5, 0.5], atol=0.002),
        ),
    ],
)
def test_each_slider_does_what_it_says(edit, color, check):
    alone = sl.Album([sample("flower")])
    alone.edit(0, **edit)
    assert check(alone.solve()[0].correction.on_colors(np.array(color)))


@pytest.mark.parametrize(
    "edit",
    [
        {"exposure": 9},
        {"tint": np.nan},
        {"contrast": "1"},
        {"glow": 1},
        {"curves": [(0, 1), (1, 0)]},
        {"curves": {"cyan": []}},
    ],
)
def test_bad_edits_are_refused(album, edit):
    with pytest.raises((ValueError, TypeError)):
        album.edit(0, **edit)


def test_an_edit_carries_along_a_chain_and_fades_across_a_weak_link():
    chain = [(a, a + 1) for a in range(49)]
    assert share_of_edit(solve_on(chain, 0.3), 0, [49]) > 0.95
    assert share_of_edit(solve_on(chain, [0.3] * 24 + [0.05] + [0.3] * 24), 0, [25, 49]) < 0.25


def test_a_small_thing_that_links_to_a_whole_scene_is_still_a_weak_tie():
    scene, poster = list(combinations(range(6), 2)), [(a, 6) for a in range(6)]
    solve = solve_on([*scene, *poster, (6, 7)], [0.5] * 15 + [0.05] * 6 + [0.5])
    assert share_of_edit(solve, 0, [6, 7]) < 0.25
    assert share_of_edit(solve_on(scene, 0.06), 0, [5]) > 0.95


def test_reach_runs_from_a_quick_fade_to_the_whole_group():
    solve = solve_on([(a, a + 1) for a in range(9)], [0.3] * 8 + [0.02])
    edited = Choices().with_edit(0, Edit(saturation=-1))

    def shares(reach):
        return 1 - solve(edited.with_settings(reach=reach)).solved.solution.stages[-1].values

    assert shares(0)[1] > 0.1 > shares(0)[3]
    assert shares(1).min() > 0.999


def test_references_blend_by_what_each_photo_shares_with_them():
    solve = solve_on([(0, 1), (1, 2)], [0.6, 0.25])
    pinned = Choices().with_pin(2)
    assert 0.6 < share_of_edit(solve, 0, [1], pinned) < 0.8
    assert not solve(pinned.with_edit(0, Edit(exposure=0.7)))[2].correction.stages


def test_the_papers_sliders_hold_the_original(views):
    album = sl.Album([relight(views[0][0], -0.4), relight(views[0][1], -2)])

    def moved(tones, **settings):
        colors = np.repeat(np.array(tones)[:, None], 3, axis=1)
        return abs(album.solve(**settings)[1].correction.on_colors(colors) - colors).mean()

    assert moved([0.3, 0.6], keep_look=1) < 0.5 * moved([0.3, 0.6])
    assert moved([0.0, 1.0], keep_range=1) < 0.3 * moved([0.0, 1.0])


def test_links_can_be_cut_and_photos_left_out(album):
    album.cut(4, 3)
    album.leave_out(1)
    result = album.solve()
    assert result.groups == [["0", "2"]]
    assert [photo.outcome for photo in result.photos] == [
        "corrected",
        "skipped",
        "corrected",
        "unlinked",
        "unlinked",
    ]


@pytest.mark.parametrize("look", [retouch, lambda image: saturate(image, 0)])
def test_a_retouched_copy_is_learnt_spread_and_used(photos, tmp_path, views, look):
    copy = write_image(
        photos / "a=b.png", cv2.resize(look(views[1][0])[20:, 40:], None, fx=1.5, fy=1.5)
    )
    out = tmp_path / "out"
    assert run("fix", photos, "-o", out, "--edited", f"0.jpg={copy}").status == 0
    assert contents(out)[outcomes(out)["0.jpg"]["output"]] == copy.read_bytes()
    assert not (out / "a=b.png").exists()
    assert difference(read_image(out / "1.jpg"), look(views[0][1])) < 1.5


def test_a_retouched_copy_is_checked_and_protected(photos, tmp_path):
    other = write_image(tmp_path / "other.jpg", sample("flower"))
    assert "does not show" in refused(
        "fix", photos, "-o", tmp_path / "out", "--edited", f"0.jpg={other}"
    )
    assert "NAME=FILE" in refused("fix", photos, "-o", tmp_path / "out", "--edited", "0.jpg")
    run("fix", photos, "-o", tmp_path / "out")
    assert "originals" in refused(
        "fix", photos, "-o", tmp_path / "out", "--edited", f"0.jpg={tmp_path}/out/0.jpg"
    )


@pytest.mark.parametrize("edited", [0, 1, 2])
@pytest.mark.parametrize("is_retouched", [False, True])
def test_black_and_white_photos_take_only_an_edits_tones(views, edited, is_retouched):
    grays = [saturate(view, 0) for view in views[0][1:3]]
    images = [views[0][0], grays[0], grays[1][..., 0]]
    album = sl.Album(images)
    if is_retouched:
        album.edit_from(edited, relight([images[0], *grays][edited], [-0.3, -0.7, -1.2]))
    else:
        album.edit(edited, exposure=-0.6, temperature=0.8, tint=0.4, saturation=0.3)
    result, ramp = album.solve(), np.linspace(0, 1, 9)[:, None].repeat(3, axis=1)
    warm, *others = (photo.correction.on_colors(ramp) for photo in result.photos)
    assert warm[4, 0] > warm[4, 2] + 0.05
    for tones in others:
        assert np.ptp(tones, axis=1).max() < 1e-6
        assert tones[4, 0] == pytest.approx(warm[4] @ [0.299, 0.587, 0.114], abs=0.02)
