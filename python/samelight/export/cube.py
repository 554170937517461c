"""A 3D .cube for the photo's own profile: a comment, the size and the rows, as all readers take."""

import numpy as np

from samelight.color.correction import Correction
from samelight.color.stages import Table, color_grid
from samelight.export.sample import Exported, Sample
from samelight.photos import icc
from samelight.photos.color_space import color_space

_SIZES = 33, 65  # nodes a side. The larger is taken only if the smaller is not good enough
_GOOD_ENOUGH = 0.3  # CIEDE2000


def to_cube(sample: Sample) -> Exported:
    profile = sample.photo.open().effective_profile
    space = color_space(profile if icc.is_rgb(profile) else b"")
    is_srgb = space.is_working_space
    device = sample.before.clip(0, 1) if is_srgb else space.from_working(sample.before)
    correction = sample.best_pointwise()
    for size in _SIZES:
        nodes = (
            space.around(correction, size).on_colors(color_grid(np.linspace(0, 1, size))).clip(0, 1)
        )
        looked_up = Correction((Table(nodes),)).on_colors(device)
        error = sample.error_of(looked_up if is_srgb else space.to_working(looked_up))
        if error < _GOOD_ENOUGH:
            break
    meant_for = "sRGB" if is_srgb else "the profile of its photo"
    header = f"# Made by samelight for {meant_for}\nLUT_3D_SIZE {size}\n"
    rows = "%.5f %.5f %.5f\n" * size**3 % tuple(nodes.ravel().tolist())
    return Exported({f"{sample.photo.name}.cube": (header + rows).encode()}, error)
