"""Pictures that commands draw to show their work."""

from collections.abc import Sequence

import numpy as np

from samelight._types import Bytes

_GAP, _BACKGROUND = 8, 38


def sheet(rows: Sequence[Sequence[Bytes]]) -> Bytes:
    """RGB pictures in rows, on dark grey."""
    heights = [max(picture.shape[0] for picture in row) + _GAP for row in rows]
    width = max(sum(picture.shape[1] + _GAP for picture in row) for row in rows)
    page = np.full((sum(heights) + _GAP, width + _GAP, 3), _BACKGROUND, np.uint8)
    for row, top in zip(rows, np.cumsum([_GAP, *heights]), strict=False):
        left = _GAP
        for picture in row:
            page[top : top + picture.shape[0], left : left + picture.shape[1]] = picture[..., :3]
            left += picture.shape[1] + _GAP
    return page
