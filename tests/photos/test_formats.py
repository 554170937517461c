"""Files made here by other libraries, corrected, and read back by those libraries and exiftool."""

import io
import struct
import sys

import numpy as np
import PIL.Image
import PIL.ImageOps
import pillow_heif
import pytest
import pyvips
import tifffile
from PIL.JpegImagePlugin import get_sampling

import samelight as sl
from benchmarks.scenes import sample
from samelight.color.correction import Correction
from samelight.color.stages import Curves
from samelight.photos.files import FilePhoto
from samelight.photos.formats.raw import camera_tags
from samelight.photos.metadata.tiff_tags import Tag
from tests.helpers import read_image, set_tags, tags_of, write_image

HALF = Correction((Curves(np.tile([0, 0.5, 0.5], (3, 1))),))
PICTURE = sample("china")[100:260, 150:390]
DEEP = PICTURE * np.uint16(256) + np.uint16(70)
ALPHA = np.broadcast_to(np.linspace(128, 255, 240, dtype=np.uint8), (160, 240))


def halved(path):
    out = path.with_stem("out")
    out.write_bytes(FilePhoto("", path).render(HALF)[0])
    return out


def reason_for(path, **options):
    with pytest.raises(sl.PhotoError) as error:
        FilePhoto(path.name, path, **options).thumbnail()
    return str(error.value)


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.png", {}), ("a.tif", {"compression": "tiff_lzw"}), ("a.webp", {"lossless": True})],
)
@pytest.mark.parametrize("has_alpha", [False, True])
def test_lossless_stays_lossless(tmp_path, name, options, has_alpha):
    image = np.dstack([PICTURE, ALPHA]) if has_alpha else PICTURE
    PIL.Image.fromarray(image).save(tmp_path / name, **options)
    np.testing.assert_array_equal(read_image(halved(tmp_path / name)), HALF.apply(image))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"byteorder": ">"},
        {"bigtiff": True},
        {"tile": (64, 64), "compression": "zlib"},
        {"planarconfig": "separate"},
    ],
)
def test_16_bit_tiff_in_any_layout(tmp_path, options):
    stored = np.moveaxis(DEEP, 2, 0) if "planarconfig" in options else DEEP
    tifffile.imwrite(tmp_path / "a.tif", stored, photometric="rgb", description="kept", **options)
    with tifffile.TiffFile(halved(tmp_path / "a.tif")) as result:
        np.testing.assert_array_equal(result.asarray(), DEEP // 2)
        assert result.pages[0].description == "kept"


def test_premultiplied_alpha_stays_premultiplied(tmp_path):
    stored = np.dstack([np.rint(PICTURE * (ALPHA[..., None] / 255)).astype(np.uint8), ALPHA])
    tifffile.imwrite(tmp_path / "a.tif", stored, photometric="rgb", extrasamples=["assocalpha"])
    with tifffile.TiffFile(halved(tmp_path / "a.tif")) as result:
        assert result.pages[0].extrasamples == (1,)
        assert abs(result.asarray() - stored * [0.5, 0.5, 0.5, 1]).max() <= 1.5


def test_palettes_are_expanded_and_grey_stays_grey(tmp_path):
    indexed = PIL.Image.fromarray(PICTURE).quantize(16)
    indexed.save(tmp_path / "a.png")
    np.testing.assert_array_equal(
        read_image(halved(tmp_path / "a.png")), HALF.apply(np.asarray(indexed.convert("RGB")))
    )
    gray = read_image(halved(write_image(tmp_path / "a.jpg", PICTURE[..., 1])))
    assert abs(gray - PICTURE[..., 1] / 2).mean() < 2


@pytest.mark.parametrize("quality", [60, 93, 98, "web_maximum"])
@pytest.mark.parametrize("subsampling", [0, 1, 2])
def test_jpeg_quality_and_subsampling_are_no_worse(tmp_path, quality, subsampling):
    path = write_image(
        tmp_path / "a.jpg", PICTURE, quality=quality, subsampling=subsampling, progressive=True
    )
    with PIL.Image.open(path) as before, PIL.Image.open(halved(path)) as after:
        assert get_sampling(after) <= get_sampling(before)
        for table in (0, 1):
            assert np.less_equal(after.quantization[table], before.quantization[table]).all()


@pytest.mark.usefixtures("exiftool")
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".avif"])
def test_metadata_is_kept(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    PIL.Image.fromarray(PICTURE).save(path)
    set_tags(path, "-Make=Maker", "-GPSLatitude=48.5", "-LensModel=35mm", "-XMP:Title=Été")
    before, after = tags_of(path, halved(path))
    for tag in ("IFD0:Make", "GPS:GPSLatitude", "ExifIFD:LensModel", "XMP-dc:Title"):
        assert after[tag] == before[tag]
    assert abs(read_image(halved(path)) - read_image(path) / 2).mean() < 2


@pytest.mark.usefixtures("exiftool")
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".avif"])
@pytest.mark.parametrize("is_applied", [False, True])
def test_develop_settings_are_kept(tmp_path, suffix, is_applied):
    path = tmp_path / f"a{suffix}"
    PIL.Image.fromarray(PICTURE).save(path)
    set_tags(
        path, "-XMP-crs:Exposure2012=1", f"-XMP-crs:AlreadyApplied={is_applied}", "-XMP:Rating=4"
    )
    (after,) = tags_of(halved(path))
    assert after["XMP-xmp:Rating"] == 4
    assert after["XMP-crs:Exposure2012"] == 1


