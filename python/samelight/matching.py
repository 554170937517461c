"""What two photos share, pixel by pixel."""

from samelight import _core
from samelight._lazy import lazy
from samelight._types import Floats32, Image
from samelight.photos.arrays import array_photo
from samelight.photos.thumbnail import Thumbnail


class Match:
    """`a[y, x]` shows what `b` shows at `(x, y) + flow[y, x]`.

    Attributes
    ----------
    linked : bool
        Whether the two share enough to compare their colours.
    coverage : float
        The share of `a` that has a match.
    confidence : (H, W) float32
        Above 0.5 where texture matched, up to 0.4 where that is in doubt or only colour did, and
        0 elsewhere.
    flow : (H, W, 2) float32
        NaN where nothing matched.

    Examples
    --------
    >>> import samelight as sl
    >>> photo = sl.sample_images()[1]
    >>> found = sl.match(photo[:, :400], photo[:, 40:])
    >>> round(found.flow[180, 200, 0])
    -40
    """

    def __init__(self, found: _core.MatchedPair, shapes: list[tuple[int, int]]) -> None:
        self.linked = found.linked
        self._found, self._shapes = found, shapes

    @property
    def flow(self) -> Floats32:
        return self._maps[0]

    @property
    def confidence(self) -> Floats32:
        return self._maps[1]

    @property
    def coverage(self) -> float:
        return float((self.confidence > 0).mean())

    @lazy
    def _maps(self) -> tuple[Floats32, Floats32]:
        """Drawn when first asked for: at full size, they cost more than the matching."""
        return self._found.flow(self._shapes[0], self._shapes[1])

    def __getstate__(self) -> dict[str, object]:
        return {"linked": self.linked, "_maps": self._maps}


class Prepared:
    """A photo in the matcher's form, from `prepare`.

    Pickled, it is only its thumbnail, and is prepared again.

    Examples
    --------
    >>> import samelight as sl
    >>> isinstance(sl.prepare(sl.sample_images()[0]), sl.Prepared)
    True
    """

    def __init__(self, thumbnail: Thumbnail) -> None:
        self._thumbnail, self._photo = thumbnail, thumbnail.prepare()

    def __reduce__(self) -> tuple[type["Prepared"], tuple[Thumbnail]]:
        return Prepared, (self._thumbnail,)


def prepare(image: Image, *, mask: Image | None = None, channel_axis: int = -1) -> Prepared:
    """Does once the part of `match` that concerns one photo, for use in any number of pairs.

    Parameters
    ----------
    image : array
        As for `match`.
    mask : (H, W) array, optional
        Zero marks pixels to ignore.
    channel_axis : int
        As for `harmonize`.

    Returns
    -------
    Prepared

    Examples
    --------
    >>> import samelight as sl
    >>> first, *others = map(sl.prepare, sl.sample_images())
    >>> [sl.match(first, other).linked for other in others]
    [True, True, True]
    """
    return Prepared(array_photo("to match", image, mask, channel_axis).thumbnail())


def match(
    a: Image | Prepared,
    b: Image | Prepared,
    *,
    masks: tuple[Image | None, Image | None] = (None, None),
    channel_axis: int = -1,
) -> Match:
    """Finds the content of `a` in `b`, though it has turned, grown, bent or changed colour.

    Parameters
    ----------
    a, b : arrays, or the results of `prepare`
        (H, W), (H, W, 3) or (H, W, 4), of any two sizes; uint8, uint16, or float with white at 1.
    masks : two (H, W) arrays or None
        Zero marks pixels to ignore, as transparency and masked arrays do. They must cover any NaN.
    channel_axis : int
        As for `harmonize`, which also says what other images are taken.

    Returns
    -------
    Match

    Examples
    --------
    >>> import samelight as sl
    >>> temple, flower = sl.sample_images("china"), sl.sample_images("flower")
    >>> sl.match(temple[0], temple[1]).linked, sl.match(temple[0], flower[0]).linked
    (True, False)
    """
    first, second = (
        _prepared(*each, channel_axis) for each in zip("ab", (a, b), masks, strict=True)
    )
    found = _core.match(first._photo, second._photo)
    return Match(found, [first._thumbnail.shape, second._thumbnail.shape])


def _prepared(
    name: str, image: Image | Prepared, mask: Image | None, channel_axis: int
) -> Prepared:
    if not isinstance(image, Prepared):
        return Prepared(array_photo(name, image, mask, channel_axis).thumbnail())
    if mask is not None:
        raise ValueError(f"{name} is prepared already. Give its mask to prepare().")
    return image
