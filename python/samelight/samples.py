"""A small album to try things on: views cut from scikit-learn's two sample photos."""

from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np

from samelight._types import Bytes, PathLike
from samelight.color.spaces import from_linear, to_linear
from samelight.errors import SamelightError, os_errors_as
from samelight.photos import vips
from samelight.photos.formats.jpeg_encoding import encode_jpeg
from samelight.photos.thumbnail import to_bytes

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
REFERENCES = [f"{scene}_2.jpg" for scene in _VIEWS]  # the views in their true colours


def sample_images(scene: str = "china") -> list[Bytes]:
    """Overlapping views of one scene, each with another exposure and white balance.

    Parameters
    ----------
    scene : {"china", "flower"}
        Four views of a temple, or three of a flower. The photos are by danielbuechele and
        vultilion, under CC BY 2.0.

    Returns
    -------
    list of (360, 480, 3) uint8
        New RGB arrays. That at index 1 has the true colours.

    Examples
    --------
    >>> import samelight as sl
    >>> [image.shape for image in sl.sample_images("flower")]
    [(360, 480, 3), (360, 480, 3), (360, 480, 3)]
    """
    if scene not in _VIEWS:
        raise SamelightError(f"The scene must be {' or '.join(_VIEWS)}, not {scene!r}.")
    return [view.copy() for view in _views(scene)]


def write_samples(folder: PathLike) -> Path:
    """Writes the `sample_images` of both scenes as china_1.jpg to flower_3.jpg.

    Parameters
    ----------
    folder : path
        It is made if need be. A file that is there already stays as it is.

    Returns
    -------
    Path
        The folder.

    Examples
    --------
    >>> import samelight as sl
    >>> sl.Album(sl.write_samples("photos")).names[:2]
    ['china_1.jpg', 'china_2.jpg']
    """
    with os_errors_as(f"{folder} cannot be written to"):
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name, data in sample_files().items():
            with suppress(FileExistsError), Path(folder, name).open("xb") as file:
                file.write(data)
    return Path(folder)


def sample_files() -> dict[str, bytes]:
    return {
        f"{scene}_{number}.jpg": to_jpeg(view)
        for scene in _VIEWS
        for number, view in enumerate(_views(scene), 1)
    }


def to_jpeg(picture: Bytes) -> bytes:
    return encode_jpeg(picture, 90, full_chroma=True)


@cache
def _views(scene: str) -> list[Bytes]:
    width, height = _SIZE
    y, x = np.mgrid[:height, :width]
    offsets = (x - width / 2) + 1j * (y - height / 2)
    data = (files("sklearn.datasets.images") / f"{scene}.jpg").read_bytes()
    photo, views = vips.from_array(vips.to_array(vips.load("jpegload", data))), []
    for (across, down), zoom, turn, stops in _VIEWS[scene]:
        places = offsets * np.exp(1j * np.radians(turn)) / zoom
        places += across * photo.width + 1j * down * photo.height
        index = np.stack([places.real, places.imag], axis=-1).astype(np.float32)
        view = vips.to_array(photo.mapim(vips.from_array(index), extend="mirror")) / 255
        views.append(to_bytes(from_linear(to_linear(view) * np.exp2(stops))))
    return views
