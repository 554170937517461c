"""A folder as people paste it."""

import os
from pathlib import Path
from urllib.request import url2pathname

from samelight.errors import SamelightError
from samelight.photos.names import absolute_path

_QUOTES = ('""', "''", "“”")


def folder_from(text: str) -> Path:
    """The full path. File managers copy one in quotes, or as a file:// address."""
    text = text.strip()
    if len(text) > 1 and text[0] + text[-1] in _QUOTES:
        text = text[1:-1]
    if text.lower().startswith("file://"):
        host, _, path = text[len("file://") :].partition("/")
        text = url2pathname(f"/{path}" if host in ("", "localhost") else f"//{host}/{path}")
    if not text or "\0" in text:
        raise SamelightError("Name a folder.")
    return absolute_path(os.path.expanduser(text))  # noqa: PTH111
