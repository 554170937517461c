import io
import re
import struct
from contextlib import suppress

import numpy as np
import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samelight import _core
from samelight.errors import PhotoError
from samelight.photos.files import FilePhoto
from samelight.photos.metadata import xmp
from samelight.photos.metadata.tiff_tags import (
    UNDEFINED,
    Directory,
    Entry,
    Tag,
    read_pages,
    write_tiff,
)
from tests.photos.fuzz_metadata import exercise
from tests.photos.test_formats import HALF

PACKET = (
    f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="{xmp.RDF}">'
    f'<r:Description xmlns:c="{xmp.CAMERA_RAW}" xmlns:d="other" c:CropTop="0.1" d:title="é">'
    "<c:Curve><r:Seq/></c:Curve></r:Description></r:RDF></x:xmpmeta>"
).encode()


def small_file(kind):
    image, file, exif = (
        PIL.Image.fromarray(np.zeros((8, 8, 3), np.uint8)),
        io.BytesIO(),
        PIL.Image.Exif(),
    )
    exif[Tag.ORIENTATION] = 6
    exif.get_ifd(Tag.EXIF).update({Tag.MAKER_NOTE: b"a maker's note", 33434: 0.01, 41986: 1})
    more = {"save_all": True, "append_images": [image]} if kind == "MPO" else {}
    image.save(file, kind, exif=exif.tobytes(), xmp=PACKET, **more)
    return file.getvalue()


FILES = [small_file(kind) for kind in ("JPEG", "MPO", "PNG", "TIFF", "WEBP")]


@st.composite
def damaged(draw, originals):
    data = bytearray(draw(st.sampled_from(originals)))
    for _ in range(draw(st.integers(0, 4))):
        at = draw(st.integers(0, len(data) - 1))
        patch = draw(st.binary(min_size=1, max_size=4))
        data[at : at + len(patch)] = patch
    return bytes(data[: draw(st.just(len(data)) | st.integers(0, len(data)))])


@settings(max_examples=500)
@given(damaged([*FILES, small_file("AVIF"), PACKET]))
def test_damaged_metadata_round_trips_or_is_refused(data):
    exercise(data)


@settings(max_examples=300)
@given(damaged(FILES))
def test_a_damaged_file_is_rewritten_or_refused(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "damaged.jpg"
    path.write_bytes(data)
    with suppress(PhotoError):
        FilePhoto("", path, max_megapixels=1).thumbnail()
        assert FilePhoto("", path).render(HALF)[0][:2] == data[:2]


@pytest.mark.parametrize("offset", [8, 20, 501, 5000])
def test_a_maker_note_keeps_its_place(offset):
    note = Entry(UNDEFINED, b"absolute offsets", offset)
    root = Directory(">", children={Tag.EXIF: Directory(">", {Tag.MAKER_NOTE: note})})
    data = write_tiff(root, [b"a" * 300, b"b" * 300])
    (again,) = read_pages(data)
    assert again.child(Tag.EXIF).entries[Tag.MAKER_NOTE] == note
    assert [data[at : at + 300] for at in again.numbers(Tag.STRIP_OFFSETS)] == [
        b"a" * 300,
        b"b" * 300,
    ]


def test_directories_that_loop_are_read_once():
    looping = b"II*\0" + struct.pack("<IHHHIII", 8, 1, Tag.EXIF, 4, 1, 8, 8)
    assert len(read_pages(looping)) == 1


def test_the_next_marker_is_found_wherever_it_lies():
    pattern = re.compile(rb"\xff[^\x00\x01\xd0-\xd7\xff]")
    data = b"\xff\x00\xff\xd3\xff\xff\x01" * 90
    for at in range(len(data)):
        for each in (data[:at], data[:at] + b"\xff\xd9", data[:at] + b"\xff\xcf" + data):
            found = pattern.search(each, 3)
            assert _core.find_jpeg_marker(each, 3) == (found.start() if found else -1)
