"""Short names for the types that recur."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
Bytes = NDArray[np.uint8]
Indices = NDArray[np.int64]
Signatures = NDArray[np.uint64]
Flags = NDArray[np.bool_]
Image = NDArray[Any]
PathLike = str | os.PathLike[str]
