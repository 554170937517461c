import pytest

import samelight as sl
from samelight.photos.collection import collect


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def test_photos_are_found_and_clutter_is_not(tmp_path):
    photos = ["A.JPG", "a [1] é\n.jpeg", "day/deep/b.Tif"]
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


def test_links_are_followed_but_never_in_circles(tmp_path):
    touch(tmp_path, "in/z/a.jpg", "elsewhere/b.jpg")
    for link, target in (
        ("in/z/up", "in"),
        ("in/alias", "in/z"),
        ("in/more", "elsewhere"),
        ("elsewhere/loop", "elsewhere"),
        ("in/self", "in/self"),
        ("in/parent", "."),
    ):
        (tmp_path / link).symlink_to(tmp_path / target)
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
    [("*.png", "ac"), ("rejects", "ab"), ("rejects/*", "ab"), ("c.jpg", "ab"), ("A.*", "bc")],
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
