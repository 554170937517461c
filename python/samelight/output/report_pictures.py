"""The report's pictures, each as large as its share of the page's bytes allows."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samelight._types import Bytes
from samelight.errors import PhotoError, or_error
from samelight.output.result_data import ResultData
from samelight.photos import vips
from samelight.photos.thumbnail import resize, shape_within, to_bytes

_PAGE_BYTES = 9_600_000  # of JPEG. In base64 and with its text, a page of 500 stays under 15 MB
_LEAST_BYTES = 4_000  # of one picture. Past some 1,200 photos the page grows instead
_FLAGGED_SHARE = 5  # a photo to check gets this many times the bytes of another
_MAX_SIDE = 960  # two fill a full-HD screen
_QUALITY = 75
_BYTES_PER_PIXEL = 0.13  # usual at that quality. A picture that takes more is shrunk again
_MARGIN = 0.95  # on the sides of such a picture, since a smaller one packs worse


@dataclass(frozen=True)
class Pictures:
    """As data addresses. There is no `before` if the photo is unchanged or retouched."""

    before: str | None
    after: str
    shape: tuple[int, ...]


def allowances(result: ResultData, shown: Sequence[int]) -> dict[int, float]:
    """The bytes that each picture of a photo may take."""
    shares = np.array([_FLAGGED_SHARE if result.checks[index] else 1 for index in shown])
    counts = [2 if result.to_render(index)[1].stages else 1 for index in shown]
    each = _PAGE_BYTES * shares / max(shares @ counts, 1)
    return dict(zip(shown, np.maximum(each, _LEAST_BYTES).tolist(), strict=True))


def pictures_of(result: ResultData, index: int, allowance: float) -> Pictures:
    """Of a retouched photo only the copy, since something may have been cropped or painted out."""
    photo, correction = result.to_render(index)
    is_original = photo is result.collection.photos[index]
    source = result.infos[index].thumbnail() if is_original else photo.thumbnail().pixels
    aspect = max(source.shape[:2]) / min(source.shape[:2])
    side = min(_MAX_SIDE, int(math.sqrt(allowance / _BYTES_PER_PIXEL * aspect)))
    if side > max(source.shape[:2]):
        larger = or_error(photo.preview, side)
        source = source if isinstance(larger, PhotoError) else to_bytes(larger)
    while True:
        before = to_bytes(resize(source, shape_within(source.shape[:2], side))[..., :3])
        both = [before, correction.render(before)] if correction.stages else [before]
        files = list(map(_jpeg, both))
        excess = sum(map(len, files)) / (len(files) * allowance)
        if excess <= 1:
            *first, last = map(_address_of, files)
            return Pictures(first[0] if first else None, last, before.shape[:2])
        side = int(max(before.shape[:2]) * _MARGIN / math.sqrt(excess))


def _jpeg(picture: Bytes) -> bytes:
    image = vips.from_array(picture)
    return vips.save("jpegsave", image, Q=_QUALITY, optimize_coding=True, keep="none")


def _address_of(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()
