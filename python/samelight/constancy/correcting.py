"""Corrects photos' light from what they share with references."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from samelight._types import Floats, Image, PathLike
from samelight.color.correction import Correction
from samelight.constancy.disc import have_reliable_hue
from samelight.constancy.estimation import BASELINES, baseline, eigenflow
from samelight.constancy.following import follow
from samelight.constancy.model import FlowModel
from samelight.constancy.pictures import CORRESPONDENCES, Picture, read_references, shared_colors
from samelight.edits.choices import checked_setting
from samelight.errors import SamelightError, or_error
from samelight.linking.build import link
from samelight.linking.options import LinkOptions
from samelight.linking.reading import describe, identify
from samelight.output.outcomes import PhotoResult, Reason
from samelight.output.result import Result
from samelight.photos.collect import Photos, collect
from samelight.photos.collection import Collection
from samelight.photos.photo import MAX_MEGAPIXELS
from samelight.workers import Progress, Workers

_MIN_COLORS = 24  # twice the coefficients of the shipped model
_MAY_FOLLOW = Reason.NO_REGIONS, Reason.NO_RELIABLE_HUE


def correct(
    photos: Photos,
    references: Photos | None = None,
    *,
    model: FlowModel | PathLike = "eigenflow",
    correspondences: str = "auto",
    strength: float = 1.0,
    masks: Iterable[Image | None] | None = None,
    exclude: Sequence[str] = (),
    max_megapixels: float = MAX_MEGAPIXELS,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Gives each photo the light of the references, judged by the objects that it shares with them.

    A photo that shows none of those objects follows the corrected photos that it is linked to.

    Parameters
    ----------
    photos, references : paths or arrays
        References add to any that the model holds.
    model : FlowModel, path or name
        "eigenflow" is the shipped model. "gray-world", "diagonal" and "affine" are the baselines.
    correspondences : {"auto", "dense", "sift"}
        "auto" is the dense matcher, and then the paper's SIFT regions where that finds nothing.
    strength : float
        How far to go, from 0 to 1.
    masks, exclude, max_megapixels, jobs, progress
        As for `Album`.

    Returns
    -------
    Result

    Raises
    ------
    SamelightError
        If there is no reference, or no photo can be read.

    Examples
    --------
    >>> import samelight as sl
    >>> from samelight import constancy
    >>> _, daylight, warm, _ = sl.sample_images()
    >>> (relit,) = constancy.correct([warm], [daylight]).images()
    >>> print(relit[..., 2].mean() > warm[..., 2].mean())
    True
    """
    strength = checked_setting("strength", strength)
    if correspondences not in CORRESPONDENCES:
        raise SamelightError(
            f"correspondences must be auto, dense or sift, not {correspondences!r}."
        )
    workers = Workers(jobs, progress)
    collection = collect(photos, masks=masks, exclude=exclude, max_megapixels=max_megapixels)
    if isinstance(model, FlowModel):
        flows = model
    elif model == "eigenflow" or model in BASELINES:
        flows = FlowModel.default()
    else:
        flows = FlowModel.load(model)
        collection = collection.protecting([Path(model)])
    given = (
        Collection([]) if references is None else collect(references, max_megapixels=max_megapixels)
    )
    known = [*flows.references, *read_references(given.photos)]
    if not known:
        raise SamelightError(
            "There is no reference. Give one, or a model that was trained with one."
        )
    collection = collection.protecting(given.originals)
    own = set().union(*map(collection.indices_at, given.originals))
    infos, errors = identify(collection.photos, workers)

    def fit(colors: Floats, share: float = 1.0) -> Correction | None:
        before, after = colors
        if have_reliable_hue(before, after).sum() < _MIN_COLORS:
            return None
        if model in BASELINES:
            return baseline(str(model), before, after, share)
        return eigenflow(flows, before, after, share)

    # At full strength, since a follower's own strength would weaken them once more.
    leaders = {index: Correction() for index in own - set(errors)}

    def estimate(index: int) -> PhotoResult:
        photo = collection.photos[index]
        if index in own:
            return PhotoResult(photo.name, "reference")
        if infos[index].is_gray:
            return PhotoResult(photo.name, "unlinked", reason=Reason.BLACK_AND_WHITE)
        colors = shared_colors(Picture.of(photo), known, correspondences)
        if (full := fit(colors)) is None:
            reason = Reason.NO_RELIABLE_HUE if colors.size else Reason.NO_REGIONS
            return PhotoResult(photo.name, "unlinked", reason=reason)
        leaders[index] = full
        return corrected(index, full if strength == 1 else fit(colors, strength))

    def corrected(index: int, correction: Correction | None) -> PhotoResult:
        return PhotoResult(collection.names[index], "corrected", correction or Correction())

    def outcome_of(index: int) -> PhotoResult:
        outcome = errors[index] if index in errors else or_error(estimate, index)
        if isinstance(outcome, PhotoResult):
            return outcome
        return PhotoResult(collection.names[index], "skipped", reason=str(outcome))

    outcomes = workers.map("Correcting", outcome_of, range(len(infos)))
    followers = {
        index: infos[index].palette
        for index, each in enumerate(outcomes)
        if each.reason in _MAY_FOLLOW
    }
    if leaders and followers:
        described = describe(collection.photos, workers, use_cache=False)
        links = link(described, LinkOptions(only_shared=True), workers).links
        for index, colors in follow(links, leaders, followers, fit, workers).items():
            outcomes[index] = corrected(index, fit(colors, strength))
    if all(each.outcome == "skipped" for each in outcomes):
        raise SamelightError(f"No photo can be used. {outcomes[0].name}: {outcomes[0].reason}.")
    return Result(collection, infos, dict(enumerate(outcomes)), workers=workers)
