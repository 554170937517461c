"""The report, as a browser shows it."""

import io
import re
from base64 import b64decode

import cv2
import numpy as np
import PIL.Image
import pytest

import samelight as sl
from benchmarks.scenes import difference, relight, sample
from tests.editor.conftest import browser, chromium  # noqa: F401
from tests.helpers import read_image, run, write_image


@pytest.mark.parametrize("width", [390, 1366])
def test_it_is_a_contact_sheet_whose_photos_open_large(browser, photos, tmp_path, width):  # noqa: F811
    write_image(photos / f"{'long_name_' * 12}.jpg", sample("flower"))
    (photos / "broken.jpg").write_bytes(b"no photo")
    run("fix", photos, "-o", tmp_path / "out", "--reference", "0.jpg")
    page, requests = browser.new_page(), []
    page.set_viewport_size({"width": width, "height": 760})
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "out/samelight-report.html").as_uri())
    assert page.locator("img:visible").count() == 4
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.locator("#skipped + dl dt").inner_text() == "broken.jpg"
    assert len(page.locator("#skipped + dl dd").inner_text()) > 10

    page.click("#tile-1")
    assert page.locator(":target figcaption").all_inner_texts() == ["Before", "After"]
    for picture in page.locator(":target img").all():
        box = picture.bounding_box()
        assert box["width"] > 0.45 * width
        assert box["y"] + box["height"] < 760
    page.click(":target >> text=Previous")
    assert page.locator(":target figcaption").all_inner_texts() == ["Unchanged"]
    page.click(":target >> text=Close")

    page.check("#only-flagged")
    assert page.locator("article:visible mark").all_inner_texts() == [sl.Check.NO_MATCH]
    assert [each for each in requests if not each.startswith("data:")] == [page.url.split("#")[0]]


def test_500_photos_of_pure_noise_stay_under_15_megabytes(tmp_path):
    """Nothing packs worse. The first is edited, so that every one has a before and an after."""
    rng = np.random.default_rng(0)
    noise = rng.integers(0, 256, (200, 700, 3), np.uint8)
    album = sl.Album([noise[:, index : index + 200] for index in range(500)], pairs=[], cache=False)
    album.edit(0, exposure=0.2, scope="album")
    album.solve().save(tmp_path, format="jpeg")
    page = (tmp_path / "samelight-report.html").read_bytes()
    assert page.count(b"data:image/jpeg") == 1000
    assert len(page) < 15e6


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_its_pictures_are_upright_and_like_the_files(tmp_path, suffix):
    photo, exif = cv2.resize(sample("china"), (4000, 1000)), PIL.Image.Exif()
    exif[0x0112] = 6
    write_image(tmp_path / f"in/a{suffix}", photo, exif=exif, compress_level=0)
    album = sl.Album(tmp_path / "in")
    album.edit(0, exposure=-1)
    album.solve().save(tmp_path / "out")
    page = (tmp_path / "out/samelight-report.html").read_text("utf-8")
    shown = [read_image(io.BytesIO(b64decode(each))) for each in re.findall('base64,(.*?)"', page)]
    for picture, stops in zip(shown, (0, -1), strict=True):
        assert picture.shape == (960, 240, 3)
        pair = picture, relight(np.rot90(photo, -1), stops)
        assert (
            difference(
                *(cv2.resize(each, (30, 120), interpolation=cv2.INTER_AREA) for each in pair)
            )
            < 1.5
        )
