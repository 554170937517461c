"""Writes a result to a folder: the photos, their sidecars and the result file."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from samelight._types import PathLike
from samelight.color.correction import Correction
from samelight.errors import PhotoError, lines_about, or_error, skipped_line, skipping
from samelight.output.delivery import Delivery, Original
from samelight.output.folder import OutputFolder, OutputNames, PartialFile
from samelight.output.outcomes import PhotoResult, Reason
from samelight.output.report import REPORT_NAME, encode_report
from samelight.output.report_pictures import Pictures, PictureSize, picture_sizes
from samelight.output.result_data import ResultData
from samelight.output.result_file import RESULT_NAME, encode_result
from samelight.photos.collection import Collection
from samelight.photos.files import FilePhoto
from samelight.photos.formats.encoding import Encoding
from samelight.photos.names import has_whole_name, without_suffix
from samelight.photos.photo import Photo, Preview
from samelight.photos.safe_writing import mode_for
from samelight.photos.thumbnail import to_bytes


@dataclass(frozen=True)
class Saved:
    """What `Result.save` did."""

    photos: list[PhotoResult]  # each with its output, or skipped
    problems: list[str]  # what was not written, and why
    notes: list[str]
    has_report: bool = False
    converted: frozenset[str] = frozenset()  # photos encoded anew for a format or a quality


@dataclass
class _Task:
    photo: Photo
    result: PhotoResult
    correction: Correction
    content_hash: str | None
    encoding: Encoding | None
    suffix: str | None = None  # set if it is written in another format
    sidecars: dict[str, Path] = field(default_factory=dict)
    picture_size: PictureSize | None = None  # set if there is a report

    @property
    def is_converted(self) -> bool:
        wanted = self.encoding
        return bool(wanted and (wanted.quality or not wanted.suits(self.photo.suffix)))

    @property
    def outputs(self) -> list[str]:
        return [self.result.output, *self.sidecars] if self.result.output else []


@dataclass
class _Rendered:
    copy: PartialFile
    notes: list[str]
    sidecars: list[PartialFile] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    pictures: Pictures | None = None


def check_output(collection: Collection, folder: PathLike, names: Iterable[str]) -> None:
    OutputFolder(folder).check(
        [*names, RESULT_NAME, REPORT_NAME], collection.originals, collection.folders
    )


def save(
    result: ResultData,
    path: PathLike,
    *,
    overwrite: bool = False,
    dry_run: bool = False,
    report: bool = True,
    format: str | None = None,
    quality: int | None = None,
) -> Saved:
    encoding = Encoding.checked(format, quality)
    collection, folder = result.collection, OutputFolder(path)
    check_output(collection, path, ())
    tasks = _plan(result, encoding, OutputNames(folder, probe=not dry_run))
    outputs = [name for task in tasks for name in task.outputs] + [RESULT_NAME]
    check_output(collection, path, outputs)
    delivery = Delivery(folder, _originals_of(result), overwrite=overwrite)
    saved = Saved([], collection.problems, [*collection.notes, *result.notes])
    saved.notes.extend(
        f"{collection.names[index]}: its sidecar is about the original,"
        " and is not put beside the retouched copy."
        for index, retouch in result.choices.retouches.items()
        if collection.photos[index].sidecars and not retouch.copy.sidecars
    )
    if report and not dry_run:
        for task, size in zip(tasks, picture_sizes(result), strict=True):
            task.picture_size = size
    with delivery.opened(outputs, dry_run=dry_run):
        render = partial(or_error, partial(_render, folder=folder))
        stream = [None] * len(tasks) if dry_run else result.workers.stream("Writing", render, tasks)
        names_by_note, pictures = defaultdict(list), {}
        for index, rendered in enumerate(stream):
            if isinstance(rendered, _Rendered) and rendered.pictures:
                pictures[index] = rendered.pictures
            for note in _deliver(tasks[index], rendered, index, delivery, saved):
                names_by_note[note].append(tasks[index].result.name)
        for note, names in names_by_note.items():
            saved.notes.extend(lines_about(names, note))
        encoders = {RESULT_NAME: partial(encode_result, result, saved.photos, folder)}
        if report:
            encoders[REPORT_NAME] = partial(encode_report, result, saved.photos, pictures)
        written = []
        for name, encode in encoders.items():
            with skipping(name, saved.problems):
                if dry_run:
                    delivery.rehearse(name)
                else:
                    delivery.write(name, encode())
                    written.append(name)
        left_out = {i for i, each in enumerate(result.photos) if each.reason == Reason.LEFT_OUT}
        withdrawals = delivery.withdraw_stale(
            collection.originals,
            left_out=left_out,
            in_doubt=result.choices.in_doubt,
            outdated={REPORT_NAME},  # an earlier one would show other photos, or other colours
        )
    saved.notes.extend(withdrawals)
    converted = frozenset(task.result.name for task in tasks if task.is_converted)
    return replace(saved, has_report=REPORT_NAME in written, converted=converted)


def _originals_of(result: ResultData) -> dict[int, Original]:
    retouched = {index: each.copy.path for index, each in result.choices.retouches.items()}
    return {
        index: Original.of(result.collection.photos[index], info, retouched.get(index))
        for index, info in enumerate(result.infos)
        if info.key  # it could be read
    }


def _task_for(result: ResultData, index: int, encoding: Encoding | None) -> _Task:
    original, info = result.collection.photos[index], result.infos[index]
    photo, correction = result.to_render(index)
    content_hash = info.content_hash if photo is original else None
    if photo is original and isinstance(photo, FilePhoto) and info.camera_look is not None:
        photo = replace(photo, camera_look=Correction.from_json(info.camera_look))
    task = _Task(photo, result.photos[index], correction, content_hash, encoding)
    if encoding:
        task.suffix = None if original.path and encoding.suits(original.suffix) else encoding.suffix
    elif correction.stages and info.new_format:
        task.suffix = Encoding(info.new_format).suffix
    elif not photo.path or photo.suffix.lower() != original.suffix.lower():
        task.suffix = photo.suffix
    return task


def _plan(result: ResultData, encoding: Encoding | None, names: OutputNames) -> list[_Task]:
    """Gives each file a name of its own. Photos that keep their format have the first choice."""
    tasks = [_task_for(result, index, encoding) for index in range(len(result.photos))]
    planned_sidecars: set[tuple[str, Path]] = set()
    for task in sorted(tasks, key=lambda task: bool(task.suffix)):
        name = task.result.name
        if task.result.outcome == "skipped":
            continue
        if task.suffix:
            output = names.claim(without_suffix(name) + task.suffix, name + task.suffix)
        else:
            output = names.claim(name)
        task.result = replace(task.result, output=output)
        for sidecar in task.photo.sidecars:
            base = output if has_whole_name(sidecar, task.photo.path) else without_suffix(output)
            if (base, sidecar) not in planned_sidecars:
                planned_sidecars.add((base, sidecar))
                task.sidecars[names.claim(base + sidecar.suffix)] = sidecar
    return tasks


def _render(task: _Task, folder: OutputFolder) -> _Rendered | None:
    """Runs on a worker. None for a photo that is skipped."""
    photo, name = task.photo, task.result.output
    if name is None:
        return None
    originals = [photo.path] if photo.path else []
    pictures = None

    def draw(preview: Preview) -> None:
        nonlocal pictures
        if task.picture_size and not pictures:
            pictures = task.picture_size.pictures(preview, task.correction)

    data, notes = photo.render(task.correction, task.content_hash, task.encoding, draw)
    draw(lambda side: to_bytes(photo.preview(side)))  # unless it was drawn on the way
    mode = mode_for(originals, folder.path)
    copy = folder.write_partial(name, data, mode=mode, like=photo.path)
    rendered = _Rendered(copy, notes, pictures=pictures)
    for sidecar_name, sidecar in task.sidecars.items():
        with skipping(sidecar_name, rendered.problems):
            packet = FilePhoto(sidecar_name, sidecar).read()
            if task.correction.stages or task.encoding:
                packet = photo.sidecar_for_copy(packet, task.encoding)
            mode = mode_for([*originals, sidecar], folder.path)
            rendered.sidecars.append(
                folder.write_partial(sidecar_name, packet, mode=mode, like=sidecar)
            )
    is_as_asked = task.encoding and without_suffix(name) == without_suffix(task.result.name)
    if name != task.result.name and photo.path and not is_as_asked:
        rendered.notes.append(f"written as {name}")
    return rendered


def _deliver(
    task: _Task,
    rendered: _Rendered | PhotoError | None,
    index: int,
    delivery: Delivery,
    saved: Saved,
) -> list[str]:
    """The notes on a copy that was written. In a dry run it only checks that the files may be."""
    if not task.outputs:
        _skip(task.result, task.result.reason, saved)
        return []
    try:
        if isinstance(rendered, PhotoError):
            raise rendered
        if rendered:
            _commit(rendered, index, delivery, saved)
        else:
            _rehearse(task, index, delivery, saved)
        saved.photos.append(task.result)
    except PhotoError as error:
        _skip(task.result, str(error), saved)
        return []
    return rendered.notes if rendered else []


def _commit(rendered: _Rendered, index: int, delivery: Delivery, saved: Saved) -> None:
    delivery.commit(rendered.copy, index)
    saved.problems.extend(rendered.problems)
    for sidecar in rendered.sidecars:
        with skipping(sidecar.name, saved.problems):
            delivery.commit(sidecar, index, is_sidecar=True)


def _rehearse(task: _Task, index: int, delivery: Delivery, saved: Saved) -> None:
    copy, *sidecars = task.outputs
    delivery.rehearse(copy, index)
    for name in sidecars:
        with skipping(name, saved.problems):
            delivery.rehearse(name, index)


def _skip(result: PhotoResult, reason: str | None, saved: Saved) -> None:
    saved.photos.append(
        replace(result, outcome="skipped", reason=reason, correction=Correction(), output=None)
    )
    if reason != Reason.LEFT_OUT:
        saved.problems.append(skipped_line(result.name, reason))
