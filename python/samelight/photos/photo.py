"""What the pipeline asks of a photo, whether it is a file or an array."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from samelight._types import Bytes, Image
from samelight.color.correction import Correction
from samelight.photos.formats.encoding import Encoding
from samelight.photos.thumbnail import Thumbnail

MAX_MEGAPIXELS = 300.0  # above any camera's, and still a few gigabytes to decode

Preview = Callable[[int], Bytes]  # as `Photo.preview`, but in 8 bits, and perhaps without alpha


class Photo(Protocol):
    """It is picklable, and its methods raise `PhotoError` if it cannot be read."""

    @property
    def name(self) -> str:
        """Unique in its album, and the path of its copy in an output folder."""

    @property
    def path(self) -> Path | None:
        """None for an array."""

    @property
    def sidecars(self) -> tuple[Path, ...]: ...

    @property
    def suffix(self) -> str:
        """Of an uncorrected copy. `Thumbnail.new_format` says if a corrected one has another."""

    def thumbnail(self) -> Thumbnail: ...

    def preview(self, long_side: int) -> Image:
        """Upright float RGBA in the working space, at most `long_side` pixels long."""

    def inputs(self, content_hash: str | None = None) -> tuple[object, ...]:
        """All that the thumbnail depends on, as its key in the cache. Empty if it is not cached."""

    def people_in_sidecars(self) -> frozenset[str]: ...

    def render(
        self,
        correction: Correction,
        content_hash: str | None = None,
        encoding: Encoding | None = None,
        on_decoded: Callable[[Preview], None] | None = None,
    ) -> tuple[bytes, list[str]]:
        """The corrected file, and what its owner should know about it.

        If it decodes the photo anyway, it may lend `on_decoded` a `preview` that need not.
        """

    def sidecar_for_copy(self, packet: bytes, encoding: Encoding | None = None) -> bytes:
        """One of its XMP sidecars, made true of a corrected or converted copy."""
