"""`--format` and `--quality`: one format for the whole delivery."""

import re
import shutil

import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
import pyvips
import tifffile

import samelight as sl
from benchmarks.data import SHARED
from samelight.color.correction import Correction
from samelight.photos import icc
from samelight.photos.files import FilePhoto
from samelight.photos.formats.encoding import Encoding
from tests.helpers import outcomes, read_image, refused, run, set_tags, tags_of, write_image
from tests.photos.test_formats import PICTURE
from tests.photos.test_heif import packet_of, write_turned
from tests.photos.test_real_formats import NAMES, SKIPPED

SUFFIX = {"jpeg": ".jpg", "tiff": ".tif", "png": ".png"}


def delivered(out):
    return sorted(path.name for path in out.iterdir() if "samelight" not in path.name)


def converted(path, format, folder=None):
    data, notes = FilePhoto("", path).render(Correction(), None, Encoding(format))
    copy = (folder or path.parent) / f"copy{SUFFIX[format]}"
    copy.write_bytes(data)
    return copy, " ".join(notes)


@pytest.fixture
def mixed(tmp_path, views):
    folder = tmp_path / "mixed"
    for name, image in zip(["a.JPEG", "b.png", "c.webp"], views[1], strict=False):
        write_image(folder / name, image)
    write_turned(folder / "d.heic", views[1][3], 1, b"")
    write_turned(folder / "lone.dng", np.ascontiguousarray(PICTURE[::-1, :, ::-1]), 1, b"none")
    return folder


def test_every_photo_gets_the_format_and_the_last_run_s_copies_go(mixed, tmp_path):
    out, seen = tmp_path / "out", {}
    for format, suffix in SUFFIX.items():
        ran = run("fix", mixed, "-o", out, "--format", format, "--reference", "a.JPEG")
        assert ran.status == 0
        assert "written as" not in ran.messages
        first = "a.JPEG" if format == "jpeg" else f"a{suffix}"
        assert delivered(out) == [first, *(stem + suffix for stem in ["b", "c", "d", "lone"])]
        for name in delivered(out):
            with PIL.Image.open(out / name) as image:
                assert image.format == format.upper()
        seen[format] = [read_image(out / name).astype(int) for name in delivered(out)]
        if format == "jpeg":
            assert (out / first).read_bytes() == (mixed / first).read_bytes()
    for jpeg, tiff, png in zip(*seen.values(), strict=True):
        np.testing.assert_array_equal(tiff, png)
        assert abs(jpeg - png).mean() < 3
    again = tmp_path / "again"
    assert run("apply", out, mixed, "-o", again, "--format", "png").status == 0
    assert all((again / name).read_bytes() == (out / name).read_bytes() for name in delivered(out))
    assert run("export", out, "--format", "pp3", "-o", tmp_path / "pp3").status == 0
    assert len(delivered(tmp_path / "pp3")) == 5


def test_a_quality_holds_for_untouched_and_converted_photos_too(mixed, tmp_path):
    album = sl.Album(mixed)
    album.pin("a.JPEG")
    album.solve().save(tmp_path / "out", format="JPG", quality=60)
    with PIL.Image.open(write_image(tmp_path / "60.jpg", PICTURE, quality=60)) as wanted:
        for name in delivered(tmp_path / "out"):
            with PIL.Image.open(tmp_path / "out" / name) as image:
                assert image.quantization == wanted.quantization


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--format webp", "jpeg, tiff or png"),
        ("--quality 80", "Give the format jpeg"),
        ("--format png --quality 80", "PNG is written without loss"),
        ("--format jpeg --quality 0", "from 1 to 100"),
        ("--format jpeg --quality 101", "from 1 to 100"),
    ],
)
@pytest.mark.parametrize("command", ["fix", "constancy fix", "apply result"])
def test_what_makes_no_sense_is_refused_before_any_work(command, options, words, tmp_path):
    assert words in refused(*command.split(), "absent", "-o", tmp_path / "out", *options.split())