def test_a_motion_photo_keeps_its_video_and_a_signature_is_reported(tmp_path):
    path = write_image(tmp_path / "a.jpg", PICTURE)
    video = b"\0\0\0\x18ftypmp42\xff\xd9\xff\xd8 frames"
    signature = b"\xff\xeb" + struct.pack(">H", 12) + b"JPjumdc2pa"
    path.write_bytes(b"\xff\xd8" + signature + path.read_bytes()[2:] + video)
    data, notes = FilePhoto("", path).render(HALF)
    assert data.endswith(b"\xff\xd9" + video)
    assert notes == ["its content signature (C2PA) no longer holds"]


def test_a_further_image_can_still_be_found(tmp_path):
    first, second = PIL.Image.fromarray(PICTURE), PIL.Image.fromarray(PICTURE[::2, ::2, 0])
    first.save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=[second])
    with (
        PIL.Image.open(tmp_path / "a.jpg") as before,
        PIL.Image.open(halved(tmp_path / "a.jpg")) as after,
    ):
        before.seek(1)
        after.seek(1)
        assert after.tobytes() == before.tobytes()


@pytest.mark.parametrize("orientation", range(1, 9))
def test_matching_is_upright_and_pixels_stay_as_stored(tmp_path, orientation):
    exif = PIL.Image.Exif()
    exif[Tag.ORIENTATION] = orientation
    path = write_image(tmp_path / "a.png", PICTURE, exif=exif)
    with PIL.Image.open(path) as image:
        shown = np.asarray(PIL.ImageOps.exif_transpose(image))
    assert abs(FilePhoto("", path).preview(999)[..., :3] * 255 - shown).max() < 0.01
    np.testing.assert_array_equal(read_image(halved(path)), HALF.apply(PICTURE))


def test_heic_becomes_jpeg_or_asks_for_its_extra(tmp_path, monkeypatch):
    pillow_heif.from_pillow(PIL.Image.fromarray(PICTURE)).save(tmp_path / "a.heic", quality=95)
    data, _ = FilePhoto("", tmp_path / "a.heic").render(HALF)
    assert data.startswith(b"\xff\xd8")
    assert abs(read_image(io.BytesIO(data)) - PICTURE / 2).mean() < 3
    (tmp_path / "a.nef").write_bytes(b"II*\0")
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    monkeypatch.setitem(sys.modules, "rawpy", None)
    assert 'pip install "samelight[heic]"' in reason_for(tmp_path / "a.heic")
    assert 'pip install "samelight[raw]"' in reason_for(tmp_path / "a.nef")


