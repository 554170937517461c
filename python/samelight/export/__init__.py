"""A saved result in the formats of other programs."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from samelight._types import PathLike
from samelight.errors import PhotoError, SamelightError
from samelight.export.cube import to_cube
from samelight.export.lightroom import to_lightroom
from samelight.export.originals import Originals
from samelight.export.rawtherapee import to_pp3
from samelight.export.sample import Exported, Sample
from samelight.photos.output import OutputFolder
from samelight.results.file import RESULT_NAME, StoredPhoto, read_result
from samelight.workers import Progress, Workers

_WRITERS: dict[str, Callable[[Sample], Exported]] = {
    "cube": to_cube,
    "pp3": to_pp3,
    "xmp": to_lightroom,
}


@dataclass(frozen=True)
class ExportReport:
    errors: dict[str, float]  # of each photo written: its mean CIEDE2000 from the true correction
    problems: list[str]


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
    """Writes each photo's correction as "cube", "pp3" or "xmp".

    `photos` says where the originals are, if they are no longer where `fix` found them.
    """
    if format not in _WRITERS:
        raise SamelightError(f"The format must be cube, pp3 or xmp, not {format!r}.")
    workers, output = Workers(jobs, progress), OutputFolder(folder, overwrite=overwrite)
    stored = [photo for photo in read_result(result) if photo.result.outcome != "skipped"]
    originals = Originals(stored, photos, workers)
    names = [photo.identity.name for photo in stored]
    # Only a copy for Lightroom has the photo's own name, and could take the place of one.
    targets = names if format == "xmp" else [f"{name}.{format}" for name in names]
    protected = [
        Path(result),
        Path(result, RESULT_NAME),
        *originals.paths,
        *(each.output for each in stored if each.output),
    ]
    sidecars = _sidecar_names(names)
    beside = [path.with_suffix(".xmp") for path in originals.paths]
    output.check(
        targets + list(sidecars.values() if format == "xmp" else ()),
        protected + beside,
        originals.folders,
    )
    if format == "xmp" and not originals.paths:
        raise SamelightError(
            "The original photos were not found. Say where they are with --photos."
        )
    output.open(targets)

    def write(photo: StoredPhoto) -> float | PhotoError:
        try:
            source = originals.of(photo, or_output=format != "xmp")
            exported = _WRITERS[format](
                Sample(source, photo.result.correction, sidecars[source.name])
            )
            for name, data in exported.files.items():
                output.write(name, data, like=source.path if name == source.name else None)
        except PhotoError as error:
            return error
        return exported.error

    done = dict(zip(names, workers.map("Exporting", write, stored), strict=True))
    return ExportReport(
        {name: each for name, each in done.items() if isinstance(each, float)},
        [
            f"{name}: {each}. Skipped."
            for name, each in done.items()
            if isinstance(each, PhotoError)
        ],
    )


def _sidecar_names(names: Sequence[str]) -> dict[str, str]:
    """Lightroom's IMG.xmp or, where photos would share that, IMG.webp.xmp."""
    short = {name: str(PurePosixPath(name).with_suffix(".xmp")) for name in names}
    uses = Counter(each.casefold() for each in short.values())
    return {
        name: each if uses[each.casefold()] == 1 else f"{name}.xmp" for name, each in short.items()
    }
