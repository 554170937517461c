"""Puts a saved result on other renditions of its photos: larger, smaller or in another format."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from samelight._types import PathLike
from samelight.errors import SamelightError
from samelight.linking.reading import identify
from samelight.output.outcomes import PhotoResult, Reason
from samelight.output.result import Result
from samelight.output.result_file import RESULT_NAME, StoredPhoto, read_result
from samelight.photos.collect import Photos, collect
from samelight.photos.identity import Identity
from samelight.photos.names import composed
from samelight.photos.photo import MAX_MEGAPIXELS
from samelight.workers import Progress, Workers


def _without_suffix(photo: Identity) -> PurePosixPath:
    return PurePosixPath(composed(photo.name).casefold()).with_suffix("")


# From the surest way to pair a rendition with a stored photo to the least.
_KEYS: list[Callable[[Identity], object]] = [
    lambda photo: (photo.content_hash, photo.name),
    lambda photo: photo.content_hash,
    lambda photo: composed(photo.name),
    _without_suffix,
    lambda photo: _without_suffix(photo).name,
]


def apply(
    result: PathLike,
    photos: Photos,
    *,
    check: bool = True,
    exclude: Sequence[str] = (),
    max_megapixels: float = MAX_MEGAPIXELS,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """The corrections of a saved result, for other renditions of the same photos.

    Renditions are paired with the result's photos by name, whatever their suffix. With `check`, one
    that shows another picture is skipped. The other arguments are as for `Album`.
    """
    stored = [
        photo
        for photo in read_result(result)
        if photo.result.outcome != "skipped" or photo.result.reason == Reason.LEFT_OUT
    ]
    workers = Workers(jobs, progress)
    collection = collect(photos, exclude=exclude, max_megapixels=max_megapixels)
    collection = collection.protecting([Path(result), Path(result, RESULT_NAME)])
    infos, errors = identify(collection.photos, workers)
    indexes: list[dict[object, list[StoredPhoto]]] = [defaultdict(list) for _ in _KEYS]
    for key_of, index in zip(_KEYS, indexes, strict=True):
        for photo in stored:
            if key_of(photo.identity):
                index[key_of(photo.identity)].append(photo)

    def outcome_of(rendition: Identity) -> PhotoResult:
        found = [index.get(key(rendition), []) for key, index in zip(_KEYS, indexes, strict=True)]
        named = next(filter(None, found), [])
        # A photo that was left out has no hash, so its identical twin must not stand in for it.
        namesakes = next(filter(None, found[:1] + found[2:]), [])
        if namesakes and all(each.result.reason == Reason.LEFT_OUT for each in namesakes):
            return PhotoResult(rendition.name, "skipped", reason=Reason.LEFT_OUT)
        named = [each for each in named if each.result.reason != Reason.LEFT_OUT]
        same = [each for each in named if not check or each.identity.shows_same_picture(rendition)]
        if len({each.identity.content_hash for each in same}) == 1:
            return replace(same[0].result, name=rendition.name)
        if same:
            reason = "several photos in the result have its name"
        elif named:
            reason = f"it shows another picture than {named[0].identity.name} (see --no-check)"
        else:
            reason = "no photo in the result has its name"
        return PhotoResult(rendition.name, "skipped", reason=reason)

    outcomes = [
        PhotoResult(name, "skipped", reason=errors[index])
        if index in errors
        else outcome_of(infos[index].identity(name))
        for index, name in enumerate(collection.names)
    ]
    if all(each.outcome == "skipped" for each in outcomes):
        raise SamelightError(
            f"The result fits none of the photos. {outcomes[0].name}: {outcomes[0].reason}."
        )
    return Result(collection, infos, dict(enumerate(outcomes)), workers=workers)
