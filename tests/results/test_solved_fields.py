"""A gain field from the solver reaches every kind of input and output."""

import base64
import io
import json
import re

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
import tifffile

import samelight as sl
from benchmarks.scenes import difference, saturate
from benchmarks.twins.stages import apply_stages, table
from samelight.export import export
from samelight.output.disagreement import color_differences
from tests.helpers import outcomes, read_image, run, write_image
from tests.photos.test_color_space import PROFILES, SRGB, convert

# CIEDE2000. Two solves differ a little if their thumbnails round differently.
SAME = 0.5
# What takes an upright picture to the pixels that are stored under each EXIF orientation.
TURN = PIL.Image.Transpose
STORING = {
    2: TURN.FLIP_LEFT_RIGHT,
    3: TURN.ROTATE_180,
    4: TURN.FLIP_TOP_BOTTOM,
    5: TURN.TRANSPOSE,
    6: TURN.ROTATE_90,
    7: TURN.TRANSVERSE,
    8: TURN.ROTATE_270,
}


def solve(photos):
    album = sl.Album(photos)
    album.pin(0)
    return album.solve()


def by_twins(correction, image):
    return np.uint8(np.rint(255 * apply_stages(correction.stages, image / 255).clip(0, 1)))


def write_turned(path, image, orientation):
    exif = PIL.Image.Exif()
    exif[274] = orientation
    turned = PIL.Image.fromarray(image).transpose(STORING[orientation])
    write_image(path, np.asarray(turned), exif=exif)


def shown(path):
    with PIL.Image.open(path) as image:
        return np.asarray(PIL.ImageOps.exif_transpose(image))


def write_album(folder, images):
    for index, image in enumerate(images):
        write_image(folder / f"{index}.png", image)
    return folder


@pytest.fixture(scope="module")
def result(flared_views):
    return solve(flared_views)


@pytest.fixture(scope="module")
def expected(result, flared_views):
    """The flared view after its stages, by their twins in NumPy."""
    correction, image = result[1].correction, flared_views[1]
    corrected = by_twins(correction, image)
    # Any output that loses the field, or turns it, must fail the limits below.
    assert difference(correction.averaged().apply(image), corrected) > 2 * SAME
    return corrected


@pytest.fixture(scope="module")
def out(flared_views, tmp_path_factory):
    folder = tmp_path_factory.mktemp("flared")
    album = sl.Album(write_album(folder / "in", flared_views), cache=False)
    album.pin(0)
    album.solve().save(folder / "out")
    return folder / "out"


@pytest.mark.parametrize("dtype", ["u1", "u2", ">u2", "f2", "f4", "f8"])
def test_arrays_of_every_type(flared_views, expected, dtype):
    white = np.iinfo(dtype).max if "u" in dtype else 1
    opaque = [np.dstack([each, np.full(each.shape[:2], 255)]) for each in flared_views]
    fixed = sl.harmonize([(each * (white / 255)).astype(dtype) for each in opaque], 0)[1]
    assert fixed.dtype == dtype
    assert (fixed[..., 3] == white).all()
    assert (
        difference(np.rint(fixed[..., :3].clip(0, white) * (255 / white)).astype("u1"), expected)
        < SAME
    )


@pytest.mark.parametrize("orientation", STORING)
def test_files_in_every_orientation(flared_views, expected, orientation, tmp_path):
    write_turned(write_album(tmp_path / "in", flared_views) / "1.png", flared_views[1], orientation)
    solve(tmp_path / "in").save(tmp_path / "out", report=False)
    assert difference(shown(tmp_path / "out/1.png"), expected) < SAME


@pytest.mark.parametrize("name", ["p3", "adobe"])
def test_files_in_other_profiles(flared_views, expected, name, tmp_path):
    profile, folder = PROFILES[name], write_album(tmp_path / "in", flared_views)
    write_image(folder / "1.png", convert(flared_views[1], SRGB, profile), icc_profile=profile)
    result = solve(folder)
    result.save(tmp_path / "out", report=False)
    found = convert(read_image(tmp_path / "out/1.png"), profile, SRGB)
    assert difference(found, by_twins(result[1].correction, flared_views[1])) < SAME
    assert difference(found, expected) < 2 * SAME  # its pixels were rounded twice more


