"""The folder that results are written to, with the rules that keep users' files safe.

Nothing that is read can be written over. Any other file is replaced only while it is still exactly
what samelight wrote, which a ledger records before each rename. Every write is atomic.
"""

import hashlib
import json
import os
import secrets
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath

from samelight._types import PathLike
from samelight.errors import PhotoError, SamelightError
from samelight.photos.formats import PHOTO_SUFFIXES
from samelight.photos.names import composed, unused_name

LEDGER_NAME = ".samelight-written.jsonl"
# For a folder that held photos already, which later runs must go on reading.
_GUEST_LEDGER_NAME = ".samelight-added.jsonl"
_PARTIAL = ".samelight-{}.part"


def write_atomically(path: Path, data: bytes, *, like: Path | None = None) -> None:
    """Writes all or nothing. The file takes the modification time of `like`."""
    partial = path.with_name(_PARTIAL.format(secrets.token_hex(8)))
    try:
        with partial.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if like:
            times = like.stat()
            os.utime(partial, ns=(times.st_atime_ns, times.st_mtime_ns))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def identity_of(path: PathLike) -> tuple[int, int] | None:
    """What is the same for a file under any link, path or letter case."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def refuse_to_overwrite(targets: Iterable[Path], originals: Iterable[Path]) -> None:
    protected = {identity_of(path) for path in originals} - {None}
    for target in targets:
        if identity_of(target) in protected:
            raise SamelightError(f"{target} is one of the originals. Choose another output.")


class SingleOutput:
    """A command's one output file. Unless told to, it replaces only a file of its own kind."""

    def __init__(
        self,
        path: Path,
        originals: Iterable[Path],
        *,
        overwrite: bool,
        opens: Callable[[Path], object],
    ) -> None:
        """`opens` raises `SamelightError` for a file of another kind."""
        refuse_to_overwrite([path], originals)
        self._path = path
        try:
            if os.path.lexists(path) and not overwrite:
                opens(path)
        except SamelightError:
            raise SamelightError(f"{path} already exists (--overwrite replaces it).") from None

    def write(self, data: bytes) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._path, data)
        except OSError as error:
            raise SamelightError(f"{self._path} cannot be written ({error.strerror}).") from error


