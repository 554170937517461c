"""`samelight-edits.json`, as docs/files.md describes it.

Photos are recognised by content first and by name second. Entries for photos that are not there
now are kept as they are.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from samelight._types import PathLike
from samelight.documents import encode_document, reading_document
from samelight.edits.choices import Choices, Settings
from samelight.edits.edit import Edit
from samelight.errors import SamelightError
from samelight.photos.identity import Identity, recognise
from samelight.photos.output import write_atomically

EDITS_NAME = "samelight-edits.json"
FORMAT_VERSION = 1


def default_edits_path(inputs: Sequence[PathLike]) -> Path:
    """In the folder that was given, or in the first of several."""
    first = Path(inputs[0])
    return (first if first.is_dir() else first.parent) / EDITS_NAME


@dataclass
class _Entry:
    photo: Identity
    pinned: bool = False
    left_out: bool = False
    edit: Edit = field(default_factory=Edit)


@dataclass
class StoredEdits:
    entries: list[_Entry] = field(default_factory=list)
    cuts: list[tuple[int, int]] = field(default_factory=list)  # indices of entries
    settings: Settings = field(default_factory=Settings)

    @classmethod
    def read(cls, path: PathLike) -> "StoredEdits":
        with reading_document(path, "an edits file", FORMAT_VERSION) as document:
            entries = [
                _Entry(
                    Identity.from_json(record),
                    _flag(record, "pinned"),
                    _flag(record, "left_out"),
                    Edit.checked(**record.get("edit", {})),
                )
                for record in document["photos"]
            ]
            places = range(len(entries))
            if any(end not in places for cut in document.get("cuts", []) for end in cut):
                raise ValueError("a cut is not two positions among its photos")
            cuts = [(int(a), int(b)) for a, b in document.get("cuts", [])]
            return cls(entries, cuts, Settings(**document.get("settings", {})))

    def choices_for(self, photos: Sequence[Identity]) -> Choices:
        found = recognise([entry.photo for entry in self.entries], photos)
        entries = {index: self.entries[place] for place, index in found.items()}
        return Choices(
            {index for index, entry in entries.items() if entry.pinned},
            {index: entry.edit for index, entry in entries.items() if entry.edit != Edit()},
            {index for index, entry in entries.items() if entry.left_out},
            {
                (min(ends), max(ends))
                for a, b in self.cuts
                if {a, b} <= found.keys()
                for ends in [(found[a], found[b])]
            },
            self.settings,
        )

    def encode_with(self, choices: Choices, photos: Sequence[Identity]) -> bytes:
        """The file with `choices` for the photos that are there, and all else as it was."""
        found = recognise([entry.photo for entry in self.entries], photos)

        # Those that are absent are numbered after the album's own.
        def number(place: int) -> int:
            return found.get(place, len(photos) + place)

        entries = {
            number(place): entry for place, entry in enumerate(self.entries) if place not in found
        }
        cuts = choices.cuts | {
            (number(a), number(b)) for a, b in self.cuts if not {a, b} <= found.keys()
        }
        mentioned = {
            *choices.pinned,
            *choices.edits,
            *choices.left_out,
            *(end for cut in cuts for end in cut),
        }
        for index in mentioned - entries.keys():
            edit = choices.edits.get(index, Edit())
            entries[index] = _Entry(
                photos[index], index in choices.pinned, index in choices.left_out, edit
            )
        order = sorted(entries)
        records = [
            asdict(entry.photo)
            | {"pinned": entry.pinned, "left_out": entry.left_out, "edit": asdict(entry.edit)}
            for entry in map(entries.__getitem__, order)
        ]
        pairs = [[order.index(end) for end in cut] for cut in sorted(cuts)]
        return encode_document(
            FORMAT_VERSION, {"settings": asdict(choices.settings), "photos": records, "cuts": pairs}
        )


def _flag(record: dict[str, object], name: str) -> bool:
    if (value := record.get(name, False)) not in (True, False):
        raise ValueError(f"{name} must be true or false, not {value!r}")
    return bool(value)


@contextmanager
def changing(path: Path, photos: Sequence[Identity]) -> Iterator[Choices]:
    """Yields the choices now in the file, and stores them again. Other editors wait meanwhile."""
    from filelock import FileLock

    real = Path(os.path.realpath(path))
    try:
        with FileLock(real.with_name(f".{real.name}.lock"), timeout=10):
            stored = StoredEdits.read(path) if real.exists() else StoredEdits()
            choices = stored.choices_for(photos)
            yield choices
            write_atomically(real, stored.encode_with(choices, photos))
    except OSError as error:
        raise SamelightError(
            f"{path} cannot be written ({error.strerror or 'it is in use'})."
        ) from error
