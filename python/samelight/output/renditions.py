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


def _is_same(a: Identity, b: Identity) -> bool:
    return a.content_hash == b.content_hash is not None or a.shows_same_picture(b)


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

    Parameters
    ----------
    result : path
        A `samelight-result.json`, or its folder.
    photos : path or paths
        They are paired with the result's photos by name, whatever their suffix. Each must show the
        whole upright photo.
    check : bool
        Whether to skip a rendition that shows another picture.
    exclude, max_megapixels, jobs, progress
        As for `Album`.

    Returns
    -------
    Result
        Its `save` writes the corrected renditions.

    Raises
    ------
    SamelightError
        If the result cannot be read.

    Examples
    --------
    >>> import samelight as sl
    >>> saved = sl.Album(sl.write_samples("photos")).solve().save("fixed", report=False)
    >>> sl.apply("fixed", "photos/china_4.jpg").save("again", report=False).photos[0].outcome
    'corrected'
    """
    stored = read_result(result)
    workers = Workers(jobs, progress)
    collection = collect(photos, exclude=exclude, max_megapixels=max_megapixels)
    collection = collection.protecting([Path(result), Path(result, RESULT_NAME)])
    infos, errors = identify(collection.photos, workers)
    indexes: list[dict[object, list[StoredPhoto]]] = [defaultdict(list) for _ in _KEYS]
    for key_of, index in zip(_KEYS, indexes, strict=True):
        for photo in stored:
            if key_of(photo.identity):
                index[key_of(photo.identity)].append(photo)

    def find(rendition: Identity) -> StoredPhoto | str:
        """Its photo in the result, or why there is none."""
        found = [index.get(key(rendition), []) for key, index in zip(_KEYS, indexes, strict=True)]
        # A skipped photo has no hash, so its identical twin must not stand in for it.
        namesakes = next(filter(None, found[:1] + found[2:]), [])
        if namesakes and all(each.result.outcome == "skipped" for each in namesakes):
            if (why := namesakes[0].result.reason) == Reason.LEFT_OUT:
                return Reason.LEFT_OUT
            return f"the result has no correction for it, since it was skipped then ({why})"
        named = [each for each in next(filter(None, found), []) if each.result.outcome != "skipped"]
        same = [each for each in named if not check or _is_same(each.identity, rendition)]
        if len({each.identity.content_hash for each in same}) == 1:
            return same[0]
        if same:
            return "several photos in the result have its name"
        if named:
            return f"it shows another picture than {named[0].identity.name} (see --no-check)"
        return "no photo in the result has its name"

    outcomes = []
    for at, name in enumerate(collection.names):
        known = errors.get(at) or find(infos[at].identity(name))
        if isinstance(known, str):
            outcomes.append(PhotoResult(name, "skipped", reason=known))
            continue
        outcomes.append(replace(known.result, name=name))
        # Only a RAW file lacks the camera's look. It gets the one that its correction was made for.
        if known.camera_look and infos[at].camera_look is not None:
            infos[at] = replace(infos[at], camera_look=known.camera_look.to_json())
    if all(each.outcome == "skipped" for each in outcomes):
        raise SamelightError(
            f"The result fits none of the photos. {outcomes[0].name}: {outcomes[0].reason}."
        )
    return Result(collection, infos, dict(enumerate(outcomes)), workers=workers)
