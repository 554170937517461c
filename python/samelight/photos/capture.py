"""When, where and how a photo was taken, as far as its EXIF says."""

import math
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from samelight.photos.metadata.tiff_tags import Directory, Tag

_EXPOSURE_TIME, _F_NUMBER, _ISO, _TIME_TAKEN = 33434, 33437, 34855, 36867
_EXPOSURE_BIAS, _FOCAL_LENGTH, _EXPOSURE_MODE = 37380, 37386, 41986
_MANUAL, _AUTO_BRACKET = 1, 2


@dataclass(frozen=True)
class Capture:
    time: float | None = None  # seconds, by the camera's own clock
    camera: str = ""
    shutter: float = 0.0  # seconds
    bias: float = 0.0  # stops of exposure compensation
    exposure: float | None = None  # in stops, from the shutter, the aperture and the ISO
    is_manual: bool = False
    is_bracketed: bool = False
    position: tuple[float, float] | None = None  # latitude and longitude
    iso: float = 0.0
    focal_length: float = 0.0  # millimetres

    @property
    def chosen_exposure(self) -> float | None:
        """None if the camera's meter chose it."""
        return self.exposure if self.is_manual or self.is_bracketed else None


def read_capture(tags: Directory) -> Capture:
    exif = tags.child(Tag.EXIF)

    def finite(tag: int) -> float:
        return value if math.isfinite(value := exif.number(tag)) else 0

    mode, shutter = finite(_EXPOSURE_MODE), finite(_EXPOSURE_TIME)
    exposure = None
    with suppress(ValueError, ArithmeticError):
        exposure = math.log2(shutter * (finite(_ISO) or 100) / (finite(_F_NUMBER) or 1) ** 2)
    return Capture(
        time=_time_of(exif.text(_TIME_TAKEN) or tags.text(Tag.DATE_TIME)),
        camera=f"{tags.text(Tag.MAKE)} {tags.text(Tag.MODEL)}".strip(),
        shutter=shutter,
        bias=finite(_EXPOSURE_BIAS),
        exposure=exposure,
        is_manual=mode == _MANUAL,
        is_bracketed=mode == _AUTO_BRACKET,
        position=_position_of(tags.child(Tag.GPS)),
        iso=finite(_ISO),
        focal_length=finite(_FOCAL_LENGTH),
    )


def _time_of(text: str) -> float | None:
    try:
        return datetime.strptime(text[:19], "%Y:%m:%d %H:%M:%S").replace(tzinfo=UTC).timestamp()
    except ValueError:
        return None


def _position_of(gps: Directory) -> tuple[float, float] | None:
    def degrees(tag: int, negative: str) -> float:
        size = sum(part / 60**place for place, part in enumerate(gps.numbers(tag)[:3]))
        return -size if gps.text(tag - 1) == negative else size

    latitude, longitude = degrees(2, "S"), degrees(4, "W")
    # Cameras without a fix write zeros.
    return (latitude, longitude) if 0 < abs(latitude) + abs(longitude) <= 270 else None
