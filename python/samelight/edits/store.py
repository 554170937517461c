"""The edits files of an album, as one set of choices. A change goes back where it came from."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec.structs import asdict

from samelight._types import PathLike
from samelight.edits.choices import Choices, PhotoChoices, Settings
from samelight.edits.file import EDITS_NAME, Entry, StoredEdits
from samelight.edits.recognition import Recognised, Recogniser
from samelight.errors import SamelightError
from samelight.photos.collection import Collection
from samelight.photos.identity import Identity
from samelight.photos.names import absolute_path, real_path
from samelight.photos.safe_writing import write_atomically

_PATIENCE = 10  # seconds to wait for another editor, whose changes take milliseconds


def default_edits_path(inputs: Sequence[PathLike]) -> Path:
    """In the folder that was given, or in the first of several."""
    first = Path(inputs[0])
    return (first if os.path.isdir(first) else first.parent) / EDITS_NAME  # noqa: PTH112


def find_edits_files(collection: Collection) -> list[Path]:
    """Those in the folders that were searched, and above the photos, outermost first."""
    paths = [photo.path for photo in collection.photos if photo.path]
    folders = {*collection.searched, *(folder for path in paths for folder in path.parents)}
    files = (folder / EDITS_NAME for folder in sorted(folders, key=_outermost_first))
    return list({os.path.realpath(file): file for file in files if os.path.lexists(file)}.values())


def _outermost_first(path: Path) -> tuple[int, Path]:
    return len(path.parts), path


def _local_files(collection: Collection, home: Path) -> dict[int, Path]:
    """For the photos that `home` is not above: a file that a run on their folder alone finds."""
    files = {}
    for index, photo in enumerate(collection.photos):
        if photo.path and not photo.path.is_relative_to(home.parent):
            given = (each for each in photo.path.parents if each in collection.folders)
            files[index] = next(given, photo.path.parent) / EDITS_NAME
    return {index: file for index, file in files.items() if os.access(file.parent, os.W_OK)}


def _forget_base_if_changed(entry: Entry, photo: Identity) -> None:
    """A correction is for the pixels that it was solved for, not for a new crop or development."""
    then = entry.photo
    if (
        then.fingerprint
        and then.fingerprint != photo.fingerprint
        and then.content_hash != photo.content_hash
    ):
        entry.choices = replace(entry.choices, base=None, edit=entry.choices.edit or None)


def _storable(choices: Choices, index: int) -> PhotoChoices:
    return replace(choices.of(index), retouch=None, joins=frozenset())


@dataclass
class _File:
    path: Path
    recogniser: Recogniser
    stored: StoredEdits
    found: Recognised


class EditsStore:
    """Where files disagree the earlier one counts, but a photo that any leaves out stays out.

    Attributes
    ----------
    choices : Choices
    paths : list of Path
        The files that bear on the album.
    revision : str or None
        Of the files as they were last read or written.
    """

    def __init__(
        self,
        collection: Collection,
        photos: Sequence[Identity],
        settle: Callable[[Choices, Choices], Choices],
        given: Sequence[PathLike] = (),
        home: Path | None = None,
    ) -> None:
        """Without `given` files it takes those that it finds. `home` takes new choices.

        `settle` completes a change, from the choices before and after it.
        """
        self._collection, self._photos, self._settle = collection, photos, settle
        self._given = [absolute_path(path) for path in given]
        self._home = home and absolute_path(home)
        self._sought = self._given or find_edits_files(collection)
        self._local = _local_files(collection, self._home) if self._home and not given else {}
        for path in filter(None, {self._home, *self._local.values()}):
            if os.path.realpath(path) not in map(os.path.realpath, self._sought):
                self._sought = sorted([*self._sought, path], key=_outermost_first)
        self.revision: str | None
        self._read()

    def revision_now(self) -> str | None:
        states = []
        for path in self._sought:
            try:
                status = path.stat()
                states.append(f"{status.st_ino}-{status.st_mtime_ns}-{status.st_size}")
            except OSError:
                states.append("")
        return "/".join(states) if any(states) else None

    def refresh(self) -> None:
        """Reads the files again if another editor has changed one."""
        if self.revision_now() != self.revision:
            self._read()

    def change(self, decide: Callable[[Choices], Choices]) -> None:
        """Stores a change to the newest choices."""
        from filelock import FileLock

        assert self._home
        path = real = real_path(self._home)
        try:
            with FileLock(real.with_name(f".{real.name}.lock"), timeout=_PATIENCE):
                self.refresh()
                wanted = self._settle(self.choices, decide(self.choices))
                self.revision = "unsaved"  # if this fails, the files are read again
                for file in self._files:
                    path = real_path(file.path)
                    if self._update(file, wanted, is_home=path == real):
                        write_atomically(path, file.stored.encode())
                self._merge()
                self.revision = self.revision_now()
        except OSError as error:
            cause = error.strerror or "it is in use"
            raise SamelightError(f"{path} cannot be written ({cause}).") from error

    def _read(self) -> None:
        revision, files = self.revision_now(), []
        places = [photo.path for photo in self._collection.photos]
        for path in self._sought:
            may_be_absent = path == self._home or not (self._given or os.path.islink(path))  # noqa: PTH114
            is_absent = may_be_absent and not os.path.exists(path)  # noqa: PTH110
            stored = StoredEdits() if is_absent else StoredEdits.read(path)
            recogniser = Recogniser(self._photos, places, path.parent, is_given=bool(self._given))
            files.append(_File(path, recogniser, stored, recogniser.recognise(stored.entries)))
            for place, index in files[-1].found.photos.items():
                _forget_base_if_changed(stored.entries[place], self._photos[index])
        self._files, self.revision = files, revision
        self._merge()

    def _bears_on_album(self, file: _File) -> bool:
        """A file far above the photos may be about others."""
        is_about_them = file.found.photos or any(file.found.suspects.values())
        return bool(is_about_them) or file.path == self._home or self._is_inside(file.path)

    def _is_inside(self, path: Path) -> bool:
        collection = self._collection
        return (
            bool(self._given)
            or any(path.is_relative_to(folder) for folder in collection.folders)
            or any(photo.path and photo.path.parent == path.parent for photo in collection.photos)
        )

    def _merge(self) -> None:
        self._notes: list[str] = []
        choices, sure, suspected = Choices(), set(), set()
        files = [file for file in self._files if self._bears_on_album(file)]
        self.paths = [file.path for file in files]
        for file in files:
            entries, found = file.stored.entries, file.found.photos
            for place, index in found.items():
                entry, name = entries[place], self._photos[index].name
                own = entry.choices
                choices = self._with_entry(choices, index, own, file.path)
                if own.left_out and file.recogniser.has_name(index, entry.photo.name):
                    sure.add(index)
                elif own.left_out:  # renamed, or the twin of a photo that was deleted
                    suspected.add(index)
                    self._notes.append(
                        f"{name} stays out: it is the same as {entry.photo.name},"
                        " which was left out. To deliver it, put it back in the editor."
                    )
            for place, indices in file.found.suspects.items():
                suspected.update(indices)
                self._notes += [
                    f"{self._photos[index].name} stays out: it may be {entries[place].photo.name},"
                    " which was left out. If it is not, put it back in the editor."
                    for index in indices
                ]
            for a, b in file.stored.cuts:
                if a in found and b in found:
                    choices = choices.with_cut(found[a], found[b])
            choices = choices.with_settings(**self._settings_from(file, choices.settings))
            self._note_absent(file)
        for file in reversed(files):  # after the cuts, which would undo them
            found = file.found.photos
            for a, b in file.stored.joins:
                if a in found and b in found and found[a] != found[b]:
                    choices = choices.with_join(found[a], found[b])
        self.choices = replace(
            choices,
            left_out=frozenset(sure | suspected),
            left_out_by_files=frozenset(sure | suspected),
            in_doubt=frozenset(suspected - sure),
            notes=tuple(dict.fromkeys(self._notes)),
        )

    def _with_entry(self, choices: Choices, index: int, own: PhotoChoices, path: Path) -> Choices:
        earlier, name = choices.of(index), self._photos[index].name
        choices = choices.with_pin(index) if own.pinned else choices
        choices = choices.with_kept(index) if own.kept else choices
        if earlier.edit is None or (earlier.edit == own.edit and not earlier.base):
            choices = choices.with_edit(index, own.edit).with_base(index, own.base)
        elif own.edit not in (None, earlier.edit):
            self._notes.append(f"{path}: its edit of {name} gives way to another.")
        if earlier.strength is None:
            choices = choices.with_strength(index, own.strength)
        elif own.strength not in (None, earlier.strength):
            self._notes.append(f"{path}: its strength of {name} gives way to another.")
        return choices

    def _settings_from(self, file: _File, so_far: Settings) -> dict[str, float]:
        taken = {}
        for name, default in asdict(Settings()).items():
            own, earlier = getattr(file.stored.settings, name), getattr(so_far, name)
            if earlier == default:
                taken[name] = own
            elif own not in (default, earlier):
                self._notes.append(f"{file.path}: its {name} of {own:g} gives way to {earlier:g}.")
        return taken

    def _note_absent(self, file: _File) -> None:
        in_pairs = file.stored.in_pairs
        absent = [
            entry.photo.name
            for place, entry in enumerate(file.stored.entries)
            if (entry.has_choice or place in in_pairs)
            and place not in file.found.photos
            and not file.found.suspects.get(place)
            and (self._is_inside(file.path) or self._is_inside(file.path.parent / entry.photo.name))
        ]
        if absent:
            self._notes.append(
                f"{file.path} has choices that match no photo here: {', '.join(absent)}."
            )

    def _identity_in(self, file: _File, index: int) -> Identity:
        """Named from the file's own folder, which holds whatever inputs a later run is given."""
        photo, path = self._photos[index], self._collection.photos[index].path
        if self._given or not path or path.anchor != file.path.anchor:
            return photo
        return replace(photo, name=Path(os.path.relpath(path, file.path.parent)).as_posix())

    def _update(self, file: _File, wanted: Choices, *, is_home: bool) -> bool:
        """Gives the file its part of a change. Returns whether it must be written."""
        before, stored, found = self.choices, file.stored, file.found.photos
        if not is_home and not self._bears_on_album(file):
            return False
        unchanged = None if is_home else stored.encode()

        def place_of(index: int) -> int:
            if index not in found.values():
                found[len(stored.entries)] = index
                stored.entries.append(Entry(self._identity_in(file, index)))
            return next(place for place, each in found.items() if each == index)

        for index in sorted(before.photos | wanted.photos):
            was, own = _storable(before, index), _storable(wanted, index)
            # Another folder's file is not rewritten only to give its edit a base.
            if own == was or (not is_home and not was.base and was == replace(own, base=None)):
                continue
            suspicions = [each for each in file.found.suspects.values() if index in each]
            # An entry of its own ends the doubt about a photo, so the entry says all of its state.
            stays_out_here = index in wanted.left_out and self._local.get(index) == file.path
            if is_home or suspicions or stays_out_here:
                place_of(index)
            for suspects in suspicions:
                suspects.remove(index)
            for place in [place for place, each in found.items() if each == index]:
                stored.entries[place].choices = own
                may_confuse = index in wanted.left_out or suspicions
                alike = file.recogniser.lookalikes(index) if may_confuse else []
                for other in {*alike, *file.recogniser.twins_of(index)} - wanted.in_doubt:
                    place_of(other)
        restored = [set(cut) for cut in before.cuts - wanted.cuts]
        stored.cuts = [cut for cut in stored.cuts if {*map(found.get, cut)} not in restored]
        parted = before.joins - wanted.joins
        stored.joins = [join for join in stored.joins if tuple(map(found.get, join)) not in parted]
        if is_home:
            stored.joins += [
                (place_of(a), place_of(b)) for a, b in sorted(wanted.joins - before.joins)
            ]
            stored.cuts += [
                (place_of(a), place_of(b)) for a, b in sorted(wanted.cuts - before.cuts)
            ]
            for place, index in found.items():
                if self._photos[index].content_hash and index not in wanted.in_doubt:
                    stored.entries[place].photo = self._identity_in(file, index)
        for name, value in asdict(wanted.settings).items():
            is_set_here = getattr(stored.settings, name) != getattr(Settings(), name)
            if value != getattr(before.settings, name) and (is_home or is_set_here):
                stored.settings = Settings(**asdict(stored.settings) | {name: value})
        return is_home or stored.encode() != unchanged
