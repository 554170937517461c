"""What the editor's page may send."""

from msgspec import Struct

from samelight.documents import Text
from samelight.edits.file import EditRecord


class Change(Struct):
    """`settings`; or whether a `link` is `cut`; or the choices that are given for a `photo`."""

    settings: dict[str, float] | None = None
    link: tuple[int, int] | None = None
    cut: bool | None = None
    photo: int | None = None
    edit: EditRecord | None = None
    pinned: bool | None = None
    left_out: bool | None = None


class Export(Struct):
    folder: Text
