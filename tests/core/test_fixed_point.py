"""The 16-bit arithmetic that JPEG files are corrected in, against the twins in double precision."""

import numpy as np
import pytest

from benchmarks.problems import random_spline
from benchmarks.twins.stages import apply_stages
from samelight import _core
from samelight.color import splines
from samelight.color.correction import Correction
from samelight.color.spaces import to_linear
from samelight.color.stages import Curves, GainField, HueTable, Matrix, Saturation, color_grid
from samelight.photos import icc
from samelight.photos.files import FilePhoto
from samelight.photos.formats.encoding import Encoding
from tests.helpers import read_image, write_image

COLORS = np.uint8(color_grid(np.r_[0:24:2, 24:256:11])).reshape(34, -1, 3)
RAMP = np.broadcast_to(np.arange(256, dtype=np.uint8)[:, None], (1, 256, 3))


def field(*shape, spread=0.1, channels=3):
    gains = np.random.default_rng(0).uniform(1 - spread, 1 + spread, (*shape, channels))
    return GainField(gains.repeat(3 // channels, axis=3))


def curves(segments=32):
    return Curves(random_spline(np.random.default_rng(0), segments, (3,)))


def scaling(factor):
    return Curves(np.tile(factor * splines.identity(1), (3, 1)))


def saturation(factor):
    return Saturation(np.array(factor))


def within(primaries, *stages):
    into = np.linalg.solve(icc.xyz_from_rgb(icc.SRGB_PRIMARIES), icc.xyz_from_rgb(primaries))
    return Matrix(into), *stages, Matrix(np.linalg.inv(into))


def fixed(stages, image, **options):
    first, *others = (
        _core.apply_correction(
            [each.to_core() for each in stages], image, fixed_point=True, kernels=name, **options
        )
        for name in _core.instruction_sets()
    )
    assert all((other == first).all() for other in others)
    return first


def errors(stages, image):
    """In levels, and the exact levels."""
    found = fixed(stages, image)
    assert (found != Correction(stages).render(image)).any(), "it fell back to floating point"
    exact = 255 * apply_stages(stages, image / 255).clip(0, 1)
    return found - exact, exact


USUAL = saturation(1.1), curves(), saturation(0.95), field(8, 8, 7)


@pytest.mark.parametrize(
    "stages",
    [
        USUAL,
        (field(5, 5, 9, channels=1), saturation(1.3), curves(5)),
        (field(1, 2, 1, spread=0.5),),
        (field(4, 1, 2, spread=0.9),),
        (field(40, 70, 32, spread=0.02),),
    ],
)
def test_it_is_within_a_tenth_of_a_level_before_rounding(stages):
    error, _ = errors(stages, COLORS)
    assert abs(error).max() < 0.6


@pytest.mark.parametrize(
    "stages",
    [
        within(icc.P3_PRIMARIES, *USUAL),
        within(icc.P3_PRIMARIES, scaling(1.4)),  # bright enough to be mixed at half the light
        within(icc.ADOBE_PRIMARIES, field(3, 3, 3)),
    ],
)
def test_in_a_wide_gamut_only_the_dark_channel_of_a_vivid_colour_is_off_by_more(stages):
    error, exact = errors(stages, COLORS)
    assert abs(error).max() < 2
    assert abs(error[exact > 64]).max() < 0.75
    assert abs(to_linear((exact + error) / 255) - to_linear(exact / 255))[exact < 24].max() < 1e-3
    assert error.std() < 0.31  # rounding alone gives 0.29


@pytest.mark.parametrize("primaries", [None, icc.P3_PRIMARIES])
def test_a_grey_ramp_stays_grey_and_keeps_every_level(primaries):
    stages = saturation(1.2), scaling(1), field(2, 2, 2, spread=0)
    np.testing.assert_array_equal(
        fixed(within(primaries, *stages) if primaries else stages, RAMP), RAMP
    )


@pytest.mark.parametrize(
    "stages",
    [
        (scaling(3), saturation(0.5)),
        (scaling(5), saturation(0.9)),
        (curves(),),
        (saturation(2.5),),
        (GainField(np.full((2, 2, 2, 3), 2.5)),),
        (HueTable(np.full((3, 2, 2, 3), 0.1)), field(2, 2, 2)),
        (Matrix(0.8 * np.eye(3)),),
        (saturation(1.6), field(2, 2, 2)),
        (curves(), *within(icc.P3_PRIMARIES)),
    ],
)
def test_what_it_has_no_room_for_is_done_in_floating_point(stages):
    np.testing.assert_array_equal(fixed(stages, COLORS), Correction(stages).render(COLORS))


def test_only_runs_that_the_last_matrix_cannot_take_are_done_in_floating_point():
    stages, run = within(icc.P3_PRIMARIES, scaling(1.7)), 1024
    image = np.random.default_rng(0).integers(100, 200, (6, run + 100, 3), np.uint8)
    image[2, 7] = image[-1, -1] = 255, 0, 0
    found, floats = (
        each.reshape(-1, 3) for each in (fixed(stages, image), Correction(stages).render(image))
    )
    starts = range(0, len(found), run)
    are_floats = [(found[at : at + run] == floats[at : at + run]).all() for at in starts]
    assert np.flatnonzero(are_floats).tolist() == [2, 6]
    assert abs(found.astype(int) - floats).max() == 1


@pytest.mark.parametrize("seed", range(40))
def test_no_sum_wraps_round_however_strong_the_correction(seed):
    rng = np.random.default_rng(seed)
    usual = (
        saturation(rng.uniform(0.46, 1.54)),
        Curves(rng.uniform(0.6, 1.6) * random_spline(rng, 8, (3,))),
        saturation(rng.uniform(0.46, 1.54)),
        field(3, 3, 5, spread=rng.uniform(0, 0.98)),
    )
    stages = within(icc.P3_PRIMARIES, *usual) if seed % 2 else usual
    exact = apply_stages(stages, COLORS / 255).clip(0, 1)
    assert abs(to_linear(fixed(stages, COLORS) / 255) - to_linear(exact)).max() < 0.01


def test_windows_views_and_alpha_agree_with_the_whole():
    stages = within(icc.P3_PRIMARIES, *USUAL)
    whole, (height, width, _) = fixed(stages, COLORS), COLORS.shape
    window = fixed(stages, COLORS[7:20, 31:], window=(31, 7, width, height))
    np.testing.assert_array_equal(window, whole[7:20, 31:])
    with_alpha = np.dstack([COLORS, COLORS[..., 0]])
    np.testing.assert_array_equal(fixed(stages, with_alpha), np.dstack([whole, COLORS[..., 0]]))
    gray = COLORS[..., :1]
    np.testing.assert_array_equal(fixed(stages, gray), Correction(stages).render(gray))


@pytest.mark.parametrize("needs_floats", [False, True])
@pytest.mark.parametrize("stages", [USUAL, USUAL[:3]])
def test_only_a_jpeg_takes_it(stages, needs_floats, tmp_path):
    correction, jpeg = Correction(stages, needs_floats=needs_floats), Encoding("jpeg")

    def copy(pixels, correction, encoding=None):
        photo = FilePhoto("", write_image(tmp_path / "a.png", pixels))
        return photo.render(correction, encoding=encoding)[0]

    (tmp_path / "b.png").write_bytes(copy(COLORS, correction))
    np.testing.assert_array_equal(read_image(tmp_path / "b.png"), correction.render(COLORS))
    expected = correction.render(COLORS) if needs_floats else fixed(stages, COLORS)
    assert copy(COLORS, correction, jpeg) == copy(expected, Correction(), jpeg)
