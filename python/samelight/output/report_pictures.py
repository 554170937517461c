"""The report's pictures, each as large as its share of the page's bytes allows."""

import base64
import math
from dataclasses import dataclass

import numpy as np

from samelight.color.correction import Correction
from samelight.output.result_data import ResultData
from samelight.photos.formats.jpeg_encoding import encode_jpeg
from samelight.photos.photo import Preview
from samelight.photos.thumbnail import resize_to_bytes, shape_within

_PAGE_BYTES = 9_600_000  # of JPEG. In base64 and with its text, a page of 500 stays under 15 MB
_LEAST_BYTES = 4_000  # of one picture. Past some 1,200 photos the page grows instead
_FLAGGED_SHARE = 5  # a photo to check gets this many times the bytes of another
_MAX_SIDE = 960  # two fill a full-HD screen
_QUALITY = 75
_BYTES_PER_PIXEL = 0.134  # usual at that quality. A picture that takes more is shrunk again
_MARGIN = 0.95  # on the sides of such a picture, since a smaller one packs worse


@dataclass(frozen=True)
class Pictures:
    """As data addresses. There is no `before` if the photo is unchanged or retouched.

    Of a retouched photo only the copy is shown, since something may have been cropped away.
    """

    before: str | None
    after: str
    shape: tuple[int, ...]


@dataclass(frozen=True)
class PictureSize:
    """What each picture of one photo may take."""

    side: int
    bytes: float

    def pictures(self, preview: Preview, correction: Correction) -> Pictures:
        source = before = preview(self.side)
        while True:
            files = [encode_jpeg(before, _QUALITY)]
            if correction.stages and len(files[0]) <= self.bytes:
                files.append(encode_jpeg(correction.render(before), _QUALITY))
            excess = sum(map(len, files)) / (len(files) * self.bytes)
            if excess <= 1:
                *first, last = map(_address_of, files)
                return Pictures(first[0] if first else None, last, before.shape[:2])
            side = int(max(before.shape[:2]) * _MARGIN / math.sqrt(excess))
            before = resize_to_bytes(source, shape_within(source.shape[:2], side))


def picture_sizes(result: ResultData) -> list[PictureSize]:
    shares = np.array([_FLAGGED_SHARE if each else 1 for each in result.checks])
    counts = [
        0 if photo.outcome == "skipped" else 2 if result.to_render(index)[1].stages else 1
        for index, photo in enumerate(result.photos)
    ]
    allowed = np.maximum(_PAGE_BYTES * shares / max(shares @ counts, 1), _LEAST_BYTES)
    aspects = [max(info.shape) / min(info.shape) for info in result.infos]
    sides = np.sqrt(allowed / _BYTES_PER_PIXEL * aspects).clip(1, _MAX_SIDE).astype(int)
    return list(map(PictureSize, sides.tolist(), allowed.tolist()))


def _address_of(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()
