"""A RAW photo gets the look of its embedded preview. The files are made up, with a known look."""

import io
import json

import numpy as np
import PIL.Image
import pytest
import pyvips
import tifffile

import samelight as sl
from benchmarks import raw as benchmark
from benchmarks.scenes import difference, relight, sample
from samelight.color.spaces import from_linear, to_linear
from samelight.photos.files import FilePhoto
from samelight.photos.thumbnail import to_bytes
from tests.helpers import outcomes, read_image, run, write_image

CAMERA = np.asarray(PIL.Image.fromarray(sample("china")).resize((480, 320)))  # its JPEG


def write_dng(path, shown, preview=None, orientation=1):
    """The sensor's data has less contrast and colour than `shown`, and is over a stop darker."""
    light = 0.38 * to_linear(shown / 255) ** 0.85
    light = 0.8 * light + 0.2 * light.mean(axis=2, keepdims=True)
    tags = [(50706, 1, 4, (1, 4, 0, 0)), (274, 3, 1, orientation)]
    path.parent.mkdir(exist_ok=True)
    with tifffile.TiffWriter(path) as file:
        if preview is not None:
            file.write(preview, subfiletype=1, compression="jpeg", rowsperstrip=999, extratags=tags)
        file.write(np.rint(light * 65535).astype(np.uint16), photometric=34892, extratags=tags)
    return path


def seen(path, **options):
    return to_bytes(FilePhoto("", path, **options).preview(999))[..., :3]


def changed(change):
    return np.asarray(change(PIL.Image.fromarray(CAMERA)))


PREVIEWS = {
    "whole": CAMERA,
    "small": changed(lambda image: image.resize((96, 64))),
    "turned": np.rot90(CAMERA),
    "square": CAMERA[:, 80:400],
    "letterboxed": np.pad(changed(lambda it: it.resize((160, 106))), [(7, 7), (0, 0), (0, 0)]),
    "straightened": changed(lambda it: it.rotate(4, PIL.Image.BICUBIC).crop((120, 40, 440, 290))),
}


@pytest.mark.parametrize("kind", PREVIEWS)
def test_the_look_is_that_of_the_preview(kind, tmp_path):
    path = write_dng(tmp_path / "a.dng", CAMERA, PREVIEWS[kind])
    assert difference(seen(path, camera_look=sl.Correction()), CAMERA) > 10
    assert difference(seen(path), CAMERA) < 2


def test_a_raw_that_is_turned_gets_it_too(tmp_path):
    path = write_dng(tmp_path / "a.dng", CAMERA, CAMERA, orientation=6)
    assert difference(seen(path), np.rot90(CAMERA, -1)) < 2


@pytest.mark.parametrize("toning", [(1, 1, 1), (1, 0.9, 0.7)])
def test_a_black_and_white_preview_leaves_the_colour(toning, tmp_path):
    gray = changed(lambda image: image.convert("L"))[..., None]
    path = write_dng(tmp_path / "a.dng", CAMERA, (gray * toning).astype(np.uint8))
    now, plain = seen(path), seen(path, camera_look=sl.Correction())
    assert np.ptp(now, axis=2).mean() > np.ptp(plain, axis=2).mean()
    luma = [0.299, 0.587, 0.114]
    assert abs(now @ luma - (gray * toning) @ luma).mean() < 4


@pytest.mark.parametrize("preview", [sample("flower"), 0 * CAMERA, CAMERA[:8, :8]])
def test_a_preview_that_does_not_show_the_photo_is_passed_over(preview, tmp_path):
    with_it, without = (
        write_dng(tmp_path / f"{n}.dng", CAMERA, it) for n, it in enumerate([preview, None])
    )
    np.testing.assert_array_equal(seen(with_it), seen(without))


def test_a_damaged_preview_does_not_cost_the_photo(tmp_path):
    path = write_dng(tmp_path / "a.dng", CAMERA, CAMERA)
    data = path.read_bytes()
    scan = data.index(b"\xff\xda", data.index(b"\xff\xd8\xff")) + 400
    path.write_bytes(data[:scan] + b"\xff\xd9" + data[scan + 2 :])
    np.testing.assert_array_equal(seen(path), seen(write_dng(tmp_path / "b.dng", CAMERA)))


