"""The report, exports and other renditions."""

import hashlib
import html
import json
import re
import struct

import cv2
import numpy as np
import PIL.Image
import pytest
from scipy.interpolate import CubicSpline

import samelight as sl
from benchmarks.editing import export_errors
from benchmarks.scenes import difference, sample, saturate
from samelight.export.lightroom import from_prophoto, to_prophoto
from tests.helpers import (
    contents,
    program,
    read_image,
    refused,
    run,
    set_tags,
    tags_of,
    write_image,
)
from tests.platforms import markup_name


@pytest.fixture
def out(photos, tmp_path):
    run("fix", photos, "-o", tmp_path / "out", "--reference", "0.jpg")
    return tmp_path / "out"


@pytest.mark.usefixtures("exiftool")
def test_what_goes_to_a_client_gives_nothing_away(photos, tmp_path):
    set_tags(
        photos / "0.jpg",
        "-XMP:PersonInImage=Secret Name",
        "-GPSLatitude=48.765432",
        "-GPSLongitude=2",
    )
    name = markup_name("<script>.jpg")
    (photos / "1.jpg").rename(photos / name)
    album, out = sl.Album(photos), tmp_path / "a/b/out"
    album.leave_out("2.jpg")
    album.solve().save(out)
    report = (out / "samelight-report.html").read_text("utf-8")
    for text in (report, (out / "samelight-result.json").read_text()):
        assert not re.search(rf"secret name|48\.76|{re.escape(tmp_path.name)}", text, re.IGNORECASE)
    assert report.count("data:image/jpeg") == 4
    assert not re.search("<script|https?:", report)
    assert html.escape(name) in report
    assert not (out / "2.jpg").exists()
    album.solve().save(out, report=False)
    assert not (out / "samelight-report.html").exists()


@pytest.mark.parametrize("profile", ["srgb", "p3"])
@pytest.mark.parametrize(("format", "consumer"), [("cube", "ffmpeg"), ("pp3", "rawtherapee-cli")])
def test_other_programs_reproduce_the_correction(tmp_path, profile, format, consumer):
    program(consumer)
    ((measured, reported),) = export_errors(tmp_path, sample("coffee"), profile, [format])
    assert max(measured, reported) < 1


def test_an_export_says_what_it_cannot_hold(photos, tmp_path):
    write_image(photos / "1.jpg", saturate(sample("coffee"), 0.6))
    write_image(photos / "0.jpg", sample("coffee")[:, 20:])
    run("fix", photos, "-o", tmp_path / "out", "--reference", "0.jpg")
    assert (
        "1.jpg: pp3 cannot hold"
        in run("export", tmp_path / "out", "--format", "pp3", "-o", tmp_path / "x").messages
    )
    assert (
        "cannot hold"
        not in run("export", tmp_path / "out", "--format", "cube", "-o", tmp_path / "x").messages
    )


@pytest.mark.usefixtures("exiftool")
@pytest.mark.parametrize("suffix", [".jpg", ".tif", ".png"])
def test_lightroom_curves_are_embedded_beside_untouched_pixels(photos, tmp_path, views, suffix):
    path = photos / f"x{suffix}"
    cv2.imwrite(str(path), views[1][3][..., ::-1])
    set_tags(path, "-XMP:Rating=3", "-EXIF:Make=Maker")
    run("fix", photos, "-o", tmp_path / "out", "--reference", "0.jpg")
    assert (
        run(
            "export",
            tmp_path / "out/samelight-result.json",
            "--format",
            "xmp",
            "-o",
            tmp_path / "x",
        ).status
        == 0
    )
    np.testing.assert_array_equal(read_image(tmp_path / "x" / path.name), read_image(path))
    tags, plain = tags_of(tmp_path / "x" / path.name, tmp_path / "x/1.jpg")
    assert (tags["XMP-xmp:Rating"], tags["IFD0:Make"], plain["XMP-crs:HasSettings"]) == (
        3,
        "Maker",
        True,
    )
    colors = to_prophoto(read_image(path) / 255)
    for index, channel in enumerate(("Red", "Green", "Blue")):
        points = np.array(
            [point.split(",") for point in tags[f"XMP-crs:ToneCurvePV2012{channel}"]], float
        )
        assert len(points) <= 16
        colors[..., index] = CubicSpline(*points.T / 255, bc_type="natural")(colors[..., index])
    rendered = np.rint(from_prophoto(colors).clip(0, 1) * 255).astype(np.uint8)
    assert difference(rendered, read_image(tmp_path / "out" / path.name)) < 1.5


def test_originals_are_found_again_or_asked_for(photos, tmp_path):
    out, export = tmp_path / "a/b/out", ("--format", "xmp", "-o", tmp_path / "x")
    run("fix", photos, "-o", out)
    assert "originals" in refused("export", out, "--format", "xmp", "-o", photos, "--overwrite")
    moved = photos.rename(tmp_path / "moved")
    assert "--photos" in refused("export", out, *export)
    assert run("export", out, *export, "--photos", moved).status == 0


