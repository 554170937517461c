"""Finds exposure brackets from EXIF. Their frames differ on purpose, and keep doing so."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

import numpy as np

from samelight._types import Floats
from samelight.photos.capture import Capture

_BRACKET_PAUSE = 5  # seconds between frames, besides their exposure
_BRACKET_SPAN = 1.3  # stops, at least: just under three frames 2/3 of a stop apart
_BRACKET_FRAMES = 16  # at most, in one round; it bounds the search in a long burst
_STEP_SLACK = 0.25  # of a stop or of a larger step: nominal shutter speeds are rounded
_SETUP = attrgetter("camera", "focal_length", "is_bracketed")  # the same throughout a bracket


def bracket_offsets(captures: Sequence[Capture]) -> Floats:
    """How many stops each photo was deliberately taken from the middle of its bracket."""
    offsets = np.zeros(len(captures))
    for burst in _bursts(captures):
        frames = [captures[index] for index in burst]
        biases = np.array([frame.bias for frame in frames])
        chosen = np.array([frame.chosen_exposure for frame in frames], np.float64)
        if frames[0].is_bracketed:
            offsets[burst] = _from_middle(biases if np.ptp(biases) else chosen)
        elif np.ptp(biases):
            offsets[burst] = _find_brackets(biases, frames)
        else:
            # Under Auto ISO the meter sets the exposure even in manual mode. EXIF has no tag for
            # it, but a bracket by hand leaves the ISO alone.
            changes = np.flatnonzero(np.diff([frame.iso for frame in frames])) + 1
            for start, end in pairwise([0, *changes, len(burst)]):
                offsets[burst[start:end]] = _find_brackets(chosen[start:end], frames[start:end])
    return offsets


def _from_middle(levels: Floats) -> Floats:
    """In whole thirds of a stop."""
    if not np.isfinite(levels).all():
        return np.zeros(len(levels))
    thirds = np.rint(3 * (levels - levels.min()))
    steps = np.unique(thirds)
    return np.asarray((thirds - steps[len(steps) // 2]) / 3)


def _find_brackets(levels: Floats, frames: Sequence[Capture]) -> Floats:
    """Offsets in a burst that the camera does not call a bracket.

    A photographer who follows the light turns the dial unevenly, or stays where it ends. A bracket
    visits evenly spaced levels once each, and leaves the last.
    """
    known = levels[np.isfinite(levels)]
    if not len(known) or np.ptp(known) <= _BRACKET_SPAN:
        return np.zeros(len(frames))
    # The same shot may be there twice, in two formats.
    shots: dict[object, list[int]] = {}
    for at, frame in enumerate(frames):
        shots.setdefault(at if frame.time is None else (frame.time, levels[at]), []).append(at)
    copies = list(shots.values())
    series = levels[[each[0] for each in copies]]
    found = np.zeros(len(series))
    start = 0
    while start < len(series):
        ends = range(min(len(series), start + _BRACKET_FRAMES), start + 2, -1)
        end = next((end for end in ends if _is_bracket(series[start:end])), start)
        if end == start or series[end - 1] in series[end : end + 1]:
            start += 1
            continue
        # Further rounds of the same levels belong to it, even if frames of them were deleted.
        while end < len(series) and series[end] in series[start:end]:
            end += 1
        found[start:end] = _from_middle(series[start:end])
        start = end
    offsets = np.zeros(len(frames))
    offsets[np.concatenate(copies)] = np.repeat(found, [len(each) for each in copies])
    return offsets


def _is_bracket(levels: Floats) -> bool:
    ordered = sorted(levels.tolist())
    steps = [high - low for low, high in pairwise(ordered)]
    slack = _STEP_SLACK * max(1, *steps)
    return sum(steps) > _BRACKET_SPAN and min(steps) > 0 and max(steps) - min(steps) < slack


def _bursts(captures: Sequence[Capture]) -> Iterator[list[int]]:
    """Runs of frames from one camera in quick succession. Those without a time make one run."""
    order = sorted(range(len(captures)), key=lambda i: (captures[i].camera, captures[i].time or 0))
    burst: list[int] = []
    for index in order:
        frame = captures[index]
        if burst:
            last = captures[burst[-1]]
            pause = (frame.time or 0) - (last.time or 0) - 2 * max(frame.shutter, last.shutter)
            if _SETUP(frame) != _SETUP(last) or pause > _BRACKET_PAUSE:
                yield burst
                burst = []
        burst.append(index)
    if burst:
        yield burst
