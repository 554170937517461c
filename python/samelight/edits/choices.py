"""All that a user has decided about an album, and the rules by which one decision meets another."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import asdict

from samelight._graphs import Pair
from samelight.edits.base import Base
from samelight.edits.edit import Edit
from samelight.edits.look import Look, Scope, summed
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
class PhotoChoices:
    """All that was decided about one photo. To put it back undoes exactly what was done since."""

    pinned: bool = False
    kept: bool = False
    left_out: bool = False
    edit: Edit | None = None
    base: Base | None = None
    retouch: Retouch | None = None
    strength: float | None = None
    joins: frozenset[int] = frozenset()  # the photos whose light it was said to be in


@dataclass(frozen=True, kw_only=True)
class Choices:
    """Photos are given by their indices. No decision undoes one of another kind."""

    pinned: frozenset[int] = frozenset()
    kept: frozenset[int] = frozenset()  # delivered untouched, whatever else was chosen for them
    edits: Mapping[int, Edit] = field(default_factory=dict)
    bases: Mapping[int, Base] = field(default_factory=dict)  # `Album.decide` gives edits theirs
    strengths: Mapping[int, float] = field(default_factory=dict)
    retouches: Mapping[int, Retouch] = field(default_factory=dict)
    left_out: frozenset[int] = frozenset()
    in_doubt: frozenset[int] = frozenset()  # left out since they may be a photo that was
    left_out_by_files: frozenset[int] = frozenset()  # those that only edits files leave out
    cuts: frozenset[Pair] = frozenset()
    joins: frozenset[Pair] = frozenset()  # (photo, other). A join overrules a cut
    settings: Settings = field(default_factory=Settings)
    notes: tuple[str, ...] = ()  # on stored choices that had no effect, or are in doubt

    def with_pin(self, photo: int, is_pinned: bool = True) -> "Choices":
        return replace(self, pinned=_toggled(self.pinned, photo, is_pinned))

    def with_kept(self, photo: int, is_kept: bool = True) -> "Choices":
        """A retouched copy would be delivered in its place, so that goes."""
        retouches = _with(self.retouches, photo, None) if is_kept else self.retouches
        return replace(self, kept=_toggled(self.kept, photo, is_kept), retouches=retouches)

    def with_edit(self, photo: int, edit: Edit | None) -> "Choices":
        """With None the photo follows others again. An edit of zero stops it from following."""
        return replace(
            self,
            edits=_with(self.edits, photo, edit),
            bases=_with(self.bases, photo, None) if edit is None else self.bases,
            retouches=_with(self.retouches, photo, None),
        )

    def with_base(self, photo: int, base: Base | None) -> "Choices":
        return replace(self, bases=_with(self.bases, photo, base))

    def with_strength(self, photo: int, value: float | None) -> "Choices":
        """With None it has the album's."""
        checked = None if value is None else float(checked_setting("strength", value))
        return replace(self, strengths=_with(self.strengths, photo, checked))

    def with_commanded(
        self, references: Set[int], kept: Set[int], names: Sequence[str]
    ) -> "Choices":
        """What a command asks for. It must not quietly overrule the editor, or itself."""
        leading = {*references, *self.retouches}
        for photo in self.left_out_by_files & (leading | kept):
            raise SamelightError(
                f"{names[photo]} is left out, so it cannot be"
                f" {'the reference' if photo in leading else 'kept'}."
                " Put it back in the editor, or use --no-edits."
            )
        for photo in leading & (self.kept | kept):
            way_out = "" if photo in kept else " Change that in the editor, or use --no-edits."
            raise SamelightError(
                f"{names[photo]} is kept, and so cannot be the reference.{way_out}"
            )
        return replace(self, pinned=self.pinned.union(references), kept=self.kept.union(kept))

    def with_retouch(
        self, photo: int, retouch: Retouch, copies: Set[int] = frozenset()
    ) -> "Choices":
        """`copies` are where the retouched file is itself among the photos, and so is left out."""
        choices = self.with_edit(photo, None).with_kept(photo, False)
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
        choices = self.with_join(a, b, False) if is_cut else self
        return replace(choices, cuts=_toggled(self.cuts, (min(a, b), max(a, b)), is_cut))

    def with_join(self, photo: int, other: int, is_joined: bool = True) -> "Choices":
        """Two photos that are joined to each other meet halfway. To part them undoes both."""
        if is_joined and photo == other:
            raise SamelightError("A photo is in its own light already. Name another.")
        joins = self.joins if is_joined else self.joins - {(other, photo)}
        return replace(self, joins=_toggled(joins, (photo, other), is_joined))

    def with_settings(self, **settings: float) -> "Choices":
        return replace(self, settings=Settings(**asdict(self.settings) | settings))

    def of(self, photo: int) -> PhotoChoices:
        return PhotoChoices(
            pinned=photo in self.pinned,
            kept=photo in self.kept,
            left_out=photo in self.left_out,
            edit=self.edits.get(photo),
            base=self.bases.get(photo),
            retouch=self.retouches.get(photo),
            strength=self.strengths.get(photo),
            joins=frozenset(other for own, other in self.joins if own == photo),
        )

    def with_photo(self, photo: int, own: PhotoChoices) -> "Choices":
        """Puts back what `of` gave."""
        choices = self
        if own.left_out != (photo in self.left_out):
            choices = self.with_left_out(photo, own.left_out)
        joins = frozenset(join for join in self.joins if join[0] != photo)
        return replace(
            choices,
            pinned=_toggled(self.pinned, photo, own.pinned),
            kept=_toggled(self.kept, photo, own.kept),
            edits=_with(self.edits, photo, own.edit),
            bases=_with(self.bases, photo, own.base),
            retouches=_with(self.retouches, photo, own.retouch),
            strengths=_with(self.strengths, photo, own.strength),
            joins=joins.union((photo, other) for other in own.joins),
        )

    def without(self, photo: int) -> "Choices":
        return self.with_photo(photo, PhotoChoices())

    def with_stored(self, stored: "Choices", names: Sequence[str]) -> "Choices":
        """Those of edits files replace all but the retouches, and what was left out by hand."""
        choices = stored
        for photo in self.left_out - self.left_out_by_files:
            choices = choices.with_left_out(photo)
        for photo, retouch in self.retouches.items():
            choices = choices.with_retouch(photo, retouch)
        displaced = (
            names[photo] for photo in self.retouches if photo in {*stored.edits, *stored.kept}
        )
        notes = (f"The edit of {name} gives way to its retouched copy." for name in displaced)
        return replace(choices, notes=(*stored.notes, *notes))

    def check_references(self, errors: Mapping[int, str], names: Sequence[str]) -> None:
        """Raises if a photo that others should follow could not be read."""
        for photo in (self.pinned.union(self.edits) - self.apart).intersection(errors):
            raise SamelightError(f"{names[photo]} cannot be the reference: {errors[photo]}.")

    @property
    def photos(self) -> frozenset[int]:
        """Those about which anything but a link was decided."""
        return self.apart.union(self.pinned, self.edits, self.retouches, self.strengths)

    @property
    def apart(self) -> frozenset[int]:
        """The photos that neither follow nor lead."""
        return self.left_out | self.kept

    @property
    def references(self) -> frozenset[int]:
        """The photos that others meet as they are. A retouch was made from the original."""
        led = (photo for photo, each in self.retouches.items() if each.look.scope != Scope.PHOTO)
        return self.pinned.union(led) - self.apart

    @property
    def needing_bases(self) -> frozenset[int]:
        """The photos whose edit sits on an automatic correction, and not on the original."""
        return frozenset(self.edits) - self.pinned - self.apart

    def bases_in_effect(self) -> dict[int, Base]:
        return {photo: self.bases[photo] for photo in sorted(self.needing_bases & {*self.bases})}

    def looks(self) -> dict[int, Look]:
        looks = {photo: edit.look() for photo, edit in self.edits.items()}
        for photo, base in self.bases_in_effect().items():
            own = replace(looks[photo], order=base.order)
            looks[photo] = summed([own, base.remainder], [1, 1]) if base.remainder else own
        looks |= {photo: retouch.look for photo, retouch in self.retouches.items()}
        return {photo: looks[photo] for photo in sorted(looks.keys() - self.apart)}


def _toggled(members: frozenset[Item], member: Item, is_in: bool) -> frozenset[Item]:
    return members | {member} if is_in else members - {member}


def _with(mapping: Mapping[int, Item], photo: int, value: Item | None) -> dict[int, Item]:
    others = {key: each for key, each in mapping.items() if key != photo}
    return others if value is None else others | {photo: value}
