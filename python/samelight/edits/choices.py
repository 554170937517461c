"""All that a user has decided about an album, and the rules by which one decision meets another."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import asdict

from samelight._graphs import Pair
from samelight.edits.edit import Edit
from samelight.edits.look import Look, Scope
from samelight.errors import SamelightError
from samelight.photos.photo import Photo

Item = TypeVar("Item")


def checked_setting(name: str, value: float) -> float:
    if not isinstance(value, Real) or not 0 <= value <= 1:
        raise SamelightError(f"{name} must be from 0 to 1, not {value!r}.")
    return value


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Each is from 0 to 1. `Album.solve` explains them."""

    strength: float = 1.0
    reach: float = 0.5
    keep_look: float = 0.0
    keep_range: float = 0.0

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            checked_setting(name, value)


@dataclass(frozen=True, eq=False)
class Retouch:
    """An edit that was made in another program."""

    copy: Photo  # it is delivered in the photo's place
    look: Look
    notes: tuple[str, ...] = ()  # on what the other photos cannot follow


@dataclass(frozen=True, kw_only=True)
class Choices:
    """Photos are given by their indices. No decision undoes one of another kind."""

    pinned: frozenset[int] = frozenset()
    edits: Mapping[int, Edit] = field(default_factory=dict)
    retouches: Mapping[int, Retouch] = field(default_factory=dict)
    left_out: frozenset[int] = frozenset()
    in_doubt: frozenset[int] = frozenset()  # left out since they may be a photo that was
    left_out_by_files: frozenset[int] = frozenset()  # those that only edits files leave out
    cuts: frozenset[Pair] = frozenset()
    settings: Settings = field(default_factory=Settings)
    notes: tuple[str, ...] = ()  # on stored choices that had no effect, or are in doubt

    def with_pin(self, photo: int, is_pinned: bool = True) -> "Choices":
        return replace(self, pinned=_toggled(self.pinned, photo, is_pinned))

    def with_edit(self, photo: int, edit: Edit) -> "Choices":
        """A zero edit is none: it must not hold back the edits of other photos."""
        edits = _without(self.edits, photo) | ({photo: edit} if edit else {})
        return replace(self, edits=edits, retouches=_without(self.retouches, photo))

    def with_references(self, photos: Set[int], names: Sequence[str]) -> "Choices":
        """Pins that a command asks for. It must not deliver or follow what the editor left out."""
        for photo in self.left_out_by_files & {*photos, *self.retouches}:
            raise SamelightError(
                f"{names[photo]} is left out, so it cannot be the reference."
                " Put it back in the editor, or use --no-edits."
            )
        return replace(self, pinned=self.pinned.union(photos))

    def with_retouch(
        self, photo: int, retouch: Retouch, copies: Set[int] = frozenset()
    ) -> "Choices":
        """`copies` are where the retouched file is itself among the photos, and so is left out."""
        choices = self.with_edit(photo, Edit())
        for copy in copies - {photo}:
            choices = choices.with_left_out(copy)
        return replace(choices, retouches={**self.retouches, photo: retouch})

    def with_left_out(self, photo: int, is_left_out: bool = True) -> "Choices":
        return replace(
            self,
            left_out=_toggled(self.left_out, photo, is_left_out),
            in_doubt=self.in_doubt - {photo},
            left_out_by_files=self.left_out_by_files - {photo},
        )

    def with_cut(self, a: int, b: int, is_cut: bool = True) -> "Choices":
        return replace(self, cuts=_toggled(self.cuts, (min(a, b), max(a, b)), is_cut))

    def with_settings(self, **settings: float) -> "Choices":
        return replace(self, settings=Settings(**asdict(self.settings) | settings))

    def without(self, photo: int) -> "Choices":
        return self.with_pin(photo, False).with_edit(photo, Edit()).with_left_out(photo, False)

    def with_stored(self, stored: "Choices", names: Sequence[str]) -> "Choices":
        """Those of edits files replace all but the retouches, and what was left out by hand."""
        choices = stored
        for photo in self.left_out - self.left_out_by_files:
            choices = choices.with_left_out(photo)
        for photo, retouch in self.retouches.items():
            choices = choices.with_retouch(photo, retouch)
        displaced = (names[photo] for photo in self.retouches if photo in stored.edits)
        notes = (f"The edit of {name} gives way to its retouched copy." for name in displaced)
        return replace(choices, notes=(*stored.notes, *notes))

    def check_references(self, errors: Mapping[int, str], names: Sequence[str]) -> None:
        """Raises if a photo that others should follow could not be read."""
        for photo in (self.pinned.union(self.edits) - self.left_out).intersection(errors):
            raise SamelightError(f"{names[photo]} cannot be the reference: {errors[photo]}.")

    @property
    def references(self) -> frozenset[int]:
        """The photos that others meet as they are. A retouch was made from the original."""
        return self.pinned.union(
            photo for photo, each in self.retouches.items() if each.look.scope != Scope.PHOTO
        )

    def looks(self) -> dict[int, Look]:
        edited = {photo: edit.look() for photo, edit in self.edits.items()}
        return edited | {photo: retouch.look for photo, retouch in self.retouches.items()}


def _toggled(members: frozenset[Item], member: Item, is_in: bool) -> frozenset[Item]:
    return members | {member} if is_in else members - {member}


def _without(mapping: Mapping[int, Item], photo: int) -> dict[int, Item]:
    return {key: value for key, value in mapping.items() if key != photo}
