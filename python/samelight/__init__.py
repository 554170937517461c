"""Makes the colours of a photo collection consistent."""

from importlib import import_module
from typing import TYPE_CHECKING

from samelight.errors import (
    ChoiceWarning,
    LeftAloneWarning,
    NothingSharedError,
    PhotoError,
    SamelightError,
)

if TYPE_CHECKING:
    from samelight.album import Album
    from samelight.color.correction import Correction
    from samelight.functions import harmonize, transfer
    from samelight.matching import Match, Prepared, match, prepare
    from samelight.output.outcomes import Link, PhotoResult, Reason
    from samelight.output.renditions import apply
    from samelight.output.result import Result

__all__ = [
    "Album",
    "ChoiceWarning",
    "Correction",
    "LeftAloneWarning",
    "Link",
    "Match",
    "NothingSharedError",
    "PhotoError",
    "PhotoResult",
    "Prepared",
    "Reason",
    "Result",
    "SamelightError",
    "apply",
    "harmonize",
    "match",
    "prepare",
    "transfer",
]

# These load when first used, so that a worker that needs only a kernel starts quickly, and
# the command is ready for Ctrl-C before NumPy loads.
_HOMES = {
    "Album": "album",
    "Correction": "color.correction",
    "Match": "matching",
    "Prepared": "matching",
    "match": "matching",
    "prepare": "matching",
    "harmonize": "functions",
    "transfer": "functions",
    "apply": "output.renditions",
    "Link": "output.outcomes",
    "PhotoResult": "output.outcomes",
    "Reason": "output.outcomes",
    "Result": "output.result",
}


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})


if not TYPE_CHECKING:  # a type checker would otherwise accept any name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'samelight' has no attribute {name!r}")
        return getattr(import_module(f"samelight.{_HOMES[name]}"), name)
