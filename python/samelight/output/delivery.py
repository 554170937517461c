"""One run's changes to an output folder.

A file is replaced or withdrawn only while it is exactly what samelight wrote, for this album, from
an original that is still there. Workers only write partial files: one thread records each in
the ledger, and then moves it into place.
"""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from samelight.errors import PhotoError, os_errors_as
from samelight.output.folder import OutputFolder, PartialFile
from samelight.output.ledger import (
    COPIES,
    Entry,
    Origin,
    append_to_ledger,
    folder_token,
    read_ledger,
    token_for,
    write_ledger,
)
from samelight.output.migration import with_origins
from samelight.output.ownership import Ownership
from samelight.photos.files import has_hash, hash_at
from samelight.photos.info import PhotoInfo
from samelight.photos.names import composed
from samelight.photos.photo import Photo
from samelight.photos.safe_writing import identity_of, mode_for, move_into_place

_CHANGED = "is not as samelight wrote it"
_OTHER_ALBUM = "belongs to another album"
_LAST_COPY = "was made from a file that is gone, changed or not among these photos"
_NOT_RENEWED = "is from an earlier run"


@dataclass(frozen=True)
class Original:
    """A photo of the album, whether it is delivered or not."""

    origin: Origin
    path: Path | None = None
    sidecars: tuple[Path, ...] = ()
    retouched: Path | None = None  # the file that is delivered in its place

    @classmethod
    def of(cls, photo: Photo, info: PhotoInfo, retouched: Path | None = None) -> "Original":
        content, folder = info.content_hash or info.key, folder_token(photo.path)
        origin = Origin(photo.name, content, info.fingerprint, folder, info.capture.time)
        return cls(origin, photo.path, photo.sidecars, retouched)

    def is_intact(self) -> bool:
        return not self.path or has_hash(self.path, self.origin.content_hash)


