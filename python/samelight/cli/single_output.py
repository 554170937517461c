"""The output of a command that writes one file, and no folder."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from samelight.errors import SamelightError, os_errors_as
from samelight.photos.safe_writing import mode_for, refuse_to_overwrite, write_atomically


class SingleOutput:
    """Unless told to, it replaces only a file of its own kind."""

    def __init__(
        self,
        path: Path,
        originals: Iterable[Path],
        *,
        overwrite: bool,
        opens: Callable[[Path], object],
    ) -> None:
        """`opens` raises `SamelightError` for a file of another kind."""
        self._path, self._originals = path, list(originals)
        refuse_to_overwrite([path], self._originals)
        try:
            if os.path.lexists(path) and not overwrite:
                opens(path)
        except SamelightError:
            raise SamelightError(f"{path} already exists (--overwrite replaces it).") from None

    def write(self, data: bytes) -> None:
        with os_errors_as(f"{self._path} cannot be written"):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._path, data, mode=mode_for(self._originals, self._path.parent))