def test_names_that_clash_are_kept_apart_with_their_sidecars(tmp_path, views):
    for name, image in zip(["a.png", "a.jpg", "a.webp"], views[1], strict=False):
        write_image(tmp_path / "in" / name, image)
    write_turned(tmp_path / "in/a.dng", PICTURE, 1, b"none")
    (tmp_path / "in/a.png.xmp").write_bytes(packet_of(""))
    ran = run("fix", tmp_path / "in", "-o", tmp_path / "out", "--format", "jpeg")
    assert delivered(tmp_path / "out") == ["a.jpg", "a.png.jpg", "a.png.jpg.xmp", "a.webp.jpg"]
    assert outcomes(tmp_path / "out")["a.jpg"]["output"] == "a.jpg"
    assert "a.png: written as a.png.jpg." in ran.messages
    assert "a.dng: its JPEG twin a.jpg is used in its place." in ran.messages


@pytest.mark.usefixtures("exiftool")
@pytest.mark.parametrize("old", SUFFIX)
@pytest.mark.parametrize("new", SUFFIX)
def test_metadata_profile_and_orientation_carry_over(old, new, tmp_path):
    exif = PIL.Image.Exif()
    exif[274] = 6
    path = tmp_path / f"a{SUFFIX[old]}"
    PIL.Image.fromarray(PICTURE).save(path, icc_profile=icc.adobe_rgb(), exif=exif, dpi=(300, 300))
    tags = {"IPTC:City": "Oslo", "XMP-xmp:Rating": 4, "ExifIFD:ISO": 640, "GPS:GPSLatitude": 59.5}
    tags |= {"XMP-dc:Description": "long " * 14000 + "text", "IFD0:Artist": "Someone"}
    set_tags(path, *(f"-{tag}={value}" for tag, value in tags.items()))
    copy, notes = converted(path, new)
    (after,) = tags_of(copy)
    assert {tag: after.get(tag) for tag in tags} == tags
    assert (notes, after.get("ExifTool:Warning")) == ("", None)
    assert after.get("IFD0:Orientation") == (1 if new == "png" != old else 6)
    assert 300 in (after.get("IFD0:XResolution"), after.get("JFIF:XResolution")) or old == new
    was, now = (FilePhoto("", each).preview(999) for each in (path, copy))
    assert abs(was - now).mean() < (0.015 if new == "jpeg" else 1e-6)
    with PIL.Image.open(copy) as image:
        assert image.info["icc_profile"] == icc.adobe_rgb()


def test_a_sidecar_turns_with_a_png_that_is_turned_upright(tmp_path):
    exif = PIL.Image.Exif()
    exif[274] = 6
    photo = FilePhoto("", write_image(tmp_path / "a.jpg", PICTURE, exif=exif))
    packet = packet_of('tiff:Orientation="6"')
    assert b'Orientation="1"' in photo.sidecar_for_copy(packet, Encoding("png"))
    assert b'Orientation="6"' in photo.sidecar_for_copy(packet, Encoding("tiff"))


@pytest.mark.parametrize("channels", [1, 3])
def test_depth_and_alpha_stay_or_are_named(channels, tmp_path):
    pixels = np.full((32, 64, channels + 1), 100 * 257 + 200, np.uint16)
    pixels[:, :32, -1], pixels[:, 32:, -1] = 0, 65535
    kind = "rgb" if channels == 3 else "minisblack"
    tifffile.imwrite(tmp_path / "a.tif", pixels, photometric=kind, extrasamples=["unassalpha"])
    png, notes = converted(tmp_path / "a.tif", "png")
    np.testing.assert_array_equal(pyvips.Image.new_from_file(png).numpy(), pixels)
    np.testing.assert_array_equal(tifffile.imread(converted(png, "tiff")[0]), pixels)
    assert not notes
    jpeg, notes = converted(png, "jpeg")
    assert (read_image(jpeg)[:, :32] == 255).all()
    assert (read_image(jpeg)[:, 32:] == 101).all()
    assert "transparency, which became white" in notes
    assert "more than 8 bits" in notes


def test_no_data_becomes_transparent(tmp_path):
    pixels = PICTURE.clip(1)
    pixels[:9] = 0
    tags = [(42113, "s", 0, "0"), (33550, "d", 3, (1, 1, 0))]
    tifffile.imwrite(tmp_path / "a.tif", pixels, extratags=tags)
    copy, notes = converted(tmp_path / "a.tif", "png")
    np.testing.assert_array_equal(read_image(copy)[..., 3] > 0, pixels.any(axis=2))
    assert "georeferencing" in notes


