"""From the folders and files that a user gives to a list of named photos."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from samelight._types import PathLike
from samelight.errors import SamelightError
from samelight.photos.collection import Collection
from samelight.photos.files import FilePhoto
from samelight.photos.formats import JPEG_SUFFIXES, PHOTO_SUFFIXES, RAW_SUFFIXES
from samelight.photos.names import unused_name
from samelight.photos.output import LEDGER_NAME

# Previews that photo managers and file servers keep among the photos.
_CLUTTER = ("@eaDir", "__MACOSX", "$RECYCLE.BIN", "CaptureOne", ".lrdata")


@dataclass
class _Found:
    photos: dict[str, Path] = field(default_factory=dict)
    sidecars: dict[str, list[Path]] = field(default_factory=dict)
    masks: dict[str, Path] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)  # folders, and why
    notes: list[str] = field(default_factory=list)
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
    paths = list(dict.fromkeys(Path(os.path.abspath(each)) for each in inputs))  # noqa: PTH100
    if in_name_order:
        paths.sort(key=lambda path: [_natural_order(part) for part in path.parts])
    for given in inputs:
        if not os.path.exists(given):  # noqa: PTH110, since Path("") would exist
            raise SamelightError(f"{given}: there is no such file or folder.")
    mask_folder = None if masks is None else Path(masks)
    seen: set[Path] = set()
    for root, label in zip(paths, _labels(paths), strict=True):
        if root.is_dir():
            prefix = f"{label}/" if len(paths) > 1 else ""
            entries = _Walk(root, prefix, exclude, mask_folder, found).photos_in(root)
        else:
            entries = _given_file(root, label, exclude)
        for name, path in entries:
            place = path.parent.resolve() / path.name
            if place not in seen:
                seen.add(place)
                found.photos[unused_name(name, found.photos.__contains__)] = path
    found.originals += found.photos.values()
    _prefer_jpeg_twins(found)
    if not found.photos:
        raise SamelightError(f"No photos were found in {', '.join(map(str, inputs))}.")
    _find_sidecars(found)
    if mask_folder:
        _find_masks(found, mask_folder, has_prefixes=len(paths) > 1)
    photos = [
        FilePhoto(name, path, found.masks.get(name), max_megapixels, tuple(found.sidecars[name]))
        for name, path in found.photos.items()
    ]
    folders = [path for path in paths if path.is_dir()]
    return Collection(photos, found.originals, found.unreadable, found.notes, folders)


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


def _is_excluded(name: str, patterns: Sequence[str]) -> bool:
    """A pattern may match the whole name, or any end of it that starts at a folder."""
    return any(
        fnmatchcase(f"/{name}".casefold(), f"*/{pattern.removeprefix('./').strip('/')}".casefold())
        for pattern in patterns
    )


def _natural_order(name: str) -> tuple[list[str | int], str]:
    """frame9 comes before frame10."""
    parts = re.split("([0-9]+)", name)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name


def _is_photo(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES and not path.name.startswith("._")


def _given_file(path: Path, name: str, exclude: Sequence[str]) -> Iterator[tuple[str, Path]]:
    """A shell's * brings videos and sidecars along. A file without a suffix may be a photo."""
    has_no_suffix = not path.suffix and not path.name.startswith(".")
    if (_is_photo(path) or has_no_suffix) and path.is_file() and not _is_excluded(name, exclude):
        yield name, path


class _Walk:
    def __init__(
        self, root: Path, prefix: str, exclude: Sequence[str], masks: Path | None, found: _Found
    ) -> None:
        self.root, self.prefix, self.exclude, self.found = root, prefix, exclude, found
        self.real_root = root.resolve()
        self.visited = {masks.resolve()} if masks else set()

    def photos_in(self, folder: Path) -> Iterator[tuple[str, Path]]:
        try:
            entries = [
                (path, path.is_dir(), path.is_file())
                for path in sorted(folder.iterdir(), key=lambda path: _natural_order(path.name))
            ]
        except OSError as error:
            reason = f"the folder cannot be read ({error.strerror})"
            self.found.unreadable[self._name_of(folder)] = reason
            return
        for path, is_folder, is_file in entries:
            name = self._name_of(path)
            if _is_excluded(name, self.exclude):
                self.found.originals.append(path)
            elif is_folder and self._should_enter(path):
                yield from self.photos_in(path)
            elif _is_photo(path) and (is_file or not path.exists()):  # a broken link is reported
                yield name, path

    def _name_of(self, path: Path) -> str:
        return self.prefix + path.relative_to(self.root).as_posix()

    def _should_enter(self, folder: Path) -> bool:
        real = folder.resolve()
        if folder.name.startswith(".") or folder.name.endswith(_CLUTTER) or real in self.visited:
            return False
        leads_back = real.is_relative_to(self.real_root) or self.real_root.is_relative_to(real)
        if folder.is_symlink() and leads_back:
            return False
        self.visited.add(real)
        if os.path.lexists(folder / LEDGER_NAME):
            self.found.notes.append(
                f"{self._name_of(folder)}/ is samelight's output, and is read only if you name it."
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
        for sidecar in sorted(folder.glob("*.[xX][mM][pP]")):
            by_stem[_stem_of(sidecar)].append(sidecar)
            found.originals.append(sidecar)
    for name, path in found.photos.items():
        found.sidecars[name] = by_stem[path.parent, path.name.casefold()] + by_stem[_stem_of(path)]


def _find_masks(found: _Found, folder: Path, *, has_prefixes: bool) -> None:
    for name in found.photos:
        choices = [name, name.partition("/")[2]] if has_prefixes else [name]
        for mask in (folder / f"{choice}.png" for choice in choices):
            if os.path.isfile(mask):  # noqa: PTH113, since Path.is_file raises on a long name
                found.masks.setdefault(name, mask)
    if not found.masks:
        example = next(iter(found.photos))
        raise SamelightError(
            f"{folder} has no mask for any photo. That of {example} is {example}.png."
        )
    found.originals += found.masks.values()
    used = {mask.resolve() for mask in found.masks.values()}
    found.photos = {name: path for name, path in found.photos.items() if path.resolve() not in used}