class Delivery:
    def __init__(
        self,
        folder: OutputFolder,
        originals: Mapping[int, Original],
        *,
        job: str = COPIES,
        overwrite: bool = False,
    ) -> None:
        self._folder, self._originals = folder, originals
        self._job, self._overwrite = job, overwrite
        self._refused: set[str] = set()  # in the way of new files, and named as such
        self._written: dict[str, int | None] = {}  # and for which photo

    @contextmanager
    def opened(self, names: Sequence[str], *, dry_run: bool = False) -> Iterator[None]:
        """`names` are the files that may be written."""
        paths = (path for each in self._originals.values() for path in (each.path, each.retouched))
        # For the files about the whole album, which show or name every photo.
        self.mode = mode_for(filter(None, paths), self._folder.path)
        self._is_dry_run = dry_run
        if dry_run:
            self._read_ledger()
            yield
            return
        with self._folder.locked(self.mode):
            self._read_ledger()
            self._folder.clear_partial_files([*names, *self._entries])
            self._store_ledger()
            try:
                yield
            finally:
                self._folder.clear_partial_files(names)
            self._store_ledger()

    def rehearse(self, name: str, photo: int | None = None) -> None:
        """Raises as `commit` would."""
        self._refuse_loss(name, hash_at(self._folder.path / name), photo)
        self._written[composed(name)] = photo

    def commit(
        self, file: PartialFile, photo: int | None = None, *, is_sidecar: bool = False
    ) -> None:
        """Raises `PhotoError` if the file was not put in its place."""
        name, present = composed(file.name), hash_at(self._folder.path / file.name)
        earlier = self._entry_for(name, present)
        if present != file.sha256:
            self._refuse_loss(file.name, present, photo)
        elif earlier and not self._ownership.is_own(earlier) and not self._overwrite:
            self._written[name] = photo  # it serves both albums, and stays the first one's
            return
        original = None if photo is None else self._originals[photo]
        entry = Entry(
            name=name,
            sha256=file.sha256,
            album=self._ownership.album,
            job=self._job,
            origin=original.origin if original else None,
            is_sidecar=is_sidecar,
            retouched=self._place_of_retouched(photo),
        )
        with os_errors_as(f"{file.name} cannot be written", PhotoError):
            append_to_ledger(self._ledger, entry)
            move_into_place(file.partial, self._folder.path / file.name)
        self._entries[name], self._written[name] = [entry], photo

    def write(self, name: str, data: bytes) -> None:
        """A file about the whole album."""
        self.commit(self._folder.write_partial(name, data, mode=self.mode))

    def withdraw_stale(
        self,
        inputs: Sequence[Path],
        *,
        left_out: Set[int] = frozenset(),
        in_doubt: Set[int] = frozenset(),
        outdated: Set[str] = frozenset(),
    ) -> list[str]:
        """Withdraws or names each file of earlier runs that this one did not write again.

        `inputs` are never touched. A photo `in_doubt` keeps a copy that was made under its name.
        `outdated` names files about the whole album that no longer hold.
        """
        delivered = set(self._written.values())
        current = {identity_of(self._folder.path / name) for name in self._written}
        protected = set(map(identity_of, inputs))

        def is_superseded(entry: Entry, photo: int) -> bool:
            assert entry.origin
            is_namesake = entry.origin.name == self._originals[photo].origin.name
            return photo in delivered or (
                photo in left_out and not (photo in in_doubt and is_namesake)
            )

        kept, withdrawn = defaultdict(list), []
        for name in sorted(self._entries.keys() - self._written.keys() - self._refused):
            path, last = self._folder.path / name, self._entries[name][-1]
            photos = self._ownership.photos_of(last)
            is_beside_the_point = last.job != self._job and self._job != COPIES
            if identity_of(path) in current or not os.path.lexists(path):
                continue
            if is_beside_the_point and (not last.origin or delivered.intersection(photos)):
                continue
            entry = self._entry_for(name, hash_at(path))
            if not entry:
                kept[_CHANGED].append(name)
            elif reason := self._why_irreplaceable(entry, None):
                kept[reason].append(name)
            elif (
                entry.job == self._job
                and identity_of(path) not in protected
                and (
                    name in outdated
                    or any(is_superseded(entry, each) for each in self._ownership.photos_of(entry))
                )
                and self._remove(name)
            ):
                withdrawn.append(name)
            else:
                kept[_NOT_RENEWED].append(name)
        notes = [
            f"Still in {self._folder.shown}, but not part of this run (each {reason}): "
            f"{', '.join(names)}."
            for reason, names in kept.items()
        ]
        if withdrawn := [name for name in withdrawn if name not in outdated]:
            verb = "Would withdraw" if self._is_dry_run else "Withdrew"
            why = "each is of a photo that is now left out, or written under another name"
            notes.insert(0, f"{verb} from {self._folder.shown} ({why}): {', '.join(withdrawn)}.")
        return notes

    def _refuse_loss(self, name: str, digest: str | None, photo: int | None) -> None:
        if self._overwrite or not os.path.lexists(self._folder.path / name):
            return
        entry = self._entry_for(composed(name), digest)
        if reason := self._why_irreplaceable(entry, photo) if entry else _CHANGED:
            self._refused.add(composed(name))
            raise PhotoError(
                f"{name} in the output folder {reason}, so it was kept (--overwrite replaces it)"
            )

    def _why_irreplaceable(self, entry: Entry, successor: int | None) -> str | None:
        """`successor` is the photo whose file takes its place, and which has just been read."""
        if not self._ownership.is_own(entry):
            return _OTHER_ALBUM
        if not entry.origin:
            return None
        photos = self._ownership.photos_of(entry)
        if entry.retouched:
            places = map(self._place_of_retouched, photos)
            is_there = os.path.isfile(self._folder.path / entry.retouched)  # noqa: PTH113
            return None if is_there or entry.retouched in places else _LAST_COPY
        for photo in photos:
            original = self._originals[photo]
            has_sidecar = any(map(os.path.isfile, original.sidecars))
            if (has_sidecar or not entry.is_sidecar) and (
                photo == successor or original.is_intact()
            ):
                return None
        return _LAST_COPY

    def _place_of_retouched(self, photo: int | None) -> str | None:
        file = None if photo is None else self._originals[photo].retouched
        return (self._folder.path_to(file, file.name) or token_for(file)) if file else None

    def _entry_for(self, name: str, digest: str | None) -> Entry | None:
        """A run that was killed may have recorded a file that it never moved into place."""
        # The folder may not tell letter case apart.
        names = [name, *self._spellings.get(name.casefold(), ())]
        entries = (entry for each in names for entry in reversed(self._entries.get(each, [])))
        return next((entry for entry in entries if entry.sha256 == digest), None)

    def _remove(self, name: str) -> bool:
        try:
            if not self._is_dry_run:
                (self._folder.path / name).unlink()
        except OSError:
            return False
        del self._entries[name]
        return True

    def _read_ledger(self) -> None:
        self._ledger = self._folder.ledger_path()
        with os_errors_as(f"{self._ledger} cannot be read"):
            entries = with_origins(read_ledger(self._ledger), self._folder, self._job)
        origins = {index: each.origin for index, each in self._originals.items()}
        self._ownership = Ownership(entries, origins)
        self._entries: dict[str, list[Entry]] = {}
        self._spellings: dict[str, set[str]] = {}
        for entry in entries:
            self._entries.setdefault(entry.name, []).append(entry)
            self._spellings.setdefault(entry.name.casefold(), set()).add(entry.name)

    def _store_ledger(self) -> None:
        """Drops the lines that no longer matter. If that fails, the longer ledger serves too."""
        with suppress(OSError):
            entries = (entry for each in self._entries.values() for entry in each)
            write_ledger(self._ledger, entries, self.mode)
