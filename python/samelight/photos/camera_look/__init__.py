"""The look that the camera gave a RAW photo, as a correction of its plain development."""

from samelight.color.correction import Correction
from samelight.photos.camera_look.fit import fitted_look, standard_look
from samelight.photos.camera_look.pairing import paired_colors
from samelight.photos.formats.raw import Raw
from samelight.photos.thumbnail import shrink


def camera_look_of(raw: Raw) -> Correction:
    """That of its embedded preview or, if none shows the photo, a camera's usual tone curve."""
    preview = raw.embedded_preview()
    pairs = None if preview is None else paired_colors(shrink(raw.half_size), preview)
    return standard_look(raw.baseline_exposure) if pairs is None else fitted_look(pairs)
