"""In a sequence, references and edits are keyframes, and blend by frame order within each shot."""

import numpy as np

from samelight._types import Flags, Floats, Indices


def shots_of(groups: Indices, shortest: int) -> Indices:
    """Each frame's group or, if that is too small to be a shot, the nearest one that is not."""
    frames = np.flatnonzero(np.bincount(groups)[groups] >= shortest)
    if not len(frames):
        return groups
    midpoints = (frames[:-1] + frames[1:]) / 2
    return np.asarray(groups[frames[np.searchsorted(midpoints, np.arange(len(groups)))]])


def keyframe_shares(shots: Indices, is_key: Flags, leak: float = 0) -> Floats:
    """(frames, keyframes): linear between two, and constant before the first and after the last.

    With a leak, the shares also fade with the distance from their keyframe.
    """
    count, keys = len(shots), np.flatnonzero(is_key)
    shares = np.zeros((count, len(keys)))
    frames = np.flatnonzero(np.isin(shots, shots[keys]))
    times = shots * count + np.arange(count)  # one shot after another, even where they alternate
    order = np.argsort(times[keys])
    first, last = (
        np.searchsorted(shots[keys[order]], shots[frames], side) for side in ("left", "right")
    )
    following = np.searchsorted(times[keys[order]], times[frames])
    before, after = order[np.clip([following - 1, following], first, last - 1)]
    span = keys[after] - keys[before]
    progress = np.where(span > 0, (frames - keys[before]) / np.maximum(span, 1), 0)
    for key, share in ((before, 1 - progress), (after, progress)):
        shares[frames, key] += share * np.exp(-np.sqrt(leak) * abs(frames - keys[key]))
    return shares


def keyframe_edit_shares(
    shots: Indices, edited: Flags, pinned: Flags, reach: float, leak: float
) -> Floats:
    """(frames, edits). Above a reach of 0.5, an edit passes more and more into the other shots."""
    is_key = edited | pinned
    within, across = (keyframe_shares(each, is_key, leak) for each in (shots, 0 * shots))
    return (within + max(0, 2 * reach - 1) * (across - within))[:, edited[is_key]]
