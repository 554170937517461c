"""Which photo each entry of an edits file is about: by content first, and by name second."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from samelight._lazy import lazy
from samelight.edits.file import Entry
from samelight.photos.files import has_hash
from samelight.photos.identity import Gallery, Identity
from samelight.photos.names import folded

# Of `Gallery.resemblance`. Crops of a photo reach 0.69 or more, and unrelated photos under 0.5.
_MAY_BE_THE_SAME = 0.62
_LOOKS_ALIKE = 0.5  # lower, so that a photo stays listed though it is retouched later


@dataclass
class Recognised:
    """By the places of entries."""

    photos: dict[int, int] = field(default_factory=dict)
    suspects: dict[int, list[int]] = field(default_factory=dict)  # for photos that were left out


class Recogniser:
    """For the entries of the file in `folder`. One that was given may use the album's names."""

    def __init__(
        self, photos: Sequence[Identity], paths: Sequence[Path | None], folder: Path, is_given: bool
    ) -> None:
        self._photos = photos
        self._in_scope = [is_given or bool(path and path.is_relative_to(folder)) for path in paths]
        self._by_hash, self._by_end = defaultdict(list), defaultdict(list)
        self._by_path = {path.as_posix(): index for index, path in enumerate(paths) if path}
        self._by_name = {photo.name: index for index, photo in enumerate(photos) if is_given}
        self._folder = folder.as_posix()
        self._parents = [folded(path.parent.as_posix()) if path else "" for path in paths]
        for index, (photo, path) in enumerate(zip(photos, paths, strict=True)):
            self._by_hash[photo.content_hash].append(index)
            parts = folded(path.as_posix() if path else photo.name).split("/")
            # A bare name in another folder's file is not about this photo.
            for start in range(len(parts) - (not self._in_scope[index])):
                self._by_end["/".join(parts[start:])].append(index)

    def recognise(self, entries: Sequence[Entry]) -> Recognised:
        photos, found = self._photos, Recognised()
        named = [self._named(entry.photo.name) for entry in entries]

        def twins(place: int) -> list[int]:
            content = entries[place].photo.content_hash
            return self._by_hash.get(content, []) if content else []

        def named_with(place: int, test: Callable[[Identity, Identity], bool]) -> list[int]:
            return [index for index in named[place] if test(entries[place].photo, photos[index])]

        for place in range(len(entries)):
            for index in set(named[place]).intersection(twins(place)):
                found.photos[place] = index
        taken = set(found.photos.values())

        def claim(candidates: Callable[[int], Iterable[int]]) -> None:
            for place, entry in enumerate(entries):
                if place not in found.photos and (
                    entry.photo.content_hash or entry.photo.fingerprint
                ):
                    for index in [each for each in candidates(place) if each not in taken][:1]:
                        found.photos[place] = index
                        taken.add(index)

        claim(twins)
        claim(lambda place: named_with(place, lambda a, b: a.fingerprint == b.fingerprint))
        surely_others = set(taken)
        claim(
            lambda place: named_with(
                place, lambda a, b: not a.fingerprint or a.shows_same_picture(b)
            )
        )
        for place, entry in enumerate(entries):
            is_typed = not (entry.photo.content_hash or entry.photo.fingerprint)
            if is_typed and len(named[place]) == 1:
                found.photos[place] = named[place][0]
            elif (
                entry.choices.left_out
                and place not in found.photos
                and not self._is_there(entry.photo)
            ):
                namesakes = named[place] or self._named_but_for_suffix(entry.photo.name)
                others = set() if is_typed else surely_others
                namesakes = [index for index in namesakes if index not in others]
                found.suspects[place] = namesakes + self._renamed(entry.photo, others, namesakes)
        return found

    def has_name(self, index: int, name: str) -> bool:
        return index in self._named(name)

    def lookalikes(self, index: int) -> list[int]:
        """The photos that would be taken for this one, if it were left out and then deleted."""
        is_alike = self._gallery.resemblance(self._photos[index]) > _LOOKS_ALIKE
        return [
            *np.flatnonzero(is_alike).tolist(),
            *self._named_but_for_suffix(self._photos[index].name),
        ]

    def twins_of(self, index: int) -> list[int]:
        content = self._photos[index].content_hash
        return self._by_hash[content] if content else []

    def _is_there(self, photo: Identity) -> bool:
        """A photo that is as it was, though excluded or not given, has not become another."""
        return has_hash(Path(self._folder, photo.name), photo.content_hash)

    def _named(self, typed: str) -> list[int]:
        """As the editor wrote it or, failing that, as someone may have typed it."""
        for index in (self._by_path.get(f"{self._folder}/{typed}"), self._by_name.get(typed)):
            if index is not None:
                return [index]
        beside = folded(f"{self._folder}/{typed}")
        return self._by_end.get(beside) or self._by_end.get(folded(typed), [])

    def _named_but_for_suffix(self, typed: str) -> list[int]:
        """A photo may have been converted, or given a JPEG twin."""
        return self._by_stem.get(posixpath.splitext(folded(typed))[0], [])

    def _renamed(self, sought: Identity, others: set[int], namesakes: list[int]) -> list[int]:
        """The photo that it may have become under a new name."""
        if not sought.fingerprint:
            return []
        resemblance = self._gallery.resemblance(sought)
        # An editor that had several folders open keeps the choices of all in the first.
        beside = self._folder_of(sought.name)
        in_scope = [
            own or folder.endswith(beside)
            for own, folder in zip(self._in_scope, self._parents, strict=True)
        ]
        candidates = np.where(in_scope, resemblance, 0)
        candidates[list(others)] = 0
        best = int(candidates.argmax())
        return [best] if candidates[best] > max([_MAY_BE_THE_SAME, *resemblance[namesakes]]) else []

    def _folder_of(self, typed: str) -> str:
        """The end of the path of the folder that a name leads to."""
        folder = posixpath.dirname(folded(typed)).replace("../", "")
        return f"/{folder}" if folder else folded(self._folder)

    @lazy
    def _by_stem(self) -> dict[str, list[int]]:
        stems: dict[str, list[int]] = defaultdict(list)
        for end, indices in self._by_end.items():
            stems[posixpath.splitext(end)[0]] += indices
        return stems

    @lazy
    def _gallery(self) -> Gallery:
        return Gallery(self._photos)
