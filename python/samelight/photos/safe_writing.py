"""Writing one file: all or nothing, never over an original, and no more readable than one."""

import os
import secrets
import stat
import sys
import time
from collections.abc import Hashable, Iterable
from contextlib import suppress
from pathlib import Path

from samelight._types import PathLike
from samelight.errors import SamelightError
from samelight.photos.names import real_path

LEDGER_NAME = ".samelight-written.jsonl"
PARTIAL_NAME = ".samelight-{}.part"
ANYONE = 0o666  # the mode of a new file, before the umask

# Seconds between tries. On Windows a virus scanner or an indexer holds a new file for a moment.
_PAUSES = 0.02, 0.05, 0.1, 0.3, 0.5, 1.0


def write_beside(path: Path, data: bytes, *, mode: int = ANYONE, like: Path | None = None) -> Path:
    """A hidden file for `move_into_place`, with the modification time of `like`."""
    partial = path.with_name(PARTIAL_NAME.format(secrets.token_hex(8)))
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if like:
            with suppress(OSError):  # it may have gone since it was read, and the copy is good
                times = like.stat()
                os.utime(partial, ns=(times.st_atime_ns, times.st_mtime_ns))
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
    return partial


def move_into_place(partial: Path, path: Path) -> None:
    try:
        for pause in _PAUSES:
            try:
                partial.replace(path)
                return
            except PermissionError:
                time.sleep(pause)
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def write_atomically(path: Path, data: bytes, *, mode: int = ANYONE) -> None:
    """Writes all or nothing. A file that was private stays so."""
    if path.exists():
        mode &= path.stat().st_mode | 0o600
    move_into_place(write_beside(path, data, mode=mode), path)


def identity_of(path: PathLike) -> Hashable | None:
    """What is the same for a file under any link, path or letter case."""
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    if status.st_ino == 0:  # some network drives number no files
        return os.path.normcase(os.path.realpath(path))
    return status.st_dev, status.st_ino


def refuse_to_overwrite(targets: Iterable[Path], originals: Iterable[Path]) -> None:
    protected = {identity_of(path) for path in originals} - {None}
    for target in targets:
        if identity_of(target) in protected:
            raise SamelightError(f"{target} is one of the originals. Choose another output.")


def nearest_existing(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if os.path.lexists(each))


def mode_for(originals: Iterable[Path], folder: Path) -> int:
    """The mode at which a file in `folder` is shut to all who cannot read one of the originals."""
    if sys.platform == "win32":  # there a file takes its folder's access list
        return ANYONE
    folder = real_path(folder)
    home = nearest_existing(folder).stat()
    inherits_group = home.st_mode & stat.S_ISGID or sys.platform == "darwin"
    group = home.st_gid if inherits_group else os.getegid()
    files = {real_path(path) for path in originals}
    # The folders above both guard the copy as they do the original.
    gates = {parent for path in files for parent in path.parents} - {folder, *folder.parents}
    mode = ANYONE
    for path in files | gates:
        try:
            status = path.stat()
        except OSError:
            continue
        needed = stat.S_IXOTH if path in gates else stat.S_IROTH
        its_group_may = status.st_mode & needed << 3
        if not (its_group_may and status.st_mode & needed):
            mode &= 0o660 if its_group_may and status.st_gid == group else 0o600
    return mode
