"""Which photos may be of one shoot, by all that is known of them apart from their colours."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samelight._graphs import unique_pairs
from samelight._types import Flags, Floats, Indices
from samelight.color.spaces import LUMA, to_linear
from samelight.linking.options import PAUSE_MINUTES
from samelight.linking.scenes import camera_labels, folder_labels
from samelight.photos.info import PhotoInfo
from samelight.prediction.candidates import neighbours_in

_STEPS = 1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32, 40  # photos apart, in the order of taking
_LONGEST_GAP = 12  # photos that may come between two of one group, in a run
# By the exposure that each needed. A room's corners differ by less, and daylight by more.
_OTHER_LIGHT_STOPS = 2.5


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Pairs of photos that were taken near each other, in light of about the same strength."""

    pairs: Indices
    # Photos of one place come before and after them, so the photographer stayed there.
    in_one_run: Flags
    at_one_time: Flags  # by the clock of one camera


def find_neighbours(
    photos: Sequence[PhotoInfo], names: Sequence[str], scenes: Indices, groups: Indices
) -> Neighbours:
    """`groups` are those that shared content makes. Photos without a time go by their names."""
    times = np.array([photo.capture.time for photo in photos], np.float64)
    cameras, folders = camera_labels(photos), folder_labels(names)
    # A roll is what one clock, or else one folder, puts in order.
    keys = np.stack([scenes, cameras, np.where(np.isnan(times), folders, -1)])
    rolls = np.unique(keys, axis=1, return_inverse=True)[1].ravel()
    order = np.lexsort([np.nan_to_num(times), rolls])
    pairs = unique_pairs(neighbours_in(order, _STEPS))
    a, b = pairs.T
    runs, lights = _runs(order, groups, rolls), _light_levels(photos)
    in_one_run = runs[a] == runs[b]
    at_one_time = abs(times[a] - times[b]) < 60 * PAUSE_MINUTES
    kept = rolls[a] == rolls[b]
    kept &= ~(abs(lights[a] - lights[b]) > _OTHER_LIGHT_STOPS)  # an unknown level says nothing
    return Neighbours(pairs[kept], in_one_run[kept], at_one_time[kept])


def _runs(order: Indices, groups: Indices, rolls: Indices) -> Indices:
    """A label for each photo. A run lasts while some group has members on both sides."""
    by_group = np.argsort(groups[order], kind="stable")  # positions
    starts, ends = by_group[:-1], by_group[1:]
    is_span = ends - starts <= _LONGEST_GAP + 1
    for labels in (groups[order], rolls[order]):
        is_span &= labels[starts] == labels[ends]
    opened, closed = (np.bincount(each[is_span], minlength=len(order)) for each in (starts, ends))
    is_last = np.cumsum(opened - closed) == 0
    return np.asarray((np.cumsum(is_last) - is_last)[np.argsort(order)])


def _light_levels(photos: Sequence[PhotoInfo]) -> Floats:
    """In stops, or NaN: how bright each scene was, from its pixels and their exposure."""
    exposures = np.array([photo.capture.exposure for photo in photos], np.float64)
    tones = np.array([photo.palette[::16] for photo in photos]) @ LUMA / 255
    return np.asarray(np.log2(to_linear(tones.mean(axis=1)) + 1e-3) - exposures)
