"""Users' data as versioned JSON: results, edits and models."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from samelight._types import PathLike
from samelight.errors import SamelightError


def encode_document(version: int, content: dict[str, Any]) -> bytes:
    return (
        json.dumps({"format_version": version, **content}, indent=1, allow_nan=False).encode()
        + b"\n"
    )


@contextmanager
def reading_document(path: PathLike, kind: str, version: int) -> Iterator[dict[str, Any]]:
    """Yields the parsed file. Whatever goes wrong in making sense of it is put down to the file."""
    try:
        document = json.loads(Path(path).read_bytes(), object_pairs_hook=_unique)
        if not isinstance(document["format_version"], int | float):
            raise TypeError("its format_version is not a number")
        if document["format_version"] > version:
            raise _Newer
        yield document
    except _Newer:
        raise SamelightError(
            f"{path} was written by a newer samelight. Upgrade to read it."
        ) from None
    except OSError as error:
        raise SamelightError(f"{path} cannot be read ({error.strerror}).") from error
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise SamelightError(f"{path} is damaged, or not {kind}: {cause}.") from error


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} is there twice")
    return record


class _Newer(Exception):
    pass
