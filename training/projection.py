"""Reproduces the table that turns the matcher's descriptors into codes.

python -m training.projection && pip install .
"""

from pathlib import Path

import numpy as np
from scipy.linalg import hadamard

from training.matchability import sample_descriptors

TABLE = Path(__file__).resolve().parents[1] / "cpp/samelight/match/features/projection.inc"
CODE_SIZE, KEY_UNIT = 32, 2**14  # as in codes.cpp
WHITENING = 0.5  # full whitening would lift the noise of the last components too far


def main():
    descriptors = sample_descriptors()
    variances, axes = (each[..., ::-1] for each in np.linalg.eigh(np.cov(descriptors.T)))
    components = (axes / variances ** (WHITENING / 2))[:, : CODE_SIZE - 1].T
    # This rotation gives the values of a code one range, and makes them sum to zero.
    rows = hadamard(CODE_SIZE)[:, 1:] @ components
    key = KEY_UNIT * axes[:, 0] / np.sqrt(variances[0])
    table = np.rint([descriptors.mean(axis=0), key, *(127 / abs(rows).max() * rows)]).astype(int)
    lines = (",".join(map(str, row)) + ",\n" for row in table)
    TABLE.write_text("// Written by training/projection.py.\n" + "".join(lines))


if __name__ == "__main__":
    main()
