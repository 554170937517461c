"""Makes the colours of a photo collection consistent."""

from samelight.album import Album
from samelight.correction import Correction
from samelight.errors import LeftAloneWarning, NothingSharedError, PhotoError, SamelightError
from samelight.functions import harmonize, transfer
from samelight.matching import Match, match
from samelight.results.renditions import apply
from samelight.results.result import Link, PhotoResult, Result

__all__ = [
    "Album",
    "Correction",
    "LeftAloneWarning",
    "Link",
    "Match",
    "NothingSharedError",
    "PhotoError",
    "PhotoResult",
    "Result",
    "SamelightError",
    "apply",
    "harmonize",
    "match",
    "transfer",
]
