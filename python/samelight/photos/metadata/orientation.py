"""EXIF's eight orientations as matrices from stored to shown places: x right, y down, 0 central."""

import numpy as np

from samelight._types import Indices

MATRICES: dict[int, Indices] = {
    1: np.array([[1, 0], [0, 1]]),
    2: np.array([[-1, 0], [0, 1]]),
    3: np.array([[-1, 0], [0, -1]]),
    4: np.array([[1, 0], [0, -1]]),
    5: np.array([[0, 1], [1, 0]]),
    6: np.array([[0, -1], [1, 0]]),
    7: np.array([[0, -1], [-1, 0]]),
    8: np.array([[0, 1], [-1, 0]]),
}


def then(first: int, second: int) -> int:
    """The orientation that does one, then the other."""
    both = MATRICES[second] @ MATRICES[first]
    return next(code for code, matrix in MATRICES.items() if (matrix == both).all())
