"""Real files, each corrected towards a recoloured copy of itself."""

import re
import shutil

import numpy as np
import PIL.Image
import pytest
import pyvips

import samelight as sl
from benchmarks.data import SHARED
from benchmarks.scenes import relight
from samelight.photos.files import FilePhoto
from samelight.photos.thumbnail import to_bytes
from tests.helpers import tags_of, write_image
from tests.photos.test_formats import HALF

pytestmark = pytest.mark.usefixtures("shared", "exiftool")

FORMATS = SHARED / "formats"
NAMES = sorted(path.name for path in FORMATS.glob("*") if path.suffix != ".md") or ["absent"]
SKIPPED = {"cmyk.jpg": "CMYK", "lab.tif": "Lab", "hdr_pq_rec2020.avif": "HDR"}
FEATURELESS = {"gray_alpha16.png", "rgba16.png"}  # plain gradients, with nothing to match
CONVERTED = {".heic": ".jpg", ".hif": ".tif", ".dng": ".tif"}
# Tags that describe the file or its encoding.
ENCODING = re.compile(
    r"SourceFile|System:|Composite:|ExifTool:|Adobe:|QuickTime:|Meta:|.*:(EncodingProcess|YCbCrSubSampling"
    r"|Strip(Offsets|ByteCounts)|RowsPerStrip|PlanarConfiguration|Predictor|FillOrder|Compression"
    r"|MPImage(Length|Start)|ThumbnailOffset|ColorType|Palette|Transparency|Interlace"
    r"|VP8Version|WebP_Flags|Alpha\w+)$"
)


def fix_beside_a_copy(name, folder):
    (folder / "in").mkdir()
    source = shutil.copy2(FORMATS / name, folder / "in" / name)
    shown = to_bytes(FilePhoto(name, source).preview(640))
    shown[..., :3] = relight(shown[..., :3], [-0.9, -0.7, -0.5])
    write_image(folder / "in/copy.png", shown)
    album = sl.Album(folder / "in")
    album.pin("copy.png")
    (photo,) = (each for each in album.solve().save(folder / "out").photos if each.name == name)
    return source, folder / "out" / photo.output, photo, shown


@pytest.mark.parametrize("name", SKIPPED)
def test_unsuitable_files_are_named(name):
    with pytest.raises(sl.SamelightError, match=SKIPPED[name]):
        sl.Album(FORMATS / name).solve()


@pytest.mark.parametrize("name", [name for name in NAMES if name not in SKIPPED])
def test_a_file_is_corrected_with_nothing_lost(name, tmp_path):
    source, output, photo, wanted = fix_beside_a_copy(name, tmp_path)
    assert photo.outcome == ("unlinked" if name in FEATURELESS else "corrected")
    if name in FEATURELESS:
        output.write_bytes(FilePhoto(name, source).render(HALF)[0])
        was, now = (pyvips.Image.new_from_file(path).numpy() for path in (source, output))
        assert abs(now[..., :-1] - was[..., :-1] / 2).max() < 0.51
        np.testing.assert_array_equal(now[..., -1], was[..., -1])
        assert {tag for tag in tags_of(source)[0] if not ENCODING.match(tag)} <= tags_of(output)[
            0
        ].keys()
        return
    assert output.stat().st_mtime_ns == source.stat().st_mtime_ns
    was, now = (
        to_bytes(FilePhoto(name, path).preview(640)).astype(int) for path in (source, output)
    )
    opaque = wanted[..., 3] > 127
    assert abs(now - wanted)[opaque].mean() < 0.5 * abs(was - wanted)[opaque].mean()
    assert abs(now - was)[..., 3].max() <= 1

    before, after = tags_of(source, output)
    if source.suffix in CONVERTED:
        assert output.suffix == CONVERTED[source.suffix]
        assert after.get("IFD0:Orientation", 1) == 1
        kept = re.compile(r"IFD0:(Make|Model)|(ExifIFD|GPS|Apple|ICC_Profile|XMP-dc):")
        before = {tag: value for tag, value in before.items() if kept.match(tag)}
    else:
        images = [pyvips.Image.new_from_file(path) for path in (source, output)]
        assert len({(each.width, each.height, each.bands, each.format) for each in images}) == 1
    if name == "stereo.mpo":
        del before["MPImage2:MPImage2"]
    changed = {tag for tag in before if after.get(tag) != before[tag] and not ENCODING.match(tag)}
    assert not changed
    assert "ExifTool:Warning" in before or "ExifTool:Warning" not in after


def test_both_views_of_a_stereo_pair_are_corrected(tmp_path):
    source, output, *_ = fix_beside_a_copy("stereo.mpo", tmp_path)
    with PIL.Image.open(source) as before, PIL.Image.open(output) as after:
        before.seek(1)
        after.seek(1)
        assert np.mean(after) < 0.9 * np.mean(before)


def test_raw_is_developed_at_full_size(tmp_path):
    image = pyvips.Image.new_from_file(fix_beside_a_copy("canon_bayer_colorchart.dng", tmp_path)[1])
    assert (image.width, image.height, image.format) == (1734, 1156, "ushort")


def test_the_eight_orientations_link_to_each_other():
    assert len(sl.Album(sorted(FORMATS.glob("orientation_*")), all_pairs=True).solve().links) == 28


def test_adobe_rgb_looks_the_same_with_and_without_its_profile():
    tagged, marked = (
        FilePhoto("", FORMATS / f"adobe_rgb_{name}.jpg").preview(200)
        for name in ("small", "dcf_no_icc")
    )
    assert abs(tagged - marked).max() < 1 / 255
