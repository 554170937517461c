"""How users refer to photos, and how two are kept from sharing a name."""

import os
import unicodedata
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from itertools import count
from pathlib import Path, PurePosixPath

from samelight._types import PathLike
from samelight.errors import SamelightError


def composed(name: str) -> str:
    """macOS may store é as two characters, where a keyboard types one."""
    return unicodedata.normalize("NFC", name)


def unused_name(name: str, is_taken: Callable[[str], bool]) -> str:
    path = PurePosixPath(name)
    numbered = (str(path.with_stem(f"{path.stem} ({number})")) for number in count(2))
    return next(each for each in numbered if not is_taken(each)) if is_taken(name) else name


def resolve_name(wanted: PathLike, paths: Mapping[str, Path | None]) -> str:
    """The photo that has this name, this path or, failing those, this end to its name."""
    text = os.fspath(wanted).replace(os.sep, "/")
    if text in paths:
        return text
    real = os.path.realpath(text)
    tests: list[Callable[[str, Path | None], bool]] = [
        lambda name, _: composed(name) == composed(text),
        lambda _, path: path is not None and os.path.realpath(path) == real,
        lambda name, _: composed(f"/{name}").endswith(composed(f"/{text}")),
    ]
    for test in tests:
        names = [name for name, path in paths.items() if test(name, path)]
        if len(names) == 1:
            return names[0]
        if names:
            raise SamelightError(
                f"{text} could be {' or '.join(names[:3])}. Give more of its name."
            )
    similar = get_close_matches(text, paths, n=1)
    hint = f" Did you mean {similar[0]}?" if similar else ""
    raise SamelightError(f"{text} is not among the photos.{hint}")
