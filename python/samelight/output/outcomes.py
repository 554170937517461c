"""What became of one photo, and of one link."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from samelight.color.correction import Correction
from samelight.edits.look import Scope
from samelight.linking.links import LinkKind

Outcome = Literal["corrected", "reference", "unlinked", "skipped"]


class Reason(StrEnum):
    """Why a readable photo was not corrected. Each is also the words that users and files get.

    Examples
    --------
    >>> import samelight as sl
    >>> album = sl.Album([sl.sample_images("china")[1], sl.sample_images("flower")[1]])
    >>> album.solve()[0].reason is sl.Reason.NOTHING_SHARED
    True
    """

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
    """What became of one photo.

    Attributes
    ----------
    name : str
    outcome : {"corrected", "reference", "unlinked", "skipped"}
    correction : Correction
    reason : Reason, str or None
        Why it was not corrected. Plain text is an error's message, for people alone.
    group : int or None
        An index into `Result.groups`.
    output : str or None
        Once saved: its path in the output folder.

    Examples
    --------
    >>> import samelight as sl
    >>> photo = sl.Album(sl.sample_images("flower")).solve()[0]
    >>> photo.name, photo.outcome, photo.group
    ('0', 'corrected', 0)
    """

    name: str
    outcome: Outcome
    correction: Correction = field(default_factory=Correction)
    reason: Reason | str | None = None
    group: int | None = None
    output: str | None = None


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
    """Two photos whose colours can be compared.

    Attributes
    ----------
    a, b : str
        Their names.
    weight : float
        The share of the two that was matched.
    before, after : float
        The median CIEDE2000 on what they share.
    used : bool
        False between photos whose light differs, or that belong to a bracket.
    kind : {"texture", "backdrop", "palette", "given"}
        What the link rests on.

    Examples
    --------
    >>> import samelight as sl
    >>> link = sl.Album(sl.sample_images()[:2]).solve().links[0]
    >>> print(link.a, link.b, link.kind, link.after < link.before)
    0 1 texture True
    """

    a: str
    b: str
    weight: float
    before: float
    after: float
    used: bool
    kind: LinkKind
