"""What each photo would get if nothing had to be protected: agreement, in its group's look."""

from dataclasses import dataclass

import numpy as np

from samelight._types import Floats


@dataclass(frozen=True, eq=False)
class Targets:
    curves: Floats
    saturations: Floats  # after the curves
    leads: Floats  # from 0 to 1: how far the photo sets its group's look

    @classmethod
    def of(cls, curves: Floats) -> "Targets":
        return cls(curves, np.ones(curves.shape[1]), np.zeros(curves.shape[1]))
