"""How users refer to photos, and how two are kept from sharing a name."""

import os
import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from itertools import count
from pathlib import Path, PurePosixPath

from samelight._lazy import lazy
from samelight._types import PathLike
from samelight.errors import SamelightError

_Key = tuple[str, object]  # a way to refer to a photo, and what it is in that way


def composed(name: str) -> str:
    """macOS may store é as two characters, where a keyboard types one."""
    return unicodedata.normalize("NFC", name)


def folded(name: str) -> str:
    """Without what differs between two people's typing of it: case, ./, slashes and spaces."""
    plain = unicodedata.normalize("NFKC", name.strip().casefold())
    return posixpath.normpath(plain.replace("\\", "/"))


def real_path(path: PathLike) -> Path:
    """Unlike `Path.resolve`, this does not raise on a link to itself."""
    return Path(os.path.realpath(path))


def absolute_path(path: PathLike) -> Path:
    """Unlike `Path.absolute`, this takes out each `..`. It follows no link."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def leaves_its_folder(name: str) -> bool:
    """Stored names are written to and deleted, and the file that holds them may be anyone's."""
    path = PurePosixPath(name)
    return bool(Path(name).anchor) or ".." in Path(name).parts or "\0" in name or not path.name


def without_suffix(name: str) -> str:
    return str(PurePosixPath(name).with_suffix(""))


def has_whole_name(sidecar: Path, photo: Path | None) -> bool:
    """Whether it is named as IMG.CR2.xmp is, and not as Lightroom's IMG.xmp."""
    return photo is not None and sidecar.stem.casefold() == photo.name.casefold()


def unused_name(name: str, is_taken: Callable[[str], bool]) -> str:
    path = PurePosixPath(name)
    numbered = (str(path.with_stem(f"{path.stem} ({number})")) for number in count(2))
    return next(each for each in numbered if not is_taken(each)) if is_taken(name) else name


class NameIndex:
    """Finds a photo by what a user calls it, in a time that does not grow with the album."""

    def __init__(self, paths: Mapping[str, Path | None]) -> None:
        self._paths = paths

    def names_at(self, path: Path) -> list[str]:
        return self._names.get(("path", real_path(path)), [])

    def resolve(self, wanted: PathLike) -> str:
        """The photo that has this name, this path or, failing those, this end to its name.

        Only if there is none may it differ by case, ./ or backslashes.
        """
        text = os.fspath(wanted).replace(os.sep, "/")
        if text in self._paths:
            return text
        for key in _keys_to_try(text):
            names = self._names.get(key, [])
            if len(names) == 1:
                return names[0]
            if names:
                raise SamelightError(
                    f"{text} could be {' or '.join(names[:3])}. Give more of its name."
                )
        similar = get_close_matches(text, self._paths, n=1)
        hint = f" Did you mean {similar[0]}?" if similar else ""
        raise SamelightError(f"{text} is not among the photos.{hint}")

    @lazy
    def _names(self) -> dict[_Key, list[str]]:
        """Made on first need, since it asks the disk."""
        names = defaultdict(list)
        for name, path in self._paths.items():
            for key in _keys_of(name, path):
                names[key].append(name)
        return names


def _keys_of(name: str, path: Path | None) -> Iterator[_Key]:
    for kind, form in (("exact", composed(name)), ("folded", folded(name))):
        yield kind, form
        parts = form.split("/")
        yield from ((f"{kind} end", "/".join(parts[start:])) for start in range(1, len(parts)))
    if path:
        real = real_path(path)
        yield from (("path", real), ("folded path", folded(str(real))))


def _keys_to_try(text: str) -> Iterator[_Key]:
    plain = posixpath.normpath(text.replace("\\", "/"))
    yield "exact", composed(text)
    yield "path", real_path(text)
    yield "exact end", composed(text)
    yield from (("exact", composed(plain)), ("exact end", composed(plain)))
    yield "folded", folded(text)
    yield "folded path", folded(str(real_path(plain)))
    yield "folded end", folded(text)
