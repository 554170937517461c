"""What the editor's page may send."""

from typing import Any, Literal

from msgspec import Struct

from samelight.documents import Text


class Change(Struct, forbid_unknown_fields=True):
    """New `values` for a `photo`, for a `link` or, with neither, for the album's settings.

    A photo's values are either all of its edit, or none of them is.
    """

    photo: int | None = None
    link: tuple[int, int] | None = None
    values: dict[str, Any] = {}
    reset: bool = False  # removes the photo's edit
    scope: str = "linked"  # for an edit that this change begins


class Action(Struct, forbid_unknown_fields=True):
    """Changes with one `step`, such as those of a drag, are undone together."""

    serial: int
    step: int
    do: Change | Literal["undo", "redo"]


class Actions(Struct):
    """All that a page does not know to be saved, in order. Some of it may have come before."""

    page: Text
    actions: list[Action]


class Spot(Struct):
    photo: int
    place: tuple[float, float]  # (x, y), from 0 to 1


class Export(Struct):
    folder: Text
    overwrite: bool = False
    format: str | None = None
    quality: int | None = None
