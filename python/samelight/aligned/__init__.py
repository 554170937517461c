"""`harmonize` and `transfer` for images of one view, which need no matching and no album."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any, cast

from samelight._types import Image
from samelight.aligned.fit import fit_correction, most_typical
from samelight.color.correction import Correction
from samelight.color.given import GivenImage
from samelight.edits.choices import checked_setting
from samelight.errors import LeftAloneWarning, SamelightError
from samelight.photos.arrays import ArrayPhoto
from samelight.photos.collect import collect
from samelight.presets import preset_named
from samelight.workers import Workers

ArrayMasks = Iterable[Image | None] | None


def transfer_aligned(
    pair: Sequence[GivenImage], *, masks: ArrayMasks, strength: float, keep_exposure: bool
) -> Any:
    """The first of two images, in the colours of the second."""
    strength = checked_setting("strength", strength)
    source, reference = cast(Sequence[ArrayPhoto], collect(pair, masks=masks).photos)
    correction = fit_correction(source, [reference], strength=strength, keep_exposure=keep_exposure)
    if correction is None:
        _warn_of_hidden(["The source"])
    return (correction or Correction()).apply(pair[0])


def harmonize_aligned(
    images: Sequence[GivenImage],
    references: Sequence[int],
    *,
    strength: float,
    masks: ArrayMasks = None,
    preset: str = "default",
    keep_exposure: bool = False,
    jobs: int | None = None,
    same_light: bool = True,  # aligned images are always taken so
    only_shared: bool = True,  # likewise
    **for_matching: object,
) -> list[Any]:
    given = [name for name, each in for_matching.items() if each is not None and each is not False]
    if given:
        raise SamelightError(f"aligned=True does not take {given[0]}=.")
    preset_named(preset)
    strength = checked_setting("strength", strength)
    collection = collect(images, masks=masks)
    photos = cast(Sequence[ArrayPhoto], collection.photos)
    kept = [collection.index_of(each) for each in references]
    if not kept and preset == "default":
        kept = [most_typical(photos)]
    leaders = [photos[index] for index in kept] or photos

    def corrected(index: int) -> tuple[Any, bool]:
        photo = photos[index]
        correction = (
            Correction()
            if index in kept
            else fit_correction(photo, leaders, strength=strength, keep_exposure=keep_exposure)
        )
        return (correction or Correction()).apply(images[index]), correction is None

    results = Workers(jobs).map(None, corrected, range(len(photos)))
    _warn_of_hidden([f"Image {index}" for index, (_, hidden) in enumerate(results) if hidden])
    return [image for image, _ in results]


def _warn_of_hidden(names: Sequence[str]) -> None:
    cause = "masks or transparency leave too little that the reference shows too"
    if names:
        lines = (f"{name} is unchanged: {cause}." for name in names)
        warnings.warn("\n".join(lines), LeftAloneWarning, stacklevel=4)
