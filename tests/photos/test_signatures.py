import subprocess

import PIL.Image
import pytest

from samelight.photos.files import FilePhoto
from samelight.photos.formats.signatures import PHOTO_SUFFIXES, looks_like_photo
from tests.helpers import program
from tests.photos.test_formats import PICTURE, reason_for


@pytest.mark.parametrize(
    ("suffix", "name"),
    [
        (".tga", "TGA"),
        (".ppm", "PNM"),
        (".pam", "PNM"),
        (".dpx", "DPX"),
        (".bmp", "BMP"),
        (".pcx", "PCX"),
        (".sgi", "SGI"),
        (".exr", "OpenEXR"),
    ],
)
def test_a_format_that_cannot_be_read_is_named(tmp_path, suffix, name):
    path = tmp_path / f"a{suffix}"
    command = [program("ffmpeg"), "-v", "error", "-f", "lavfi", "-i", "testsrc", "-frames:v", "1"]
    subprocess.run([*command, path], check=True)
    assert suffix in PHOTO_SUFFIXES
    assert f"the {name} format" in reason_for(path)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
def test_a_photo_is_known_without_its_suffix(tmp_path, kind):
    PIL.Image.fromarray(PICTURE).save(tmp_path / "a", kind)
    assert looks_like_photo(tmp_path / "a")
    assert FilePhoto("a", tmp_path / "a").thumbnail().shape == PICTURE.shape[:2]


@pytest.mark.parametrize(
    "data",
    [b"", b"BMW service, 2024 and later", b"P1 is the first point", b"\0\0\0\x10ftypmp42    "],
)
def test_other_files_do_not_look_like_photos(tmp_path, data):
    (tmp_path / "a").write_bytes(data)
    assert not any(looks_like_photo(tmp_path / name) for name in ("a", "absent", "."))
