"""What became of one photo, and of one link."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from samelight.color.correction import Correction
from samelight.edits.look import Scope
from samelight.linking.links import LinkKind

Outcome = Literal["corrected", "reference", "unlinked", "skipped"]


class Reason(StrEnum):
    """Why a readable photo was not corrected. Each is also the words that users and files get."""

    LEFT_OUT = "left out"  # later runs look for these words in a result file
    KEPT = "it is kept as it is"
    NO_CHANGE = "it needs no change"
    NOTHING_SHARED = "it shares nothing with any other photo"
    LINKS_CUT = "its links were cut, or lead only to photos that take no part"
    OTHER_LIGHT = "it is in other light than the photos like it; --same-light overrules that"
    BRACKET = "it is part of an exposure bracket; --no-brackets overrules that"
    # Those of colour constancy.
    NO_REGIONS = "no region of a reference was found in it"
    NO_RELIABLE_HUE = "what it shares with a reference is too dark or clipped"
    BLACK_AND_WHITE = "it is black and white"


@dataclass(frozen=True)
class PhotoResult:
    name: str
    outcome: Outcome
    correction: Correction = field(default_factory=Correction)
    reason: Reason | str | None = None  # plain text is an error's message, for people alone
    group: int | None = None  # an index into `Result.groups`
    output: str | None = None  # once saved: its path in the output folder


@dataclass(frozen=True)
class EditResult:
    """How far an edit carried. Each photo that is not skipped counts once, its own included."""

    name: str  # of the edited photo
    scope: Scope
    reached: int  # the photos that take it in full
    partly_reached: int
    not_reached: int


@dataclass(frozen=True)
class Link:
    a: str
    b: str
    weight: float  # the share of the two photos that was matched
    before: float  # the median CIEDE2000 on what they share
    after: float
    used: bool  # false between photos whose light differs, or that belong to a bracket
    kind: LinkKind
