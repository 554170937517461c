"""Writes a result to a folder: the photos, their sidecars and the result file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np

from samelight._types import PathLike
from samelight.correction import Correction
from samelight.errors import PhotoError
from samelight.photos import vips
from samelight.photos.arrays import ArrayPhoto
from samelight.photos.collection import Collection
from samelight.photos.files import FilePhoto
from samelight.photos.metadata import xmp
from samelight.photos.output import OutputFolder, OutputNames, identity_of
from samelight.results.file import RESULT_NAME, encode_result
from samelight.results.report import REPORT_NAME, encode_report
from samelight.results.result import LEFT_OUT, PhotoResult, Result, Subject


@dataclass(frozen=True)
class Saved:
    """What `Result.save` did."""

    photos: list[PhotoResult]  # each with its output, or skipped
    problems: list[str]  # what was not written, and why
    notes: list[str]


@dataclass
class _Task:
    photo: FilePhoto | ArrayPhoto
    result: PhotoResult
    correction: Correction
    content_hash: str | None
    suffix: str | None = None  # set if it is written in another format
    sidecars: dict[str, Path] = field(default_factory=dict)

    @property
    def outputs(self) -> list[str]:
        return [self.result.output, *self.sidecars] if self.result.output else []


def check_output(collection: Collection, folder: PathLike, names: Iterable[str]) -> None:
    OutputFolder(folder).check(
        [*names, RESULT_NAME, REPORT_NAME], collection.originals, collection.folders
    )


def save(
    result: Result,
    subject: Subject,
    path: PathLike,
    *,
    overwrite: bool,
    dry_run: bool,
    report: bool,
) -> Saved:
    collection, folder = subject.collection, OutputFolder(path, overwrite=overwrite)
    check_output(collection, path, ())
    tasks = _plan(subject, result.photos, OutputNames(folder, probe=not dry_run))
    outputs = [name for task in tasks for name in task.outputs] + [RESULT_NAME]
    check_output(collection, path, outputs)
    if dry_run:
        done = [_rehearse(task, folder) for task in tasks]
    else:
        folder.open(outputs)
        try:
            done = subject.workers.map("Writing", partial(_write, folder=folder), tasks)
        except KeyboardInterrupt:
            folder.abandon(outputs)
            raise
        _withdraw_left_out(subject, result.photos, folder, outputs)
    photos = [each.photos[0] for each in done]
    problems = [f"{name}: {reason}. Skipped." for name, reason in collection.unreadable.items()]
    problems += [problem for each in done for problem in each.problems]
    if not dry_run:
        documents = {
            RESULT_NAME: encode_result(result, subject, photos, folder.path),
            # An earlier report would show other photos, or other colours.
            REPORT_NAME: encode_report(result, subject, photos) if report else None,
        }
        for name, data in documents.items():
            try:
                if data:
                    folder.write(name, data)
                else:
                    folder.remove_own(name)
            except PhotoError as error:
                problems.append(f"{error}.")
    return Saved(
        photos, problems, collection.notes + [note for each in done for note in each.notes]
    )


def _plan(subject: Subject, results: Sequence[PhotoResult], names: OutputNames) -> list[_Task]:
    """Gives each file a name of its own. Photos that keep their format have the first choice."""
    tasks = []
    for index, (photo, node, result) in enumerate(
        zip(subject.collection.photos, subject.nodes, results, strict=True)
    ):
        task = _Task(photo, result, result.correction, node.facts.content_hash)
        if index in subject.retouched:
            task = _Task(subject.retouched[index], result, Correction(), None)
        if isinstance(task.photo, ArrayPhoto):
            task.suffix = ".tif" if task.photo.image.dtype.kind == "f" else ".png"
        elif task.correction.stages:
            task.suffix = node.facts.new_suffix
        elif photo.path and task.photo.path.suffix.lower() != photo.path.suffix.lower():
            task.suffix = task.photo.path.suffix
        tasks.append(task)
    planned_sidecars: set[tuple[str, Path]] = set()
    for task in sorted(tasks, key=lambda task: bool(task.suffix)):
        name = task.result.name
        if task.result.outcome == "skipped":
            continue
        choices = (
            [str(PurePosixPath(name).with_suffix(task.suffix)), name + task.suffix]
            if task.suffix
            else [name]
        )
        output = names.claim(*choices)
        task.result = replace(task.result, output=output)
        for sidecar in task.photo.sidecars:
            has_whole_name = sidecar.stem.casefold() == PurePosixPath(name).name.casefold()
            base = output if has_whole_name else str(PurePosixPath(output).with_suffix(""))
            if (base, sidecar) not in planned_sidecars:
                planned_sidecars.add((base, sidecar))
                task.sidecars[names.claim(base + sidecar.suffix)] = sidecar
    return tasks


def _withdraw_left_out(
    subject: Subject, results: Sequence[PhotoResult], folder: OutputFolder, outputs: Sequence[str]
) -> None:
    """An earlier run's copy of a photo that is now left out would still go to the client."""
    stale = set()
    for result, node in zip(results, subject.nodes, strict=True):
        if result.reason == LEFT_OUT:
            name = PurePosixPath(result.name)
            for suffix in filter(None, (".xmp", ".XMP", node.facts.new_suffix)):
                stale |= {str(name.with_suffix(suffix)), result.name + suffix}
            stale.add(result.name)
    kept = [*subject.collection.originals, *(folder.path / name for name in outputs)]
    protected = set(map(identity_of, kept if stale else ()))
    for each in stale:
        if identity_of(folder.path / each) not in protected:
            folder.remove_own(each)


