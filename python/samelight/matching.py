"""What two photos share, pixel by pixel."""

from dataclasses import dataclass

from samelight import _core
from samelight._types import Floats32, Image
from samelight.photos.arrays import array_photo


@dataclass(frozen=True, eq=False)
class Match:
    """`a[y, x]` shows what `b` shows at `(x, y) + flow[y, x]`.

    Attributes
    ----------
    linked : bool
        Whether the two share enough to compare their colours.
    coverage : float
        The share of `a` that has a match.
    confidence : (H, W) float32
        Above 0.5 where texture matched, up to 0.3 where only colour did, and 0 elsewhere.
    flow : (H, W, 2) float32
        NaN where nothing matched.
    """

    linked: bool
    coverage: float
    confidence: Floats32
    flow: Floats32


def match(a: Image, b: Image, *, masks: tuple[Image | None, Image | None] = (None, None)) -> Match:
    """Finds the content of `a` in `b`, though it has turned, grown, bent or changed colour.

    Parameters
    ----------
    a, b : arrays
        (H, W), (H, W, 3) or (H, W, 4), of any two sizes; uint8, uint16, or float with white at 1.
    masks : two (H, W) arrays or None
        Zero marks pixels to ignore, as transparency does.
    """
    first, second = (
        array_photo(*each).thumbnail() for each in zip("ab", (a, b), masks, strict=True)
    )
    found = _core.match(first.prepare(), second.prepare())
    flow, confidence = found.flow(first.shape, second.shape)
    return Match(found.linked, float((confidence > 0).mean()), confidence, flow)
