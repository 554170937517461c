import multiprocessing

import numpy as np
import PIL.Image
import pytest

import samelight as sl
from samelight.photos import icc
from samelight.photos.files import FilePhoto
from tests.helpers import write_image
from tests.photos.test_formats import HALF, PICTURE
from tests.photos.test_heif import write_turned

pytestmark = [
    pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]


def in_forked_child(function, *arguments):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(function, arguments).get(60)


def matched(folder):
    return [photo.outcome for photo in sl.Album(folder, cache=False).solve().photos]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.jpg", {"progressive": True}),
        ("a.png", {}),
        ("a.tif", {"compression": "tiff_lzw"}),
        ("a.jpg", {}),
        ("a.avif", {}),
    ],
)
def test_a_forked_child_reads_what_its_parent_read(tmp_path, name, options):
    profile = icc.matrix_profile(name, icc.P3_PRIMARIES, 2.2)
    PIL.Image.fromarray(PICTURE).save(tmp_path / name, icc_profile=profile, **options)
    photo = FilePhoto(name, tmp_path / name)
    photo.open().decode()
    np.testing.assert_array_equal(in_forked_child(photo.preview, 99), photo.preview(99))


@pytest.mark.filterwarnings("ignore:rawpy is being used:RuntimeWarning")
def test_a_forked_child_develops_raw_and_says_that_it_cannot_read_webp(tmp_path):
    write_turned(tmp_path / "a.dng", PICTURE, 1, b"none")
    raw, webp = (
        FilePhoto("", tmp_path / "a.dng"),
        FilePhoto("", write_image(tmp_path / "a.webp", PICTURE)),
    )
    np.testing.assert_array_equal(raw.preview(240), in_forked_child(raw.preview, 240))
    webp.preview(99)
    with pytest.raises(sl.SamelightError, match="spawn"):
        in_forked_child(webp.preview, 99)


def test_a_forked_child_solves_an_album(photos):
    assert matched(photos) == in_forked_child(matched, photos) == ["corrected"] * 3


def test_a_forked_child_writes_jpeg_and_says_that_it_cannot_write_png(tmp_path):
    jpeg, png = (FilePhoto("", write_image(tmp_path / n, PICTURE)) for n in ("a.jpg", "a.png"))
    png.render(HALF)
    assert jpeg.render(HALF) == in_forked_child(jpeg.render, HALF)
    with pytest.raises(sl.SamelightError, match="spawn"):
        in_forked_child(png.render, HALF)
