"""An album that is being edited. The edits files are the truth: other editors may change them."""

import hashlib
import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from samelight import _core
from samelight._types import Bytes, Image
from samelight.album import Album
from samelight.color.stages import Stage
from samelight.consistency.solution import Solution
from samelight.documents import validate
from samelight.editor.requests import Change
from samelight.edits.choices import Choices, Settings
from samelight.edits.edit import Edit
from samelight.edits.file import StoredEdits
from samelight.edits.store import EditsStore, default_edits_path
from samelight.errors import PhotoError, SamelightError, unforeseen
from samelight.output import saving
from samelight.output.result import Result
from samelight.photos.thumbnail import prepare_pixels, to_bytes

_PREVIEW_SIDE = 2048


class NotStoredError(SamelightError):
    """A change is sound, but the edits file cannot take it now."""


@dataclass(frozen=True)
class PackedStage:
    """A stage of the whole album, as it is sent to the page."""

    kind: str
    shape: tuple[int, ...]
    values: bytes  # float32
    digest: str  # of the values, by which the page says that it has them already

    @classmethod
    def of(cls, stage: Stage) -> "PackedStage":
        values = stage.values.astype("<f4").tobytes()
        return cls(stage.kind, stage.values.shape, values, hashlib.sha256(values).hexdigest()[:24])


class Session:
    def __init__(
        self, photos: Sequence[Path], edits: Path | None, output: Path, **options: Any
    ) -> None:
        self._album = Album(photos, progress=self._report, **options)
        self._given, self._home = [edits] if edits else [], edits or default_edits_path(photos)
        if not os.access(Path(os.path.realpath(self._home)).parent, os.W_OK):
            raise SamelightError(
                f"{self._home} cannot be written. Choose another place with --edits."
            )
        if os.path.exists(self._home):  # noqa: PTH110
            StoredEdits.read(self._home)  # so that a damaged one ends the command, before matching
        self._output = output
        self._lock = threading.RLock()
        self._store: EditsStore  # once the album is ready
        self._packed: dict[Stage, PackedStage] = {}
        self._status: dict[str, Any] = {"ready": False, "busy": False}

    def start(self) -> None:
        self._in_background(self._open)

    def status(self) -> dict[str, Any]:
        status = dict(self._status)
        return status | {"revision": self._store.revision_now() if status["ready"] else None}

    @property
    def unfinished_export(self) -> Path | None:
        return self._output if self._status["ready"] and self._status["busy"] else None

    def describe(self) -> dict[str, Any]:
        """All that the page shows, but for pixels and curves."""
        with self._lock:
            result, solution = self._solve()
            choices, collection, graph = result.choices, result.collection, self._album.graph
            leaders = {name for names in result.leaders for name in names}
            photos = [
                {
                    "name": photo.name,
                    "outcome": photo.outcome,
                    "reason": photo.reason,
                    "group": photo.group,
                    "sets_look": photo.name in leaders,
                    "readable": index not in graph.errors,
                    "pinned": index in choices.pinned,
                    "left_out": index in choices.left_out,
                    "edit": asdict(choices.edits.get(index, Edit())),
                }
                for index, photo in enumerate(result.photos)
            ]
            return {
                "photos": photos,
                "links": {
                    "pairs": graph.links.pairs.tolist(),
                    "weights": graph.links.weights.round(3).tolist(),
                },
                "used": graph.links.pairs[solution.used].tolist(),
                "cuts": sorted(choices.cuts),
                "settings": choices.settings,
                "notes": [*collection.problems, *collection.notes, *result.notes],
                "output": str(self._output),
                "revision": self._store.revision,
            }

    def corrections(self) -> list[PackedStage]:
        with self._lock:
            _, solution = self._solve()
            # An edit leaves the automatic stages as the same objects, and they are by far the most.
            self._packed = {
                stage: self._packed.get(stage) or PackedStage.of(stage.weakened(in_effect))
                for stage, in_effect in zip(solution.stages, solution.in_effect, strict=True)
            }
            return [self._packed[stage] for stage in solution.stages]

    def change(self, request: Change) -> bool:
        """Stores one change. Returns whether another editor had changed the file before it."""
        decide = self._decision(request)
        with self._lock:
            self._require_ready()
            try:
                return self._store.change(decide)
            except SamelightError as error:
                raise NotStoredError(*error.args) from error

    def export(self, folder: str) -> None:
        with self._lock:
            if self._status["busy"] or not folder.strip():
                raise SamelightError("Name a folder, and wait for any earlier export to end.")
            output = Path(os.path.expanduser(folder))  # noqa: PTH111
            result, _ = self._solve()
            self._album.check_output(output)
            self._output = output

            def save() -> str:
                saved = saving.save(result, output, result.workers)
                written = sum(photo.output is not None for photo in saved.photos)
                total = f"Wrote {written} of {len(saved.photos)} photos to {output}."
                return "\n".join([total, *saved.problems, *saved.notes])

            self._in_background(save)

    def thumbnail(self, index: int) -> Bytes:
        return self._album.graph.features[self._readable(index)].thumbnail()[..., :3]

    def preview(self, index: int) -> Image:
        photo = self._album.photos[self._readable(index)]
        return to_bytes(photo.preview(_PREVIEW_SIDE))[..., :3]

    def unshared(self, index: int, other: int) -> Bytes:
        """Black, and opaque where the photo has no match in the other."""
        nodes = (self._album.graph.features[self._readable(each)] for each in (index, other))
        a, b = (node.thumbnail() for node in nodes)
        found = _core.match(prepare_pixels(a), prepare_pixels(b))
        is_shared = found.flow(a.shape[:2], b.shape[:2])[1] > 0
        return np.dstack([np.zeros(a.shape[:2]), np.where(is_shared, 0, 200)]).astype(np.uint8)

    def _decision(self, request: Change) -> Callable[[Choices], Choices]:
        """Raises if the request is at fault, so that no later error is put down to it."""
        if request.settings is not None:
            checked = validate(request.settings, Settings)
            settings = {name: getattr(checked, name) for name in request.settings}
            return lambda choices: choices.with_settings(**settings)
        if request.link and request.cut is not None:
            a, b = map(self._readable, request.link)
            return partial(Choices.with_cut, a=a, b=b, is_cut=request.cut)
        index = self._readable(request.photo)
        edit = request.edit.edit() if request.edit else None

        def decide(choices: Choices) -> Choices:
            if edit is not None:
                choices = choices.with_edit(index, edit)
            if request.pinned is not None:
                choices = choices.with_pin(index, request.pinned)
            if request.left_out is not None:
                choices = choices.with_left_out(index, request.left_out)
            return choices

        return decide

    def _readable(self, index: int | None) -> int:
        photos = range(len(self._album.photos) if self._status["ready"] else 0)
        if index is None or index not in photos or index in self._album.graph.errors:
            raise PhotoError("There is no such photo.")
        return index

    def _require_ready(self) -> None:
        if not self._status["ready"]:
            raise SamelightError("The album is still being matched.")

    def _solve(self) -> tuple[Result, Solution]:
        self._require_ready()
        self._store.refresh()
        self._album.follow(self._store)
        result = self._album.solve()
        assert result.solved
        return result, result.solved.solution

    def _open(self) -> str:
        self._store = self._album.edits_store(self._given, self._home)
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

        self._status.update(busy=True, stage="Starting", done=0, total=1, message="")
        threading.Thread(target=run, daemon=True).start()
