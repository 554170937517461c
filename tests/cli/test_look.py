"""Which look `fix` chooses, and what it says about it."""

import re

import pytest

import samelight as sl
from benchmarks.scenes import relight, sample, spoiled_views
from samelight.color.spaces import LUMA
from tests.helpers import read_image, refused, run, write_image


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A group in which cup1 is the one good photo, and a group that is consistent."""
    folder = tmp_path_factory.mktemp("groups")
    for name, scene, stops in (("cup", "coffee", [-1.5, 0, -1.2]), ("hall", "china", [0, 0])):
        for index, truth in enumerate(spoiled_views(sample(scene), len(stops))[0]):
            write_image(folder / f"{name}{index}.png", relight(truth, stops[index]))
    return folder


def test_the_summary_and_the_report_name_the_photos_that_set_the_look(folder, tmp_path):
    status, messages = run("fix", folder, "-o", tmp_path)
    assert status == 0
    assert re.findall(r"look is set by (.*)\.", messages) == ["cup1.png"]
    report = (tmp_path / "samelight-report.html").read_text("utf-8")
    assert re.findall(r"look is set by <a href=\"#photo-1\">(.*?)<", report) == ["cup1.png"]


@pytest.mark.parametrize(
    "options", [("--reference", "cup0.png"), ("--preset", "survey"), ("--strength", "0")]
)
def test_none_is_named_if_none_does(folder, tmp_path, options):
    status, messages = run("fix", folder, "-o", tmp_path, *options)
    assert status == 0
    assert "look is set" not in messages + (tmp_path / "samelight-report.html").read_text("utf-8")


def test_an_edit_sits_on_the_look_and_changes_no_leader(folder):
    album = sl.Album(folder)
    album.edit("cup0.png", exposure=0.5)
    album.edit("hall0.png", exposure=0.5)
    assert album.solve().leaders == [["cup1.png"], []]


def test_exposure_can_be_kept(folder, tmp_path):
    assert run("fix", folder, "-o", tmp_path, "--keep-exposure").status == 0
    before, after = (read_image(each / "cup0.png") @ LUMA for each in (folder, tmp_path))
    assert abs(after - before).mean() < 2
    assert "cannot keep exposure" in refused(
        "fix", folder, "-o", tmp_path, "--keep-exposure", "--preset", "paper"
    )
