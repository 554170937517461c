import os
import pickle
from pathlib import Path
from unittest import mock

import pytest

import samelight as sl
from samelight.photos.collect import collect
from tests.helpers import outcomes, run
from tests.platforms import make_link


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def test_photos_are_found_and_clutter_is_not(tmp_path):
    photos = ["A.JPG", "a [1] é.jpeg" if os.name == "nt" else "a [1] é\n.jpeg", "day/deep/b.Tif"]
    clutter = [
        "._A.JPG",
        ".DS_Store",
        "clip.MOV",
        "A.xmp",
        ".thumbnails/c.jpg",
        "@eaDir/A.JPG/d.jpg",
    ]
    touch(tmp_path, *photos, *clutter)
    assert sl.Album(tmp_path).names == photos
    assert sl.Album([tmp_path / name for name in ("A.JPG", *clutter[:4])]).names == ["A.JPG"]


@pytest.mark.parametrize("as_junctions", [False, True])
def test_links_are_followed_but_never_in_circles(tmp_path, as_junctions):
    touch(tmp_path, "outside.jpg", "in/z/a.jpg", "elsewhere/b.jpg")
    for link, target in (
        ("in/z/up", "in"),
        ("in/alias", "in/z"),
        ("in/more", "elsewhere"),
        ("elsewhere/loop", "elsewhere"),
        ("in/self", "in/self"),
        ("in/parent", "."),
    ):
        make_link(tmp_path / link, tmp_path / target)
    # Like a link, a Windows junction leads elsewhere, but it does not say that it is one.
    with mock.patch.object(
        Path, "is_symlink", (lambda _: False) if as_junctions else Path.is_symlink
    ):
        assert sl.Album(tmp_path / "in").names == ["more/b.jpg", "z/a.jpg"]


def test_several_inputs_get_different_names(tmp_path):
    touch(tmp_path, "x/DCIM/a.jpg", "y/DCIM/a.jpg", "z/a.jpg", "x/b.jpg", "y/b.jpg")
    inputs = [
        tmp_path / name for name in ("x/DCIM", "y/DCIM", "z", "z/", "z/a.jpg", "x/b.jpg", "y/b.jpg")
    ]
    assert sl.Album(inputs).names == [
        "x/DCIM/a.jpg",
        "y/DCIM/a.jpg",
        "z/a.jpg",
        "x/b.jpg",
        "y/b.jpg",
    ]


def test_a_photo_is_named_by_name_path_or_unambiguous_end(tmp_path):
    touch(tmp_path, "x/a.jpg", "y/a.jpg", "y/e\u0301.jpg")
    album = sl.Album(tmp_path)
    for key in ("x/a.jpg", tmp_path / "y/a.jpg", "é.jpg", -1):
        album.pin(key)
    with pytest.raises(sl.SamelightError, match=r"x/a\.jpg or y/a\.jpg"):
        album.pin("a.jpg")
    with pytest.raises(sl.SamelightError, match=r"Did you mean x/a\.jpg"):
        album.pin("x/a.jpeg")


@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        ("*.png", "ac"),
        ("rejects", "ab"),
        ("rejects/*", "ab"),
        ("c.jpg", "ab"),
        ("A.*", "bc"),
        ("day\\rejects", "ab"),
        (".\\day\\*\\c.jpg", "ab"),
        ("rejects\\", "ab"),
    ],
)
def test_exclude(tmp_path, pattern, left):
    touch(tmp_path, "a.jpg", "b.PNG", "day/rejects/c.jpg")
    assert "".join(name[-5] for name in sl.Album(tmp_path, exclude=[pattern]).names) == left


def test_a_raw_file_gives_way_to_its_jpeg_twin(tmp_path):
    touch(tmp_path, "a.CR2", "a.jpg", "b.CR2", "day/b.jpg")
    assert sl.Album(tmp_path).names == ["a.jpg", "b.CR2", "day/b.jpg"]


@pytest.mark.parametrize("form", ["frame{}.jpg", "take{}/frame.jpg"])
def test_frames_are_put_in_order_whatever_the_shell_gave(tmp_path, form):
    frames = [form.format(number) for number in (1, 2, 9, 10, 11, 100)]
    touch(tmp_path, *frames)
    given = [tmp_path / name for name in sorted(frames)]
    assert collect(given, in_name_order=True).names == frames
    assert collect(given).names == sorted(frames)


def test_an_excluded_path_may_be_as_the_shell_completes_it(tmp_path, monkeypatch):
    touch(tmp_path, "in/a.jpg", "in/rejects [1]/b.jpg")
    monkeypatch.chdir(tmp_path)
    assert collect("in", exclude=[".\\in\\rejects [1]\\"]).names == ["a.jpg"]


