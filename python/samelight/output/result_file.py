"""`samelight-result.json`, as docs/files.md describes it."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from samelight._types import PathLike
from samelight.color.correction import Correction
from samelight.color.stages import StageRecord
from samelight.documents import InvalidDataError, Name, Text, encode_document, reading_document
from samelight.output.folder import OutputFolder
from samelight.output.outcomes import Outcome, PhotoResult
from samelight.output.result_data import ResultData
from samelight.photos.formats.signatures import RAW_SUFFIXES
from samelight.photos.identity import Identity
from samelight.photos.names import leaves_its_folder

RESULT_NAME = "samelight-result.json"
FORMAT_VERSION = 2  # the newest that can be read


# The schema of what is read back. The rest of the file is for people and other programs.
class _PhotoRecord(Struct):
    name: Name
    outcome: Outcome
    correction: list[StageRecord]
    reason: Text | None = None
    content_hash: str | None = None
    fingerprint: str | None = None
    source: Text | None = None
    output: Text | None = None
    camera_look: Annotated[int, Meta(ge=0)] = 0
    check: Any = None  # every release but 0.1.0 writes it
    needs_floats: bool = False


class _Document(Struct):
    photos: list[_PhotoRecord]


@dataclass(frozen=True)
class StoredPhoto:
    identity: Identity
    result: PhotoResult
    source: Path | None  # where the original was, if that was close by
    output: Path | None
    # Of a RAW photo: the stages before `result.correction`. None of them, in a result of 0.1.0.
    camera_look: Correction | None


def encode_result(result: ResultData, photos: Sequence[PhotoResult], folder: OutputFolder) -> bytes:
    records = []
    for index, (photo, source) in enumerate(zip(photos, result.collection.photos, strict=True)):
        record: dict[str, Any] = vars(photo) | {
            "correction": photo.correction.to_json(),
            "check": (),
            "needs_floats": photo.correction.needs_floats or None,
        }
        if photo.outcome != "skipped":
            record |= asdict(result.infos[index].identity(photo.name)) | {
                "check": result.checks[index],
                "source": source.path and folder.path_to(source.path, photo.name),
            }
            if look := result.infos[index].camera_look:
                record |= {"correction": look + record["correction"], "camera_look": len(look)}
        records.append({key: value for key, value in record.items() if value is not None})
    links = [vars(link) for link in result.links]
    # The lowest version that will do, so that earlier releases can read as much as possible.
    version = max((photo.correction.format_version for photo in photos), default=1)
    return encode_document(
        version, {"pairs_tried": result.pairs_tried, "photos": records, "links": links}
    )


def read_result(path: PathLike) -> list[StoredPhoto]:
    """From the file, or the folder that holds it."""
    file = Path(path, RESULT_NAME) if os.path.isdir(path) else Path(path)  # noqa: PTH112
    with reading_document(file, "a result file", FORMAT_VERSION, _Document) as document:
        return [_stored_photo(record, file.parent) for record in document.photos]


def _stored_photo(record: _PhotoRecord, folder: Path) -> StoredPhoto:
    if leaves_its_folder(record.name):
        raise InvalidDataError(f"the name {record.name!r} leads out of the folder")
    try:
        correction = Correction.from_json(record.correction)
    except ValueError as error:
        raise InvalidDataError(f"in the correction of {record.name}, {error}") from error
    look, rest = correction.stages[: record.camera_look], correction.stages[record.camera_look :]
    own = Correction(rest, needs_floats=record.needs_floats or record.check is None)
    is_raw = look or Path(record.name).suffix.lower() in RAW_SUFFIXES
    return StoredPhoto(
        Identity(record.name, record.content_hash, record.fingerprint),
        PhotoResult(record.name, record.outcome, own, record.reason),
        folder / record.source if record.source else None,
        folder / record.output if record.output else None,
        Correction(look) if is_raw else None,
    )
