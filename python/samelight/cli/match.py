"""`samelight match`."""

from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

from samelight import matching
from samelight._types import Bytes
from samelight.cli import options
from samelight.cli.console import print_message
from samelight.cli.pictures import sheet
from samelight.cli.single_output import SingleOutput
from samelight.color.spaces import LUMA
from samelight.errors import PhotoError, SamelightError, needing_photo
from samelight.linking.pair_matcher import TEXTURE_CONFIDENCE
from samelight.photos import vips
from samelight.photos.files import FilePhoto
from samelight.photos.photo import MAX_MEGAPIXELS
from samelight.photos.thumbnail import to_bytes

_LONG_SIDE = 800
_DOT_SPACING, _DOT_RADIUS = 40, 3
_DIMMED = 0.3  # the share of its luma that an unmatched pixel keeps
_SAVERS = {".jpg": "jpegsave", ".jpeg": "jpegsave", ".png": "pngsave"}
# Lets a later run tell its own picture, which it may replace, from anyone else's.
_MARK = b'<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="samelight match"/>'


def match(
    a: Annotated[Path, Argument(readable=False)],
    b: Annotated[Path, Argument(readable=False)],
    output: Annotated[
        Path, Option("--output", "-o", metavar="PICTURE", help="A .jpg or .png file.")
    ],
    max_megapixels: options.MaxMegapixels = MAX_MEGAPIXELS,
    overwrite: options.Overwrite = False,
) -> None:
    """Show what two photos share: the rest is dimmed, and dots of one colour mark one place."""
    file = SingleOutput(output, [a, b], overwrite=overwrite, opens=_open_own_picture)
    if output.suffix.lower() not in _SAVERS:
        raise SamelightError(f"{output}: the picture's name must end in .jpg or .png.")
    first, second = _read(a, max_megapixels), _read(b, max_megapixels)
    forward, backward = matching.match(first, second), matching.match(second, first)
    left, right = _dimmed(first, forward), _dimmed(second, backward)
    _draw_dots(left, right, forward)
    picture = vips.with_blobs(vips.from_array(sheet([[left, right]])), {"xmp-data": _MARK})
    file.write(vips.save(_SAVERS[output.suffix.lower()], picture, Q=90, keep="xmp"))
    shares = f"{forward.coverage:.0%} of {a.name} and {backward.coverage:.0%} of {b.name}"
    print_message(f"They share {shares if forward.linked else 'nothing'}. Wrote {output}.")


def _open_own_picture(path: Path) -> None:
    if _MARK not in FilePhoto(path.name, path).open().xmp:
        raise PhotoError("it is another picture")


def _read(path: Path, max_megapixels: float) -> Bytes:
    with needing_photo(str(path)):
        return to_bytes(FilePhoto(path.name, path, None, max_megapixels).preview(_LONG_SIDE))


def _dimmed(picture: Bytes, found: matching.Match) -> Bytes:
    colors = picture[..., :3]
    unmatched = _DIMMED * (colors @ LUMA)[..., None]
    return np.where(found.confidence[..., None] > 0, colors, unmatched).astype(np.uint8)


def _draw_dots(left: Bytes, right: Bytes, found: matching.Match) -> None:
    height, width = found.confidence.shape
    y, x = np.mgrid[
        _DOT_SPACING // 2 : height : _DOT_SPACING, _DOT_SPACING // 2 : width : _DOT_SPACING
    ]
    sure = found.confidence[y, x] > TEXTURE_CONFIDENCE
    y, x = y[sure], x[sure]
    colors = 255 * np.stack([x / width, y / height, 1 - x / width], axis=1)
    places = np.stack([x, y], axis=1)
    square = (
        np.mgrid[-_DOT_RADIUS : _DOT_RADIUS + 1, -_DOT_RADIUS : _DOT_RADIUS + 1].reshape(2, -1).T
    )
    for picture, centres in (
        (left, places),
        (right, np.rint(places + found.flow[y, x]).astype(int)),
    ):
        pixels = (centres[:, None] + square).clip(0, np.array(picture.shape[1::-1]) - 1)
        picture[pixels[..., 1], pixels[..., 0]] = colors[:, None]