def _skipped(result: PhotoResult, reason: object) -> Saved:
    skipped = replace(
        result, outcome="skipped", reason=str(reason), correction=Correction(), output=None
    )
    return Saved(
        [skipped], [] if reason == LEFT_OUT else [f"{result.name}: {reason}. Skipped."], []
    )


def _rehearse(task: _Task, folder: OutputFolder) -> Saved:
    if task.result.output is None:
        return _skipped(task.result, task.result.reason)
    try:
        folder.refuse_foreign(task.result.output)
    except PhotoError as error:
        return _skipped(task.result, error)
    return Saved([task.result], [], [])


def _write(task: _Task, folder: OutputFolder) -> Saved:
    photo, result = task.photo, task.result
    if result.output is None:
        return _skipped(result, result.reason)
    notes: list[str] = []
    try:
        if isinstance(photo, ArrayPhoto):
            data = _encode_array(photo, task.correction)
        elif task.correction.stages:
            data, notes = photo.render(task.correction, task.content_hash)
        else:
            data = photo.read(task.content_hash)
        folder.write(result.output, data, like=photo.path)
    except PhotoError as error:
        return _skipped(result, error)
    problems = []
    for name, sidecar in task.sidecars.items():
        try:
            original = FilePhoto(name, sidecar).read()
            packet = xmp.without_develop_settings(original) if task.correction.stages else original
            if packet != original:
                notes.append("the Camera Raw settings in its sidecar were dropped")
            folder.write(name, xmp.set_upright(packet) if task.suffix else packet, like=sidecar)
        except PhotoError as error:
            problems.append(f"{name}: {error}. Skipped.")
    if result.output != result.name and photo.path:
        notes.append(f"written as {result.output}")
    return Saved([result], problems, [f"{result.name}: {note}." for note in notes])


def _encode_array(photo: ArrayPhoto, correction: Correction) -> bytes:
    pixels = np.atleast_3d(correction.apply(photo.image))
    if pixels.dtype.kind == "f":
        return vips.save(
            "tiffsave", vips.from_array(pixels.astype(np.float32)), compression="deflate"
        )
    return vips.save("pngsave", vips.from_array(pixels.astype(pixels.dtype.newbyteorder("="))))