def test_without_a_preview_the_curve_is_like_a_camera_s(tmp_path):
    records = FilePhoto("", write_dng(tmp_path / "a.dng", CAMERA)).thumbnail().camera_look
    light = np.array([0, 0.04, 0.08, 0.5, 1])
    grays = sl.Correction.from_json(records).on_colors(from_linear(light)[:, None].repeat(3, 1))
    black, shadow, middle, highlight, white = to_linear(grays[:, 1])
    assert (black, white) == pytest.approx((0, 1), abs=1e-3)
    assert 0.15 < middle < 0.2  # over a stop lighter
    assert middle / shadow > 2.2  # with more contrast
    assert 0.7 < highlight < 0.9  # and a shoulder


@pytest.fixture
def album(tmp_path):
    write_dng(tmp_path / "in/a.dng", CAMERA, CAMERA)
    write_image(tmp_path / "in/b.png", CAMERA[20:, 30:])
    return tmp_path / "in"


def developed(path):
    return np.rint(pyvips.Image.new_from_buffer(path.read_bytes(), "").numpy() / 257).astype("u1")


def test_a_raw_reference_does_not_darken_the_others(album, tmp_path):
    out = tmp_path / "out"
    assert run("fix", album, "-o", out, "--reference", "a.dng").status == 0
    assert (out / "a.dng").read_bytes() == (album / "a.dng").read_bytes()
    assert difference(read_image(out / "b.png"), CAMERA[20:, 30:]) < 1.5
    assert run("fix", album, "-o", out, "--reference", "a.dng", "--format", "tiff").status == 0
    assert difference(developed(out / "a.tif"), CAMERA) < 2


def test_the_look_is_stored_first_and_is_never_given_twice(album, tmp_path):
    out, wanted = tmp_path / "out", relight(CAMERA, -0.6)
    write_image(album / "b.png", wanted[20:, 30:])
    run("fix", album, "-o", out, "--reference", "b.png")
    written, record = developed(out / "a.tif"), outcomes(out)["a.dng"]
    assert difference(written, wanted) < 2
    plain = FilePhoto("", album / "a.dng").open().decode()
    stored = sl.Correction.from_json(record["correction"])
    assert 0 < record["camera_look"] < len(stored.stages)
    assert abs(stored.apply(plain) / 257 - written).max() <= 0.51

    run("apply", out, album, "-o", tmp_path / "again")
    assert (tmp_path / "again/a.tif").read_bytes() == (out / "a.tif").read_bytes()
    run("apply", out, write_image(tmp_path / "camera/a.png", CAMERA), "-o", tmp_path / "twin")
    assert difference(read_image(tmp_path / "twin/a.png"), wanted) < 2
    run("export", out, "--format", "cube", "-o", tmp_path / "cube")
    nodes = np.loadtxt(io.StringIO((tmp_path / "cube/a.dng.cube").read_text()), skiprows=2)
    assert nodes[len(nodes) // 2] == pytest.approx([0.41] * 3, abs=0.03)  # grey, 0.6 stops down
    for format in ("xmp", "pp3"):
        said = run("export", out, "--format", format, "-o", tmp_path / format).messages
        assert "a.dng: the error figure does not hold for RAW" in said
        assert ("Adobe" in said, "b.png" in said) == (format == "xmp", False)


def test_a_result_of_version_1_still_acts_on_the_plain_development(album, tmp_path):
    plain = FilePhoto("", album / "a.dng", camera_look=sl.Correction())
    halving = [{"kind": "curves", "values": [[0, 0.5, 0.5]] * 3}]
    record = {"name": "a.dng", "outcome": "corrected", "correction": halving}
    record["content_hash"] = plain.thumbnail().content_hash
    (tmp_path / "old.json").write_text(json.dumps({"format_version": 1, "photos": [record]}))
    assert run("apply", tmp_path / "old.json", plain.path, "-o", tmp_path / "out").status == 0
    assert abs(developed(tmp_path / "out/a.tif") - plain.open().decode() / 514).max() <= 0.51


@pytest.mark.usefixtures("shared")
def test_a_real_file_comes_within_3_of_its_preview():
    assert benchmark.from_preview(benchmark.CANON, benchmark.delivered(benchmark.CANON)) < 3
