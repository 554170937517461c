"""What an edit was made on top of. It is kept with the edit, so that its photo keeps its look."""

import base64
import json
import zlib
from dataclasses import dataclass
from typing import TypedDict

from samelight._lazy import lazy
from samelight.color import splines
from samelight.color.correction import Correction
from samelight.color.stages import Curves, GainField, HueTable, Saturation, StageRecord
from samelight.documents import InvalidDataError, parse, validate
from samelight.edits.look import Look

_MAX_BYTES = 1 << 18  # unpacked. The finest solved correction has a twentieth of it


class _Content(TypedDict):
    correction: list[StageRecord]
    remainder: list[StageRecord]


@dataclass(frozen=True)
class Base:
    """It stays packed as in the edits file, so that it is the same after a reload, bit for bit."""

    order: int  # edits are spread in the order in which they were first made
    packed: str

    @classmethod
    def of(cls, order: int, correction: Correction, remainder: Look | None = None) -> "Base":
        rest = remainder.correction().to_json() if remainder else []
        text = json.dumps(_Content(correction=correction.to_json(), remainder=rest))
        return cls(order, base64.b64encode(zlib.compress(text.encode())).decode())

    @property
    def correction(self) -> Correction:
        """The photo's automatic correction at that time, at full strength."""
        return self._unpacked[0]

    @property
    def remainder(self) -> Look | None:
        """What it had inherited that its sliders could not show, such as a retouch."""
        return self._unpacked[1]

    def checked(self) -> "Base":
        """Raises `InvalidDataError` now, and not when it is used."""
        _ = self._unpacked
        return self

    @lazy
    def _unpacked(self) -> tuple[Correction, Look | None]:
        try:
            data = zlib.decompressobj().decompress(base64.b64decode(self.packed), _MAX_BYTES)
            content = validate(parse(data), _Content)
            correction = Correction.from_json(content["correction"])
            if not all(
                isinstance(stage, Curves | Saturation | GainField) for stage in correction.stages
            ):
                raise ValueError("no solve gives such a stage")
            return correction, _look_of(Correction.from_json(content["remainder"]))
        except (ValueError, zlib.error) as error:
            raise InvalidDataError(
                "the base of an edit is not as it was written; remove it to keep the edit"
            ) from error


def _look_of(correction: Correction) -> Look | None:
    match correction.stages:
        case ():
            return None
        case (*rest, Curves(values=curves), Saturation(values=saturation)):
            hues = next((each for each in rest if isinstance(each, HueTable)), None)
            if curves.shape[1] == len(splines.CONTROL_POINTS):
                return Look(hues=hues, curves=curves, saturation=float(saturation))
    raise ValueError("it is no look")
