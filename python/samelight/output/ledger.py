"""The record of what samelight wrote to a folder, and from what, as docs/output.md describes it.

It goes wherever the folder goes, so it holds no path that the result file would not.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct, to_builtins

from samelight.documents import InvalidDataError, parse, validate
from samelight.photos.identity import Identity
from samelight.photos.names import leaves_its_folder
from samelight.photos.safe_writing import write_atomically

COPIES = "copies"  # the job of fix, apply and constancy fix. That of an export is its format


@dataclass(frozen=True)
class Origin(Identity):
    """The photo that a file was made from."""

    folder: str | None = None  # see `token_for`
    taken: float | None = None  # its capture time

    def is_version_of(self, other: "Origin") -> bool:
        """Whether it may be the same photo, changed or exported again under its name."""
        if self.taken is None or other.taken is None:
            return self.shows_same_picture(other)
        return self.taken == other.taken


class Entry(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str
    sha256: str
    album: str | None = None  # shared by the runs on one album. Version 1 has none
    job: str = COPIES
    origin: Origin | None = None  # none for a file about the whole album
    is_sidecar: bool = False
    retouched: str | None = None  # for a copy of a retouched file: its relative path, or a token


def token_for(path: Path) -> str:
    """Stands for a place without telling it."""
    return hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(path)))).hexdigest()[:16]


def folder_token(original: Path | None) -> str | None:
    return token_for(original.parent) if original else None


def read_ledger(path: Path) -> list[Entry]:
    """Oldest first. A line that makes no sense vouches for no file, which is then safe."""
    entries = []
    with suppress(FileNotFoundError, NotADirectoryError):
        for line in path.read_bytes().splitlines():
            with suppress(InvalidDataError):
                entries.append(validate(parse(line), Entry))
    return [entry for entry in entries if not leaves_its_folder(entry.name)]


def append_to_ledger(path: Path, entry: Entry) -> None:
    with path.open("ab") as file:
        file.write(_line_of(entry))


def write_ledger(path: Path, entries: Iterable[Entry], mode: int) -> None:
    write_atomically(path, b"".join(map(_line_of, entries)), mode=mode)


def _line_of(entry: Entry) -> bytes:
    """The line break comes first, to part this line from one that a full disk cut short."""
    return b"\n" + json.dumps({k: v for k, v in to_builtins(entry).items() if v}).encode()
