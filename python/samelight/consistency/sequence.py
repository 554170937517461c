"""Timelapses and video frames: flicker goes, and slow changes such as a sunset stay."""

from dataclasses import dataclass

import numpy as np

from samelight._types import Floats, Indices
from samelight.color import splines


@dataclass(frozen=True, kw_only=True)
class SequenceOptions:
    # Frames: of the Gaussian window. Leave-one-out error picks the widest that real changes allow.
    widths: tuple[int, ...] = (10, 20, 40, 80)


def keep_slow_changes(
    curves: Floats, saturations: Floats, groups: Indices, options: SequenceOptions
) -> tuple[Floats, Floats]:
    """Takes each frame not to the common look, but to the trend of the frames around it."""
    responses = splines.invert(curves, splines.CONTROL_POINTS).swapaxes(0, 1)
    logs = np.log(saturations)
    for group in np.flatnonzero(np.bincount(groups) > 2):
        frames = np.flatnonzero(groups == group)
        middle = responses[frames, :, responses.shape[2] // 2]
        width = min(options.widths, key=lambda each: _leave_one_out_error(middle, each))
        values = responses[frames].reshape(len(frames), -1)
        responses[frames] = _trend(values, width)[0].reshape(-1, *responses.shape[1:])
        logs[frames] -= _trend(logs[frames, None], width)[0][:, 0]
    trends = splines.monotone_through(responses.swapaxes(0, 1))
    steadied = splines.through(splines.evaluate(trends, splines.evaluate(curves, splines.GRID)))
    is_run = (np.bincount(groups) > 2)[groups]
    return np.where(is_run[:, None], steadied, curves), np.exp(logs)


def _trend(values: Floats, width: float) -> tuple[Floats, Floats]:
    """Local linear regression, which follows a fade to its very ends, and each frame's leverage."""
    count, reach = len(values), int(3 * width)
    offsets = np.arange(reach, -reach - 1, -1.0)
    size = count + 2 * reach

    def moment(series: Floats, power: int) -> Floats:
        kernel = np.fft.rfft(offsets**power * np.exp(-0.5 * (offsets / width) ** 2), size)
        return np.fft.irfft(np.fft.rfft(series, size, axis=0) * kernel[:, None], size, axis=0)[
            reach:-reach
        ]

    s0, s1, s2 = (moment(np.ones((count, 1)), power) for power in range(3))
    determinant = s0 * s2 - s1**2
    return (s2 * moment(values, 0) - s1 * moment(values, 1)) / determinant, s2 / determinant


def _leave_one_out_error(values: Floats, width: float) -> float:
    trend, leverage = _trend(values, width)
    return float(np.mean(((values - trend) / (1 - leverage)) ** 2))
