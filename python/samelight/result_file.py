"""`samelight-result.json`, as docs/result-file.md describes it."""

import json
from collections.abc import Sequence
from typing import Any

from samelight.result import Link, PhotoResult

RESULT_NAME = "samelight-result.json"
FORMAT_VERSION = 1


def encode_result(photos: Sequence[PhotoResult], links: Sequence[Link], pairs_tried: int) -> bytes:
    document = {
        "format_version": FORMAT_VERSION,
        "pairs_tried": pairs_tried,
        "photos": [_photo_record(photo) for photo in photos],
        "links": [vars(link) for link in links],
    }
    return json.dumps(document, indent=1, allow_nan=False).encode() + b"\n"


def _photo_record(photo: PhotoResult) -> dict[str, Any]:
    record = vars(photo) | {"correction": photo.correction.to_json()}
    return {key: value for key, value in record.items() if value is not None}
