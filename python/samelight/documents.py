"""Users' data as versioned JSON: results, edits and models. msgspec checks it against a schema.

The standard library does the parsing. Unlike msgspec, it takes the UTF-16 and byte order marks
that text editors write, and the escapes that stand for file names that are not UTF-8.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from samelight._types import PathLike
from samelight.errors import SamelightError, os_errors_as

Schema = TypeVar("Schema")

Name = Annotated[str, msgspec.Meta(min_length=1)]
Text = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]*$")]  # no path may hold a NUL

_TYPES_IN_WORDS = {
    "array": "a list",
    "bool": "true or false",
    "float": "a number",
    "int": "a whole number",
    "object": "keys in braces",
    "str": "text",
}


class InvalidDataError(SamelightError):
    """Data from outside is not what its schema says. The message is a clause with the cause."""


class _Versioned(msgspec.Struct):
    format_version: float


def encode_document(version: int, content: object) -> bytes:
    """`content` is a struct, a dataclass or a dict."""
    document = {"format_version": version, **msgspec.to_builtins(content)}
    return json.dumps(document, indent=1, allow_nan=False).encode() + b"\n"


@contextmanager
def reading_document(
    path: PathLike, kind: str, version: int, schema: type[Schema]
) -> Iterator[Schema]:
    """Yields the file's content. `kind` is such as "a result file".

    A `SamelightError` from the block, for what a schema cannot check, also means that the file is
    damaged. Any other error is not the file's fault, and passes.
    """
    with os_errors_as(f"{path} cannot be read"):
        data = Path(path).read_bytes()
    try:
        document = parse(data)
        if is_known := validate(document, _Versioned).format_version <= version:
            del document["format_version"]
            yield validate(document, schema)
    except SamelightError as error:
        cause = str(error).rstrip(".")
        raise SamelightError(f"{path} is damaged, or not {kind}: {cause}.") from error
    if not is_known:
        raise SamelightError(f"{path} was written by a newer samelight. Upgrade to read it.")


def parse(data: bytes) -> Any:
    """Raises `InvalidDataError` if it is not JSON, or repeats a key."""
    try:
        return json.loads(data, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InvalidDataError(str(error)) from error


def validate(parsed: object, schema: type[Schema], *, strict: bool = True) -> Schema:
    """Raises `InvalidDataError`. Unless `strict`, text may stand for a number."""
    try:
        return msgspec.convert(parsed, schema, strict=strict)
    except msgspec.ValidationError as error:
        raise InvalidDataError(_in_plain_words(str(error), schema)) from error
    except UnicodeEncodeError as error:
        raise InvalidDataError(f"{error.object!r} is not valid text") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise InvalidDataError(f"the key {key!r} is there twice")
    return record


def _in_plain_words(message: str, schema: type) -> str:
    """Edits files are also typed by people who do not know Python's names for types."""
    cause, _, path = message.partition(" - at `$")
    place = path.strip(".`") or "the top level"
    if found := re.match(r"Expected `object`, got `(\w+)`", cause):
        given = _TYPES_IN_WORDS.get(found[1], found[1])
        return f"{given} stands where keys in braces belong, in {place}"
    if found := re.match(r"Expected `(\w+).*?`( of length \d+| [<>]=? \S+)?", cause):
        return f"{place} is not {_TYPES_IN_WORDS.get(found[1], found[1])}{found[2] or ''}"
    if found := re.match(r"Object contains unknown field `(.*)`", cause):
        records = msgspec.json.schema(schema)["$defs"].values()
        known = {key for record in records for key in record["properties"]} - {found[1]}
        hint = "".join(f" ({key!r}?)" for key in get_close_matches(found[1].lower(), known, n=1))
        return f"the key {found[1]!r} is unknown{hint} in {place}"
    return f"{cause.replace('Object missing required field', 'it lacks')} in {place}"
