"""An image's correction as one column of numbers, in the place of OpenCV's gains.

The numbers are the bytes of its stored form, which any type of matrix holds exactly.
"""

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from samelight._types import Floats
from samelight.color.correction import Correction
from samelight.color.stages import StageRecord


def pack_gains(correction: Correction) -> Floats:
    stored = msgspec.json.encode(correction.to_json())
    return np.frombuffer(stored, np.uint8).astype(np.float64)[:, None]


def unpack_gains(column: ArrayLike) -> Correction:
    try:
        stored = bytes(map(int, np.ravel(column)))
        return Correction.from_json(msgspec.json.decode(stored, type=list[StageRecord]))
    except (ValueError, TypeError, OverflowError, msgspec.DecodeError) as error:
        raise ValueError("These gains did not come from samelight's getMatGains.") from error
