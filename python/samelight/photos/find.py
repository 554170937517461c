"""From the folders and files that a user gives to a list of named photos."""

import errno
import os
import re
import stat
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from samelight._types import PathLike
from samelight.errors import SamelightError
from samelight.photos.collection import Collection
from samelight.photos.files import FilePhoto
from samelight.photos.formats.signatures import JPEG_SUFFIXES, RAW_SUFFIXES
from samelight.photos.names import absolute_path, folded, real_path, unused_name, without_suffix
from samelight.photos.passed_over import (
    PassedOver,
    is_ignored_silently,
    kind_of_file,
    kind_of_folder,
    note_on,
)
from samelight.photos.safe_writing import LEDGER_NAME

# The last is Windows' answer to a wildcard that matched nothing.
_NO_SUCH_FILE = (errno.ENOENT, errno.ENOTDIR, errno.EINVAL)


@dataclass
class _Found:
    photos: dict[str, Path] = field(default_factory=dict)
    sidecars: dict[str, list[Path]] = field(default_factory=dict)
    masks: dict[str, Path] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)  # folders, and why
    notes: list[str] = field(default_factory=list)
    searched: list[Path] = field(default_factory=list)
    passed_over: dict[Path, PassedOver] = field(default_factory=dict)
    originals: list[Path] = field(default_factory=list)  # every file seen, whether used or not


def find_photos(
    inputs: Sequence[PathLike],
    exclude: Sequence[str],
    masks: PathLike | None,
    max_megapixels: float,
    *,
    in_name_order: bool = False,
) -> Collection:
    found = _Found()
    paths = list(dict.fromkeys(absolute_path(each) for each in inputs))
    if in_name_order:
        paths.sort(key=lambda path: [_natural_order(part) for part in path.parts])
    for given in inputs:
        _check_exists(given)
    mask_folder = None if masks is None else Path(masks)
    search = _Search(exclude, mask_folder, found)
    seen: set[Path] = set()
    for root, label in zip(paths, _labels(paths), strict=True):
        for name, path in search.photos_of(root, label, has_prefix=len(paths) > 1):
            place = real_path(path.parent) / path.name
            if place not in seen:
                seen.add(place)
                found.photos[unused_name(name, found.photos.__contains__)] = path
    found.originals += found.photos.values()
    _prefer_jpeg_twins(found)
    if found.passed_over:
        found.notes.append(note_on(found.passed_over))
    if not found.photos:
        causes = [f"{name}: {reason}." for name, reason in found.unreadable.items()]
        nothing = f"No photos were found in {', '.join(map(str, inputs))}."
        raise SamelightError(" ".join([nothing, *causes, *found.notes]))
    _find_sidecars(found)
    if mask_folder:
        _find_masks(found, mask_folder, has_prefixes=len(paths) > 1)
    photos = [
        FilePhoto(name, path, found.masks.get(name), max_megapixels, tuple(found.sidecars[name]))
        for name, path in found.photos.items()
    ]
    folders = [path for path in paths if os.path.isdir(path)]  # noqa: PTH112, which may raise
    return Collection(
        photos, tuple(found.originals), found.unreadable, found.notes, folders, found.searched
    )


def _check_exists(given: PathLike) -> None:
    """A dead link passes, so that among the files that a shell gives it costs only itself."""
    try:
        os.lstat(given)
    except (OSError, ValueError) as error:
        if isinstance(error, ValueError) or error.errno in _NO_SUCH_FILE:
            raise SamelightError(f"{given}: there is no such file or folder.") from None
        raise SamelightError(f"{given} cannot be read ({error.strerror}).") from error


def _labels(paths: list[Path]) -> list[str]:
    """Each path's last part, with as many parents as it takes to tell it from the others."""
    depths = [1] * len(paths)
    while True:
        labels = [
            "/".join(path.parts[1:][-depth:]) for path, depth in zip(paths, depths, strict=True)
        ]
        counts = Counter(labels)
        clashing = [
            i
            for i, label in enumerate(labels)
            if counts[label] > 1 and depths[i] < len(paths[i].parts)
        ]
        if not clashing:
            return [label or "photos" for label in labels]
        for i in clashing:
            depths[i] += 1


def _natural_order(name: str) -> tuple[list[str | int], str]:
    """frame9 comes before frame10."""
    parts = re.split("([0-9]+)", name)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name


