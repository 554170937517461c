"""Runs the code of docs/recipes.md."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from benchmarks.scenes import difference, relight, sample
from tests.helpers import outcomes, read_image, run, write_image

PAGE = (Path(__file__).parents[1] / "docs/recipes.md").read_text()
COMMAND, KNOWN_PAIRS, STITCHER, BATCH, VIDEO, CONTROL = re.findall(
    r"```\w+\n(.*?)```", PAGE, re.DOTALL
)


@pytest.fixture
def in_project(photos, monkeypatch):
    photos.rename(photos.with_name("images"))
    monkeypatch.chdir(photos.parent)


def test_before_a_reconstruction(in_project):
    assert run(*shlex.split(COMMAND)[1:]).status == 0
    assert [each["outcome"] for each in outcomes(Path("consistent")).values()] == ["corrected"] * 3
    assert read_image("consistent/1.jpg").shape == read_image("images/1.jpg").shape


def test_known_pairs(in_project):
    Path("pairs.txt").write_text("0.jpg 1.jpg\n")
    exec(KNOWN_PAIRS, {})
    assert [each["outcome"] for each in outcomes(Path("consistent")).values()] == [
        "corrected",
        "corrected",
        "unlinked",
    ]


def test_inside_opencvs_stitcher(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    photo = sample("china")
    for index, stops in enumerate([(-0.9, -0.7, -0.4), (-0.2, -0.2, -0.2), (-0.4, -0.7, -1.1)]):
        write_image(Path(f"images/{index}.jpg"), relight(photo[:, 150 * index :][:, :340], stops))

    def unevenness(compensator):
        """How far the panorama is from any one rendering of the photo."""
        exec(STITCHER.replace("ExposureCompensator()", compensator), {})
        panorama, truth = (each[8:416, 8:624] for each in (read_image("panorama.png"), photo))
        gains = panorama.mean(axis=(0, 1)) / truth.mean(axis=(0, 1))
        return difference(panorama, np.rint(truth * gains).astype(np.uint8))

    theirs = unevenness(
        "cv2.detail.ExposureCompensator_createDefault(cv2.detail.ExposureCompensator_GAIN_BLOCKS)"
    )
    assert unevenness("ExposureCompensator()") < theirs / 2


def test_a_batch_of_arrays(views):
    truths, spoiled = (np.float32(each) / 255 for each in views)
    names = {"batch": spoiled}
    exec(BATCH, names)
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
    names = {"frames": drifted, "reference": truths[0]}
    exec(VIDEO, names)
    assert difference(drifted[-1], truths[-1]) > 5
    assert max(map(difference, names["steady"], truths)) < 0.5


def test_a_control_loop():
    names = {}
    exec(CONTROL, names)
    places, speeds = np.transpose(names["track"])
    assert abs(speeds).max() == pytest.approx(names["MAX_SPEED"], abs=1e-9)
    assert abs(np.diff(speeds)).max() == pytest.approx(names["TICK"], abs=1e-9)
    assert abs(places[-1]) < 0.01
