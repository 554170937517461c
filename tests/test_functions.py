import ast
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import samelight as sl
from benchmarks.scenes import difference, relight, sample


def test_harmonize_recovers_the_true_colours(views):
    truths, spoiled = views
    fixed = sl.harmonize(spoiled, reference=0)
    assert min(map(difference, truths[1:], spoiled[1:])) > 4
    assert max(map(difference, truths, fixed)) < 1
    np.testing.assert_array_equal(fixed[0], spoiled[0])


@pytest.mark.parametrize("dtype", ["u1", "u2", ">u2", "f2", "f4", "f8"])
@pytest.mark.parametrize("channels", [3, 4])
def test_shape_and_dtype_are_kept_and_the_input_is_not_touched(views, dtype, channels):
    white = 1 if dtype[0] == "f" else np.iinfo(dtype).max
    stack = np.pad(np.array(views[1][:2]), [(0, 0)] * 3 + [(0, channels - 3)], constant_values=250)
    stack = (stack / 255 * white).astype(dtype)[:, ::-1, ::-1]
    stack.flags.writeable = False
    fixed = sl.harmonize(stack, reference=0)
    assert (fixed.shape, fixed.dtype) == (stack.shape, stack.dtype)
    np.testing.assert_array_equal(fixed[0], stack[0])
    np.testing.assert_array_equal(fixed[..., 3:], stack[..., 3:])
    result = (
        np.rint(fixed[1, ::-1, ::-1, :3].astype(float) / white * 255).clip(0, 255).astype(np.uint8)
    )
    assert difference(result, views[0][1]) < 1.2


def test_grey_arrays_are_levelled():
    photo = sample("camera")
    fixed = sl.transfer(relight(photo[:, 40:], -1), photo)
    assert fixed.shape == photo[:, 40:].shape
    assert abs(fixed.astype(int) - photo[:, 40:]).mean() < 2


def test_strength_goes_part_of_the_way(views):
    reference, source = views[1][:2]
    none, half, full = (sl.transfer(source, reference, strength=each) for each in (0, 0.5, 1))
    np.testing.assert_array_equal(none, source)
    assert abs(half - (source / 2 + full / 2)).mean() < 0.6


def test_the_result_does_not_depend_on_threads_or_solver(views):
    one, two = (sl.harmonize(views[1], jobs=jobs) for jobs in (1, 3))
    np.testing.assert_array_equal(one, two)
    by_osqp = sl.Album(views[1], solver="osqp").solve().images()
    assert abs(np.array(by_osqp, int) - one).max() <= 1


def test_nothing_fails_silently(views):
    flower = sample("flower")
    with pytest.raises(sl.NothingSharedError):
        sl.transfer(flower, views[1][0])
    with pytest.warns(sl.LeftAloneWarning, match="Image 2 is unchanged"):
        fixed = sl.harmonize([*views[1][:2], flower])
    np.testing.assert_array_equal(fixed[2], flower)
    assert fixed[2] is not flower


@pytest.mark.parametrize("shape", [(1, 1, 3), (2, 5000, 3), (5000, 1), (9, 9, 4)])
def test_tiny_and_thin_images_come_back_as_they_are(shape):
    images = [
        np.random.default_rng(seed).integers(256, size=shape, dtype=np.uint8) for seed in (0, 1)
    ]
    with pytest.warns(sl.LeftAloneWarning):
        np.testing.assert_array_equal(sl.harmonize(images), images)


@pytest.mark.parametrize(
    ("bad", "error"),
    [
        (np.zeros((8, 8, 2), np.uint8), ValueError),
        (np.zeros((3, 8, 8), np.uint8), ValueError),
        (np.zeros((0, 8, 3), np.uint8), ValueError),
        (np.zeros(8, np.uint8), ValueError),
        (np.full((8, 8, 3), np.nan), ValueError),
        (np.full((8, 8, 3), np.inf), ValueError),
        (np.zeros((8, 8, 3), np.int32), TypeError),
        (np.zeros((8, 8, 3), bool), TypeError),
        ("photo.jpg", TypeError),
        (None, TypeError),
    ],
)
def test_bad_arrays_are_refused(bad, error):
    good = np.zeros((8, 8, 3), np.uint8)
    for call in (sl.match, sl.transfer, lambda *pair: sl.harmonize(pair)):
        with pytest.raises(error):
            call(good, bad)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"reference": 2}, "no photo 2 among 2"),
        ({"strength": 2}, "strength must be from 0 to 1, not 2"),
        ({"strength": np.nan}, "strength must be from 0 to 1, not nan"),
        ({"jobs": 0}, "jobs must be at least 1, not 0"),
        ({"preset": "x"}, "preset must be default.*, not 'x'"),
        ({"masks": [None]}, "2 images but 1 masks"),
        ({"masks": [None, np.ones((3, 3))]}, r"mask of image 1 must be .*, not \(3, 3\)"),
    ],
)
def test_bad_options_are_refused_with_the_cause(views, options, cause):
    with pytest.raises(ValueError, match=cause):
        sl.harmonize(views[1][:2], **options)


def test_one_image_is_not_taken_for_a_stack(views):
    with pytest.raises(ValueError, match="one image"):
        sl.harmonize(views[1][0])


def modules_after(code):
    command = [sys.executable, "-c", f"import sys, samelight; {code}; print(*sys.modules)"]
    return set(subprocess.check_output(command, text=True).split())


HEAVY = {"pyvips", "cv2", "sklearn", "scipy", "osqp", "typer", "rich", "PIL", "jinja2"}


def test_importing_loads_only_numpy_and_the_core():
    assert not modules_after("samelight.match, samelight.Correction") & {*HEAVY, "msgspec"}


def test_naming_any_public_function_loads_no_heavy_library():
    assert not modules_after("from samelight import *") & HEAVY


def test_type_checkers_are_told_the_public_names():
    stub = ast.parse(Path(sl.__file__).with_suffix(".pyi").read_text())
    told = {name.asname: each.module for each in stub.body for name in each.names}
    assert told == {name: getattr(sl, name).__module__ for name in sl.__all__}
