"""What each photo's own pixels say, whatever its links do."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from samelight._lazy import lazy
from samelight._types import Bytes, Flags, Floats
from samelight.color import splines
from samelight.color.spaces import LUMA
from samelight.consistency.frames import Frames
from samelight.consistency.swatches import Swatches

_PHOTO_BATCH = 16  # photos, whose palettes fit in a processor's cache
_SWATCH_PIXELS = 1024  # a small face has four of them
_BEST_TONE = 0.55  # a little lighter than mid-grey, as prints of people are
_TONE_SPREADS = 0.25, 0.4  # below and above it. A sky or snow is light in a good photo too
_BURNING = 0.98, 1  # the tones over which detail is lost


@dataclass(frozen=True, eq=False)
class AlbumPhotos:
    """What the solver knows of each photo apart from its links."""

    palettes: Bytes  # (photos, samples, 3): an even sample of its pixels
    is_gray: Flags  # black and white, to which the solver adds the toned: they follow only in tone
    brackets: Floats  # stops: its deliberate offset within an exposure bracket
    frames: Frames | None = None  # None if the places of samples mean nothing
    layouts: Bytes | None = None  # (photos, n, n, 3): the mean colour in each cell of a coarse grid

    def __len__(self) -> int:
        return len(self.is_gray)

    def levels(self, count: int) -> Bytes:
        """About that many of each palette's colours."""
        return self.palettes[:, :: max(1, self.palettes.shape[1] // count)]

    def pixels(self, count: int) -> Floats:
        """The same, with white at 1."""
        return self.levels(count) / 255

    def pixels_through(self, curves: Floats, count: int) -> Floats:
        """(3, photos, count): `pixels`, each photo's under its own curves."""
        return splines.evaluate(curves, self.pixels(count).transpose(2, 0, 1))

    @lazy
    def swatches(self) -> Swatches:
        return self._in_batches(Swatches.of, _SWATCH_PIXELS)

    @lazy
    def skin(self) -> Swatches:
        return self._in_batches(Swatches.of_skin, 2 * _SWATCH_PIXELS)

    @lazy
    def shadows_and_means(self) -> Floats:
        """(photos, 2): the lower quartile of luma, and its mean."""
        return np.stack([np.quantile(self._tones, 0.25, axis=1), self._tones.mean(axis=1)], axis=1)

    @lazy
    def shadow_colors(self) -> Floats:
        """(photos, 3): the lower quartile of each channel, over that of luma."""
        quartiles = np.quantile(self.pixels(_SWATCH_PIXELS // 4), 0.25, axis=1) + 1 / 255
        return np.asarray(quartiles / (quartiles @ LUMA)[:, None])

    @lazy
    def blacks(self) -> Floats:
        """The darkest luma in each palette."""
        return np.asarray(self._tones.min(axis=1))

    @lazy
    def exposure_scores(self) -> Floats:
        return well_exposedness(self._tones)

    @lazy
    def _tones(self) -> Floats:
        return np.asarray(self.pixels(_SWATCH_PIXELS // 4) @ LUMA)

    def _in_batches(self, measure: Callable[[Floats], Swatches], count: int) -> Swatches:
        levels, starts = self.levels(count), range(0, len(self), _PHOTO_BATCH)
        parts = [measure(levels[start : start + _PHOTO_BATCH] / 255) for start in starts]
        return Swatches(
            np.concatenate([each.colors for each in parts]),
            np.concatenate([each.shares for each in parts]),
        )


def well_exposedness(tones: Floats) -> Floats:
    """From 0 to 1, over the last axis (after Mertens et al. 2007)."""
    offsets = (tones - _BEST_TONE) / np.where(tones < _BEST_TONE, *_TONE_SPREADS)
    unburnt = np.interp(tones, _BURNING, [1, 0])
    return np.asarray((np.exp(-(offsets**2) / 2) * unburnt).mean(axis=-1))
