"""Which photos deserve a look, and why. Summary, result file, report and editor all ask here."""

from collections.abc import Sequence
from enum import StrEnum
from statistics import fmean

from samelight.linking.links import INFERRED_KINDS, LinkKind
from samelight.output.changes import Change
from samelight.output.outcomes import Link, PhotoResult, Reason


class Check(StrEnum):
    """A reason to look at a photo, gravest first. Each is also the words that users get.

    Attributes
    ----------
    is_harm : bool
        Whether the photo may have changed for the worse. The others are only doubts.

    Examples
    --------
    >>> import samelight as sl
    >>> album = sl.Album([sl.sample_images("china")[1], sl.sample_images("flower")[1]])
    >>> [(str(check), check.is_harm) for check in album.solve().checks[0]]
    [('no match, so its cast stays', False)]
    """

    DARKER_FACES = "faces got darker"
    BURNT_FACES = "faces got too bright"
    WASHED_OUT = "light areas washed out"
    DARKER = "it got darker"
    CAST = "it took on a colour cast"
    DRIFTED = "it now differs more from its matches"
    STILL_APART = "it still differs from its matches"
    MUCH_CHANGED = "it changed a lot"
    NOISE = "shadows were lifted far, so noise may show"
    WEAK_MATCH = "matched on very little"
    COLOURS_ONLY = "matched by its colours only"
    OTHER_LIGHT = "in other light than its matches, so it stays as it was"
    NO_MATCH = "no match, so its cast stays"

    @property
    def is_harm(self) -> bool:
        """Whether the photo may have changed for the worse. The others are only doubts."""
        return self in _HARMS


_HARMS = set(list(Check)[: list(Check).index(Check.STILL_APART)])
_FOR_REASON = {
    Reason.NOTHING_SHARED: Check.NO_MATCH,
    Reason.NO_REGIONS: Check.NO_MATCH,
    Reason.OTHER_LIGHT: Check.OTHER_LIGHT,
}

# The measures of `Change` from which a difference shows without a comparison side by side.
_SUNK, _SUNK_SKIN = 0.25, 0.0006  # the second is the area of one distant face
_BURNT_SKIN, _WASHED_OUT = 0.2, 0.3
_CAST = 0.052
_SHADOW_GAIN = 1.3
# CIEDE2000. A change under the first is too slight to doubt.
_NOTICEABLE, _MUCH = 1.5, 12
_APART, _DRIFT = 8, 1.5  # on what a photo shares with others: in all, and added
_WEAK_OVERLAP = 0.05  # of a photo, over all its links


def checks_of(photo: PhotoResult, change: Change, links: Sequence[Link]) -> tuple[Check, ...]:
    """`links` are all those of the photo."""
    used = [link for link in links if link.used]
    # Only where links have common spots can they say whether the photos agree.
    # A link by hand between photos that share nothing has no weight, and rests on palettes.
    exact = [link for link in used if link.weight and link.kind not in INFERRED_KINDS]
    weights = [link.weight for link in exact]
    before = fmean([link.before for link in exact], weights) if exact else 0
    after = fmean([link.after for link in exact], weights) if exact else 0
    has_changed = change.difference > _NOTICEABLE
    applies = {
        Check.DARKER_FACES: change.sunk_skin > _SUNK_SKIN,
        Check.BURNT_FACES: change.burnt_skin > _BURNT_SKIN,
        Check.WASHED_OUT: change.washed_out > _WASHED_OUT,
        Check.DARKER: change.sunk > _SUNK,
        Check.CAST: change.cast > _CAST,
        Check.DRIFTED: has_changed and after > before + _DRIFT,
        Check.STILL_APART: photo.outcome == "corrected" and _APART < after <= before + _DRIFT,
        Check.MUCH_CHANGED: change.difference > _MUCH,
        Check.NOISE: change.shadow_gain > _SHADOW_GAIN,
    }
    if has_changed and used and photo.outcome == "corrected":
        applies[Check.WEAK_MATCH] = 0 < sum(link.weight for link in used) < _WEAK_OVERLAP
        applies[Check.COLOURS_ONLY] = all(
            link.kind == LinkKind.PALETTE or not link.weight for link in used
        )
    if photo.outcome == "unlinked" and photo.reason in _FOR_REASON:
        applies[_FOR_REASON[Reason(photo.reason)]] = True
    return tuple(check for check in Check if applies.get(check))