class OutputFolder:
    def __init__(self, path: PathLike, *, overwrite: bool = False) -> None:
        self.path = Path(os.path.realpath(path))
        self.shown = Path(path)
        self._overwrite = overwrite
        self._is_abandoned = False

    def check(self, names: Iterable[str], originals: list[Path], folders: list[Path]) -> None:
        """Raises if these files cannot be written here safely. Writes nothing."""
        nearest = self._nearest_existing()
        if not nearest.is_dir():
            raise SamelightError(f"{nearest} is a file, where the output needs a folder.")
        if not os.access(nearest, os.W_OK):
            raise SamelightError(f"{nearest} cannot be written to. Choose another output.")
        refuse_to_overwrite((self.path / name for name in (*names, self._ledger.name)), originals)
        # Later runs would read the outputs as photos of the album.
        given, own = set(map(identity_of, folders)), identity_of(self.path)
        if own and not given.isdisjoint(map(identity_of, (self.path, *self.path.parents))):
            holders = {folder for path in originals for folder in path.parents}
            if own in map(identity_of, holders):
                raise SamelightError(f"{self.shown} holds originals. Choose another output folder.")
        if self._ledger.is_symlink():
            raise SamelightError(f"{self._ledger} is a link. Remove it.")

    def tells_apart(self, first: str, second: str) -> bool:
        """Whether two names that differ only in case or Unicode form are two files here."""
        with tempfile.TemporaryDirectory(
            prefix=".samelight-", dir=self._nearest_existing()
        ) as probe:
            Path(probe, first).parent.mkdir(parents=True, exist_ok=True)
            Path(probe, first).touch()
            return not Path(probe, second).exists()

    def open(self, names: Iterable[str]) -> None:
        """Makes the folder, marks it as an output, and clears what a killed run left behind."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._ledger.touch()
        except OSError as error:
            raise SamelightError(
                f"{self.shown} cannot be written to ({error.strerror})."
            ) from error
        self._clear_partial_files(names)

    @cached_property
    def _ledger(self) -> Path:
        is_guest = not os.path.lexists(self.path / LEDGER_NAME) and (
            os.path.lexists(self.path / _GUEST_LEDGER_NAME)
            or any(
                Path(name).suffix.lower() in PHOTO_SUFFIXES
                for *_, names in os.walk(self.path)
                for name in names
            )
        )
        return self.path / (_GUEST_LEDGER_NAME if is_guest else LEDGER_NAME)

    @cached_property
    def _written(self) -> set[tuple[str, str]]:
        entries = set()
        with suppress(OSError):
            for line in self._ledger.read_bytes().splitlines():
                with suppress(ValueError, TypeError, KeyError):  # cut short by a full disk
                    entry = json.loads(line)
                    entries.add((entry["name"], entry["sha256"]))
        return entries

    def abandon(self, names: Iterable[str]) -> None:
        """Stops the threads that are still at work from leaving anything behind."""
        self._is_abandoned = True
        self._clear_partial_files(names)

    def write(self, name: str, data: bytes, *, like: Path | None = None) -> None:
        """Raises `PhotoError` if the file was not written."""
        path, digest = self.path / name, hashlib.sha256(data).hexdigest()
        self.refuse_foreign(name, digest)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._record(name, digest)
            if not self._is_abandoned:
                write_atomically(path, data, like=like)
        except OSError as error:
            raise PhotoError(f"{name} cannot be written ({error.strerror})") from error

    def remove_own(self, name: str) -> None:
        """Removes a file if it is still as samelight wrote it."""
        with suppress(OSError):
            digest = hashlib.sha256((self.path / name).read_bytes()).hexdigest()
            if (composed(name), digest) in self._written:
                (self.path / name).unlink()

    def refuse_foreign(self, name: str, new_digest: str | None = None) -> None:
        """Raises `PhotoError` if writing under this name would destroy someone's work."""
        path = self.path / name
        if self._overwrite or not os.path.lexists(path):
            return
        with suppress(OSError):
            digest = hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
            if digest == new_digest or (composed(name), digest) in self._written:
                return
        raise PhotoError(
            f"{name} in the output folder is not as samelight wrote it, so it was kept"
            " (--overwrite replaces it)"
        )

    def _clear_partial_files(self, names: Iterable[str]) -> None:
        for folder in {PurePosixPath(name).parent for name in names}:
            with suppress(OSError):
                for partial in (self.path / folder).glob(_PARTIAL.format("*")):
                    partial.unlink(missing_ok=True)

    def _record(self, name: str, digest: str) -> None:
        if (composed(name), digest) in self._written:
            return
        # The line break comes first, to part this line from one that was cut short.
        line = "\n" + json.dumps({"name": composed(name), "sha256": digest})
        with self._ledger.open("ab") as ledger:
            ledger.write(line.encode())

    def _nearest_existing(self) -> Path:
        return next(path for path in (self.path, *self.path.parents) if os.path.lexists(path))


class OutputNames:
    """Hands out names that are different files in one folder, however it treats letter case."""

    def __init__(self, folder: OutputFolder, *, probe: bool) -> None:
        self._folder, self._probe = folder, probe
        self._taken: dict[str, list[str]] = {}

    def claim(self, *choices: str) -> str:
        """The first choice that is free or, failing that, the last with a number."""
        free = (choice for choice in choices if not self._is_taken(choice))
        name = next(free, None) or unused_name(choices[-1], self._is_taken)
        self._taken.setdefault(composed(name).casefold(), []).append(name)
        return name

    def _is_taken(self, name: str) -> bool:
        return any(
            other == name or (self._probe and not self._folder.tells_apart(other, name))
            for other in self._taken.get(composed(name).casefold(), ())
        )
