"""`samelight-edits.json`, as docs/files.md describes it."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from difflib import get_close_matches
from typing import Any

from samelight._types import PathLike
from samelight.documents import encode_document, reading_document
from samelight.edits.choices import Settings
from samelight.edits.edit import SLIDERS, Edit
from samelight.photos.identity import Identity

EDITS_NAME = "samelight-edits.json"
FORMAT_VERSION = 1


@dataclass
class Entry:
    """One without a choice says that its photo is not the one of any other entry."""

    photo: Identity
    pinned: bool = False
    left_out: bool = False
    edit: Edit = field(default_factory=Edit)

    @property
    def has_choice(self) -> bool:
        return self.pinned or self.left_out or self.edit != Edit()


@dataclass
class StoredEdits:
    entries: list[Entry] = field(default_factory=list)
    cuts: list[tuple[int, int]] = field(default_factory=list)  # indices of entries
    settings: Settings = field(default_factory=Settings)

    @classmethod
    def read(cls, path: PathLike) -> "StoredEdits":
        with reading_document(path, "an edits file", FORMAT_VERSION) as document:
            _refuse_unknown(document, ["format_version", "settings", "photos", "cuts"])
            entries = list(map(_entry_of, document["photos"]))
            places = range(len(entries))
            if any(end not in places for cut in document.get("cuts", []) for end in cut):
                raise ValueError("a cut is not two positions among its photos")
            cuts = [(int(a), int(b)) for a, b in document.get("cuts", [])]
            settings = document.get("settings", {})
            _refuse_unknown(settings, vars(Settings()))
            return cls(entries, cuts, Settings(**settings))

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
        return encode_document(
            FORMAT_VERSION, {"settings": asdict(self.settings), "photos": records, "cuts": cuts}
        )


def _entry_of(record: dict[str, Any]) -> Entry:
    _refuse_unknown(record, ["name", "content_hash", "fingerprint", "pinned", "left_out", "edit"])
    _refuse_unknown(record.get("edit", {}), [*SLIDERS, "curves"])
    return Entry(
        Identity.from_json(record),
        _flag(record, "pinned"),
        _flag(record, "left_out"),
        Edit.checked(**record.get("edit", {})),
    )


def _record_of(entry: Entry) -> dict[str, Any]:
    choices = {"pinned": entry.pinned, "left_out": entry.left_out, "edit": asdict(entry.edit)}
    return asdict(entry.photo) | (choices if entry.has_choice else {})


def _refuse_unknown(record: object, known: Iterable[str]) -> None:
    """A mistyped key may be the one that keeps a photo from a client."""
    if not isinstance(record, dict):
        raise TypeError(f"{json.dumps(record)[:40]} stands where keys in braces belong")
    for key in sorted(record.keys() - known):
        similar = get_close_matches(key.lower(), list(known), n=1)
        raise ValueError(f"the key {key!r} is unknown" + "".join(f" ({s!r}?)" for s in similar))


def _flag(record: dict[str, object], name: str) -> bool:
    if (value := record.get(name, False)) not in (True, False):
        raise ValueError(f"{name} must be true or false, not {value!r}")
    return bool(value)
