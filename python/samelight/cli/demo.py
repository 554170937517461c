"""`samelight demo`."""

from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

from samelight._types import Bytes
from samelight.album import Album
from samelight.cli import options
from samelight.cli.console import print_message, progress_bars
from samelight.cli.pictures import sheet
from samelight.cli.summary import save_quietly, summarise
from samelight.color.spaces import from_linear, to_linear
from samelight.output.delivery import Delivery
from samelight.output.folder import OutputFolder
from samelight.photos import vips
from samelight.photos.files import FilePhoto
from samelight.photos.thumbnail import to_bytes

PICTURE_NAME = "before-and-after.jpg"
_SIZE = 480, 360
# Where each view is centred, its zoom and turn, and its camera's red, green and blue in stops.
_VIEWS = {
    "china": [
        ((0.36, 0.52), 1.25, -4, (-0.9, -0.75, -0.2)),
        ((0.42, 0.50), 1.05, 0, (0.0, 0.0, 0.0)),
        ((0.34, 0.58), 1.55, 7, (0.25, -0.2, -0.75)),
        ((0.58, 0.55), 1.20, 3, (-1.4, -1.15, -1.4)),
    ],
    "flower": [
        ((0.50, 0.52), 1.30, 9, (-1.2, -1.2, -1.0)),
        ((0.47, 0.50), 1.00, 0, (0.0, 0.0, 0.0)),
        ((0.55, 0.55), 1.45, -12, (-0.5, 0.3, 0.8)),
    ],
}


def demo(
    output: Annotated[
        Path, Option("--output", "-o", metavar="OUT", help="The folder to write to.")
    ] = Path("samelight-demo"),
    overwrite: options.Overwrite = False,
) -> None:
    """Make a small album, fix it, and show it before and after."""
    views = {f"before/{name}": view for name, view in _make_views()}
    _write(output, {name: _jpeg(view) for name, view in views.items()}, overwrite)
    with progress_bars() as progress:
        album = Album([output / name for name in views], cache=False, progress=progress)
        for scene in _VIEWS:
            album.pin(f"{scene}_2.jpg")
        result = album.solve()
        saved = save_quietly(result, output / "after", overwrite=overwrite)
    summarise(result, saved, output / "after")
    rows = [
        [to_bytes(FilePhoto(name, output / folder / name).preview(240)) for name in album.names]
        for folder in ("before", "after")
    ]
    _write(output, {PICTURE_NAME: _jpeg(sheet(rows))}, overwrite)
    print_message(f"Open {output / PICTURE_NAME}: before is above, after is below.")


def _write(output: Path, pictures: dict[str, bytes], overwrite: bool) -> None:
    delivery = Delivery(OutputFolder(output), {}, job="demo", overwrite=overwrite)
    with delivery.opened(list(pictures)):
        for name, data in pictures.items():
            delivery.write(name, data)


def _make_views() -> Iterator[tuple[str, Bytes]]:
    width, height = _SIZE
    y, x = np.mgrid[:height, :width]
    offsets = (x - width / 2) + 1j * (y - height / 2)
    for scene, views in _VIEWS.items():
        data = (files("sklearn.datasets.images") / f"{scene}.jpg").read_bytes()
        photo = vips.from_array(vips.to_array(vips.load("jpegload", data)))
        for number, ((across, down), zoom, turn, stops) in enumerate(views, 1):
            places = offsets * np.exp(1j * np.radians(turn)) / zoom
            places += across * photo.width + 1j * down * photo.height
            index = np.stack([places.real, places.imag], axis=-1).astype(np.float32)
            view = vips.to_array(photo.mapim(vips.from_array(index), extend="mirror")) / 255
            yield (
                f"{scene}_{number}.jpg",
                to_bytes(from_linear(to_linear(view) * np.exp2(stops))),
            )


def _jpeg(picture: Bytes) -> bytes:
    return vips.save("jpegsave", vips.from_array(picture), Q=90)
