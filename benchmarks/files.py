"""Writing full-size photos, against the fastest plain decode and encode."""

import tempfile
from functools import partial
from pathlib import Path

import imagecodecs
import numpy as np
import pyvips
from sklearn.datasets import load_sample_image

import samelight as sl
from benchmarks.data import PHOTOS, files_to_time
from benchmarks.measure import duration, in_own_process, least_seconds, table, times
from benchmarks.problems import random_spline
from samelight.color.correction import Correction
from samelight.color.stages import Curves, GainField, Saturation, color_grid
from samelight.photos import icc
from samelight.photos.color_space import color_space
from samelight.photos.files import FilePhoto
from samelight.photos.vips import on_one_thread


def originals(name):
    """Where they are from, and three full-size photos of one scene."""
    if paths := sorted((PHOTOS / "originals").glob(f"{name}*")):
        return "from real photos", [pyvips.Image.new_from_file(path) for path in paths]
    # Enlarged, with grain so that they compress about as photos do.
    scene = pyvips.Image.new_from_array(load_sample_image("china.jpg")).resize(8.5)
    grains = (pyvips.Image.gaussnoise(4620, 3470, mean=0, sigma=2, seed=seed) for seed in range(3))
    return "made up", [
        (scene.crop(200 * index, 0, 4620, 3470) + grain).cast("uchar").copy_memory()
        for index, grain in enumerate(grains)
    ]


def large_photo():
    """Where it is from, and 24 megapixels that are tiled from one photo."""
    kind, (tile, *_) = originals("berlin")
    return kind, tile.replicate(2, 2).crop(0, 0, 6000, 4000).copy_memory()


def recode_with_libvips(path, quality):
    image = on_one_thread(pyvips.Image.jpegload(path, access="sequential"))
    return image.jpegsave_buffer(Q=quality, subsample_mode="on")


def recode_with_libjpeg_turbo(path, quality):
    pixels = imagecodecs.jpeg8_decode(path.read_bytes())
    return imagecodecs.jpeg8_encode(pixels, level=quality, subsampling="420")


# Both take the accurate DCT, as samelight does. OpenCV and Pillow are slower than either.
RECODERS = recode_with_libvips, recode_with_libjpeg_turbo


def corrections():
    curves = Curves(random_spline(np.random.default_rng(0), 32, (3,)))
    pointwise = Saturation(np.array(1.1)), curves, Saturation(np.array(0.95))
    field = GainField(np.random.default_rng(0).uniform(0.9, 1.1, (8, 8, 7, 3)))
    return {
        "curves": Correction((curves,)),
        "saturation, curves, saturation": Correction(pointwise),
        "those and a gain field": Correction((*pointwise, field)),
    }


def solved_correction():
    """The first of an event's default corrections that has the most stages."""
    photos = sl.Album(files_to_time("reception"), cache=False).solve().photos
    return max((photo.correction for photo in photos), key=lambda each: len(each.stages))


def writing():
    pyvips.cache_set_max(0)
    (kind, photo), rows = large_photo(), []
    timed = {"the default, as solved": solved_correction()} | corrections()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "large.jpg")
        for space, profile in (("sRGB", "none"), ("Display P3", "p3")):
            keep = "none" if profile == "none" else "icc"
            photo.jpegsave(path, keep=keep, profile=profile, Q=95, subsample_mode="on")
            calls = {each: partial(each, path, 95) for each in RECODERS}
            render = FilePhoto("", path).render
            calls |= {name: partial(render, each) for name, each in timed.items()}
            spent = dict(zip(calls, least_seconds(calls.values(), 15), strict=True))
            plain = min(spent[each] for each in RECODERS)
            rows += [
                [
                    f"{space}: {name}",
                    duration(spent[name]),
                    duration(plain),
                    times(spent[name], plain),
                ]
                for name in timed
            ]
    return table([f"24-megapixel JPEG, {kind}", "samelight", "Plain", "Cost"], rows)


def fixed_point():
    kind, (photo, *_) = originals("berlin")
    pictures = {
        f"a photo, {kind}": photo.numpy(),
        "colours of the whole gamut": np.uint8(color_grid(np.arange(0, 256, 3))).reshape(86, -1, 3),
    }
    *_, correction = corrections().values()
    p3 = color_space(icc.matrix_profile("Display P3", icc.P3_PRIMARIES, None))
    rows = []
    for space, for_file in (("sRGB", correction), ("Display P3", p3.around(correction, 33))):
        for name, pixels in pictures.items():
            exact = 255 * for_file.render(pixels / np.float32(255)).clip(0, 1)
            errors = (for_file.render(pixels, fixed_point=each) - exact for each in (False, True))
            cells = (f"{np.sqrt(np.mean(e**2)):.3f}, {abs(e).max():.2f}" for e in errors)
            rows.append([f"{space}: {name}", *cells])
    return table(["Error in levels: RMS, worst", "Floating point", "Fixed point"], rows)


def memory():
    code = "import samelight\nalbum = samelight.Album(sys.argv[1], jobs=2, cache=False)\n"
    code += "album.solve().save(sys.argv[2])"
    (kind, photo), rows = large_photo(), []
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as out:
        for count in range(1, 37):
            (photo * (1 - count % 7 / 20)).cast("uchar").jpegsave(
                Path(folder, f"{count}.jpg"), Q=92
            )
            if count in (4, 12, 36):
                rows.append([count, f"{in_own_process(code, folder, out)['peak']:.2f} GB"])
    return table([f"24-megapixel photos, {kind}", "Peak memory, files to files, two threads"], rows)
