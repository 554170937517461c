"""What any edit comes down to, and which photos it is for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from samelight._types import Floats
from samelight.color import splines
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
    order: int = 0  # as in `Base`

    def correction(self) -> Correction:
        stages = Curves(self.curves), Saturation(np.array(self.saturation))
        return Correction((self.hues, *stages) if self.hues else stages)


def blend(looks: Sequence[Look], shares: Floats) -> tuple[Floats | None, Floats, Floats]:
    """The hues, if any has them, curves and saturation for each row of `shares`: (any, looks)."""
    hues, curves, saturations = _sums(looks, shares)
    # No slope may be negative, as it can be where shares add up to more than 1.
    least = np.append(-np.inf, np.zeros(curves.shape[-1] - 1))
    np.maximum(curves, least, out=curves)
    return hues, curves, saturations


def summed(looks: Sequence[Look], weights: Sequence[float]) -> Look:
    """The first, with the weighted sum of all their changes. Its curves may turn back."""
    hues, (curves,), (saturation,) = _sums(looks, np.array([weights], np.float64))
    table = None if hues is None else HueTable(hues[0])
    return replace(looks[0], hues=table, curves=curves, saturation=float(saturation))


def _sums(looks: Sequence[Look], shares: Floats) -> tuple[Floats | None, Floats, Floats]:
    unchanged = splines.identity(splines.FINE_SEGMENTS)
    changes = np.reshape([look.curves - unchanged for look in looks], (len(looks), -1))
    curves = shares.dot(changes).reshape(len(shares), 3, -1)
    curves += unchanged
    saturations = (1 + shares @ [look.saturation - 1 for look in looks]).clip(0, None)
    tables = {place: look.hues.values for place, look in enumerate(looks) if look.hues}
    hues = np.tensordot(shares[:, list(tables)], list(tables.values()), 1) if tables else None
    return hues, curves, saturations
