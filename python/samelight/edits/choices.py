"""All that a user has decided about an album."""

from dataclasses import dataclass, field
from numbers import Real

from samelight.edits.edit import Edit
from samelight.errors import SamelightError
from samelight.graph.links import Pair


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Each is from 0 to 1. `Album.solve` explains them."""

    strength: float = 1.0
    reach: float = 0.5
    keep_look: float = 0.0
    keep_range: float = 0.0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not isinstance(value, Real) or not 0 <= float(value) <= 1:
                raise SamelightError(f"{name} must be from 0 to 1, not {value!r}.")


@dataclass
class Choices:
    """Photos are given by their indices."""

    pinned: set[int] = field(default_factory=set)
    edits: dict[int, Edit] = field(default_factory=dict)
    left_out: set[int] = field(default_factory=set)
    cuts: set[Pair] = field(default_factory=set)
    settings: Settings = field(default_factory=Settings)

    def set_edit(self, index: int, edit: Edit) -> None:
        """A zero edit is none: it must not hold back the edits of other photos."""
        self.edits[index] = edit
        if edit == Edit():
            del self.edits[index]
