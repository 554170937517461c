"""What a change can be about: a photo, an edit, a link or the album. Each has named values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from msgspec import Struct
from msgspec.structs import asdict

from samelight._graphs import Pair
from samelight.documents import validate
from samelight.edits.base import Base
from samelight.edits.choices import Choices, Settings
from samelight.edits.edit import CHANNELS, SLIDERS, Edit
from samelight.edits.file import EditRecord

Values = Mapping[str, Any]

_STRAIGHT = [[0.0, 0.0], [1.0, 1.0]]


class Subject(Protocol):
    def read(self, choices: Choices) -> Values:
        """As the page shows them."""

    def write(self, choices: Choices, values: Values) -> Choices:
        """Those that are not given stay. Raises `SamelightError` if any is invalid."""

    def state(self, choices: Choices) -> Any:
        """All that is stored of it, which may be more than is shown."""

    def restore(self, choices: Choices, state: Any) -> Choices: ...


class _ShownInFull:
    """A subject whose values are all that is stored of it."""

    def state(self: Subject, choices: Choices) -> Any:
        return self.read(choices)

    def restore(self: Subject, choices: Choices, state: Any) -> Choices:
        return self.write(choices, state)


@dataclass(frozen=True)
class AlbumSubject(_ShownInFull):
    def read(self, choices: Choices) -> Values:
        return asdict(choices.settings)

    def write(self, choices: Choices, values: Values) -> Choices:
        return choices.with_settings(**asdict(validate({**self.read(choices), **values}, Settings)))


class _LinkValues(Struct, forbid_unknown_fields=True):
    cut: bool
    joined: bool


@dataclass(frozen=True)
class LinkSubject:
    pair: Pair  # if they are joined, the first takes the light of the second

    def read(self, choices: Choices) -> Values:
        ways = {self.pair, self.pair[::-1]}
        return {"cut": bool(ways & choices.cuts), "joined": bool(ways & choices.joins)}

    def write(self, choices: Choices, values: Values) -> Choices:
        wanted = validate({**self.read(choices), **values}, _LinkValues)
        if "cut" in values:
            choices = choices.with_cut(*self.pair, wanted.cut)
        return choices.with_join(*self.pair, wanted.joined) if "joined" in values else choices

    def state(self, choices: Choices) -> Any:
        """A join has a direction, and gives an edited photo a new base."""
        joins = choices.joins & {self.pair, self.pair[::-1]}
        return self.read(choices)["cut"], joins, [choices.bases.get(end) for end in self.pair]

    def restore(self, choices: Choices, state: Any) -> Choices:
        is_cut, joins, bases = state
        choices = self.write(choices, {"cut": is_cut, "joined": False})
        for join in joins:
            choices = choices.with_join(*join)
        for end, base in zip(self.pair, bases, strict=True):
            choices = choices.with_base(end, base)
        return choices


class _PhotoValues(Struct, forbid_unknown_fields=True):
    pinned: bool
    kept: bool
    left_out: bool
    strength: float | None  # None is the album's


@dataclass(frozen=True)
class PhotoSubject(_ShownInFull):
    """All of a photo's choices but its edit."""

    index: int

    def read(self, choices: Choices) -> Values:
        return {
            "pinned": self.index in choices.pinned,
            "kept": self.index in choices.kept,
            "left_out": self.index in choices.left_out,
            "strength": choices.strengths.get(self.index),
        }

    def write(self, choices: Choices, values: Values) -> Choices:
        wanted = validate({**self.read(choices), **values}, _PhotoValues)
        own = replace(choices.of(self.index), **asdict(wanted))
        return choices.with_strength(self.index, own.strength).with_photo(self.index, own)


@dataclass(frozen=True)
class _StoredEdit:
    edit: Edit | None
    base: Base | None = field(compare=False)  # a pin or a join may change it under the same edit


@dataclass(frozen=True)
class EditSubject:
    index: int
    inherited: Callable[[Choices], Edit]  # what the photo shows while it has no edit of its own

    def read(self, choices: Choices) -> Values:
        own = choices.edits.get(self.index)
        return edit_values(self.inherited(choices) if own is None else own)

    def write(self, choices: Choices, values: Values) -> Choices:
        """A scope alone begins no edit."""
        edit = _edit_from({**self.read(choices), **values})
        is_edited = self.index in choices.edits or values.keys() - {"scope"}
        return choices.with_edit(self.index, edit) if is_edited else choices

    def state(self, choices: Choices) -> _StoredEdit:
        return _StoredEdit(choices.edits.get(self.index), choices.bases.get(self.index))

    def restore(self, choices: Choices, state: _StoredEdit) -> Choices:
        restored = choices.with_edit(self.index, state.edit)
        was_removed = self.index not in choices.edits
        return restored.with_base(self.index, state.base) if was_removed else restored


def edit_values(edit: Edit) -> Values:
    """Each curve is a value of its own, so that a change of one leaves the others."""
    sliders = {name: getattr(edit, name) for name in (*SLIDERS, "scope")}
    return sliders | {name: edit.curves.get(name, _STRAIGHT) for name in CHANNELS}


def _edit_from(values: Values) -> Edit:
    sliders = {name: values[name] for name in values.keys() - CHANNELS}
    curves = {name: values[name] for name in CHANNELS}
    return validate(sliders | {"curves": curves}, EditRecord).edit()
