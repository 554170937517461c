"""All that a user has decided about an album, and the rules by which one decision meets another."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import asdict

from samelight._graphs import Pair
from samelight.edits.edit import Edit, Look
from samelight.errors import SamelightError
from samelight.photos.photo import Photo

Item = TypeVar("Item")


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Each is from 0 to 1. `Album.solve` explains them."""

    strength: float = 1.0
    reach: float = 0.5
    keep_look: float = 0.0
    keep_range: float = 0.0

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if not isinstance(value, Real) or not 0 <= float(value) <= 1:
                raise SamelightError(f"{name} must be from 0 to 1, not {value!r}.")


@dataclass(frozen=True, eq=False)
class Retouch:
    """An edit that was made in another program."""

    copy: Photo  # it is delivered in the photo's place
    look: Look


@dataclass(frozen=True, kw_only=True)
class Choices:
    """Photos are given by their indices. No decision undoes one of another kind."""

    pinned: frozenset[int] = frozenset()
    edits: Mapping[int, Edit] = field(default_factory=dict)
    retouches: Mapping[int, Retouch] = field(default_factory=dict)
    left_out: frozenset[int] = frozenset()
    in_doubt: frozenset[int] = frozenset()  # left out since they may be a photo that was
    cuts: frozenset[Pair] = frozenset()
    settings: Settings = field(default_factory=Settings)

    def with_pin(self, photo: int, is_pinned: bool = True) -> "Choices":
        return replace(self, pinned=_toggled(self.pinned, photo, is_pinned))

    def with_edit(self, photo: int, edit: Edit) -> "Choices":
        """A zero edit is none: it must not hold back the edits of other photos."""
        edits = _without(self.edits, photo) | ({} if edit == Edit() else {photo: edit})
        return replace(self, edits=edits, retouches=_without(self.retouches, photo))

    def with_retouch(self, photo: int, retouch: Retouch) -> "Choices":
        """It was made from the original, so that is what it sits on."""
        unedited = self.with_edit(photo, Edit()).with_pin(photo)
        return replace(unedited, retouches={**self.retouches, photo: retouch})

    def with_left_out(self, photo: int, is_left_out: bool = True) -> "Choices":
        left_out = _toggled(self.left_out, photo, is_left_out)
        return replace(self, left_out=left_out, in_doubt=self.in_doubt - {photo})

    def with_cut(self, a: int, b: int, is_cut: bool = True) -> "Choices":
        return replace(self, cuts=_toggled(self.cuts, (min(a, b), max(a, b)), is_cut))

    def with_settings(self, **settings: float) -> "Choices":
        return replace(self, settings=Settings(**asdict(self.settings) | settings))

    def without(self, photo: int) -> "Choices":
        return self.with_pin(photo, False).with_edit(photo, Edit()).with_left_out(photo, False)

    def looks(self) -> dict[int, Look]:
        edited = {photo: edit.look() for photo, edit in self.edits.items()}
        return edited | {photo: retouch.look for photo, retouch in self.retouches.items()}


def _toggled(members: frozenset[Item], member: Item, is_in: bool) -> frozenset[Item]:
    return members | {member} if is_in else members - {member}


def _without(mapping: Mapping[int, Item], photo: int) -> dict[int, Item]:
    return {key: value for key, value in mapping.items() if key != photo}
