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
from samelight.photos.output import OutputFolder, OutputNames
from samelight.result import PhotoResult, Result
from samelight.result_file import RESULT_NAME, encode_result


@dataclass(frozen=True)
class Saved:
    """What `Result.save` did."""

    photos: list[PhotoResult]  # each with its output, or skipped
    problems: list[str]  # what was not written, and why
    notes: list[str]


@dataclass(frozen=True)
class _Task:
    photo: FilePhoto | ArrayPhoto
    result: PhotoResult
    sidecars: dict[str, Path] = field(default_factory=dict)
    is_converted: bool = False

    @property
    def outputs(self) -> list[str]:
        return [self.result.output, *self.sidecars] if self.result.output else []


def check_output(collection: Collection, folder: PathLike, names: Iterable[str]) -> None:
    OutputFolder(folder).check([*names, RESULT_NAME], collection.originals, collection.folders)


def save(result: Result, path: PathLike, *, overwrite: bool, dry_run: bool) -> Saved:
    collection, folder = result._collection, OutputFolder(path, overwrite=overwrite)
    check_output(collection, path, ())
    suffixes = [node.facts.new_suffix for node in result._graph.nodes]
    tasks = _plan(collection, result.photos, suffixes, OutputNames(folder, probe=not dry_run))
    outputs = [name for task in tasks for name in task.outputs] + [RESULT_NAME]
    check_output(collection, path, outputs)
    if dry_run:
        done = [_rehearse(task, folder) for task in tasks]
    else:
        folder.open(outputs)
        try:
            done = result._workers.map("Writing", partial(_write, folder=folder), tasks)
        except KeyboardInterrupt:
            folder.abandon(outputs)
            raise
    photos = [each.photos[0] for each in done]
    problems = [f"{name}: {reason}. Skipped." for name, reason in collection.unreadable.items()]
    problems += [problem for each in done for problem in each.problems]
    if not dry_run:
        try:
            folder.write(RESULT_NAME, encode_result(photos, result.links, result.pairs_tried))
        except PhotoError as error:
            problems.append(f"{error}.")
    return Saved(
        photos, problems, collection.notes + [note for each in done for note in each.notes]
    )


def _plan(
    collection: Collection,
    results: Sequence[PhotoResult],
    new_suffixes: Sequence[str | None],
    names: OutputNames,
) -> list[_Task]:
    """Gives each file a name of its own. Photos that keep their format have the first choice."""
    tasks = [_Task(*each) for each in zip(collection.photos, results, strict=True)]
    converted = [
        bool(each.correction.stages and suffix)
        for each, suffix in zip(results, new_suffixes, strict=True)
    ]
    names.claim(RESULT_NAME)
    planned_sidecars: set[tuple[str, Path]] = set()
    for index in np.argsort(converted, kind="stable"):
        photo, result = tasks[index].photo, results[index]
        if result.outcome == "skipped":
            continue
        if isinstance(photo, ArrayPhoto):
            output = photo.name + (".tif" if photo.image.dtype.kind == "f" else ".png")
            tasks[index] = _Task(photo, replace(result, output=output))
            continue
        choices = [photo.name]
        if converted[index] and (suffix := new_suffixes[index]):
            choices = [str(PurePosixPath(photo.name).with_suffix(suffix)), photo.name + suffix]
        output = names.claim(*choices)
        sidecars = {}
        for sidecar in photo.sidecars:
            has_whole_name = sidecar.stem.casefold() == photo.path.name.casefold()
            base = output if has_whole_name else str(PurePosixPath(output).with_suffix(""))
            if (base, sidecar) not in planned_sidecars:
                planned_sidecars.add((base, sidecar))
                sidecars[names.claim(base + sidecar.suffix)] = sidecar
        tasks[index] = _Task(photo, replace(result, output=output), sidecars, converted[index])
    return tasks


def _skipped(result: PhotoResult, reason: object) -> Saved:
    skipped = replace(
        result, outcome="skipped", reason=str(reason), correction=Correction(), output=None
    )
    return Saved([skipped], [f"{result.name}: {reason}. Skipped."], [])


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
            data = _encode_array(photo, result.correction)
        elif result.correction.stages:
            data, notes = photo.render(result.correction, result.content_hash)
        else:
            data = photo.read(result.content_hash)
        folder.write(result.output, data, like=photo.path)
    except PhotoError as error:
        return _skipped(result, error)
    problems = []
    for name, sidecar in task.sidecars.items():
        try:
            original = FilePhoto(name, sidecar).read()
            packet = (
                xmp.without_develop_settings(original) if result.correction.stages else original
            )
            if packet != original:
                notes.append("the Camera Raw settings in its sidecar were dropped")
            folder.write(
                name, xmp.set_upright(packet) if task.is_converted else packet, like=sidecar
            )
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
