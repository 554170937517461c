"""Version 1 of the ledger knew no origins. They are found from the result file and the copies."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from msgspec.structs import replace

from samelight.errors import SamelightError, one_photo
from samelight.output.folder import OutputFolder
from samelight.output.ledger import COPIES, Entry, Origin, folder_token
from samelight.output.result_file import read_result
from samelight.photos.files import FilePhoto
from samelight.photos.formats.signatures import PHOTO_SUFFIXES
from samelight.photos.identity import fingerprint_of
from samelight.photos.names import composed, without_suffix

_ALBUM = "version 1"
_DEMO_PICTURE = re.compile(r"before-and-after\.jpg|before/(china|flower)_\d\.jpg")
_EXPORTS = {".cube": "cube", ".pp3": "pp3"}


def with_origins(entries: list[Entry], folder: OutputFolder, job: str) -> list[Entry]:
    """`job` is that of the run which asks."""
    old = {entry.name for entry in entries if entry.album is None}
    if not old:
        return entries
    listed = _listed_origins(folder)
    # An xmp export looks like a folder of copies, but has no result, and its sidecars are made up.
    job_of_photos = job if job == "xmp" and not listed else COPIES
    origins = {
        name: listed.get(name) or _origin_by_look(name, folder)
        for name in old
        if PurePosixPath(name).suffix.lower() in PHOTO_SUFFIXES
    }
    by_stem = {without_suffix(name): origin for name, origin in origins.items()} | origins

    def migrated(entry: Entry) -> Entry:
        if job == "demo" and _DEMO_PICTURE.fullmatch(entry.name):  # made from no one's photo
            return replace(entry, album=f"{_ALBUM} demo", job=job)
        suffix = PurePosixPath(entry.name).suffix.lower()
        origin = origins.get(entry.name) or by_stem.get(without_suffix(entry.name))
        its_job = _EXPORTS.get(suffix, job_of_photos)
        is_sidecar = suffix == ".xmp" and its_job == COPIES
        return replace(entry, album=_ALBUM, job=its_job, origin=origin, is_sidecar=is_sidecar)

    return [migrated(entry) if entry.album is None else entry for entry in entries]


def _listed_origins(folder: OutputFolder) -> dict[str, Origin]:
    with suppress(SamelightError):
        return {
            composed(photo.output.relative_to(folder.path).as_posix()): Origin(
                **vars(photo.identity), folder=folder_token(photo.source)
            )
            for photo in read_result(folder.path)
            if photo.output and photo.output.is_relative_to(folder.path)
        }
    return {}


def _origin_by_look(name: str, folder: OutputFolder) -> Origin | None:
    """For the copies of a run that was killed, or whose result a later run replaced."""
    with suppress(SamelightError), one_photo():
        copy = FilePhoto(name, folder.path / name).thumbnail()
        return Origin(name, None, fingerprint_of(copy.pixels), taken=copy.capture.time)
    return None
