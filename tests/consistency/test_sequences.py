"""Sequences, against clips whose true frames are known."""

import numpy as np
import pytest

import samelight as sl
from benchmarks.scenes import relight, sample
from benchmarks.sequences import clip, errors, jitter
from samelight import pipeline
from samelight.color.spaces import LUMA
from samelight.consistency import presets
from samelight.consistency.keyframes import keyframe_edit_shares, keyframe_shares, shots_of
from samelight.consistency.trend import Trend, TrendOptions

pytestmark = pytest.mark.filterwarnings("ignore::samelight.LeftAloneWarning")

TIMES = np.arange(80)
SHAPES = {
    "sunset": ([0, 79], [0.6, 0.25]),
    "fade in": ([0, 6], [0.05, 0.5]),
    "fade out": ([72, 79], [0.5, 0.05]),
    "dip": ([35, 40, 45], [0.5, 0.15, 0.5]),
    "step": ([39, 40], [0.3, 0.55]),
    "on and off": ([29, 30, 44, 45], [0.3, 0.6, 0.6, 0.3]),
}
COUNT = 32


def trend_of(tones, runs=None):
    runs = np.zeros(len(tones), int) if runs is None else runs
    return Trend(tones[:, None], runs, TrendOptions()).of(tones)


def frames_of(flicker=0.0, photo="china", **event):
    return clip(sample(photo), flicker, count=COUNT, **event)


def shown(album, **settings):
    return list(album.solve(**settings).images())


@pytest.fixture(scope="module")
def sunset():
    """The true frames, the flickering ones, of which frame 12 is far too dark, and their album."""
    steady, frames = frames_of(0.12, stops=([0, COUNT], [0, -1]))
    frames[12] = relight(steady[12], [-0.4, -0.5, -0.7])
    return steady, frames, sl.Album(frames, sequence=True)


@pytest.fixture
def album(sunset):
    choices = sunset[2].choices
    yield sunset[2]
    sunset[2].choices = choices


@pytest.mark.parametrize("shape", SHAPES)
def test_the_trend_follows_real_changes_and_not_flicker(shape):
    truth = np.interp(TIMES, *SHAPES[shape])
    assert abs(trend_of(truth) - truth).max() < 0.5 / 255
    for seed in range(5):
        tones = truth * np.exp(np.random.default_rng(seed).normal(0, 0.03, len(TIMES)))
        assert np.diff(trend_of(tones) - truth).std() < 0.3 * np.diff(tones - truth).std()


@pytest.mark.parametrize(
    "flicker",
    [
        # On a slope, the last frame must stand out further to be told from the start of a fade.
        0.2 * np.isin(TIMES, [0, 30, 31]) + 0.4 * (TIMES == 79),
        0.06 * np.sin(TIMES / 2),
        0.1 * (TIMES / 12 % 1 - 0.5),
        0.06 * (-1) ** TIMES * (abs(TIMES - 20) < 6),
    ],
    ids=["lone frames", "waves", "a meter's steps", "a burst"],
)
def test_flicker_of_any_pattern_is_no_real_change(flicker):
    truth = np.interp(TIMES, *SHAPES["sunset"])
    assert abs(np.diff(trend_of(truth * np.exp(flicker)) - truth)).max() < 0.5 / 255


def test_runs_of_any_length_do_not_affect_each_other():
    runs = np.repeat(np.arange(5), [1, 2, 3, 20, 1])
    np.testing.assert_allclose(trend_of(runs / 50, runs), runs / 50, atol=1e-6)


@pytest.mark.parametrize(
    "event",
    [
        {"veil": ([22, 29], [0, 1])},
        {"veil": ([10, 15, 16, 21], [0, -1, -1, 0])},
        {"stops": ([15, 16], [-1.5, 0])},
    ],
    ids=["fade to white", "dip through black", "light switched on"],
)
def test_a_quick_change_survives(event):
    steady, frames = frames_of(0.1, **event)
    assert abs(errors(sl.harmonize(steady, sequence=True), steady)).max() < 2
    assert jitter(sl.harmonize(frames, sequence=True), steady) < 0.3 * jitter(frames, steady)


