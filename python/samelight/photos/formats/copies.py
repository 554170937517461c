"""A photo's copy: rewritten in its own format where that is wanted and possible, or converted."""

from samelight.photos.formats.conversion import convert, converted_xmp, whole_turn
from samelight.photos.formats.encoding import Encoding
from samelight.photos.formats.jpeg import Jpeg
from samelight.photos.formats.new_file import notes_on
from samelight.photos.formats.source import Render, Source, VipsSource
from samelight.photos.metadata import xmp_copy


def write_copy(source: Source, render: Render, wanted: Encoding | None) -> tuple[bytes, list[str]]:
    """The file, and what its owner should know about it."""
    encoding = encoding_for(source, wanted)
    if isinstance(source, VipsSource) and encoding.format == source.format:
        xmp, lost, turn = source.xmp_for_copy(source.xmp), [*source.lost], source.turn
        if isinstance(source, Jpeg):
            data = source.rewrite(render, xmp, encoding.quality)
        else:
            data = source.rewrite(render, xmp)
    else:
        (data, lost), turn = convert(source, render, encoding), whole_turn(source, encoding)
    notes = notes_on(lost)
    if turn != 1 and xmp_copy.has_local_adjustments(source.xmp):
        notes.append("it was turned upright, but its Camera Raw masks were not")
    if source.is_signed:
        notes.append("its content signature (C2PA) no longer holds")
    return data, notes


def sidecar_for_copy(source: Source, packet: bytes, wanted: Encoding | None) -> bytes:
    encoding = encoding_for(source, wanted)
    if isinstance(source, VipsSource) and encoding.format == source.format:
        return source.xmp_for_copy(packet, is_sidecar=True)
    return converted_xmp(source, packet, encoding, is_sidecar=True)


def encoding_for(source: Source, wanted: Encoding | None) -> Encoding:
    return wanted or Encoding(source.new_format or source.format)
