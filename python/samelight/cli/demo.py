"""`samelight demo`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from samelight.album import Album
from samelight.cli import options
from samelight.cli.console import print_message, progress_bars
from samelight.cli.pictures import sheet
from samelight.cli.summary import summarise
from samelight.output.delivery import Delivery
from samelight.output.folder import OutputFolder
from samelight.output.saving import save
from samelight.photos.files import FilePhoto
from samelight.photos.thumbnail import to_bytes
from samelight.samples import REFERENCES, sample_files, to_jpeg

PICTURE_NAME = "before-and-after.jpg"
_LONG_SIDE = 240  # of each photo in it, so that a row fits a screen


def demo(
    output: Annotated[
        Path, Option("--output", "-o", metavar="OUT", help="The folder to write to.")
    ] = Path("samelight-demo"),
    overwrite: options.Overwrite = False,
) -> None:
    """Make a small album, fix it, and show it before and after."""
    views = {f"before/{name}": data for name, data in sample_files().items()}
    _write(output, views, overwrite)
    with progress_bars() as progress:
        album = Album([output / name for name in views], cache=False, progress=progress)
        for name in REFERENCES:
            album.pin(name)
        result = album.solve()
        saved = save(result, output / "after", overwrite=overwrite)
    summarise(result, saved, output / "after")
    rows = [
        [
            to_bytes(FilePhoto(name, output / folder / name).preview(_LONG_SIDE))
            for name in album.names
        ]
        for folder in ("before", "after")
    ]
    _write(output, {PICTURE_NAME: to_jpeg(sheet(rows))}, overwrite)
    print_message(f"Open {output / PICTURE_NAME}: before is above, after is below.")


def _write(output: Path, pictures: dict[str, bytes], overwrite: bool) -> None:
    delivery = Delivery(OutputFolder(output), {}, job="demo", overwrite=overwrite)
    with delivery.opened(list(pictures)):
        for name, data in pictures.items():
            delivery.write(name, data)
