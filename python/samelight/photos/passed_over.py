"""Which files and folders are no photos of an album, and the line that counts them."""

from collections import Counter
from enum import Enum
from pathlib import Path

from samelight.photos.formats.signatures import PHOTO_SUFFIXES, looks_like_photo


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


_VIDEOS = _words(
    ".3g2 .3gp .360 .avi .braw .crm .dv .flv .insv .lrf .lrv .m2t .m2ts .m4v .mkv .mod .mov .mp"
    " .mp4 .mpeg .mpg .mts .mxf .ogv .qt .r3d .ts .vob .webm .wmv"
)
_SIDECARS = _words(".xmp .aae .acr .arp .cos .dop .on1 .pp3")
# These may hold a picture, but only as another file's preview, backup or unfinished copy.
_DERIVED = _words(
    ".thm .ovr .msk .bak .backup .old .orig _original ~ .tmp .temp .part .partial .crdownload"
    " .download"
)
_SYSTEM_FILES = _words(".ds_store .directory .localized .nomedia desktop.ini thumbs.db")
_OWN_FILES = _words(".samelight- samelight-edits. samelight-report. samelight-result.")

# Where systems and photo managers keep previews, snapshots and deleted photos.
_CLUTTER_NAMES = (
    *_words("#recycle #snapshot $recycle.bin @eadir @recently-snapshot @recycle __macosx"),
    *("captureone", "lost+found", "network trash folder", "system volume information"),
)
_CLUTTER_ENDS = _words(
    ".aplibrary .cocatalog .fcpbundle .imovielibrary .lrcat-data .lrdata .lrlibrary"
    " .migratedphotolibrary .photolibrary .photoslibrary"
)


class PassedOver(Enum):
    """Each kind's words, for one and for several."""

    VIDEO = "video", "videos"
    OTHER_FILE = "other file", "other files"
    DEAD_LINK = "link that leads nowhere", "links that lead nowhere"
    HIDDEN_FOLDER = "hidden folder", "hidden folders"
    CLUTTER_FOLDER = "system or library folder", "system or library folders"
    EXCLUDED_FILE = "excluded file", "excluded files"
    EXCLUDED_FOLDER = "excluded folder", "excluded folders"


def is_ignored_silently(path: Path) -> bool:
    """Sidecars, and what samelight and file managers leave beside photos."""
    name = path.name.lower()
    return name.startswith(("._", *_OWN_FILES)) or name.endswith(_SIDECARS) or name in _SYSTEM_FILES


def kind_of_file(path: Path) -> PassedOver | None:
    """None for a photo, which a suffix or, failing that, the content tells."""
    name, suffix = path.name.lower(), path.suffix.lower()
    if suffix in PHOTO_SUFFIXES:
        return None
    if suffix in _VIDEOS:
        return PassedOver.VIDEO
    is_photo = not name.startswith(".") and not name.endswith(_DERIVED) and looks_like_photo(path)
    return None if is_photo else PassedOver.OTHER_FILE


def kind_of_folder(path: Path) -> PassedOver | None:
    """None for a folder that is worth searching."""
    name = path.name.lower()
    if name in _CLUTTER_NAMES or name.endswith(_CLUTTER_ENDS):
        return PassedOver.CLUTTER_FOLDER
    return PassedOver.HIDDEN_FOLDER if name.startswith(".") else None


def note_on(passed_over: dict[Path, PassedOver]) -> str:
    counts = Counter(passed_over.values())
    parts = (
        f"{counts[kind]:,} {kind.value[counts[kind] > 1]}" for kind in PassedOver if counts[kind]
    )
    return f"Passed over: {', '.join(parts)}."
