"""Runs the code of docs/recipes.md."""

import re
import shlex
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from benchmarks.scenes import difference, relight, sample
from tests.helpers import outcomes, read_image, run, write_image

PAGE = (Path(__file__).parents[1] / "docs/recipes.md").read_text()


def recipe(heading):
    """The first block of code under a heading."""
    return re.search(rf"# {re.escape(heading)}\n.*?```\w+\n(.*?)```", PAGE, re.DOTALL)[1]


def run_on(heading, **names):
    """Runs a recipe as it stands, and then with these in place of its samples."""
    exec(recipe(heading), {})
    exec(re.sub(r".*# or your own\n", "", recipe(heading)), names)
    return names


@pytest.fixture
def in_project(photos, monkeypatch):
    photos.rename(photos.with_name("images"))
    monkeypatch.chdir(photos.parent)


def test_before_a_reconstruction(in_project):
    assert run(*shlex.split(recipe("Before COLMAP or Gaussian splatting"))[1:]).status == 0
    assert [each["outcome"] for each in outcomes(Path("consistent")).values()] == ["corrected"] * 3
    assert read_image("consistent/1.jpg").shape == read_image("images/1.jpg").shape


def test_known_pairs(in_project):
    Path("pairs.txt").write_text("0.jpg 1.jpg\n")
    exec(recipe("With known pairs"), {})
    assert [each["outcome"] for each in outcomes(Path("consistent")).values()] == [
        "corrected",
        "corrected",
        "unlinked",
    ]


def test_colmaps_matches_also_of_photos_that_are_stored_turned(tmp_path, monkeypatch):
    pytest.importorskip("pycolmap", reason="pycolmap is not installed")
    monkeypatch.chdir(tmp_path)
    Path("images").mkdir()
    photo = sample("china")[120:360]
    for turns, orientation in enumerate([1, 6, 3, 8]):
        view = relight(photo[:, 40 * turns :][:, :300], -0.1 - 0.3 * turns)
        exif = Image.Exif()
        exif[0x0112] = orientation
        Image.fromarray(np.rot90(view, turns)).save(f"images/{turns}.jpg", exif=exif, quality=95)
    names = {}
    exec(recipe("With COLMAP's matches"), names)
    assert len(names["matches"]) == 6
    for (a, b), (first, second) in names["matches"].items():
        shift = 40 * (int(b[0]) - int(a[0])), 0
        np.testing.assert_allclose(np.median(first - second, axis=0), shift, atol=0.2)

    def gap(folder):
        first, last = (np.asarray(Image.open(f"{folder}/{k}.jpg")) for k in (0, 3))
        return difference(first[:, 120:], np.rot90(last, -3)[:, :180])

    assert gap("consistent") < gap("images") / 4


def test_the_stitching_package(tmp_path, monkeypatch):
    pytest.importorskip("stitching", reason="stitching-headless is not installed")
    monkeypatch.chdir(tmp_path)
    photo = sample("china")
    view, whole = ([[700, 0, x], [0, 700, y], [0, 0, 1]] for x, y in [(180, 150), (320, 213)])
    for index, stops in enumerate([(-1.2, -0.7, -0.2), (-0.2, -0.7, -1.2)]):
        turn = cv2.Rodrigues(np.array([0, 0.3 * index - 0.15, 0]))[0]
        turned = cv2.warpPerspective(photo, view @ turn @ np.linalg.inv(whole), (360, 300))
        write_image(Path(f"images/{index}.jpg"), relight(turned, stops))

    def tilt(image):
        """How much redder the left quarter is than the right, as a logarithm."""
        left, *_, right = (each.mean(axis=(0, 1)) for each in np.array_split(image, 4, axis=1))
        return np.log(left / right) @ [1, 0, -1]

    def cast_between_the_ends(code):
        cv2.setRNGSeed(0)
        exec(code, {})
        return abs(tilt(read_image("panorama.png")) - tilt(photo[63:-64, 30:-30]))

    code = recipe("With the `stitching` package")
    theirs = cast_between_the_ends(re.sub(r"stitcher\.compensator = .*", "", code))
    assert cast_between_the_ends(code) < theirs / 4


def test_inside_opencvs_stitcher(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    photo = sample("china")
    for index, stops in enumerate([(-0.9, -0.7, -0.4), (-0.2, -0.2, -0.2), (-0.4, -0.7, -1.1)]):
        write_image(Path(f"images/{index}.jpg"), relight(photo[:, 150 * index :][:, :340], stops))

    def unevenness(compensator):
        """How far the panorama is from any one rendering of the photo."""
        code = recipe("Inside OpenCV's stitching pipeline")
        exec(code.replace("ExposureCompensator()", compensator), {})
        panorama, truth = (each[8:416, 8:624] for each in (read_image("panorama.png"), photo))
        gains = panorama.mean(axis=(0, 1)) / truth.mean(axis=(0, 1))
        return difference(panorama, np.rint(truth * gains).astype(np.uint8))

    theirs = unevenness(
        "cv2.detail.ExposureCompensator_createDefault(cv2.detail.ExposureCompensator_GAIN_BLOCKS)"
    )
    assert unevenness("ExposureCompensator()") < theirs / 2


def test_a_batch_of_arrays(views):
    truths, spoiled = (np.float32(each) / 255 for each in views)
    names = run_on("On a batch of arrays", batch=spoiled)
    assert abs(names["fixed"] - truths).mean() < 0.01
    np.testing.assert_array_equal(names["small"], names["fixed"][:, ::2, ::2])


def test_video_frames_that_drift():
    scene, truths = sample("china"), []
    for step in range(8):
        truths.append(scene.copy())
        truths[-1][150:350, 50 * step :][:, :200] = sample("flower")[100:300, 200:400]
    drifted = [
        relight(each, np.multiply(step, (-0.04, -0.08, -0.12))) for step, each in enumerate(truths)
    ]
    names = run_on("Video frames that drift", frames=drifted, reference=truths[0])
    assert difference(drifted[-1], truths[-1]) > 5
    assert max(map(difference, names["steady"], truths)) < 0.5


def test_a_control_loop():
    names = {}
    exec(recipe("A control loop"), names)
    places, speeds = np.transpose(names["track"])
    assert abs(speeds).max() == pytest.approx(names["MAX_SPEED"], abs=1e-9)
    assert abs(np.diff(speeds)).max() == pytest.approx(names["TICK"], abs=1e-9)
    assert abs(places[-1]) < 0.01
