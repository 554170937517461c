"""The arguments that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

# Whether a file can be read is for the command to find out: it skips those that cannot.
Photos = Annotated[
    list[Path],
    Argument(metavar="PHOTOS...", readable=False, help="Folders (searched recursively) or files."),
]
Output = Annotated[Path, Option("--output", "-o", metavar="OUT", help="The folder to write to.")]
Exclude = Annotated[
    list[str] | None,
    Option(metavar="GLOB", help="Leave out matching files and folders. Repeatable."),
]
MaxMegapixels = Annotated[float, Option(metavar="N", help="Open no photo larger than this.")]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", metavar="N", help="Threads.  [default: all cores]")
]
Overwrite = Annotated[
    bool,
    Option(
        "--overwrite", help="Also replace files that samelight did not write, or that have changed."
    ),
]
Preset = Annotated[
    str,
    Option(
        metavar="default|survey|paper",
        help="default: no photo gets worse. survey: agreement first, for panoramas and 3D. "
        "paper: the literal method of the paper.",
    ),
]
Format = Annotated[
    str | None,
    Option(metavar="jpeg|tiff|png", help="One format for all photos.  [default: each its own]"),
]
Quality = Annotated[
    int | None,
    Option(metavar="1..100", help="For --format jpeg.  [default: 95, or as fine as a JPEG was]"),
]
NoReport = Annotated[bool, Option("--no-report", help="Do not write samelight-report.html.")]
Edits = Annotated[
    Path | None, Option(metavar="FILE", help="The editor's file.  [default: beside the photos]")
]