def test_a_linear_photo_keeps_its_shadows_in_a_jpeg(tmp_path):
    ramp = np.arange(64).repeat(8) / 255
    linear = np.where(ramp < 0.04045, ramp / 12.92, ((ramp + 0.055) / 1.055) ** 2.4)
    pixels = np.rint(np.broadcast_to(linear[:, None], (8, 512, 3)) * 65535).astype(np.uint16)
    profile = icc.matrix_profile("linear", icc.SRGB_PRIMARIES, 1)
    tifffile.imwrite(tmp_path / "a.tif", pixels, iccprofile=profile)
    copy, notes = converted(tmp_path / "a.tif", "jpeg")
    assert abs(read_image(copy)[0, :, 1] - 255 * ramp).max() <= 1.01
    assert "linear profile" in notes


@pytest.mark.parametrize("format", SUFFIX)
def test_float_arrays_take_any_format(format, tmp_path):
    image = PICTURE.astype(np.float32) / 255
    image[0, 0] = 1.2
    saved = sl.Album([image]).solve().save(tmp_path, format=format)
    written = pyvips.Image.new_from_file(tmp_path / saved.photos[0].output).numpy()
    white = {"jpeg": 255, "tiff": 1, "png": 65535}[format]
    assert abs(written / white - image).mean() < (0.015 if format == "jpeg" else 1e-4)
    assert any("beyond black and white" in note for note in saved.notes) == (format != "tiff")


def test_a_loss_that_many_photos_share_takes_one_line(tmp_path):
    saved = sl.Album([PICTURE * np.uint16(257)] * 4).solve().save(tmp_path, format="jpeg")
    assert [note[:12] for note in saved.notes] == ["For each of "]


@pytest.mark.usefixtures("shared", "exiftool")
@pytest.mark.parametrize("format", SUFFIX)
def test_real_files_lose_nothing_unnamed(format, tmp_path):
    kept = re.compile(r"IFD0:(Make|Model|Artist|Copyright)$|(ExifIFD|GPS|IPTC|XMP-(dc|mwg-rs)):")
    sources = [SHARED / "formats" / name for name in NAMES if name not in SKIPPED]
    sources = [path for path in sources if np.prod(FilePhoto("", path).open().shape) < 1e6]
    copies, notes = [], {}
    for source in sources:
        copy, notes[source.name] = converted(source, format, tmp_path)
        copies.append(shutil.move(copy, tmp_path / (source.name + copy.suffix)))
        was, now = (FilePhoto("", path).preview(9999) for path in (source, copies[-1]))
        opaque = was[..., 3] > 0.999
        assert abs(was - now)[opaque].sum() <= (0.1 if format == "jpeg" else 1e-4) * opaque.sum(), (
            source.name
        )
    for source, before, after in zip(sources, tags_of(*sources), tags_of(*copies), strict=True):
        missing = {tag for tag in before if kept.match(tag) and tag not in after}
        assert not missing, source.name
        if source.name != "nikon_gps_makernote.jpg":  # whose MakerNote points outside itself
            assert "ExifTool:Warning" in before or "ExifTool:Warning" not in after, source.name
    assert ("gain map" in notes["gainmap_apple_p3.jpg"]) == (format != "jpeg")
    assert ("further pictures" in notes["stereo.mpo"]) == (format != "jpeg")


def test_the_summary_calls_only_the_very_same_file_unchanged(mixed, tmp_path):
    arguments = "fix", mixed, "-o", tmp_path / "out", "--keep", "a.JPEG", "--keep", "b.png"
    messages = run(*arguments, "--keep", "lone.dng", "--format", "png").messages
    assert "Delivered unchanged (it is kept as it is): b.png." in messages
    assert "Converted, but not corrected (it is kept as it is): a.JPEG, lone.dng." in messages
    assert (tmp_path / "out/b.png").read_bytes() == (mixed / "b.png").read_bytes()