def test_a_name_may_differ_by_case_dot_or_backslash_if_that_is_unambiguous(tmp_path):
    touch(tmp_path, "x/IMG_1.jpg", "y/img_1.jpg", "y/\u00c9.jpg")
    collection = collect(tmp_path)
    found = {
        "X/img_1.JPG": 0,
        "./x/IMG_1.jpg": 0,
        ".\\y\\IMG_1.jpg": 1,
        "IMG_1.jpg": 0,
        "./img_1.jpg": 1,
        "e\u0301.JPG": 2,
        str(tmp_path / "Y/Img_1.jpg"): 1,
    }
    for each in (collection, pickle.loads(pickle.dumps(collection))):
        assert {name: each.index_of(name) for name in found} == found
    with pytest.raises(sl.SamelightError, match="could be"):
        collection.index_of("Img_1.jpg")


def test_finding_every_photo_by_its_path_asks_the_disk_a_few_times_for_each(tmp_path):
    touch(tmp_path, *(f"{number}.jpg" for number in range(100)))
    collection = collect(tmp_path)
    with mock.patch("os.path.realpath", wraps=os.path.realpath) as realpath:
        for number in range(100):
            assert collection.index_of(tmp_path / f"{number}.jpg") == number
            assert collection.indices_at(tmp_path / f"{number}.jpg") == {number}
    assert realpath.call_count <= 300


@pytest.mark.parametrize(
    "folder",
    [
        "Photos Library.photoslibrary",
        "$Recycle.Bin",
        "#recycle",
        "@Recycle",
        "#snapshot",
        "a.LRDATA",
    ],
)
def test_libraries_and_bins_are_searched_only_if_named(tmp_path, folder):
    touch(tmp_path, "a.jpg", f"{folder}/b.jpg", "from CaptureOne/c.jpg")
    collection = collect(tmp_path)
    assert collection.names == ["a.jpg", "from CaptureOne/c.jpg"]
    assert collection.notes == ["Passed over: 1 system or library folder."]
    assert collect(tmp_path / folder).names == ["b.jpg"]


def test_what_is_passed_over_is_counted(photos, tmp_path):
    touch(photos, "0.xmp", "1.AAE", ".DS_Store", "._0.jpg", "samelight-report.html")
    assert not collect(photos).notes
    touch(photos, "a.MOV", "day/b.mp4", "notes.txt", ".git/c.jpg", "bad/d.jpg", "bad.jpg")
    status, messages = run("fix", photos, "-o", tmp_path / "out", "--exclude", "bad*")
    assert status == 0
    assert (
        "Passed over: 2 videos, 1 other file, 1 hidden folder,"
        " 1 excluded file, 1 excluded folder.\n"
    ) in messages
    assert collect([photos / "0.jpg", photos / "a.MOV"]).notes == ["Passed over: 1 video."]
    with pytest.raises(sl.SamelightError, match=r"No photos .* 1 video"):
        collect(photos / "day")


def test_a_photo_under_any_name_is_found_but_not_its_backup(photos, tmp_path):
    for name in ("0.jpg_original", "0.jpg.bak", "clip.THM"):
        (photos / name).write_bytes((photos / "0.jpg").read_bytes())
    (photos / "1.jpg").rename(photos / "scan")
    (photos / "2.jpg").rename(photos / "scan 1.5")
    (photos / "README").write_text("Not a photo")
    assert collect(photos).names == collect(sorted(photos.iterdir())).names
    assert run("fix", photos, "-o", tmp_path / "out").status == 0
    found = {name: photo["outcome"] for name, photo in outcomes(tmp_path / "out").items()}
    assert found == dict.fromkeys(["0.jpg", "scan", "scan 1.5"], "corrected")


def test_a_dead_link_costs_only_itself(photos, tmp_path):
    make_link(photos / "gone.jpg", tmp_path / "unmounted/gone.jpg")
    make_link(photos / "long.jpg", tmp_path / ("x" * 300))
    make_link(photos / "more", tmp_path / "unmounted")
    for inputs in ([photos], photos.iterdir()):
        status, messages = run("fix", *inputs, "-o", tmp_path / "out")
        assert status == 1
        for line in ("gone.jpg: ", "long.jpg: ", "1 link that leads nowhere", "Wrote 3 photos"):
            assert line in messages


def masks_of(photos, masks):
    found = collect(photos, masks=masks).photos
    return {photo.name: photo.mask and photo.mask.relative_to(masks).as_posix() for photo in found}


def test_a_mask_may_be_named_without_its_photos_suffix(tmp_path):
    touch(tmp_path / "in", "012.jpg", "013.jpg", "day/014.png", "015.jpg")
    touch(tmp_path / "masks", "012.png", "013.png", "013.jpg.png", "day/014.png")
    assert masks_of(tmp_path / "in", tmp_path / "masks") == {
        "012.jpg": "012.png",
        "013.jpg": "013.jpg.png",
        "015.jpg": None,
        "day/014.png": "day/014.png",
    }


def test_among_the_photos_a_png_is_not_taken_for_its_own_mask(tmp_path):
    touch(tmp_path, "a.jpg", "a.png", "b.png", "c.jpg", "c.png", "c.png.png")
    expected = {"a.jpg": "a.png", "b.png": None, "c.jpg": None, "c.png": "c.png.png"}
    assert masks_of(tmp_path, tmp_path) == expected
