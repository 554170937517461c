"""If every pixel is there the photo is corrected, and if one is missing it is not."""

import io
import re
import struct

import numpy as np
import PIL.Image
import PIL.ImageCms
import PIL.PngImagePlugin
import pytest
from hypothesis import given
from hypothesis import strategies as st

import samelight as sl
from samelight.photos import icc
from samelight.photos.files import FilePhoto
from tests.helpers import read_image, write_image
from tests.photos.test_formats import DEEP, HALF, PICTURE, halved, reason_for


def encoded(kind, **options):
    file = io.BytesIO()
    PIL.Image.fromarray(PICTURE).save(file, kind, **options)
    return file.getvalue()


def corrected(folder, data):
    (folder / "a").write_bytes(data)
    FilePhoto("", folder / "a").thumbnail()
    return FilePhoto("", folder / "a").render(HALF)[0]


def with_stray_bytes(data):
    at = data.index(b"\xff\xda")
    return data[:at] + re.sub(rb"(?=\xff[\xd0-\xd7])", b"stray bytes!", data[at:])


JPEGS = {
    "baseline": encoded("JPEG"),
    "zeros in the scan header": encoded("JPEG").replace(b"\x03\x11\0\x3f\0", b"\x03\x11\0\0\0", 1),
    "progressive": encoded("JPEG", progressive=True),
    "restarts": encoded("JPEG", restart_marker_blocks=1),
    "progressive restarts": encoded("JPEG", progressive=True, restart_marker_rows=1),
}
TRAILERS = {
    "none": b"",
    "zeros": bytes(999),
    "text": b"\0\0\x01\x0a\x0e\0\0\0Image_UTC_Data1500000000000SEFH\0\0SEFT",
    "video": b"\0\0\0\x18ftypmp42" + np.random.default_rng(0).bytes(5000),
    "picture": encoded("JPEG", quality=20),
}


@pytest.mark.parametrize("kind", JPEGS)
@pytest.mark.parametrize("trailer", TRAILERS)
def test_a_jpeg_needs_no_end_marker(tmp_path, kind, trailer):
    whole, trailer = JPEGS[kind], TRAILERS[trailer]
    assert corrected(tmp_path, whole[:-2] + trailer) == corrected(tmp_path, whole) + trailer


@pytest.mark.parametrize("kind", ["restarts", "progressive restarts"])
@pytest.mark.parametrize("end", [None, -2])
def test_stray_bytes_before_restart_markers_are_passed_over(tmp_path, kind, end):
    whole = JPEGS[kind]
    assert corrected(tmp_path, with_stray_bytes(whole)[:end]) == corrected(tmp_path, whole)


@given(st.sampled_from(list(JPEGS)), st.integers(12, 8000), st.sampled_from([b"", bytes(9000)]))
def test_a_cut_jpeg_is_refused(tmp_path_factory, kind, missing, padding):
    with pytest.raises(sl.PhotoError, match="ends early"):
        corrected(tmp_path_factory.getbasetemp(), JPEGS[kind][:-missing] + padding)


@pytest.mark.parametrize("kind", JPEGS)
def test_a_jpeg_cut_at_a_marker_or_closed_early_is_refused(tmp_path, kind):
    whole = JPEGS[kind]
    markers = [found.start() for found in re.finditer(rb"\xff[\xd0-\xd7\xda\xc4]", whole)]
    holed = whole[:-900] + whole[-500:]
    for data in (*(whole[:at] for at in markers[-3:]), whole[:-900] + whole[-2:], holed):
        with pytest.raises(sl.PhotoError, match=r"ends early|missing"):
            corrected(tmp_path, data)


@pytest.mark.parametrize("missing", [1, 4, 9, 12, 16])
def test_a_png_needs_no_end_chunk(tmp_path, missing):
    whole = encoded("PNG")
    assert corrected(tmp_path, whole[:-missing]) == corrected(tmp_path, whole)


def test_a_png_without_its_last_pixels_is_refused(tmp_path):
    with pytest.raises(sl.PhotoError, match="ends early"):
        corrected(tmp_path, encoded("PNG")[:-40])


