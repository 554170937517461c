"""Which of the files in a ledger belong to the album that is being written, and to which photo."""

import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence

from samelight.output.ledger import Entry, Origin
from samelight.photos.names import without_suffix


class Ownership:
    """An album is known by its photos, since it may be moved, renamed, culled and added to."""

    def __init__(self, entries: Sequence[Entry], photos: Mapping[int, Origin]) -> None:
        self._photos = photos
        self._by_hash, self._by_stem = defaultdict(list), defaultdict(list)
        self._by_look = defaultdict(list)
        for index, photo in photos.items():
            self._by_look[photo.fingerprint, photo.taken].append(photo)
            self._by_hash[photo.content_hash].append(index)
            self._by_stem[without_suffix(photo.name)].append(index)
        earlier: dict[str | None, dict[object, Origin]] = defaultdict(dict)
        for entry in entries:
            known = earlier[entry.album]
            if entry.origin:
                known[entry.origin.content_hash or entry.origin.name] = entry.origin
        self._albums = [
            album for album, origins in earlier.items() if self._continues([*origins.values()])
        ]
        self.album = next(filter(None, self._albums), None) or secrets.token_hex(8)

    def is_own(self, entry: Entry) -> bool:
        return entry.album == self.album or entry.album in self._albums

    def photos_of(self, entry: Entry) -> list[int]:
        """The photos from which the file can be made again. Identical twins give several."""
        return self._same_as(entry.origin) if entry.origin and self.is_own(entry) else []

    def _same_as(self, origin: Origin) -> list[int]:
        twins = self._by_hash.get(origin.content_hash, []) if origin.content_hash else []
        versions = [
            index
            for index in self._by_stem.get(without_suffix(origin.name), [])
            if not twins and self._photos[index].is_version_of(origin)
        ]
        namesakes = [
            index for index in twins or versions if self._photos[index].name == origin.name
        ]
        # Where the original's hash is unknown, its name is the copy's, whose suffix may differ.
        return namesakes or twins or ([] if origin.content_hash else versions)

    def _continues(self, origins: Sequence[Origin]) -> bool:
        """One photo is still in its folder, or most of them have moved here, retagged at most."""
        moved = 0
        for origin in origins:
            same = [self._photos[index] for index in self._same_as(origin)]
            # Enough to tell the album, but not to withdraw a copy: a burst's frames may pass too.
            retagged = self._by_look[origin.fingerprint, origin.taken] if origin.fingerprint else []
            if any(photo.folder and photo.folder == origin.folder for photo in same + retagged):
                return True
            is_unchanged = any(origin.content_hash in (None, photo.content_hash) for photo in same)
            moved += is_unchanged or bool(retagged and origin.taken)
        return not origins or 2 * moved > min(len(origins), len(self._photos))
