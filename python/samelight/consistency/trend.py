"""What is left of a series of frames without its flicker: slow changes, quick fades and steps.

The trend is a smoothing spline that may kink. A bend costs its square while flicker could explain
it, and hardly more beyond that, which is solved by reweighting. A step is two kinks.
"""

from dataclasses import dataclass

import numpy as np

from samelight import _core
from samelight._types import Floats, Indices

# Flicker lasts if it is in all but this share of the frames. Fades may fill most of a short clip.
_LOW_QUANTILE = 0.2
_AT_LOW_QUANTILE, _AT_MEDIAN = 0.25, 0.67  # the size of normal noise there, in deviations


@dataclass(frozen=True, kw_only=True)
class TrendOptions:
    """Lengths are in frames. A radius is that of a window around each frame."""

    smoothing: float = 14  # how far the spline averages where it has no kink
    kink_cost: float = 2.5  # in variances of the flicker. Lower takes runs of flicker for fades
    least_flicker: float = 0.4 / 255  # tones: the error of measuring a frame
    brief_radius: int = 3  # a change that is gone again within this many frames is flicker
    long_radius: int = 10  # and so is one that keeps coming and going within this many
    mean_radius: int = 6  # and so are steps that keep coming, as a camera's meter makes them
    max_stepping: float = 4 / 255  # tones: the deviation of such steps, a third of a stop each
    lasting_radius: int = 30  # over which a change must keep coming
    # A brief change is this many times as far from the frames around it as those are from the
    # rest. The tip of a quick dip is not, since its neighbours lead up to it.
    abruptness: float = 2
    outlier_scale: float = 3  # deviations of the flicker, at which such a frame is half trusted
    # Kinks start at this share of their cost. At the full cost a step would settle as a ramp.
    first_share: float = 0.005
    rounds: tuple[int, int] = (20, 10)  # of reweighting: as the cost rises, and then at the full


class Trend:
    """Of frames that are sorted by run, and by time within each. Runs do not affect each other."""

    def __init__(self, tones: Floats, runs: Indices, options: TrendOptions) -> None:
        """`tones`, (frames, any), show where the kinks are and which frames to trust."""
        self._runs = runs
        self._middles = 1 + np.flatnonzero(runs[:-2] == runs[2:])  # of three frames in one run
        brief = self.running_median(tones, options.brief_radius)
        long = self.running_median(tones, options.long_radius)
        flicker = self._flicker(tones, brief, long, options)
        spikes = np.maximum(0, _sizes(tones - brief) - options.abruptness * _sizes(brief - long))
        self._trust = 1 / (1 + (spikes / (options.outlier_scale * flicker)) ** 4) + 1e-6
        trend = despiked = brief + self._trust[:, None] * (tones - brief)
        rising, full = options.rounds
        for share in [*np.geomspace(options.first_share, 1, rising), *np.ones(full)]:
            bends = (_sizes(np.diff(trend, 2, axis=0)) / flicker[1:-1])[self._middles - 1]
            self._stiffness = 1 / (options.smoothing**-4 + bends**2 / (share * options.kink_cost))
            trend = self.of(despiked)

    def of(self, values: Floats) -> Floats:
        """The trend of any values by frame, with the same kinks."""
        # (a - 2b + c)² = 2 (a - b)² + 2 (b - c)² - (a - c)², so the system is a graph's Laplacian.
        pairs = self._middles[:, None, None] + np.array([[-1, 0], [0, 1], [-1, 1]])
        weights = self._stiffness[:, None] * [2, 2, -1]
        pulls = self._trust[:, None] * values.reshape(len(values), -1)
        solved = _core.solve_laplacian(pairs.reshape(-1, 2), weights.ravel(), self._trust, pulls)
        return solved.reshape(values.shape)

    def running_median(self, values: Floats, radius: int) -> Floats:
        return np.asarray(np.median(values[self._windows(radius)], axis=1))

    def _flicker(self, tones: Floats, brief: Floats, long: Floats, options: TrendOptions) -> Floats:
        """Its deviation around each frame. Medians follow fades and steps, which do not count."""

        def lasting(smooth: Floats) -> Floats:
            sizes = _sizes(tones - smooth)[self._windows(options.lasting_radius)]
            return np.asarray(np.quantile(sizes, _LOW_QUANTILE, axis=1) / _AT_LOW_QUANTILE)

        means = tones[self._windows(options.mean_radius)].mean(axis=1)
        estimates = [
            self.running_median(_sizes(tones - brief), options.brief_radius + 1) / _AT_MEDIAN,
            lasting(long),
            # On a steep slope flicker never turns the series back, and a median follows it too.
            np.minimum(lasting(means), options.max_stepping),
        ]
        nearby = np.max(estimates, axis=0)[self._windows(options.brief_radius)].max(axis=1)
        return np.asarray(np.maximum(nearby, options.least_flicker))

    def _windows(self, radius: int) -> Indices:
        """(frames, 2 radius + 1): the frames around each, mirrored at the ends of its run."""
        first = np.searchsorted(self._runs, self._runs)[:, None]
        span = np.searchsorted(self._runs, self._runs, side="right")[:, None] - first - 1
        places = np.arange(len(first))[:, None] + np.arange(-radius, radius + 1) - first
        return np.asarray(first + span - abs(places % np.maximum(2 * span, 1) - span))


def _sizes(differences: Floats) -> Floats:
    return np.asarray(np.sqrt(np.mean(differences**2, axis=1)))
