"""How near a developed RAW comes to the camera's own rendering, which is its embedded preview."""

import io
import tempfile
from pathlib import Path

import numpy as np
import PIL.Image
import pyvips
import rawpy

import samelight as sl
from benchmarks.data import SHARED
from benchmarks.measure import duration, seconds, table
from benchmarks.scenes import difference
from samelight.photos.camera_look import camera_look_of
from samelight.photos.camera_look.fit import standard_look
from samelight.photos.formats.raw import Raw

CANON = SHARED / "cases/canon_eos_6d.dng"


def from_preview(path, pixels):
    """The mean CIEDE2000 of 16-bit pixels from the file's preview, at a quarter of its size."""
    with rawpy.imread(str(path)) as raw, PIL.Image.open(io.BytesIO(raw.extract_thumb().data)) as it:
        developed = PIL.Image.fromarray(np.rint(pixels / 257).astype(np.uint8))
        return difference(np.asarray(developed.resize(it.size, PIL.Image.LANCZOS)), np.asarray(it))


def delivered(path):
    with tempfile.TemporaryDirectory() as out:
        sl.Album(path, cache=False).solve().save(out, format="tiff", report=False)
        return pyvips.Image.new_from_buffer(Path(out, f"{path.stem}.tif").read_bytes(), "").numpy()


def look():
    raw = Raw(CANON.read_bytes())
    plain = raw.decode()
    versions = {
        "Developed plainly": plain,
        "With the standard curve": standard_look(raw.baseline_exposure).render(plain),
        "As delivered, fitted to the preview": delivered(CANON),
    }
    rows = [[name, f"{from_preview(CANON, each):.1f}"] for name, each in versions.items()]
    fitting = duration(seconds(lambda: camera_look_of(raw), 5))
    return (
        f"{table(['Canon EOS 6D', 'Mean ΔE from its preview'], rows)}\n\nFitting takes {fitting}."
    )
