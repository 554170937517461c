"""TIFF as scanners, video tools and GIS programs write it."""

import subprocess

import numpy as np
import PIL.Image
import pytest
import tifffile

from samelight.photos.files import FilePhoto
from tests.helpers import program, write_image
from tests.photos.test_formats import DEEP, PICTURE, halved, reason_for


@pytest.mark.parametrize("layout", ["yuv444p", "yuv422p", "yuv420p", "yuv411p"])
@pytest.mark.parametrize("compression", ["raw", "lzw", "deflate"])
def test_ycbcr_has_its_true_colours(tmp_path, layout, compression):
    path, png = tmp_path / "a.tif", write_image(tmp_path / "a.png", PICTURE)
    options = ["-pix_fmt", layout, "-compression_algo", compression]
    subprocess.run([program("ffmpeg"), "-v", "error", "-i", png, *options, path], check=True)
    assert abs(tifffile.imread(halved(path)) - PICTURE / 2).mean() < 2


@pytest.mark.parametrize("compression", [None, "tiff_lzw", "jpeg"])
def test_full_range_ycbcr_has_its_true_colours(tmp_path, compression):
    PIL.Image.fromarray(PICTURE).convert("YCbCr").save(tmp_path / "a.tif", compression=compression)
    error = abs(tifffile.imread(halved(tmp_path / "a.tif")) - PICTURE / 2).mean()
    assert error < (3.5 if compression == "jpeg" else 0.6)


def test_min_is_white_keeps_its_sense(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", ~DEEP[..., 1], photometric="miniswhite")
    with tifffile.TiffFile(halved(tmp_path / "a.tif")) as copy:
        assert copy.pages[0].photometric == tifffile.PHOTOMETRIC.MINISBLACK
        np.testing.assert_array_equal(copy.asarray(), DEEP[..., 1] // 2)


def test_a_fourth_band_does_not_become_alpha(tmp_path):
    bands = np.dstack([DEEP, DEEP[..., 0]])
    options = {"photometric": "minisblack", "planarconfig": "contig", "extrasamples": [0, 0, 0]}
    tifffile.imwrite(tmp_path / "a.tif", bands, **options)
    with tifffile.TiffFile(halved(tmp_path / "a.tif")) as copy:
        assert copy.pages[0].extrasamples == (0,)
        np.testing.assert_array_equal(copy.asarray(), bands // [2, 2, 2, 1])


def test_a_strip_over_50_megabytes_is_read(tmp_path):
    image = np.full((3000, 3000, 3), 777, np.uint16)
    options = {"compression": "zlib", "compressionargs": {"level": 0}, "rowsperstrip": 3000}
    tifffile.imwrite(tmp_path / "a.tif", image, **options)
    assert (FilePhoto("", tmp_path / "a.tif").open().decode() == 777).all()


@pytest.mark.parametrize("name", ["ZSTD", "LZMA", "LERC"])
def test_an_unreadable_compression_is_named(tmp_path, name):
    tifffile.imwrite(tmp_path / "a.tif", PICTURE, compression=name)
    assert f"compression ({name})" in reason_for(tmp_path / "a.tif")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("preview", [PICTURE[::2, ::2], PICTURE[:50, :50]])
def test_an_untagged_preview_is_no_second_page(tmp_path, order, preview):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        for page in [DEEP, preview][::order]:
            file.write(page, metadata=None)
    np.testing.assert_array_equal(tifffile.imread(halved(tmp_path / "a.tif")), DEEP // 2)


@pytest.mark.parametrize("compression", ["jpeg", "zlib"])
def test_a_tiff_cut_in_its_last_strip_is_refused(tmp_path, compression):
    path = tmp_path / "a.tif"
    tifffile.imwrite(path, PICTURE, compression=compression)
    path.write_bytes(path.read_bytes()[:-300])
    assert "ends early" in reason_for(path)
