"""The correction from one image to others of the same view."""

from collections.abc import Sequence

import numpy as np

from samelight import _core
from samelight.aligned.sampling import Samples, sample_alike
from samelight.color.correction import Correction
from samelight.color.spaces import LUMA
from samelight.color.stages import Saturation, Stage, ToneTables
from samelight.photos.arrays import ArrayPhoto


def fit_correction(
    source: ArrayPhoto, references: Sequence[ArrayPhoto], *, strength: float, keep_exposure: bool
) -> Correction | None:
    """What takes `source` to the mean of `references`. None if no place is usable in them all."""
    photos = [source, *references]
    own, *others = sample_alike(photos)
    target = others[0] if len(others) == 1 else np.mean(others, axis=0)
    if any(photo.image.ndim == 2 for photo in photos):
        own, target = _gray(own), _gray(target)
    if (found := _core.fit_aligned(own, target)) is None:
        return None
    saturation, tables = Saturation(np.asarray(found[0])), ToneTables(found[1])
    stages: list[Stage] = [saturation] if saturation.in_effect() else []
    stages.append(tables.keeping_luma() if keep_exposure else tables)
    return Correction(tuple(stage.weakened(strength) for stage in stages if strength))


def most_typical(photos: Sequence[ArrayPhoto]) -> int:
    """The one whose mean colour is nearest to the median of them all."""
    samples = (sample_alike([photo])[0].reshape(-1, 3) for photo in photos)
    means = np.ma.stack([np.ma.masked_invalid(each).mean(axis=0) for each in samples])
    middle = np.median(means.filled(0.5), axis=0)
    return int(abs(means - middle).sum(axis=1).argmin())


def _gray(samples: Samples) -> Samples:
    return np.asarray((samples @ LUMA)[..., None].repeat(3, axis=2), np.float32)
