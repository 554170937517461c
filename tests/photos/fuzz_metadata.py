"""Every parser and writer of metadata, on any bytes.

The property tests call `exercise`. For a coverage-guided run, install atheris and then:

    python -m tests.photos.fuzz_metadata CORPUS_FOLDER -max_total_time=300
"""

import sys
from contextlib import nullcontext, suppress

if __name__ == "__main__":
    import atheris

with atheris.instrument_imports(include=["samelight"]) if __name__ == "__main__" else nullcontext():
    from samelight.errors import PhotoError
    from samelight.photos.capture import read_capture
    from samelight.photos.metadata import (
        chunks,
        heif_items,
        jpeg_segments,
        multi_picture,
        tiff_tags,
        xmp,
        xmp_copy,
    )


def _jpeg(data):
    parts = jpeg_segments.split_jpeg(data)
    metadata = [segment for segment in parts.segments if segment.is_metadata]
    primary = jpeg_segments.join_jpeg(metadata, parts)
    again = jpeg_segments.split_jpeg(primary)
    assert [each.payload for each in again.segments if each.is_metadata] == [
        each.payload for each in metadata
    ]
    assert multi_picture.append_trailer(parts, primary).endswith(parts.trailer)


def _tiff(data):
    first = tiff_tags.read_pages(data)[0]
    read_capture(first)
    assert len(tiff_tags.set_upright(data)) == len(data)
    again = tiff_tags.read_pages(tiff_tags.write_tiff(first))[0]
    for before, after in ((first, again), (first.child(34665), again.child(34665))):
        assert all(entry.value == before.entries[tag].value for tag, entry in after.entries.items())
        assert all(tag in after.entries for tag, entry in before.entries.items() if entry.type < 16)


def _chunks(data):
    for split, join in ((chunks.split_png, chunks.join_png), (chunks.split_webp, chunks.join_webp)):
        with suppress(PhotoError):
            found = split(data)
            assert split(join(found)) == found


def _xmp(data):
    once = xmp_copy.without_attachments(data)
    assert xmp_copy.without_attachments(once) == once
    copy = xmp_copy.turned(data, 6, (3, 2), may_turn_further=True)
    assert (xmp.parse(copy) is None) == (xmp.parse(data) is None)


def _heif(data):
    file = heif_items.split_heif(data)
    assert file.orientation in range(1, 9)
    assert len(file.extras()) <= 3


def exercise(data):
    for check in (_jpeg, _tiff, _chunks, _xmp, _heif):
        with suppress(PhotoError):
            check(data)


if __name__ == "__main__":
    atheris.Setup(sys.argv, exercise)
    atheris.Fuzz()