def test_apply_corrects_other_renditions_and_checks_them(out, photos, tmp_path):
    for name in "01":
        write_image(
            tmp_path / f"large/{name}.png",
            cv2.resize(read_image(photos / f"{name}.jpg"), (800, 600)),
        )
    write_image(tmp_path / "large/2.png", sample("flower"))
    status, messages = run("apply", out, tmp_path / "large", "-o", tmp_path / "applied")
    assert status == 1
    assert "2.png: it shows another picture" in messages
    assert (
        difference(
            cv2.resize(read_image(tmp_path / "applied/1.png"), (400, 300)),
            read_image(out / "1.jpg"),
        )
        < 0.7
    )
    assert (
        run("apply", out, tmp_path / "large", "-o", tmp_path / "applied", "--no-check").status == 0
    )
    run("apply", out, photos, "-o", tmp_path / "same")
    assert contents(tmp_path / "same")["1.jpg"] == contents(out)["1.jpg"]
    assert "originals" in refused("apply", out, photos, "-o", out)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda document: document.update(format_version=3), "newer"),
        (lambda document: document.pop("photos"), "damaged"),
        (lambda document: document["photos"][1].update(reason=["a"]), "not text"),
        (lambda document: document["photos"][1].update(source="a\0"), "not text"),
        (lambda document: document["photos"][1].update(name="../escape.jpg"), "leads out"),
        (
            lambda document: document["photos"][1].update(
                correction=[{"kind": "curves", "values": [[1]]}]
            ),
            "damaged",
        ),
        (
            lambda document: document["photos"][1].update(
                correction=[{"kind": "table", "values": 1}]
            ),
            "damaged",
        ),
    ],
)
def test_a_damaged_or_newer_result_is_refused(out, photos, tmp_path, spoil, cause):
    file = out / "samelight-result.json"
    document = json.loads(file.read_text())
    spoil(document)
    file.write_text(json.dumps(document))
    assert cause in refused("export", file, "--format", "cube", "-o", tmp_path / "x")
    assert cause in refused("apply", file, photos, "-o", tmp_path / "x")
    assert not (tmp_path / "x").exists()


def test_photos_that_share_a_stem_get_sidecars_of_their_own(tmp_path, views):
    for name, image in zip(("a.webp", "A.avif", "b.webp"), views[1][1:], strict=False):
        write_image(tmp_path / "in" / name, image)
    run("fix", tmp_path / "in", "-o", tmp_path / "out")
    assert run("export", tmp_path / "out", "--format", "xmp", "-o", tmp_path / "xmp").status == 0
    sidecars = {path.name: path.read_bytes() for path in (tmp_path / "xmp").glob("*.xmp")}
    assert sidecars.keys() == {"a.webp.xmp", "A.avif.xmp", "b.xmp"}
    assert len(set(sidecars.values())) == 3


SETTINGS = {"XMP-xmp:Rating": 4, "XMP-xmp:Label": "Red", "XMP-dc:Subject": "cake"}
SETTINGS |= {"XMP-crs:CropLeft": 0.25, "XMP-crs:HasCrop": True, "XMP-crs:Exposure2012": 0.5}


@pytest.mark.usefixtures("exiftool")
@pytest.mark.parametrize("place", ["x.jpg", "extended", "x.xmp", "x.webp.xmp"])
@pytest.mark.parametrize("reference", ["0.jpg", "x"])
def test_an_export_keeps_ratings_crops_and_settings(photos, tmp_path, views, place, reference):
    is_sidecar = place.endswith(".xmp")
    path = write_image(photos / ("x.webp" if is_sidecar else "x.jpg"), views[1][3])
    tags = [f"-{tag}={value}" for tag, value in SETTINGS.items()]
    tags += [f"-XMP-crs:ToneCurvePV2012Red={point}" for point in ("0, 0", "255, 128")]
    set_tags(photos / place if is_sidecar else path, *tags)
    if place == "extended":
        with PIL.Image.open(path) as image:
            packet = image.info["xmp"]
        write_with_extended_xmp(path, views[1][3], packet)
    run(
        "fix",
        photos,
        "-o",
        tmp_path / "out",
        "--reference",
        path if reference == "x" else reference,
    )
    assert run("export", tmp_path / "out", "--format", "xmp", "-o", tmp_path / "x").status == 0
    name = place if is_sidecar and reference == "x" else "x.xmp" if is_sidecar else path.name
    (found,) = tags_of(tmp_path / "x" / name)
    assert SETTINGS.items() <= found.items()
    assert ("XMP-crs:ToneCurvePV2012Blue" in found) == (reference != "x")
    assert 100 < int(found["XMP-crs:ToneCurvePV2012Red"][-1].split(",")[1]) <= 128


def write_with_extended_xmp(path, image, packet):
    name = hashlib.md5(packet).hexdigest().upper().encode()
    pointer = (
        b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="%s"><rdf:Description rdf:about=""'
        b' xmlns:n="http://ns.adobe.com/xmp/note/" n:HasExtendedXMP="%s"/></rdf:RDF></x:xmpmeta>'
    ) % (b"http://www.w3.org/1999/02/22-rdf-syntax-ns#", name)
    body = (
        b"http://ns.adobe.com/xmp/extension/\0" + name + struct.pack(">II", len(packet), 0) + packet
    )
    write_image(
        path, image, xmp=pointer, extra=b"\xff\xe1" + struct.pack(">H", len(body) + 2) + body
    )


@pytest.mark.usefixtures("exiftool")
def test_settings_that_were_applied_already_are_not_applied_again(photos, tmp_path):
    set_tags(photos / "1.jpg", "-XMP-crs:Exposure2012=1", "-XMP-crs:AlreadyApplied=True")
    run("fix", photos, "-o", tmp_path / "out")
    run("export", tmp_path / "out", "--format", "xmp", "-o", tmp_path / "x")
    (found,) = tags_of(tmp_path / "x/1.jpg")
    assert ("XMP-crs:Exposure2012" in found, found["XMP-crs:AlreadyApplied"]) == (False, False)


def test_a_source_that_cannot_be_a_path_is_passed_over(out, tmp_path):
    file = out / "samelight-result.json"
    file.write_text(file.read_text().replace("../photos/", "x" * 300))
    assert run("export", file, "--format", "pp3", "-o", tmp_path / "x").status == 0
