"""An album's job in one call, on arrays."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any, TypedDict, Unpack

import numpy as np

from samelight._types import Image, PathLike
from samelight.album import Album, PointMatches
from samelight.aligned import harmonize_aligned, transfer_aligned
from samelight.color.given import gathered_like, given_image, given_images
from samelight.constancy import FlowModel, correct
from samelight.constancy.pictures import Picture
from samelight.errors import LeftAloneWarning, NothingSharedError, SamelightError
from samelight.output.outcomes import PhotoResult, Reason
from samelight.photos.arrays import array_photo


class _AlbumOptions(TypedDict, total=False):
    masks: Iterable[Image | None] | None
    sequence: bool
    same_light: bool
    only_shared: bool
    pairs: Iterable[tuple[int, int]] | None
    matches: PointMatches | None
    preset: str
    keep_exposure: bool
    jobs: int | None


def harmonize(
    images: Iterable[Image],
    reference: int | Sequence[int] | None = None,
    *,
    aligned: bool = False,
    channel_axis: int = -1,
    strength: float = 1.0,
    **options: Unpack[_AlbumOptions],
) -> Any:
    """Makes the colours of images that share content consistent.

    Parameters
    ----------
    images : list of arrays, or a stack of them
        sRGB, each (H, W), (H, W, 3) or (H, W, 4); uint8, uint16, or float with white at 1.
        Torch tensors and Pillow images are taken too.
    reference : int or ints, optional
        The images that keep their colours. Without any, all take the look of the best of them or,
        with `preset="survey"`, keep their mean look.
    aligned : bool
        All show the same view, however redrawn or resized. Nothing is matched, and each follows the
        reference fully, but for the parts that changed. Several references give their mean look.
        Without any, all take the look of the most typical or, with another preset, their mean look.
    channel_axis : int
        Where the channels are: 1 for a stack of (N, C, H, W), 0 for a list of (C, H, W), or -3 for
        either.
    masks, sequence, same_light, only_shared, pairs, matches, preset, keep_exposure, jobs
        As for `Album`.
    strength : float
        How far to go, from 0 to 1.

    Returns
    -------
    list of arrays, or a stack of them
        New arrays of the same shapes and dtypes. Floats are not clipped. No-data comes back as it
        was: the masked pixels of a masked array, and NaN or infinity, which `masks` must cover.
        A tensor comes back on its device, detached. A Pillow image comes back as an array.

    Raises
    ------
    ValueError, TypeError
        If an image has a wrong shape, dtype or range, or an option is invalid.

    Warns
    -----
    LeftAloneWarning
        If some images share nothing with any other in the same light. They come back unchanged.

    Examples
    --------
    >>> import samelight as sl
    >>> images = sl.sample_images("flower")
    >>> fixed = sl.harmonize(images, reference=1)
    >>> print(fixed[0].mean() > images[0].mean(), (fixed[1] == images[1]).all())
    True True
    """
    photos = given_images(images, channel_axis)
    references = [] if reference is None else np.atleast_1d(reference).tolist()
    if aligned:
        fixed = harmonize_aligned(photos, references, strength=strength, **options)
        return gathered_like(images, fixed, channel_axis)
    album = Album(photos, **options)
    for index in references:
        album.pin(index)
    result = album.solve(strength=strength)
    if len(photos) > 1:  # a batch of one is consistent as it is
        _warn_of_those_left_alone(result.photos)
    return gathered_like(images, result.images(), channel_axis)


def transfer(
    source: Image,
    reference: Image,
    *,
    aligned: bool = False,
    model: FlowModel | PathLike = "curves",
    channel_axis: int = -1,
    masks: tuple[Image | None, Image | None] | None = None,
    strength: float = 1.0,
    same_light: bool = False,
    keep_exposure: bool = False,
    jobs: int | None = None,
) -> Any:
    """`source` in the colours of `reference`, judged by the content that the two share.

    Parameters
    ----------
    source, reference : arrays
        Of any two sizes, in the forms that `harmonize` takes.
    aligned : bool
        The two show the same view, however redrawn or resized. Nothing is matched or refused, and
        the source follows the reference fully, but for the parts that changed.
    model : name, FlowModel or path
        "curves" matches tone and colour. "eigenflow", or a trained model, corrects the light's
        colour and keeps brightness. "gray-world", "diagonal" and "affine" are its baselines.
    channel_axis, masks, strength, same_light, keep_exposure, jobs
        As for `harmonize`. Only "curves" ever sets a pair apart for its light, or changes exposure.

    Returns
    -------
    array
        A new one, of the source's shape and dtype.

    Raises
    ------
    NothingSharedError
        If the two have no content in common. Never with `aligned`.

    Warns
    -----
    LeftAloneWarning
        If they are in different light, such as day and night. The source comes back unchanged.

    Examples
    --------
    >>> import samelight as sl
    >>> dark, reference = sl.sample_images()[:2]
    >>> print(sl.transfer(dark, reference).mean() > dark.mean())
    True
    """
    pair = [
        given_image(source, "the source", channel_axis),
        given_image(reference, "the reference", channel_axis),
    ]
    if aligned:
        if model != "curves":
            raise SamelightError("aligned=True fits curves, and takes no other model.")
        return transfer_aligned(pair, masks=masks, strength=strength, keep_exposure=keep_exposure)
    if model == "curves":
        album = Album(
            pair, masks=masks, same_light=same_light, keep_exposure=keep_exposure, jobs=jobs
        )
        album.pin(1)
        result = album.solve(strength=strength)[0]
    else:
        own, other = masks or (None, None)
        known = [Picture.of(array_photo("1", pair[1], other)).pixels]
        result = correct(pair[:1], known, model=model, strength=strength, masks=[own], jobs=jobs)[0]
    if result.reason in (Reason.NOTHING_SHARED, Reason.NO_REGIONS):
        raise NothingSharedError(
            "The source and the reference share no content that could be matched. If they show the "
            "same view, however redrawn or resized, pass aligned=True."
        )
    _warn_of_those_left_alone([result])
    return result.correction.apply(pair[0])


def _warn_of_those_left_alone(photos: Sequence[PhotoResult]) -> None:
    lines = [
        f"Image {photo.name} is unchanged: {photo.reason}."
        for photo in photos
        if photo.group is None and photo.outcome != "corrected"
    ]
    if lines:
        warnings.warn("\n".join(lines), LeftAloneWarning, stacklevel=3)
