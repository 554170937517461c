"""`samelight-result.json`, as docs/files.md describes it."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, get_args

from samelight._types import PathLike
from samelight.color.correction import Correction
from samelight.documents import encode_document, reading_document
from samelight.output.folder import OutputFolder
from samelight.output.result import Outcome, PhotoResult, Result, Subject
from samelight.photos.identity import Identity, leaves_its_folder

RESULT_NAME = "samelight-result.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class StoredPhoto:
    identity: Identity
    result: PhotoResult
    source: Path | None  # where the original was, if that was close by
    output: Path | None


def encode_result(
    result: Result, subject: Subject, photos: Sequence[PhotoResult], folder: OutputFolder
) -> bytes:
    records = []
    for photo, source, node in zip(photos, subject.collection.photos, subject.nodes, strict=True):
        record: dict[str, Any] = vars(photo) | {"correction": photo.correction.to_json()}
        if photo.outcome != "skipped":
            record |= asdict(node.identity(photo.name)) | {
                "source": source.path and folder.path_to(source.path, photo.name)
            }
        records.append({key: value for key, value in record.items() if value is not None})
    links = [vars(link) for link in result.links]
    return encode_document(
        FORMAT_VERSION, {"pairs_tried": result.pairs_tried, "photos": records, "links": links}
    )


def read_result(path: PathLike) -> list[StoredPhoto]:
    """From the file, or the folder that holds it."""
    file = Path(path, RESULT_NAME) if os.path.isdir(path) else Path(path)  # noqa: PTH112
    with reading_document(file, "a result file", FORMAT_VERSION) as document:
        return [_stored_photo(record, file.parent) for record in document["photos"]]


def _stored_photo(record: dict[str, Any], folder: Path) -> StoredPhoto:
    identity = Identity.from_json(record)
    if leaves_its_folder(identity.name):
        raise ValueError(f"the name {identity.name!r} leads out of the folder")
    if record["outcome"] not in get_args(Outcome):
        raise ValueError(f"the outcome of {identity.name} is unknown")
    for key in ("reason", "source", "output"):
        if not isinstance(record.get(key, ""), str) or "\0" in record.get(key, ""):
            raise TypeError(f"the {key} of {identity.name} is not text")
    result = PhotoResult(
        identity.name,
        record["outcome"],
        Correction.from_json(record["correction"]),
        record.get("reason"),
    )
    source, output = (
        folder / record[key] if key in record else None for key in ("source", "output")
    )
    return StoredPhoto(identity, result, source, output)
