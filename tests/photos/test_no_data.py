"""Declared no-data is not matched, stays no-data, and gains no pixel."""

import numpy as np
import PIL.Image
import pytest
import tifffile

from samelight.photos.files import FilePhoto
from tests.helpers import write_image
from tests.photos.test_formats import DEEP, PICTURE, halved

VALID = np.indices(PICTURE.shape[:2]).sum(axis=0) > 100


def with_key(image, key):
    """The key fills a corner. Beside it is a row that halving would turn into the key."""
    image = np.atleast_3d(np.where(image == key, image ^ 1, image))
    image[-1] = min(max(2 * key, 1), np.iinfo(image.dtype).max - 1)
    image[~VALID] = key
    return image


def assert_kept_apart(path, before, after, key):
    after = np.atleast_3d(after)
    np.testing.assert_array_equal((after != key).any(axis=2), VALID)
    assert abs(after - before / 2)[VALID].max() <= 1.5
    assert_not_matched(path)


def assert_not_matched(path):
    photo = FilePhoto("", path)
    np.testing.assert_array_equal(photo.preview(240)[..., 3] > 0.5, VALID)
    assert photo.thumbnail().pixels[..., 3].mean() / 255 == pytest.approx(VALID.mean(), abs=0.01)


def no_data(value):
    return {"extratags": [(42113, "s", 0, str(value))], "metadata": None}


@pytest.mark.parametrize("channels", [slice(None), 1])
@pytest.mark.parametrize(
    ("image", "key"), [(PICTURE, 0), (PICTURE, 60), (PICTURE, 255), (DEEP, 9999), (DEEP, 65535)]
)
def test_a_geotiffs_no_data_value(tmp_path, image, key, channels):
    path, before = tmp_path / "a.tif", with_key(image[..., channels], key)
    tifffile.imwrite(path, before.squeeze(), **no_data(key))
    with tifffile.TiffFile(halved(path)) as copy:
        assert copy.pages[0].nodata == key
        assert (copy.asarray()[VALID] != key).all()  # GDAL judges each band alone
        assert_kept_apart(path, before, copy.asarray(), key)


@pytest.mark.parametrize("value", ["nan", "-9999", "256", "0.5", "none"])
def test_a_value_that_no_pixel_can_have_reserves_nothing(tmp_path, value):
    tifffile.imwrite(tmp_path / "a.tif", PICTURE & 254, **no_data(value))
    np.testing.assert_array_equal(tifffile.imread(halved(tmp_path / "a.tif")), PICTURE // 2)


@pytest.mark.parametrize("photometric", ["miniswhite", "palette"])
def test_no_data_follows_a_change_of_encoding(tmp_path, photometric):
    path, stored = tmp_path / "a.tif", with_key(PICTURE[..., 1], 7)
    colors = np.tile(np.arange(255, -1, -1, dtype=np.uint16) * 257, (3, 1))
    options = {"colormap": colors} if photometric == "palette" else {}
    tifffile.imwrite(path, stored[..., 0], photometric=photometric, **options, **no_data(7))
    with tifffile.TiffFile(halved(path)) as copy:
        assert_kept_apart(path, 255 - stored, copy.asarray(), copy.pages[0].nodata)


@pytest.mark.parametrize("options", [{}, {"tile": (64, 64), "compression": "zlib"}])
def test_a_geotiffs_mask_page(tmp_path, options):
    path = tmp_path / "a.tif"
    with tifffile.TiffWriter(path) as file:
        for step, kind in ((1, 0), (2, 1)):
            file.write(DEEP[::step, ::step], subfiletype=kind, metadata=None, **options)
            mask = VALID[::step, ::step]
            file.write(mask, photometric="mask", subfiletype=kind | 4, metadata=None, **options)
    assert_not_matched(path)
    with tifffile.TiffFile(halved(path)) as copy:
        photo, mask = copy.pages
        assert mask.is_mask
        np.testing.assert_array_equal(mask.asarray(), VALID)
        np.testing.assert_array_equal(photo.asarray(), np.where(VALID[..., None], DEEP // 2, DEEP))


@pytest.mark.parametrize(
    ("image", "key"), [(PICTURE, 0), (PICTURE, 60), (PICTURE[..., 1], 255), (DEEP[..., 1], 9999)]
)
def test_a_pngs_colour_key(tmp_path, image, key):
    before, stated = with_key(image, key), (key,) * 3 if image.ndim == 3 else key
    path = write_image(tmp_path / "a.png", before.squeeze(), transparency=stated)
    with PIL.Image.open(halved(path)) as copy:
        assert copy.info["transparency"] == stated
        assert_kept_apart(path, before, np.asarray(copy), key)