@pytest.mark.parametrize("keys", [[0], [12], [0, 31], [3, 12, 20, 28]])
def test_references_stay_and_the_trend_passes_through_them(sunset, album, keys):
    steady, frames, _ = sunset
    for key in keys:
        album.pin(key)
    fixed = shown(album)
    for key in keys:
        np.testing.assert_array_equal(fixed[key], frames[key])
    gains = np.log(np.mean(frames, axis=(1, 2)) / np.mean(steady, axis=(1, 2)))[keys]
    blend = np.stack([np.interp(range(COUNT), keys, each) for each in gains.T], axis=1)
    missed = errors(fixed, steady) - np.mean(steady, axis=(1, 2)) * np.expm1(blend)
    assert abs(missed).max() < 5  # 32 flickering frames settle the sunset's slope no better
    assert abs(np.diff(missed, axis=0)).max() < 1.5


def test_edits_blend_evenly_between_their_frames(album):
    plain = shown(album)
    album.edit(4, exposure=-0.6)
    album.edit(12, temperature=0.3)
    album.edit(27, exposure=0.3)
    steps = np.diff(errors(shown(album), plain), axis=0)
    for between in np.split(steps, [4, 12, 27]):
        assert np.ptp(between, axis=0).max() < 1
    assert abs(steps[4:12]).mean() > 1


def test_a_retouched_flickering_frame_leaves_no_jump(sunset, album):
    steady, frames, _ = sunset
    album.edit_from(12, relight(frames[12], [0.5, 0.3, 0.2]))
    wanted = [relight(each, [0.1, -0.2, -0.5]) for each in steady]
    missed = errors(shown(album), wanted)
    assert abs(missed).max() < 3
    assert abs(np.diff(missed, axis=0)).max() < 1.5


def test_an_edit_stops_at_a_cut_but_not_at_a_blank_frame():
    frames = frames_of()[0][:10] + frames_of(photo="coffee")[0][:10]
    frames[4] = np.full_like(frames[4], 128)
    album = sl.Album(frames, sequence=True)
    album.edit(0, exposure=-1)
    moved = errors(shown(album), frames).mean(axis=1)
    assert moved[:10].max() < -20 and abs(moved[10:]).max() < 1
    assert errors(shown(album, reach=1), frames).mean(axis=1).max() < -10


def test_keyframes_blend_within_shots_that_alternate():
    shots = shots_of(np.array([0, 0, 1, 1, 0, 0, 2, 0, 1]), 3)
    is_key = np.isin(np.arange(9), [1, 5])
    expected = [[1, 0], [1, 0], [0, 0], [0, 0], [0.25, 0.75], [0, 1], [0, 1], [0, 1], [0, 0]]
    np.testing.assert_allclose(keyframe_shares(shots, is_key), expected)
    near = keyframe_edit_shares(0 * shots, np.arange(9) == 0, np.zeros(9, bool), 0.2, 0.1)[:, 0]
    assert near[0] == 1 and (np.diff(near) < 0).all()


def test_a_blown_sky_does_not_flicker():
    steady, frames = frames_of(0.15, stops=([0], [1.6]))
    is_white = np.min(frames, axis=(0, 3)) == 255
    assert is_white.mean() > 0.02
    for reference in (None, int(errors(frames, steady).mean(axis=1).argmin())):
        fixed = np.array(sl.harmonize(frames, reference, sequence=True))
        assert fixed[:, is_white].min() >= 253


def test_other_presets_steady_a_sequence_too(sunset, album):
    steady, frames, _ = sunset

    def under(options):
        solution = pipeline.set_up(album.graph, options).solver.solve()
        return [solution.correction(index).apply(each) for index, each in enumerate(frames)]

    survey = under(presets.for_sequence(presets.SURVEY))
    assert jitter(survey, steady) < 0.1 * jitter(frames, steady)
    kept = under(presets.keeping_exposure(presets.for_sequence(presets.DEFAULT)))
    assert abs(errors(kept, frames) @ LUMA).max() < 1
    before, after = (np.diff(errors(each, steady) @ [1, 0, -1]).std() for each in (frames, kept))
    assert after < 0.3 * before
