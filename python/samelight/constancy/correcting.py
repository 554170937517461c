"""Corrects photos' light from what they share with references."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from samelight._types import Image, PathLike
from samelight.constancy.disc import have_reliable_hue
from samelight.constancy.estimation import BASELINES, baseline, eigenflow
from samelight.constancy.model import FlowModel
from samelight.constancy.pictures import CORRESPONDENCES, Picture, read_references, shared_colors
from samelight.edits.choices import checked_setting
from samelight.errors import SamelightError, or_error
from samelight.linking.reading import identify
from samelight.output.outcomes import PhotoResult, Reason
from samelight.output.result import Result
from samelight.photos.collect import Photos, collect
from samelight.photos.collection import Collection
from samelight.photos.photo import MAX_MEGAPIXELS
from samelight.workers import Progress, Workers

_MIN_COLORS = 24  # twice the coefficients of the shipped model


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

    Parameters
    ----------
    photos, references : paths or arrays
        References add to any that the model holds.
    model : FlowModel, path or name
        "eigenflow" is the shipped model. "gray-world", "diagonal" and "affine" are the baselines.
    correspondences : {"auto", "dense", "sift"}
        "auto" is the dense matcher, and then the paper's SIFT regions where that finds nothing.

    The others are as for `Album`.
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
    given = Collection([]) if references is None else collect(references)
    known = [*flows.references, *read_references(given.photos)]
    if not known:
        raise SamelightError(
            "There is no reference. Give one, or a model that was trained with one."
        )
    collection = collection.protecting(given.originals)
    own = set().union(*map(collection.indices_at, given.originals))
    infos, errors = identify(collection.photos, workers)

    def estimate(index: int) -> PhotoResult:
        photo = collection.photos[index]
        if index in own:
            return PhotoResult(photo.name, "reference")
        if infos[index].is_gray:
            return PhotoResult(photo.name, "unlinked", reason=Reason.BLACK_AND_WHITE)
        before, after = shared_colors(Picture.of(photo), known, correspondences)
        usable = have_reliable_hue(before, after)
        if not len(usable):
            return PhotoResult(photo.name, "unlinked", reason=Reason.NO_REGIONS)
        if usable.sum() < _MIN_COLORS:
            return PhotoResult(photo.name, "unlinked", reason=Reason.NO_RELIABLE_HUE)
        pairs = before[usable], after[usable], strength
        if model in BASELINES:
            return PhotoResult(photo.name, "corrected", baseline(str(model), *pairs))
        return PhotoResult(photo.name, "corrected", eigenflow(flows, *pairs))

    def outcome_of(index: int) -> PhotoResult:
        outcome = errors[index] if index in errors else or_error(estimate, index)
        if isinstance(outcome, PhotoResult):
            return outcome
        return PhotoResult(collection.names[index], "skipped", reason=str(outcome))

    outcomes = workers.map("Correcting", outcome_of, range(len(infos)))
    if all(each.outcome == "skipped" for each in outcomes):
        raise SamelightError(f"No photo can be used. {outcomes[0].name}: {outcomes[0].reason}.")
    return Result(collection, infos, dict(enumerate(outcomes)), workers=workers)
