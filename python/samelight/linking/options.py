"""Which pairs of an album are compared, and how."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from samelight._graphs import Pair
from samelight._types import Floats, Indices
from samelight.errors import SamelightError
from samelight.prediction.matchability import Matchability
from samelight.prediction.strategy import LinkStrategy

# A longer break usually means another place or other light.
PAUSE_MINUTES = 30.0


@dataclass(frozen=True, kw_only=True, eq=False)
class LinkOptions:
    # The classifier that ranks the pairs of an album too large to try them all.
    matchability: Matchability = field(default_factory=lambda: Matchability.shipped("default"))
    # How many of those pairs each photo tries.
    strategy: LinkStrategy = field(default_factory=LinkStrategy)
    # Try every pair. Off, since the time grows with the square of the number of photos.
    all_pairs: bool = False
    # The photos are frames in order, so their neighbours are tried and nothing is predicted.
    sequence: bool = False
    # (pairs, 2), lower index first. If the caller knows which to try, there is no search.
    pairs: Indices | None = None
    # (2, points, 2) matching (x, y) for some pairs, lower index first. They too replace the search.
    matches: Mapping[Pair, Floats] | None = None
    # Infer no links from backdrops and palettes.
    only_shared: bool = False
    # After a search, try the photos that it left loose as close-ups of others, and as wide shots.
    closer_look: bool = True
    # Look for plain backdrops. They link photos, unless `only_shared`, and a subject that differs
    # before a backdrop that agrees keeps its colours.
    backdrops: bool = True
    # Keep the differences within an exposure bracket.
    brackets: bool = True
    # "folder" or "time" keeps groups of photos apart. By default only their content does.
    group_by: str | None = None
    # The pause that starts a new group, if they are grouped by time.
    pause_minutes: float = PAUSE_MINUTES

    @property
    def infers_links(self) -> bool:
        """Not between frames, nor where the caller has said which photos belong together."""
        return self._is_album and not self.only_shared

    @property
    def uses_backdrops(self) -> bool:
        return self._is_album and self.backdrops

    @property
    def keeps_brackets(self) -> bool:
        """A timelapse's exposure ramp would pass for a bracket."""
        return self.brackets and not self.sequence

    @property
    def _is_album(self) -> bool:
        return not self.sequence and self.pairs is None and self.matches is None

    @property
    def looks_closer(self) -> bool:
        return self.closer_look and self._is_album

    def __post_init__(self) -> None:
        if self.group_by not in (None, "folder", "time"):
            raise SamelightError(
                f"Photos can be grouped by folder or time, not by {self.group_by!r}."
            )
        if not self.pause_minutes > 0:
            raise SamelightError(f"The pause must be above 0 minutes, not {self.pause_minutes}.")
