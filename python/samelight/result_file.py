"""`samelight-result.json`, as docs/result-file.md describes it."""

from collections.abc import Sequence
from typing import Any

from samelight.documents import encode_document
from samelight.result import Link, PhotoResult

RESULT_NAME = "samelight-result.json"
FORMAT_VERSION = 1


def encode_result(photos: Sequence[PhotoResult], links: Sequence[Link], pairs_tried: int) -> bytes:
    content = {
        "pairs_tried": pairs_tried,
        "photos": [_photo_record(photo) for photo in photos],
        "links": [vars(link) for link in links],
    }
    return encode_document(FORMAT_VERSION, content)


def _photo_record(photo: PhotoResult) -> dict[str, Any]:
    record = vars(photo) | {"correction": photo.correction.to_json()}
    return {key: value for key, value in record.items() if value is not None}
