"""The same spots in a RAW photo's development and in its preview, however that is framed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from samelight import _core
from samelight._robust import cauchy
from samelight._types import Floats, Image
from samelight.color.frames import upright
from samelight.color.spaces import LUMA
from samelight.photos.thumbnail import resize, shape_within, shrink

_TURNS = 1, 3, 6, 8  # cameras differ in whether they turn a preview, and in whether they say so
_BAR = 0.06  # no tone in a letterbox's bar is lighter
_COMPARED_SIDE = 40  # pixels. So few forgive the margin that a camera trims off its sensor
_SAME_FRAME = 0.85  # the correlation of edges. A margin of 1% on each side falls below it
_PAIRED_SIDE = 72
_CALM = 0.04  # tones from one pixel to the next, beyond which a slight shift passes for a look
_MATCHED_SPOTS = 3072


@dataclass(frozen=True, eq=False)
class Pairs:
    developed: Floats  # (spots, 3)
    previewed: Floats
    weights: Floats  # (spots,)


def paired_colors(developed: Image, preview: Image) -> Pairs | None:
    """From small float RGBA pictures. None if the preview does not show the photo."""
    for framed in _framings(developed, preview):
        if _edge_correlation(*framed) > _SAME_FRAME:
            return _pixel_by_pixel(*framed)
    return _by_matching(developed, preview)


def _framings(developed: Image, preview: Image) -> Iterator[tuple[Image, Image]]:
    """The ways in which cameras frame a preview: turned, in bars, or cut to another shape."""
    for picture in (_without_bars(preview), preview):  # a night sky may pass for a bar
        for turn in _TURNS:
            turned = upright(picture, turn)
            yield _middle(developed, turned.shape[1] / turned.shape[0]), turned


def _without_bars(picture: Image) -> Image:
    """Bars lie on opposite sides. The line next to one is blurred with it."""
    is_lit = picture[..., :3].max(axis=2) > _BAR
    rows, columns = (
        int(min(lit.argmax(), lit[::-1].argmax(), len(lit) // 4))
        for lit in (is_lit.any(axis=1), is_lit.any(axis=0))
    )
    return _trimmed(picture, rows + bool(rows), columns + bool(columns))


def _middle(picture: Image, aspect: float) -> Image:
    height, width = picture.shape[:2]
    spare = height - width / aspect, width - height * aspect
    return _trimmed(picture, *(max(0, int(each / 2)) for each in spare))


def _trimmed(picture: Image, rows: int, columns: int) -> Image:
    return picture[rows : picture.shape[0] - rows, columns : picture.shape[1] - columns]


def _on_one_grid(developed: Image, preview: Image, long_side: int) -> Floats:
    """(2, rows, columns, 3)."""
    shape = np.minimum(shape_within(preview.shape[:2], long_side), developed.shape[:2]).tolist()
    return np.array([resize(each, shape)[..., :3] for each in (developed, preview)], np.float64)


def _edge_correlation(developed: Image, preview: Image) -> float:
    """Of the ranks of their tones, which no tone curve changes."""
    edges = []
    for tones in _on_one_grid(developed, preview, _COMPARED_SIDE) @ LUMA:
        ranks = np.searchsorted(np.sort(tones.ravel()), tones)
        edges.append(np.concatenate([np.diff(ranks, axis=axis).ravel() for axis in (0, 1)]) / 1.0)
    a, b = edges
    return float(a @ b / max(np.sqrt((a @ a) * (b @ b)), 1))


def _pixel_by_pixel(developed: Image, preview: Image) -> Pairs:
    both = _on_one_grid(developed, preview, _PAIRED_SIDE)
    padded = np.pad(both, [(0, 0), (1, 1), (1, 1), (0, 0)], "edge")
    steps = padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1], padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2]
    roughness = np.hypot(*steps).max(axis=(0, 3)).ravel() / 2
    before, after = both.reshape(2, -1, 3)
    return Pairs(before, after, cauchy(roughness, _CALM))


def _by_matching(developed: Image, preview: Image) -> Pairs | None:
    """For a preview that was cropped freely, straightened, or corrected for its lens."""
    found = _core.match(_core.PreparedPhoto(developed), _core.PreparedPhoto(shrink(preview)))
    samples = found.samples(_MATCHED_SPOTS) if found.linked else None
    if samples is None:
        return None
    colors = samples[0] / 255
    return Pairs(colors[:, 0], colors[:, 1], np.ones(len(colors)))
