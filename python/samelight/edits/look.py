"""What any edit comes down to, and which photos it is for."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from samelight._types import Floats
from samelight.color.correction import Correction
from samelight.color.stages import Curves, HueTable, Saturation
from samelight.errors import SamelightError


class Scope(StrEnum):
    """From the narrowest to the widest."""

    PHOTO = "photo"
    LINKED = "linked"
    ALBUM = "album"

    @classmethod
    def checked(cls, value: object) -> "Scope":
        if not isinstance(value, str) or value not in list(cls):
            raise SamelightError(f"scope must be photo, linked or album, not {value!r}.")
        return cls(value)


@dataclass(frozen=True, eq=False, kw_only=True)
class Look:
    """Changes of single hues, then curves, and then a saturation."""

    hues: HueTable | None = None
    curves: Floats  # (3, parameters): splines of `splines.FINE_SEGMENTS`
    saturation: float
    scope: Scope = Scope.LINKED
    is_retouch: bool = False  # then it is all that is done to its own photo

    def correction(self) -> Correction:
        stages = Curves(self.curves), Saturation(np.array(self.saturation))
        return Correction((self.hues, *stages) if self.hues else stages)
