"""The one format, and its quality, that a whole delivery may be given."""

from dataclasses import dataclass
from numbers import Integral

from samelight.errors import SamelightError

# A new name gets the first. Many programs refuse the rarer suffixes, such as .jfif.
SUFFIXES = {"jpeg": (".jpg", ".jpeg"), "tiff": (".tif", ".tiff"), "png": (".png",)}
_SPELLINGS = {suffix[1:]: format for format, each in SUFFIXES.items() for suffix in each}


@dataclass(frozen=True)
class Encoding:
    format: str  # a key of `SUFFIXES`, or else a source's own format, which has no `suffix` here
    quality: int | None = None  # of a JPEG

    @staticmethod
    def checked(format: str | None, quality: int | None) -> "Encoding | None":
        """From what a user asked for. None if each photo is to keep its own format."""
        name = _SPELLINGS.get(str(format).lower().removeprefix("."))
        if format is not None and name is None:
            raise SamelightError(f"The format must be jpeg, tiff or png, not {format!r}.")
        if quality is None:
            return Encoding(name) if name else None
        if name is None:
            raise SamelightError("A quality is for JPEG. Give the format jpeg with it.")
        if name != "jpeg":
            raise SamelightError(f"A quality is for JPEG. {name.upper()} is written without loss.")
        if isinstance(quality, bool) or not isinstance(quality, Integral) or not 0 < quality <= 100:
            raise SamelightError(
                f"The quality must be a whole number from 1 to 100, not {quality!r}."
            )
        return Encoding(name, int(quality))

    @property
    def suffix(self) -> str:
        return SUFFIXES[self.format][0]

    def suits(self, suffix: str) -> bool:
        return suffix.lower() in SUFFIXES[self.format]
