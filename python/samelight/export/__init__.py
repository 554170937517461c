"""A saved result in the formats of other programs."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from samelight._types import PathLike
from samelight.errors import PhotoError, SamelightError, lines_about, or_error, skipping
from samelight.export.cube import to_cube
from samelight.export.lightroom import to_lightroom
from samelight.export.originals import Originals
from samelight.export.rawtherapee import to_pp3
from samelight.export.sample import Exported, Sample
from samelight.output.delivery import Delivery
from samelight.output.folder import OutputFolder, PartialFile
from samelight.output.result_file import RESULT_NAME, StoredPhoto, read_result
from samelight.photos.safe_writing import mode_for
from samelight.workers import Progress, Workers

_WRITERS: dict[str, Callable[[Sample], Exported]] = {
    "cube": to_cube,
    "pp3": to_pp3,
    "xmp": to_lightroom,
}
_RAW_DEVELOPERS = {"cube": "each program", "pp3": "RawTherapee", "xmp": "Adobe"}
_RAW_CAVEAT = "the error figure does not hold for RAW, which {} renders differently"


@dataclass(frozen=True)
class ExportReport:
    """What `export` wrote.

    Attributes
    ----------
    errors : dict
        For each photo that was written, its mean CIEDE2000 from the true correction.
    problems, notes : list of str
        What was skipped and why, and what else a user should know.

    Examples
    --------
    >>> import samelight as sl
    >>> from samelight.export import export
    >>> saved = sl.Album(sl.write_samples("photos")).solve().save("fixed", report=False)
    >>> max(export("fixed", "pp3", "profiles").errors.values()) < 3
    True
    """

    errors: dict[str, float]
    problems: list[str]
    notes: list[str]


def export(
    result: PathLike,
    format: str,
    folder: PathLike,
    *,
    photos: Sequence[PathLike] = (),
    overwrite: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> ExportReport:
    """Writes each photo's correction for another program.

    Parameters
    ----------
    result : path
        A `samelight-result.json`, or its folder.
    format : {"cube", "pp3", "xmp"}
        A 3D table, RawTherapee's curves, or a copy with Camera Raw's curves.
    folder : path
        Where to write.
    photos : paths
        Where the originals are, if they are no longer where `fix` found them.
    overwrite : bool
        As for `Result.save`.
    jobs, progress
        As for `Album`.

    Returns
    -------
    ExportReport

    Raises
    ------
    SamelightError
        If the result, the format or the folder cannot be used.

    Examples
    --------
    >>> import samelight as sl
    >>> from samelight.export import export
    >>> album = sl.Album(sl.write_samples("photos"), exclude=["china_*"])
    >>> saved = album.solve().save("fixed", report=False)
    >>> list(export("fixed", "cube", "tables").errors)
    ['flower_1.jpg', 'flower_2.jpg', 'flower_3.jpg']
    """
    if format not in _WRITERS:
        raise SamelightError(f"The format must be cube, pp3 or xmp, not {format!r}.")
    workers, output = Workers(jobs, progress), OutputFolder(folder)
    listed = read_result(result)
    stored = [photo for photo in listed if photo.result.outcome != "skipped"]
    originals = Originals(stored, photos, workers)
    names = [photo.identity.name for photo in stored]
    protected = [
        Path(result),
        Path(result, RESULT_NAME),
        *originals.paths,
        *(each.output for each in stored if each.output),
    ]
    sidecars = _sidecar_names(names)
    if format == "xmp":
        targets = [*names, *sidecars.values(), *(f"{name}.xmp" for name in names)]
    else:
        targets = [f"{name}.{format}" for name in names]
    output.check(targets, protected + originals.sidecars, originals.folders)
    if format == "xmp" and not originals.paths:
        raise SamelightError(
            "The original photos were not found. Say where they are with --photos."
        )

    def render(photo: StoredPhoto) -> tuple[float, list[PartialFile]]:
        source, files = originals.of(photo, or_output=format != "xmp"), []
        exported = _WRITERS[format](Sample(source, photo.result.correction, sidecars[source.name]))
        mode = mode_for([source.path, *source.sidecars], output.path)
        for name, data in exported.files.items():
            like = source.path if name == source.name else None
            files.append(output.write_partial(name, data, mode=mode, like=like))
        return exported.error, files

    described = [*map(originals.described, stored)]
    left_out = originals.left_out(listed)
    protected += [each.path for each in left_out if each.path]
    delivery = Delivery(
        output, dict(enumerate(described + left_out)), job=format, overwrite=overwrite
    )
    report = ExportReport({}, [], [])
    with delivery.opened(targets):
        stream = workers.stream("Exporting", partial(or_error, render), stored)
        for index, rendered in enumerate(stream):
            with skipping(names[index], report.problems):
                if isinstance(rendered, PhotoError):
                    raise rendered
                error, files = rendered
                for file in files:
                    is_sidecar = file.name.endswith(".xmp") and bool(described[index].sidecars)
                    delivery.commit(file, index, is_sidecar=is_sidecar)
                report.errors[names[index]] = error
        raw = [each.identity.name for each in stored if each.camera_look]
        caveat = _RAW_CAVEAT.format(_RAW_DEVELOPERS[format])
        report.notes.extend(lines_about([name for name in raw if name in report.errors], caveat))
        places = range(len(described), len(described) + len(left_out))
        report.notes.extend(delivery.withdraw_stale(protected, left_out=set(places)))
    return report


def _sidecar_names(names: Sequence[str]) -> dict[str, str]:
    """Lightroom's IMG.xmp or, where photos would share that, IMG.webp.xmp."""
    short = {name: str(PurePosixPath(name).with_suffix(".xmp")) for name in names}
    uses = Counter(each.casefold() for each in short.values())
    return {
        name: each if uses[each.casefold()] == 1 else f"{name}.xmp" for name, each in short.items()
    }
