"""`samelight-edits.json`, as docs/files.md describes it."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from msgspec import Struct, structs

from samelight._types import PathLike
from samelight.documents import InvalidDataError, Name, encode_document, reading_document
from samelight.edits.choices import Settings
from samelight.edits.edit import Edit
from samelight.edits.look import Scope
from samelight.photos.identity import Identity

EDITS_NAME = "samelight-edits.json"
FORMAT_VERSION = 2  # the newest that can be read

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


class _PhotoRecord(Struct, forbid_unknown_fields=True):
    name: Name
    content_hash: str | None = None
    fingerprint: str | None = None
    pinned: _Flag = False
    left_out: _Flag = False
    edit: EditRecord = EditRecord()

    def entry(self) -> "Entry":
        photo = Identity(self.name, self.content_hash, self.fingerprint)
        return Entry(photo, bool(self.pinned), bool(self.left_out), self.edit.edit() or Edit())


class _Document(Struct, forbid_unknown_fields=True):
    photos: list[_PhotoRecord]
    cuts: list[tuple[float, float]] = []  # some programs write the position 1 as 1.0
    settings: Settings = Settings()


@dataclass
class Entry:
    """One without a choice says that its photo is not the one of any other entry."""

    photo: Identity
    pinned: bool = False
    left_out: bool = False
    edit: Edit = field(default_factory=Edit)

    @property
    def has_choice(self) -> bool:
        return self.pinned or self.left_out or bool(self.edit)


@dataclass
class StoredEdits:
    entries: list[Entry] = field(default_factory=list)
    cuts: list[tuple[int, int]] = field(default_factory=list)  # indices of entries
    settings: Settings = field(default_factory=Settings)

    @classmethod
    def read(cls, path: PathLike) -> "StoredEdits":
        with reading_document(path, "an edits file", FORMAT_VERSION, _Document) as document:
            entries = [record.entry() for record in document.photos]
            if any(end not in range(len(entries)) for cut in document.cuts for end in cut):
                raise InvalidDataError("a cut is not two positions among its photos")
            return cls(entries, [(int(a), int(b)) for a, b in document.cuts], document.settings)

    def encode(self) -> bytes:
        """Entries without a choice are kept only while they can matter."""
        needed = {end for cut in self.cuts for end in cut}
        hashes = {entry.photo.content_hash for entry in self.entries if entry.has_choice}
        any_left_out = any(entry.left_out for entry in self.entries)
        kept = [
            place
            for place, entry in enumerate(self.entries)
            if any_left_out or place in needed or entry.photo.content_hash in hashes
        ]
        records = [_record_of(self.entries[place]) for place in kept]
        cuts = [[kept.index(end) for end in cut] for cut in self.cuts]
        # The lowest version that will do, so that earlier releases can read as much as possible.
        has_scopes = any(entry.edit.scope != Scope.LINKED for entry in self.entries)
        return encode_document(
            2 if has_scopes else 1, {"settings": self.settings, "photos": records, "cuts": cuts}
        )


def _record_of(entry: Entry) -> dict[str, Any]:
    edit = asdict(entry.edit)
    if entry.edit.scope == Scope.LINKED:
        del edit["scope"]  # version 1 does not know the key
    choices = {"pinned": entry.pinned, "left_out": entry.left_out, "edit": edit}
    return asdict(entry.photo) | (choices if entry.has_choice else {})
