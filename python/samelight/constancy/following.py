"""Carries the references' light to frames that lack their objects, along the album's links."""

from collections.abc import Callable, Mapping

import numpy as np

from samelight._types import Bytes, Floats
from samelight.color.correction import Correction
from samelight.constancy.disc import CLIPPED
from samelight.linking.links import Links
from samelight.workers import Workers

_LEADERS = 3  # of each follower, by its strongest links: enough to outvote a wrong one

# From a photo's colours and those wanted for them, (2, N, 3). None if they do not suffice.
Fit = Callable[[Floats], Correction | None]


def follow(
    links: Links,
    leaders: Mapping[int, Correction],
    followers: Mapping[int, Bytes],
    fit: Fit,
    workers: Workers,
) -> dict[int, Floats]:
    """For each follower that a chain of links reaches, its palette and the colours wanted for it.

    The palette is taken into a leader's light, and then through that leader's correction. So all
    that a chart taught the leader holds for the follower too, however few colours the two share.
    The nearest followers go first, and then lead those beyond.
    """
    links = links[np.argsort(-links.weights, kind="stable")]
    follower, leader = links.pairs.ravel(), links.pairs[:, ::-1].ravel()
    corrections, reached = dict(leaders), dict[int, Floats]()

    def wanted_for(photo: int) -> tuple[Floats, Correction | None]:
        palette, found = followers[photo] / 255, [np.zeros((2, 0, 3))]
        for row in np.flatnonzero((follower == photo) & np.isin(leader, list(corrections))):
            index, side = divmod(row, 2)
            step = fit(links.colors[index][:, [side, 1 - side]].swapaxes(0, 1) / 255)
            if step is not None:
                wanted = corrections[leader[row]].on_colors(step.on_colors(palette))
                found.append(np.stack([palette, _unclipped(wanted.clip(0), palette)]))
            if len(found) > _LEADERS:
                break
        colors = np.concatenate(found, axis=1)
        return colors, fit(colors)

    newest = list(leaders)
    while newest:
        neighbours = set(follower[np.isin(leader, newest)].tolist())
        near, newest = sorted((neighbours & set(followers)) - set(reached)), []
        for photo, (colors, fitted) in zip(near, workers.map(None, wanted_for, near), strict=True):
            if fitted is not None:
                corrections[photo], reached[photo] = fitted, colors
                newest.append(photo)
    return reached


def _unclipped(wanted: Floats, palette: Floats) -> Floats:
    """A leader gives clipped colours the right hue. A little darker, they are believed."""
    return np.where(palette.max(axis=1, keepdims=True) < CLIPPED, wanted, CLIPPED**2 * wanted)
