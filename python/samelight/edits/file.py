"""`samelight-edits.json`, as docs/files.md describes it."""

from dataclasses import asdict, dataclass, field
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

from samelight._types import PathLike
from samelight.documents import InvalidDataError, Name, encode_document, reading_document
from samelight.edits.base import Base
from samelight.edits.choices import PhotoChoices, Settings, checked_setting
from samelight.edits.edit import Edit
from samelight.edits.look import Scope
from samelight.photos.identity import Identity

EDITS_NAME = "samelight-edits.json"
FORMAT_VERSION = 2  # the newest that can be read
_NEW_KEYS = {"scope", "kept", "strength", "base"}  # of a photo or its edit, in version 2

_Flag = bool | Literal[0, 1]
_Points = list[tuple[float, float]]


# The schema. Unknown keys are refused: a mistyped one may be what keeps a photo from a client.
class EditRecord(Struct, frozen=True, forbid_unknown_fields=True):
    exposure: float = 0.0
    temperature: float = 0.0
    tint: float = 0.0
    contrast: float = 0.0
    saturation: float = 0.0
    curves: dict[str, _Points] | _Points | None = None
    scope: str = Scope.LINKED

    def edit(self) -> Edit:
        """Raises `SamelightError` if a value is out of range."""
        return Edit.checked(**structs.asdict(self))


class _BaseRecord(Struct, forbid_unknown_fields=True):
    order: Annotated[float, Meta(ge=0, lt=1 << 31)]
    packed: str


class _PhotoRecord(Struct, forbid_unknown_fields=True):
    name: Name
    content_hash: str | None = None
    fingerprint: str | None = None
    pinned: _Flag = False
    left_out: _Flag = False
    kept: _Flag = False
    strength: float | None = None
    edit: EditRecord = EditRecord()
    base: _BaseRecord | None = None

    def entry(self) -> "Entry":
        edit, base = self.edit.edit(), self.base
        own = PhotoChoices(
            pinned=bool(self.pinned),
            kept=bool(self.kept),
            left_out=bool(self.left_out),
            edit=edit if edit or base else None,  # version 1 writes zeros for no edit
            base=Base(int(base.order), base.packed).checked() if base else None,
            strength=self.strength and checked_setting("strength", self.strength),
        )
        return Entry(Identity(self.name, self.content_hash, self.fingerprint), own)


class _Document(Struct, forbid_unknown_fields=True):
    photos: list[_PhotoRecord]
    cuts: list[tuple[float, float]] = []  # some programs write the position 1 as 1.0
    joins: list[tuple[float, float]] = []
    settings: Settings = Settings()


@dataclass
class Entry:
    """One without a choice says that its photo is not the one of any other entry."""

    photo: Identity
    choices: PhotoChoices = field(default_factory=PhotoChoices)  # with no retouch and no joins

    @property
    def has_choice(self) -> bool:
        return self.choices != PhotoChoices()


@dataclass
class StoredEdits:
    entries: list[Entry] = field(default_factory=list)
    cuts: list[tuple[int, int]] = field(default_factory=list)  # indices of entries
    joins: list[tuple[int, int]] = field(default_factory=list)
    settings: Settings = field(default_factory=Settings)

    @classmethod
    def read(cls, path: PathLike) -> "StoredEdits":
        with reading_document(path, "an edits file", FORMAT_VERSION, _Document) as document:
            entries = [record.entry() for record in document.photos]
            cuts = _checked_pairs("cut", document.cuts, len(entries))
            joins = _checked_pairs("join", document.joins, len(entries))
            return cls(entries, cuts, joins, document.settings)

    @property
    def in_pairs(self) -> set[int]:
        return {end for pair in (*self.cuts, *self.joins) for end in pair}

    def encode(self) -> bytes:
        """Entries without a choice are kept only while they can matter."""
        needed = self.in_pairs
        hashes = {entry.photo.content_hash for entry in self.entries if entry.has_choice}
        any_left_out = any(entry.choices.left_out for entry in self.entries)
        kept = [
            place
            for place, entry in enumerate(self.entries)
            if any_left_out or place in needed or entry.photo.content_hash in hashes
        ]
        records = [_record_of(self.entries[place]) for place in kept]
        content = {"settings": self.settings, "photos": records, "cuts": _among(kept, self.cuts)}
        content |= {"joins": _among(kept, self.joins)} if self.joins else {}
        # The lowest version that will do, so that earlier releases can read as much as possible.
        is_new = self.joins or any({*each, *each.get("edit", ())} & _NEW_KEYS for each in records)
        return encode_document(2 if is_new else 1, content)


def _checked_pairs(kind: str, pairs: _Points, count: int) -> list[tuple[int, int]]:
    if any(end not in range(count) for pair in pairs for end in pair):
        raise InvalidDataError(f"a {kind} is not two positions among its photos")
    return [(int(a), int(b)) for a, b in pairs]


def _among(kept: list[int], pairs: list[tuple[int, int]]) -> list[list[int]]:
    return [[kept.index(end) for end in pair] for pair in pairs]


def _record_of(entry: Entry) -> dict[str, Any]:
    record, own = asdict(entry.photo), entry.choices
    if not entry.has_choice:
        return record
    edit = asdict(Edit() if own.edit is None else own.edit)
    if edit["scope"] == Scope.LINKED:
        del edit["scope"]
    newer = {
        "kept": own.kept or None,
        "strength": own.strength,
        "base": own.base and asdict(own.base),
    }
    record |= {"pinned": own.pinned, "left_out": own.left_out, "edit": edit}
    return record | {key: value for key, value in newer.items() if value is not None}
