"""Writing full-size photos, against libvips's plain decode and encode."""

import os
import tempfile
from pathlib import Path

import numpy as np
import pyvips

from benchmarks.data import PHOTOS
from benchmarks.measure import duration, in_own_process, seconds, table, times
from benchmarks.problems import random_spline
from samelight.color.correction import Correction
from samelight.color.stages import Curves, GainField, Saturation
from samelight.photos.files import FilePhoto


def large_photo():
    """24 megapixels, tiled from a phone's photo."""
    tile = pyvips.Image.new_from_file(PHOTOS / "originals/berlin_01.jpg")
    return tile.replicate(2, 2).crop(0, 0, 6000, 4000).copy_memory()


def use_cores(cores):
    """For the threads that libvips has started already, too."""
    for thread in Path("/proc/self/task").iterdir():
        os.sched_setaffinity(int(thread.name), cores)


def writing():
    pyvips.cache_set_max(0)
    pyvips.concurrency_set(1)
    curves = Curves(random_spline(np.random.default_rng(0), 32, (3,)))
    pointwise = Saturation(np.array(1.1)), curves, Saturation(np.array(0.95))
    field = GainField(np.random.default_rng(0).uniform(0.9, 1.1, (8, 8, 7, 3)))
    corrections = {
        "curves": Correction((curves,)),
        "saturation, curves, saturation": Correction(pointwise),
        "those and a gain field": Correction((*pointwise, field)),
    }
    options, photo, rows = {"Q": 95, "subsample_mode": "on"}, large_photo(), []
    cores = os.sched_getaffinity(0)
    # In a batch every core has a photo of its own, so each contestant gets one core.
    use_cores({min(cores)})
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "large.jpg")
        for space, profile in (("sRGB", "none"), ("Display P3", "p3")):
            photo.jpegsave(
                path, keep="none" if profile == "none" else "icc", profile=profile, **options
            )
            plain = seconds(
                lambda: pyvips.Image.jpegload(path, access="sequential").jpegsave_buffer(**options),
                7,
            )
            for name, correction in corrections.items():
                ours = seconds(lambda each=correction: FilePhoto("", path).render(each), 7)
                rows.append(
                    [f"{space}: {name}", duration(ours), duration(plain), times(ours, plain)]
                )
    use_cores(cores)
    return table(["24-megapixel JPEG, one core", "samelight", "Plain", "Cost"], rows)


def memory():
    code = "import samelight\nalbum = samelight.Album(sys.argv[1], jobs=2, cache=False)\n"
    code += "album.solve().save(sys.argv[2])"
    photo, rows = large_photo(), []
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as out:
        for count in range(1, 37):
            (photo * (1 - count % 7 / 20)).cast("uchar").jpegsave(
                Path(folder, f"{count}.jpg"), Q=92
            )
            if count in (4, 12, 36):
                rows.append([count, f"{in_own_process(code, folder, out)['peak']:.2f} GB"])
    return table(["24-megapixel photos", "Peak memory, files to files, two threads"], rows)