def test_a_webp_needs_no_more_than_its_picture(tmp_path):
    copy = corrected(tmp_path, encoded("WEBP", lossless=True, xmp=b"<odd>")[:-1])
    np.testing.assert_array_equal(read_image(io.BytesIO(copy)), HALF.apply(PICTURE))


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif"])
@pytest.mark.parametrize(
    "profile",
    [
        PIL.ImageCms.ImageCmsProfile(PIL.ImageCms.createProfile("sRGB")).tobytes(),
        icc.matrix_profile("sRGB", icc.SRGB_PRIMARIES, None),  # which ends in a curve
    ],
    ids=["parametric", "sampled"],
)
def test_an_srgb_profile_may_be_a_few_bytes_short(tmp_path, name, profile):
    plain = read_image(halved(write_image(tmp_path / name, PICTURE)))
    short = write_image(tmp_path / name, PICTURE, icc_profile=profile[:-3])
    np.testing.assert_array_equal(read_image(halved(short)), plain)


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        (b"cHRM", [0] * 8),
        (b"cHRM", [31270, 32900] * 4),
        (b"cHRM", [31270, 0, 64000, 33000, 21000, 71000, 15000, 6000]),
        (b"cHRM", [30000, 30000, 10000, 10000, 20000, 20000, 40000, 40000]),
        (b"cHRM", [2**32 - 1] * 8),
        (b"cHRM", [1]),
        (b"gAMA", [0]),
        (b"gAMA", [2**31 - 1]),
    ],
)
def test_a_png_ignores_a_colour_space_that_is_none(tmp_path, name, numbers):
    info = PIL.PngImagePlugin.PngInfo()
    info.add(name, struct.pack(f">{len(numbers)}I", *numbers))
    copy, plain = (corrected(tmp_path, encoded("PNG", pnginfo=each)) for each in (info, None))
    assert copy.partition(b"IDAT")[2] == plain.partition(b"IDAT")[2]


@pytest.mark.parametrize(
    ("pattern", "zeroed"),
    [(rb"(XYZ \0{4}).{12}", bytes(12)), (rb"(curv\0{7}\x01)..", bytes(2))],
    ids=["primaries", "gamma"],
)
def test_a_degenerate_profile_is_named(tmp_path, pattern, zeroed):
    profile = re.sub(pattern, lambda found: found[1] + zeroed, icc.adobe_rgb(), flags=re.DOTALL)
    path = write_image(tmp_path / "a.jpg", PICTURE, icc_profile=profile)
    assert "colour profile" in reason_for(path)


@pytest.mark.parametrize("name", ["window_display.tif", "dispatch.png", "depth-of-field.png"])
@pytest.mark.parametrize("dimming", [1, 3, 60])
def test_a_deep_grey_photo_is_no_depth_map(tmp_path, name, dimming):
    gray = DEEP[..., 1] // (2 * dimming) * 2
    path = write_image(tmp_path / "a.png", gray).rename(tmp_path / name)
    copy, _ = FilePhoto(name, path).render(HALF)
    assert FilePhoto(name, path).thumbnail().is_gray()
    np.testing.assert_array_equal(read_image(io.BytesIO(copy)), gray // 2)


def test_measurements_are_known_by_their_name_or_their_content(tmp_path):
    y, x = np.indices((480, 640))
    room = np.where(np.hypot(x - 300, y - 200) < 90, 900, 1500 + 3 * x + y)
    noisy = room + np.random.default_rng(0).normal(0, 8, room.shape)
    files = {
        "room.png": noisy,
        "holes.png": np.where(x % 90 < 9, 0, noisy + 60 * np.sin(x / 3)),
        "centikelvin.png": 29000 + PICTURE[..., 0] * 6.0,
        "depth/0001.png": DEEP[..., 0],
        "frameDepthMap.png": DEEP[..., 0],
        "disp0.png": DEEP[..., 0],
    }
    for name, values in files.items():
        with pytest.raises(sl.PhotoError, match="depth or thermal"):
            FilePhoto(name, write_image(tmp_path / name, values.astype(np.uint16))).thumbnail()
