"""`aligned=True`, against photos whose true colours are known."""

import cv2
import numpy as np
import pytest
from skimage.exposure import match_histograms

import samelight as sl
from benchmarks import aligned
from benchmarks.aligned import cast, error, to_bytes
from benchmarks.scenes import sample
from samelight import _core
from samelight.color.spaces import LUMA

PHOTO, OTHER = (np.float32(sample(name)) / 255 for name in ("china", "flower"))
REFERENCE, SOURCE = to_bytes(PHOTO), to_bytes(cast(PHOTO))


def transfer(source, reference, **options):
    return sl.transfer(source, reference, aligned=True, **options)


def levels_apart(a, b):
    return abs(np.float64(a) - b).mean()


@pytest.mark.parametrize("name", aligned.cases())
def test_against_histogram_matching(name):
    errors = [
        [error(method(source, reference), truth) for method in aligned.METHODS]
        for source, reference, truth in aligned.trials([PHOTO, OTHER], aligned.cases()[name])
    ]
    ours, theirs = np.mean(errors, axis=0)
    assert ours < (theirs / 3 if "quarter is" in name else theirs + 0.05)


def test_an_image_follows_itself_exactly():
    np.testing.assert_array_equal(transfer(REFERENCE, REFERENCE), REFERENCE)
    np.testing.assert_allclose(transfer(PHOTO, PHOTO), PHOTO, atol=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_any_rising_curves_are_followed_fully(seed):
    steps = np.random.default_rng(seed).uniform(0.1, 1, (3, 6)).cumsum(axis=1)
    knots = (steps - steps[:, :1]) / np.ptp(steps, axis=1, keepdims=True)
    curved = [np.interp(PHOTO[..., c], np.linspace(0, 1, 6), knots[c]) for c in range(3)]
    assert levels_apart(transfer(PHOTO, np.dstack(curved)), np.dstack(curved)) < 0.2 / 255


@pytest.mark.parametrize("dtype", ["u1", "u2", ">u2", "f2", "f4", "f8"])
@pytest.mark.parametrize("size", [(8, 8), (100, 300), (1000, 700)])
def test_types_and_sizes(dtype, size):
    truth = cv2.resize(PHOTO, size, interpolation=cv2.INTER_AREA)
    white = np.iinfo(dtype).max if "u" in dtype else 1
    source = (cast(truth) * white + 0.5 * (white > 1)).astype(dtype)[:, ::-1]
    result = transfer(source, REFERENCE[:, ::-1])
    assert (result.shape, result.dtype) == (source.shape, source.dtype)
    assert levels_apart(result / white, truth[:, ::-1]) < (8 if size == (8, 8) else 1.5) / 255


def test_floats_beyond_white_are_not_clipped():
    bright = PHOTO * 1.6 - 0.1
    assert levels_apart(transfer(PHOTO, bright), bright) < 1e-3
    assert levels_apart(transfer(bright, PHOTO), PHOTO) < 1e-3


def test_a_grey_array_gives_and_takes_tone_alone():
    gray = PHOTO @ np.float32(LUMA)
    assert levels_apart(transfer(gray**1.4, PHOTO), gray) < 1e-3
    assert levels_apart(transfer(0.7 * PHOTO, gray), PHOTO) < 1e-3


@pytest.mark.parametrize("size", [(1, 1), (1, 50), (8, 8), (200, 200)])
@pytest.mark.parametrize("colors", [((0, 0, 0), (9, 99, 199)), ((255, 80, 3), (0, 255, 77))])
def test_flat_images(size, colors):
    one, other = (np.full((*size, 3), color, np.uint8) for color in colors)
    for source, reference in [(one, other), (other, one), (one, one)]:
        assert (transfer(source, reference) == reference[0, 0]).all()


def test_a_flat_reference_is_followed_too():
    assert (transfer(SOURCE, np.full((8, 8, 3), 99, np.uint8)) == 99).all()


@pytest.mark.parametrize("hiding", ["mask", "alpha", "masked array", "nan"])
@pytest.mark.parametrize("side", [0, 1])
def test_what_is_hidden_takes_no_part(hiding, side):
    pair, masks = [cast(PHOTO), PHOTO.copy()], [None, None]
    shown = np.indices(PHOTO.shape[:2])[1] % 100 < 30
    pair[side][~shown] = np.nan if hiding == "nan" else pair[side][~shown] / 2
    if hiding == "alpha":
        pair[side] = np.dstack([pair[side], np.float32(shown)])
    elif hiding == "masked array":
        pair[side] = np.ma.MaskedArray(pair[side], np.dstack([~shown] * 3))
    else:
        masks[side] = shown
    result = transfer(*pair, masks=masks)
    assert levels_apart(result[shown, :3], PHOTO[shown]) < 1e-3
    if side == 0 and hiding != "mask":
        np.testing.assert_array_equal(
            np.asarray(result)[~shown, -1], pair[0].view(np.ndarray)[~shown, -1]
        )


def test_with_all_hidden_the_source_comes_back():
    with pytest.warns(sl.LeftAloneWarning, match="masks or transparency") as caught:
        result = transfer(SOURCE, REFERENCE, masks=(np.zeros(SOURCE.shape[:2]), None))
    np.testing.assert_array_equal(result, SOURCE)
    assert caught[0].filename == __file__


def test_unrelated_images_keep_their_contrast():
    result = transfer(OTHER, PHOTO)
    assert result.std() > 0.6 * match_histograms(OTHER, PHOTO, channel_axis=-1).std()


@pytest.mark.parametrize("seed", range(4))
def test_odd_images_give_finite_results(seed):
    rng = np.random.default_rng(seed)

    def odd():
        values = rng.random((*rng.integers(1, 40, 2), 3)) ** rng.choice([0, 0.01, 1, 30])
        return rng.choice([1e-9, 0.5, 1, 3]) * values.round(rng.choice([0, 1, 9]))

    for _ in range(50):
        assert np.isfinite(transfer(odd(), odd(), keep_exposure=seed == 0)).all()


def test_strength_and_keep_exposure():
    source = cast(PHOTO) * 0.7
    np.testing.assert_array_equal(transfer(source, PHOTO, strength=0), source)
    assert levels_apart(transfer(source, PHOTO, strength=0.5), (source + PHOTO) / 2) < 1e-3
    kept = transfer(source, PHOTO, keep_exposure=True)
    assert levels_apart(kept @ LUMA, source @ LUMA) < 0.005
    balance = [each.mean(axis=(0, 1)) / each.mean() for each in (kept, PHOTO)]
    np.testing.assert_allclose(*balance, atol=0.02)


@pytest.mark.parametrize(
    ("options", "gain"),
    [({"reference": -1}, 1), ({"reference": [0, 2]}, 0.75), ({}, 0.6), ({"preset": "survey"}, 0.7)],
)
def test_whose_look_a_stack_takes(options, gain):
    stack = np.stack([0.5 * PHOTO, 0.6 * PHOTO, PHOTO])
    result = sl.harmonize(stack, aligned=True, **options)
    assert levels_apart(result[1], gain * PHOTO) < 1e-3
    for index in np.atleast_1d(options.get("reference", [])):
        np.testing.assert_array_equal(result[index], stack[index])


def test_options_that_need_matching_are_named():
    with pytest.raises(sl.SamelightError, match="sequence="):
        sl.harmonize([SOURCE, REFERENCE], aligned=True, sequence=True)
    with pytest.raises(sl.SamelightError, match="pairs="):
        sl.harmonize([SOURCE, REFERENCE], aligned=True, pairs=np.array([[0, 1]]))
    with pytest.raises(sl.SamelightError, match="no other model"):
        transfer(SOURCE, REFERENCE, model="eigenflow")
    with pytest.raises(sl.SamelightError, match="strength"):
        transfer(SOURCE, REFERENCE, strength=2)


def test_a_refusal_points_here():
    with pytest.raises(sl.NothingSharedError, match="aligned=True"):
        sl.transfer(SOURCE[:8, :8], REFERENCE[:8, :8])


@pytest.mark.parametrize("shapes", [[(4, 4, 3), (4, 8, 3)], [(5, 4, 3)] * 2, [(0, 4, 3)] * 2])
def test_the_core_checks_its_lattices(shapes):
    with pytest.raises(ValueError, match="must have"):
        _core.fit_aligned(*(np.zeros(shape, np.float32) for shape in shapes))