class _Search:
    """Goes through the inputs, and records in `found` what it does not take."""

    def __init__(self, exclude: Sequence[str], masks: Path | None, found: _Found) -> None:
        self._found, self._masks = found, masks and real_path(masks)
        # A pattern may match the whole name, or any end of it that starts at a folder.
        self._patterns = [f"*/{folded(pattern).strip('/')}" for pattern in exclude]
        # A shell completes it to a path from the current folder.
        self._excluded_paths = {absolute_path(pattern.replace("\\", "/")) for pattern in exclude}

    def photos_of(self, root: Path, label: str, *, has_prefix: bool) -> Iterator[tuple[str, Path]]:
        if os.path.isdir(root):  # noqa: PTH112, which may raise
            prefix = f"{label}/" if has_prefix else ""
            yield from self._photos_in(root, label, prefix, real_path(root), set())
        elif self._is_photo(root, label):
            yield label, root

    def _photos_in(
        self, folder: Path, label: str, prefix: str, root: Path, visited: set[Path]
    ) -> Iterator[tuple[str, Path]]:
        try:
            entries = sorted(folder.iterdir(), key=lambda path: _natural_order(path.name))
        except OSError as error:
            self._found.unreadable[label] = f"the folder cannot be read ({error.strerror})"
            return
        self._found.searched.append(folder)
        for path in entries:
            name = prefix + path.name
            if not os.path.isdir(path):  # noqa: PTH112, which may raise
                if self._is_photo(path, name):
                    yield name, path
            elif self._should_enter(path, name, root, visited):
                yield from self._photos_in(path, name, f"{name}/", root, visited)

    def _is_excluded(self, path: Path, name: str) -> bool:
        is_excluded = path in self._excluded_paths or any(
            fnmatchcase(f"/{folded(name)}", pattern) for pattern in self._patterns
        )
        if is_excluded:
            self._found.originals.append(path)
        return is_excluded

    def _is_photo(self, path: Path, name: str) -> bool:
        kind = PassedOver.EXCLUDED_FILE if self._is_excluded(path, name) else kind_of_file(path)
        if is_ignored_silently(path):
            return False
        if not os.path.exists(path):  # noqa: PTH110, which may raise
            # One that is named as a photo is taken, and reading it says what is the matter.
            is_dead_link = kind is PassedOver.OTHER_FILE and os.path.islink(path)  # noqa: PTH114
            kind = PassedOver.DEAD_LINK if is_dead_link else kind
        elif not kind and not path.is_file():
            kind = PassedOver.OTHER_FILE  # opening a pipe would wait
        if kind:
            self._found.passed_over[path] = kind
        return not kind

    def _should_enter(self, folder: Path, name: str, root: Path, visited: set[Path]) -> bool:
        real = real_path(folder)
        kind = (
            PassedOver.EXCLUDED_FOLDER
            if self._is_excluded(folder, name)
            else kind_of_folder(folder)
        )
        if real == self._masks or real in visited or folder.name.startswith(".samelight-"):
            return False
        if kind:
            self._found.passed_over[folder] = kind
            return False
        is_link = real != real_path(folder.parent) / folder.name  # a junction is no symlink
        if is_link and (real.is_relative_to(root) or root.is_relative_to(real)):
            return False
        visited.add(real)
        if os.path.lexists(folder / LEDGER_NAME):
            self._found.notes.append(
                f"{name}/ is samelight's output, and is read only if you name it."
            )
            return False
        return True


def _stem_of(path: Path) -> tuple[Path, str]:
    return path.parent, path.stem.casefold()


def _prefer_jpeg_twins(found: _Found) -> None:
    photos = found.photos
    jpegs = {
        _stem_of(path): name
        for name, path in photos.items()
        if path.suffix.lower() in JPEG_SUFFIXES
    }
    for name, path in list(photos.items()):
        if path.suffix.lower() in RAW_SUFFIXES and (twin := jpegs.get(_stem_of(path))):
            found.notes.append(f"{name}: its JPEG twin {twin} is used in its place.")
            del photos[name]


def _find_sidecars(found: _Found) -> None:
    by_stem = defaultdict(list)
    for folder in {path.parent for path in found.photos.values()}:
        with suppress(OSError):  # a file may be given whose folder cannot be listed
            for sidecar in sorted(folder.glob("*.[xX][mM][pP]")):
                by_stem[_stem_of(sidecar)].append(sidecar)
                found.originals.append(sidecar)
    for name, path in found.photos.items():
        found.sidecars[name] = by_stem[path.parent, path.name.casefold()] + by_stem[_stem_of(path)]


def _find_masks(found: _Found, folder: Path, *, has_prefixes: bool) -> None:
    """As in COLMAP, the mask of 012.jpg is 012.jpg.png or else 012.png."""

    def masks_named(stem_of: Callable[[str], object]) -> Iterator[tuple[str, Path]]:
        for name in found.photos:
            for choice in [name, name.partition("/")[2] or name] if has_prefixes else [name]:
                if _is_mask(mask := folder / f"{stem_of(choice)}.png"):
                    yield name, mask

    for name, mask in masks_named(str):
        found.masks.setdefault(name, mask)
    # Where masks lie among the photos, a PNG is neither its own mask nor one if it has its own.
    masked = {real_path(found.photos[name]) for name in found.masks}
    for name, mask in masks_named(without_suffix):
        if (real := real_path(mask)) not in masked and real != real_path(found.photos[name]):
            found.masks.setdefault(name, mask)
    if not found.masks:
        example = next(iter(found.photos))
        raise SamelightError(
            f"{folder} has no mask for any photo. That of {example} is {example}.png."
        )
    found.originals += found.masks.values()
    used = set(map(real_path, found.masks.values()))
    found.photos = {
        name: path for name, path in found.photos.items() if real_path(path) not in used
    }


def _is_mask(path: Path) -> bool:
    try:
        return not stat.S_ISDIR(path.lstat().st_mode)
    except PermissionError as error:
        raise SamelightError(f"The mask {path} cannot be read ({error.strerror}).") from error
    except OSError:
        return False