@pytest.mark.parametrize("channels", [0, slice(None)], ids=["grey", "grey as RGB"])
def test_black_and_white_files(flared_views, channels, tmp_path):
    grays = [saturate(each, 0) for each in flared_views]
    result = solve(write_album(tmp_path / "in", [each[..., channels] for each in grays]))
    result.save(tmp_path / "out", report=False)
    correction, found = result[1].correction, read_image(tmp_path / "out/1.png")
    assert not correction.is_pointwise
    assert found.shape == grays[1][..., channels].shape
    assert not np.ptp(np.atleast_3d(found), axis=2).any()
    wanted = 255 * apply_stages(correction.stages, grays[1] / 255).clip(0, 1)
    assert abs(found - wanted[..., channels]).max() < 1


def test_no_data_stays_as_it_is(flared_views, expected, tmp_path):
    holed = flared_views[1].clip(1, None)
    holed[:20, :40] = 0
    folder = write_album(tmp_path / "in", flared_views)
    (folder / "1.png").unlink()
    tifffile.imwrite(folder / "1.tif", holed, extratags=[(42113, "s", 0, "0")], metadata=None)
    solve(folder).save(tmp_path / "out")
    masked = np.ma.masked_equal(holed, 0)
    from_array = sl.harmonize([flared_views[0], masked, flared_views[2]], 0)[1]
    np.testing.assert_array_equal(from_array.mask, masked.mask)
    for found in (tifffile.imread(tmp_path / "out/1.tif"), from_array.data):
        np.testing.assert_array_equal(found[:20, :40], 0)
        assert difference(found[20:], expected[20:]) < SAME


@pytest.mark.parametrize(
    ("name", "scale", "orientation"), [("1.jpg", 3, 6), ("1.tif", 0.5, 3), ("1.webp", 2, 5)]
)
def test_other_renditions(out, flared_views, expected, name, scale, orientation, tmp_path):
    resized = cv2.resize(flared_views[1], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    write_turned(tmp_path / "in" / name, resized, orientation)
    assert run("apply", out, tmp_path / "in", "-o", tmp_path / "out").status == 0
    found, wanted = (
        cv2.resize(each, (200, 150), interpolation=cv2.INTER_AREA)
        for each in (shown(tmp_path / "out" / name), expected)
    )
    assert difference(found, wanted) < 0.7


def test_a_links_disagreement_is_that_of_the_corrected_pixels(result):
    links, images = result.solved.links, result.images()
    for link, pair, places in zip(result.links, links.pairs, links.places, strict=True):
        columns, rows = (places / 65536 * [400, 300]).astype(int).transpose(2, 1, 0)
        a, b = (
            cv2.blur(images[photo], (5, 5))[None, rows[side], columns[side]]
            for side, photo in enumerate(pair)
        )
        assert link.after == pytest.approx(np.median(color_differences(a, b)), abs=0.35)


def test_the_report_shows_the_field_and_counts_it_as_change(out, flared_views, expected):
    page = (out / "samelight-report.html").read_text("utf-8")
    card = page.split('id="photo-1"')[1].split("</article>")[0]
    after = read_image(io.BytesIO(base64.b64decode(re.findall('base64,(.*?)"', card)[1])))
    small = (cv2.resize(each, (40, 32), interpolation=cv2.INTER_AREA) for each in (after, expected))
    assert difference(*small) < SAME
    change = solve(out.parent / "in").changes[1].difference
    assert change == pytest.approx(color_differences(flared_views[1], expected).mean(), abs=0.2)


def test_an_export_reports_its_true_error(out, flared_views, expected, tmp_path):
    reported = export(out, "cube", tmp_path, photos=[out.parent / "in"]).errors["1.png"]
    rows = np.loadtxt(tmp_path / "1.png.cube", skiprows=2)
    nodes = rows.reshape(*[round(len(rows) ** (1 / 3))] * 3, 3)
    looked_up = np.uint8(np.rint(255 * table(nodes, flared_views[1] / 255).clip(0, 1)))
    assert reported == pytest.approx(color_differences(looked_up, expected).mean(), rel=0.1)


def test_the_result_file_holds_the_fields_that_change_something(out):
    document = json.loads((out / "samelight-result.json").read_text())
    assert document["format_version"] == 2
    assert {link["kind"] for link in document["links"]} == {"texture"}
    assert outcomes(out)["0.png"]["correction"] == []
    field = outcomes(out)["1.png"]["correction"][-1]
    assert field["kind"] == "gain_field"
    assert len(json.dumps(field)) < 4000