def test_camera_tags_are_found_in_raw_files_that_are_not_tiff():
    exif = PIL.Image.Exif()
    exif[Tag.MAKE] = "Maker"
    block = exif.tobytes()
    for data in (b"FUJIFILMCCD-RAW \xff\xe1.." + block, b"\0\0\0\x18ftypcrx CMT1" + block[6:]):
        assert camera_tags(data).text(Tag.MAKE) == "Maker"


def frames(path):
    first, second = (PIL.Image.fromarray(each) for each in (PICTURE, 255 - PICTURE))
    first.save(path, save_all=True, append_images=[second])


def hdr_png(path):
    info = PIL.PngImagePlugin.PngInfo()
    info.add(b"cICP", bytes([9, 16, 0, 1]))
    write_image(path, PICTURE, pnginfo=info)


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.jpg", lambda path: PIL.Image.fromarray(PICTURE).convert("CMYK").save(path), "CMYK"),
        ("a.tif", lambda path: PIL.Image.fromarray(PICTURE).convert("CMYK").save(path), "CMYK"),
        ("a.tif", lambda path: tifffile.imwrite(path, PICTURE, photometric="cielab"), "Lab"),
        (
            "a.tif",
            lambda path: tifffile.imwrite(path, PICTURE / np.float32(255), photometric="rgb"),
            "floating",
        ),
        (
            "a.tif",
            lambda path: tifffile.imwrite(path, PICTURE, extratags=[(37724, 7, 8, b"8BIMLayr")]),
            "layers",
        ),
        ("a.tif", frames, "pages"),
        ("a.png", frames, "animation"),
        ("a.webp", frames, "animation"),
        ("a.avif", frames, "animation"),
        ("a.gif", frames, "animation"),
        ("a.png", hdr_png, "HDR"),
        ("a_depth.png", lambda path: write_image(path, DEEP[..., 0]), "depth or thermal"),
        ("a.jpg", lambda path: path.write_bytes(b""), "empty"),
        ("a.jpg", lambda path: path.write_text("<html>"), "not a JPEG"),
        ("a.dng", lambda path: tifffile.imwrite(path, PICTURE), "RAW"),
        ("a.jpg", lambda path: None, "is not there"),
    ],
)
def test_what_cannot_be_corrected_is_named(tmp_path, name, make, cause):
    make(tmp_path / name)
    assert cause in reason_for(tmp_path / name)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".avif"])
@pytest.mark.parametrize("kept", [0.02, 0.5, 0.97])
def test_a_truncated_file_is_never_half_read(tmp_path, suffix, kept):
    path = tmp_path / f"a{suffix}"
    PIL.Image.fromarray(PICTURE).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    assert any(cause in reason_for(path) for cause in ("ends early", "damaged"))


def test_a_huge_photo_is_refused_from_its_header(tmp_path):
    path = write_image(tmp_path / "a.jpg", PICTURE)
    path.write_bytes(path.read_bytes().replace(struct.pack(">HH", 160, 240), b"\x50\0\x50\0", 1))
    assert "419.4 megapixels are over the limit of 300" in reason_for(path)
    assert "limit of 0.01" in reason_for(write_image(path, PICTURE), max_megapixels=0.01)


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("shrink", [1, 2, 4, 8])
def test_a_jpeg_decodes_as_libvips_decodes_it(mode, shrink, tmp_path):
    path = tmp_path / "a.jpg"
    PIL.Image.fromarray(PICTURE[:77, :101]).convert(mode).save(path)
    expected = np.atleast_3d(pyvips.Image.jpegload(path, shrink=shrink).numpy())
    np.testing.assert_array_equal(FilePhoto("", path).open().decode(shrink), expected)


def test_a_jpeg_s_copy_is_as_true_as_libjpeg_can_make_it(tmp_path):
    """Some encoders take the fast DCT unasked, which gives a larger and worse file."""
    path, again = tmp_path / "a.jpg", tmp_path / "again.jpg"
    PIL.Image.fromarray(PICTURE).save(path, quality=95)
    with PIL.Image.open(path) as image:
        PIL.Image.fromarray(HALF.apply(np.asarray(image))).save(again, quality=95)
    path.write_bytes(FilePhoto("", path).render(HALF)[0])
    np.testing.assert_array_equal(read_image(path), read_image(again))
