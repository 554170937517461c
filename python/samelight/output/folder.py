"""An output folder as a place: whether it is safe, which names it tells apart, and its lock."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from samelight._types import PathLike
from samelight.errors import PhotoError, SamelightError, os_errors_as
from samelight.photos.files import hash_of
from samelight.photos.formats.signatures import PHOTO_SUFFIXES
from samelight.photos.names import composed, real_path, unused_name
from samelight.photos.safe_writing import (
    LEDGER_NAME,
    PARTIAL_NAME,
    identity_of,
    nearest_existing,
    refuse_to_overwrite,
    write_beside,
)

# For a folder that held photos already, which later runs must go on reading.
_GUEST_LEDGER_NAME = ".samelight-added.jsonl"
_LOCK_NAME = ".samelight.lock"


@dataclass(frozen=True)
class PartialFile:
    """A file that is written whole, under a hidden name beside its own."""

    name: str
    partial: Path
    sha256: str


class OutputFolder:
    def __init__(self, path: PathLike) -> None:
        if "\0" in os.fspath(path):
            raise SamelightError(f"{path!r} is no name for a folder.")
        self.path = real_path(path)
        self.shown = Path(path)
        self._is_closed = False

    def check(
        self, names: Iterable[str], originals: Sequence[Path], folders: Sequence[Path]
    ) -> None:
        """Raises if these files cannot be written here safely. Writes nothing."""
        nearest = nearest_existing(self.path)
        if not os.path.isdir(nearest):  # noqa: PTH112, since Path.is_dir may raise
            raise SamelightError(f"{nearest} is a file, where the output needs a folder.")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise SamelightError(f"{nearest} cannot be written to. Choose another output.")
        with self._writing():
            # Asked of a folder that exists, the system says whether a name is too long.
            for part in self.path.relative_to(nearest).parts:
                with suppress(FileNotFoundError):
                    (nearest / part).stat()
        own_files = [LEDGER_NAME, _GUEST_LEDGER_NAME, _LOCK_NAME]
        refuse_to_overwrite((self.path / name for name in (*names, *own_files)), originals)
        # Later runs would read the outputs as photos of the album.
        given, own = set(map(identity_of, folders)), identity_of(self.path)
        if own and not given.isdisjoint(map(identity_of, (self.path, *self.path.parents))):
            holders = {folder for path in originals for folder in path.parents}
            if own in map(identity_of, holders):
                raise SamelightError(f"{self.shown} holds originals. Choose another output folder.")
        for link in filter(os.path.islink, (self.path / name for name in own_files)):
            raise SamelightError(f"{link} is a link. Remove it.")

    def ledger_path(self) -> Path:
        is_guest = not os.path.lexists(self.path / LEDGER_NAME) and (
            os.path.lexists(self.path / _GUEST_LEDGER_NAME)
            or any(
                Path(name).suffix.lower() in PHOTO_SUFFIXES
                for *_, names in os.walk(self.path)
                for name in names
            )
        )
        return self.path / (_GUEST_LEDGER_NAME if is_guest else LEDGER_NAME)

    def tells_apart(self, first: str, second: str) -> bool:
        """Whether two names that differ only in case or Unicode form are two files here."""
        parent = nearest_existing(self.path)
        with self._writing(), TemporaryDirectory(prefix=".samelight-", dir=parent) as probe:
            Path(probe, first).parent.mkdir(parents=True, exist_ok=True)
            Path(probe, first).touch()
            return not Path(probe, second).exists()

    @contextmanager
    def locked(self, mode: int) -> Iterator[None]:
        """Makes the folder, marks it as an output, and keeps other runs out of it."""
        from filelock import FileLock, Timeout

        with ExitStack() as stack:
            with self._writing():
                _make_folder(self.path, mode)
                try:
                    stack.enter_context(FileLock(self.path / _LOCK_NAME, timeout=0))
                except Timeout:
                    raise SamelightError(
                        f"Another run is writing to {self.shown}. Wait, or choose another folder."
                    ) from None
                self.ledger_path().touch(mode)
            try:
                yield
            finally:
                self._is_closed = True

    def write_partial(
        self, name: str, data: bytes, *, mode: int, like: Path | None = None
    ) -> PartialFile:
        """Any thread or worker may call this. Raises `PhotoError`."""
        path = self.path / name
        with os_errors_as(f"{name} cannot be written", PhotoError):
            _make_folder(path.parent, mode)
            partial = write_beside(path, data, mode=mode, like=like)
            if self._is_closed:  # the run was interrupted while this thread was at work
                partial.unlink(missing_ok=True)
        return PartialFile(name, partial, hash_of(data))

    def clear_partial_files(self, names: Iterable[str]) -> None:
        for folder in {PurePosixPath(name).parent for name in names}:
            with suppress(OSError):
                for partial in (self.path / folder).glob(PARTIAL_NAME.format("*")):
                    partial.unlink(missing_ok=True)

    def path_to(self, original: Path, name: str) -> str | None:
        """A relative path, unless it would tell a client more than the name of one folder."""
        try:
            way = os.path.relpath(real_path(original.parent) / original.name, self.path)
        except ValueError:  # on another drive
            return None
        parts = Path(way).parts
        return "/".join(parts) if len(parts) - parts.count("..") <= name.count("/") + 2 else None

    def _writing(self) -> AbstractContextManager[None]:
        return os_errors_as(f"{self.shown} cannot be written to")


def _make_folder(path: Path, file_mode: int) -> None:
    """Those who may read its files may enter it."""
    path.mkdir(file_mode | (file_mode & 0o444) >> 2, parents=True, exist_ok=True)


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
