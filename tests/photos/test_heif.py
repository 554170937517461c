"""HEIC and AVIF: what their copies keep, and what they say that they lack."""

import io
import struct
from dataclasses import replace

import imagecodecs
import numpy as np
import PIL.Image
import pillow_heif
import pytest
import tifffile

from samelight.photos.capture import read_capture
from samelight.photos.files import FilePhoto
from samelight.photos.formats.raw import camera_tags
from samelight.photos.metadata import xmp
from samelight.photos.metadata.heif_items import Item, Property, join_heif, split_heif
from tests.helpers import read_image, tags_of
from tests.photos.test_formats import ALPHA, HALF, PICTURE, halved


def packet_of(attributes, body=""):
    return (
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{xmp.RDF}"><rdf:Description'
        f' xmlns:crs="{xmp.CAMERA_RAW}" xmlns:tiff="http://ns.adobe.com/tiff/1.0/"'
        ' xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/"'
        ' xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4"'
        f" {attributes}>{body}</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def write_turned(path, pixels, orientation, packet):
    exif = PIL.Image.Exif()
    exif[274] = orientation
    if path.suffix == ".avif":
        PIL.Image.fromarray(pixels).save(path, exif=exif, xmp=packet, quality=95)
    elif path.suffix == ".heic":
        file = pillow_heif.from_bytes("RGB", pixels.shape[1::-1], pixels.tobytes())
        file.save(path, exif=exif.tobytes(), xmp=packet, quality=95)
    else:
        tags = [(50706, 1, 4, (1, 4, 0, 0)), (274, 3, 1, orientation), (700, 1, None, packet)]
        tifffile.imwrite(path, pixels * np.uint16(257), photometric=34892, extratags=tags)


def framed(tags, shape):
    """Which pixels lie inside a crop."""
    left, top, right, bottom, angle = (
        tags[f"XMP-crs:Crop{name}"] for name in ("Left", "Top", "Right", "Bottom", "Angle")
    )
    y, x = np.indices(shape) + 0.5
    level = np.exp(-1j * np.radians(angle))
    places = (x + 1j * y) * level
    first = complex(left * shape[1], top * shape[0]) * level
    last = complex(right * shape[1], bottom * shape[0]) * level
    after, before = places - first, last - places
    return (after.real > 0) & (after.imag > 0) & (before.real > 0) & (before.imag > 0)


@pytest.mark.usefixtures("exiftool")
@pytest.mark.parametrize("suffix", [".avif", ".heic", ".dng"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_crop_frames_the_same_content_once_upright(tmp_path, suffix, orientation):
    crop = {"Left": 0.15, "Top": 0.1, "Right": 0.5, "Bottom": 0.7, "Angle": orientation % 3 * 6}
    packet = packet_of(
        f'tiff:Orientation="{orientation}" crs:Exposure2012="1"',
        "".join(f"<crs:Crop{name}>{value}</crs:Crop{name}>" for name, value in crop.items()),
    )
    inside = framed({f"XMP-crs:Crop{name}": value for name, value in crop.items()}, (64, 96))
    photo = FilePhoto("", tmp_path / f"a{suffix}")
    write_turned(photo.path, np.dstack([inside * np.uint8(255)] * 3), orientation, packet)
    copy = tmp_path / f"copy.{photo.open().new_format or suffix[1:]}"
    copy.write_bytes(photo.render(HALF)[0])
    (tmp_path / "copy.xmp").write_bytes(photo.sidecar_for_copy(packet))
    bright = read_image(copy)[..., 1] > 64
    assert bright.shape == ((96, 64) if orientation > 4 else (64, 96))
    for tags in tags_of(copy, tmp_path / "copy.xmp"):
        assert (framed(tags, bright.shape) != bright).mean() < 0.002
        assert tags["XMP-tiff:Orientation"] == tags["XMP-crs:Exposure2012"] == 1
        assert tags["XMP-xmp:Rating"] == 4


def test_a_sidecar_keeps_its_own_rotation_and_its_faces(tmp_path):
    area = '<a:Area xmlns:a="a" xmlns:s="http://ns.adobe.com/xmp/sType/Area#" {}/>'
    write_turned(tmp_path / "a.dng", PICTURE, 6, packet_of(""))
    packet = packet_of('tiff:Orientation="3"', area.format('s:x=".2" s:y=".1" s:w=".3" s:h=".1"'))
    copy = FilePhoto("", tmp_path / "a.dng").sidecar_for_copy(packet)
    assert b'tiff:Orientation="6"' in copy
    assert b's:x="0.9" s:y="0.2" s:w="0.1" s:h="0.3"' in copy
    PIL.Image.fromarray(PICTURE).save(tmp_path / "a.jpg")
    assert FilePhoto("", tmp_path / "a.jpg").sidecar_for_copy(packet) == packet


@pytest.mark.parametrize("suffix", [".avif", ".heic"])
def test_a_lost_gain_map_is_named_and_no_longer_claimed(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    write_turned(path, np.ascontiguousarray(PICTURE), 1, packet_of('hdrgm:Version="1.0"'))
    file = split_heif(path.read_bytes())
    gain_map = split_heif(path.read_bytes()).primary
    kind = b"\0\0\0\0urn:com:apple:photo:2020:aux:hdrgainmap\0"
    gain_map.properties.append(Property(b"auxC", kind, True))
    gain_map.references = {b"auxl": [file.primary_id]}
    file.items[99] = gain_map
    path.write_bytes(join_heif(file))
    data, notes = FilePhoto("", path).render(HALF)
    assert notes == ["the copy lacks the original's HDR gain map"]
    assert b"hdr-gain-map" not in data
    assert b'Rating="4"' in data


@pytest.mark.parametrize("orientation", [1, 6])
def test_an_avif_keeps_its_gain_map_unless_it_is_turned(tmp_path, orientation):
    path = tmp_path / "a.avif"
    write_turned(path, 255 - PICTURE, orientation, b"")
    gain_map = split_heif(path.read_bytes()).primary
    write_turned(path, PICTURE, orientation, packet_of('hdrgm:Version="1.0"'))
    file = split_heif(path.read_bytes())
    # ISO 21496-1, as fractions: two headrooms, the least and greatest gain, gamma, two offsets.
    formula = struct.pack(">5xB14I", 0x40, 0, 1, 2, 1, 0, 1, 2, 1, 1, 1, 1, 64, 1, 64)
    size = [each for each in gain_map.properties if each.name == b"ispe"]
    file.items[20] = replace(gain_map, is_hidden=True)
    inputs = {b"dimg": [file.primary_id, 20]}
    file.items[21] = Item(b"tmap", extents=[formula], properties=size, references=inputs)
    file.brands += b"tmap"
    path.write_bytes(join_heif(file))

    data, notes = FilePhoto("", path).render(HALF)
    assert notes == ["the copy lacks the original's HDR gain map"] * (orientation == 6)
    assert (b"hdr-gain-map" in data) == (formula in data) == (orientation == 1)
    assert abs(read_image(io.BytesIO(data)).mean() - PICTURE.mean() / 2) < 1
    if orientation == 1:
        copy = split_heif(data)
        (derived,) = (item for item in copy.items.values() if item.kind == b"tmap")
        base, gains = derived.references[b"dimg"]
        assert base == copy.primary_id
        assert copy.items[gains].extents == gain_map.extents
        # libavif follows the references, or it would not mind a formula that it cannot read.
        with pytest.raises((OSError, RuntimeError, SyntaxError, ValueError)):
            read_image(io.BytesIO(data.replace(formula, bytes(len(formula)))))


def test_the_primary_picture_of_a_spatial_heic_is_corrected(tmp_path):
    file = pillow_heif.from_pillow(PIL.Image.fromarray(255 - PICTURE[::2, ::2]))
    file.add_from_pillow(PIL.Image.fromarray(PICTURE))
    file.save(tmp_path / "a.heic", quality=95, primary_index=1)
    data, notes = FilePhoto("", tmp_path / "a.heic").render(HALF)
    assert abs(read_image(io.BytesIO(data)) - PICTURE / 2).mean() < 3
    assert notes == ["the copy lacks the original's further pictures"]


@pytest.mark.parametrize("bits", [8, 10])
@pytest.mark.parametrize("has_alpha", [False, True])
def test_grey_avif_stays_grey(tmp_path, bits, has_alpha):
    gray = np.dstack([PICTURE[..., 1], ALPHA]) if has_alpha else PICTURE[..., 1].copy()
    gray = gray if bits == 8 else gray * np.uint16(4)
    (tmp_path / "a.avif").write_bytes(imagecodecs.avif_encode(gray, bitspersample=bits, speed=10))
    after = imagecodecs.avif_decode(halved(tmp_path / "a.avif").read_bytes())
    assert (after.shape, after.dtype) == (gray.shape, gray.dtype)
    assert abs(after - gray * np.array([0.5, 1] if has_alpha else 0.5)).max() <= 1


def test_rw2_takes_its_exposure_from_its_preview():
    own, preview = PIL.Image.Exif(), PIL.Image.Exif()
    own[271] = preview[271] = "Panasonic"
    own.get_ifd(34665).update({33434: 0.5})
    preview.get_ifd(34665).update({33434: 0.5, 34855: 800, 41986: 2})
    own.endian = preview.endian = "<"
    tags = camera_tags(b"IIU\0" + own.tobytes()[10:] + b"\xff\xd8\xff\xe1.." + preview.tobytes())
    assert tags.child(34665).number(34855) == 800
    assert read_capture(tags).is_bracketed
