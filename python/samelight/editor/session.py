"""An album that is being edited. The edits files are the truth: other editors may change them."""

import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from samelight.album import Album
from samelight.color.stages import Stage
from samelight.editor.description import PackedStage, describe
from samelight.editor.folders import folder_from
from samelight.editor.pages import Pages
from samelight.editor.requests import Actions, Change, Export, Spot
from samelight.editor.subjects import AlbumSubject, EditSubject, LinkSubject, PhotoSubject, Subject
from samelight.edits.choices import Choices
from samelight.edits.file import StoredEdits
from samelight.edits.look import Scope
from samelight.edits.store import EditsStore, default_edits_path
from samelight.errors import PhotoError, SamelightError, unforeseen
from samelight.output import saving
from samelight.output.result import Result
from samelight.photos.files import FilePhoto
from samelight.photos.formats.encoding import Encoding
from samelight.photos.info import PhotoInfo
from samelight.photos.names import real_path


class Session:
    def __init__(
        self, photos: Sequence[Path], edits: Path | None, output: Path, **options: Any
    ) -> None:
        self._album = Album(photos, progress=self._report, **options)
        self._given, self.home = [edits] if edits else [], edits or default_edits_path(photos)
        if not os.access(real_path(self.home).parent, os.W_OK):
            raise SamelightError(
                f"{self.home} cannot be written. Choose another place with --edits."
            )
        if os.path.exists(self.home):  # noqa: PTH110
            StoredEdits.read(self.home)  # so that a damaged one ends the command, before matching
        self._output = output
        self._lock = threading.RLock()
        self._store: EditsStore  # once the album is ready
        self._pages: Pages
        self._packed: dict[Stage, PackedStage] = {}
        self._status: dict[str, Any] = {"ready": False, "busy": False, "job": 0}

    def start(self) -> None:
        self._in_background(self._open)

    def status(self) -> dict[str, Any]:
        status = dict(self._status)
        return status | {"revision": self._store.revision_now() if status["ready"] else None}

    @property
    def unfinished_export(self) -> Path | None:
        return self._output if self._status["ready"] and self._status["busy"] else None

    def describe(self) -> dict[str, Any]:
        with self._lock:
            result = self._solve()
            album = describe(result, self._album.all_sliders())
            return album | {"output": str(self._output), "revision": self._store.revision}

    def checks(self) -> list[list[dict[str, Any]]]:
        with self._lock:
            result = self._solve()
        # Slow in a large album, so it holds up no change.
        return [[{"words": c.value, "harm": c.is_harm} for c in each] for each in result.checks]

    def corrections(self) -> list[PackedStage]:
        with self._lock:
            solved = self._solve().solved
            assert solved
            solution = solved.solution
            # An edit leaves the automatic stages as the same objects, and they are by far the most.
            self._packed = {
                stage: self._packed.get(stage) or PackedStage.of(stage.weakened(in_effect))
                for stage, in_effect in zip(solution.stages, solution.in_effect, strict=True)
            }
            return [self._packed[stage] for stage in solution.stages]

    def act(self, request: Actions) -> None:
        with self._lock:
            self._require_ready()
            self._pages.act(request)

    def white_balance(self, spot: Spot) -> dict[str, float]:
        """The sliders that make the spot grey. Nothing is stored."""
        with self._lock:
            self._solve()
            edit = self._album.grey_edit(self._readable(spot.photo), *spot.place)
            return {"temperature": edit.temperature, "tint": edit.tint}

    def export(self, request: Export) -> None:
        with self._lock:
            if self._status["busy"]:
                raise SamelightError("Wait for the earlier export to end.")
            output, result = folder_from(request.folder), self._solve()
            Encoding.checked(request.format, request.quality)
            self._album.check_output(output)
            self._output = output

            def save() -> str:
                saved = saving.save(
                    result,
                    output,
                    overwrite=request.overwrite,
                    format=request.format,
                    quality=request.quality,
                )
                written = sum(photo.output is not None for photo in saved.photos)
                total = f"Wrote {written} of {len(saved.photos)} photos to {output}."
                return "\n".join([total, *saved.problems, *saved.notes])

            self._in_background(save)

    def file(self, index: int) -> tuple[FilePhoto, PhotoInfo]:
        photo = self._album.photos[self._readable(index)]
        assert isinstance(photo, FilePhoto)
        return photo, self.info(index)

    def info(self, index: int) -> PhotoInfo:
        index = self._readable(index)  # first, or the graph would be waited for
        return self._album.graph.features[index]

    def _subject_of(self, change: Change) -> Subject:
        if change.photo is not None:
            photo = PhotoSubject(self._readable(change.photo))
            if change.values.keys() & photo.read(Choices()):
                return photo
            scope = Scope.checked(change.scope)
            return EditSubject(
                photo.index, lambda now: replace(self._album.sliders(photo.index, now), scope=scope)
            )
        if change.link:
            a, b = map(self._readable, change.link)
            return LinkSubject((a, b))
        return AlbumSubject()

    def _readable(self, index: int) -> int:
        photos = range(len(self._album.photos) if self._status["ready"] else 0)
        if index not in photos or index in self._album.graph.errors:
            raise PhotoError("There is no such photo.")
        return index

    def _require_ready(self) -> None:
        if not self._status["ready"]:
            raise SamelightError("The album is still being matched.")

    def _solve(self) -> Result:
        self._require_ready()
        self._store.refresh()
        self._album.follow(self._store)
        return self._album.solve()

    def _open(self) -> str:
        self._store = self._album.edits_store(self._given, self.home)
        self._pages = Pages(self._store, self._subject_of)
        self._album.follow(self._store)
        self._album.solve()
        self._status.update(ready=True, busy=False)
        return ""

    def _report(self, stage: str, done: int, total: int) -> None:
        self._status.update(stage=stage, done=done, total=total)

    def _in_background(self, work: Callable[[], str]) -> None:
        def run() -> None:
            try:
                message = work()
            except SamelightError as error:
                message = str(error)
            except Exception as error:
                message = f"It was not finished: {unforeseen(error)}."
            self._status.update(busy=False, message=message)

        job = self._status["job"] + 1
        self._status.update(busy=True, job=job, stage="Starting", done=0, total=1, message="")
        threading.Thread(target=run, daemon=True).start()
