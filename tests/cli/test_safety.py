"""No original is changed, and no file in the output is ever half written."""

import errno
import os
import subprocess
import time

import cv2
import pytest

import samelight as sl
from benchmarks.scenes import sample
from tests.helpers import contents, read_image, refused, run, write_image
from tests.platforms import KILLED, interruptible, make_link


@pytest.mark.parametrize(
    "way",
    [
        "same",
        "dots",
        "folder link",
        "file link",
        "hard link",
        "result link",
        "input link",
        "subfolder",
    ],
)
def test_no_path_leads_onto_an_original(photos, tmp_path, way):
    out = {"same": photos, "dots": tmp_path / "x/../photos", "subfolder": photos / "day"}.get(
        way, tmp_path / "out"
    )
    if way == "folder link":
        make_link(out, photos)
    elif "link" in way or way == "subfolder":
        out.mkdir()
    if way in ("file link", "result link"):
        name = "1.jpg" if way == "file link" else "samelight-result.json"
        make_link(out / name, photos / "2.jpg")
    elif way == "hard link":
        (out / "1.jpg").hardlink_to(photos / "1.jpg")
    elif way == "input link":
        (photos / "1.jpg").rename(out / "1.jpg")
        make_link(photos / "1.jpg", out / "1.jpg")
    elif way == "subfolder":
        (photos / "2.jpg").rename(out / "2.jpg")
    before = contents(tmp_path)
    assert "originals" in refused("fix", photos, "-o", out, "--overwrite")
    assert contents(tmp_path) == before


def test_outputs_inside_the_source_are_not_read(photos):
    for out in ("fixed", "fixed", "second try"):
        assert "Wrote 3 photos" in run("fix", photos, "-o", photos / out).messages


@pytest.mark.parametrize("command", ["export", "fix"])
def test_writing_among_other_photos_does_not_hide_them(photos, tmp_path, command):
    day = write_image(tmp_path / "all/day/flower.jpg", sample("flower")).parent
    run("fix", photos, "-o", tmp_path / "out")
    arguments = [tmp_path / "out", "--format", "pp3"] if command == "export" else [photos]
    for _ in range(2):
        assert run(command, *arguments, "-o", day).status == 0
    assert "day/flower.jpg" in sl.Album(tmp_path / "all").names


def test_leaving_a_photo_out_withdraws_its_copy_unless_that_was_retouched(photos, tmp_path):
    album, out = sl.Album(photos), tmp_path / "out"
    album.solve().save(out)
    write_image(out / "2.jpg", sample("flower"))
    album.leave_out("1.jpg")
    album.leave_out("2.jpg")
    album.solve().save(out)
    assert sorted(path.name for path in out.glob("*.jpg")) == ["0.jpg", "2.jpg"]


def test_a_mistyped_home_folder_is_one_clear_line(photos, tmp_path):
    assert "no such file" in refused(
        "fix", photos, "-o", tmp_path / "out", "--edited", "0.jpg=~Pictures/0.jpg"
    )


def test_later_retouching_is_safe(photos, tmp_path):
    out = tmp_path / "out"
    run("fix", photos, "-o", out)
    first = contents(out)
    retouched = write_image(out / "1.jpg", sample("flower")).read_bytes()
    status, messages = run("fix", photos, "-o", out, "--strength", "0.5")
    assert (status, contents(out)["1.jpg"]) == (1, retouched)
    assert "--overwrite" in messages
    assert contents(out)["2.jpg"] != first["2.jpg"]
    assert run("fix", photos, "-o", out, "--overwrite").status == 0
    assert contents(out)["1.jpg"] == first["1.jpg"]


def test_a_full_disk_leaves_whole_files_and_can_be_finished(photos, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    out = tmp_path / "out"
    run("fix", photos, "-o", out, "--strength", "0.5")
    before = {path: path.read_bytes() for path in out.glob("*.jpg")}
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        status, messages = run("fix", photos, "-o", out)
    assert status == 2
    assert "No space left" in messages
    assert all(path.read_bytes() == data for path, data in before.items())
    assert not list(out.glob("*.part"))
    assert run("fix", photos, "-o", out).status == 0


@pytest.mark.parametrize("stop", ["Ctrl-C", "kill"])
def test_a_stopped_run_leaves_whole_files_and_can_be_finished(tmp_path, stop):
    large, out = cv2.resize(sample("china"), (2400, 1600)), tmp_path / "out"
    for index in range(6):
        write_image(
            tmp_path / f"in/{index}.png", (large * (1 - index / 12)).astype("u1"), compress_level=0
        )
    arguments = ["fix", tmp_path / "in", "-o", out, "--jobs", "1"]
    with interruptible(*arguments, stderr=subprocess.PIPE, text=True) as (process, ctrl_c):
        while not list(out.glob("*.png")) and process.poll() is None:
            time.sleep(0.01)
        {"Ctrl-C": ctrl_c, "kill": process.kill}[stop]()
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == (130 if stop == "Ctrl-C" else KILLED)
    assert 0 < len([read_image(path) for path in out.glob("*.png")]) < 6
    (out / ".samelight-0.part").touch()
    assert run("fix", tmp_path / "in", "-o", out).status == 0
    assert len([read_image(path) for path in out.glob("*.png")]) == 6
    assert not list(out.glob("*.part"))
