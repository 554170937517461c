"""The pages that are open on an album: what each has done, and what it can undo."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from samelight.editor.history import Snapshot, Step
from samelight.editor.requests import Action, Actions, Change
from samelight.editor.subjects import Subject
from samelight.edits.choices import Choices
from samelight.edits.store import EditsStore
from samelight.errors import SamelightError


class NotStoredError(SamelightError):
    """A change is sound, but the edits file cannot take it now."""


class _RefusedError(Exception):
    """Carries the error of a change past those of the edits file."""


@dataclass
class _Page:
    serial: int = 0  # of the last action that was dealt with
    steps: dict[int, Step] = field(default_factory=dict)  # each as it last went, forward or back


class Pages:
    def __init__(self, store: EditsStore, subject_of: Callable[[Change], Subject]) -> None:
        self._store, self._subject_of = store, subject_of
        self._pages: dict[str, _Page] = defaultdict(_Page)

    def act(self, request: Actions) -> None:
        """Stores each action once. One that is refused holds back none, and is raised at last."""
        page, refusals = self._pages[request.page], []
        for action in request.actions:
            if action.serial > page.serial:
                try:
                    self._act(page, action)
                except _RefusedError as refusal:
                    refusals.append(str(refusal))
                page.serial = action.serial
        if refusals:
            raise SamelightError("\n".join(dict.fromkeys(refusals)))

    def _act(self, page: _Page, action: Action) -> None:
        earlier, change = page.steps.get(action.step), action.do
        if isinstance(change, Change):
            step = self._stored(lambda: self._subject_of(change), partial(_changed, change))
            page.steps[action.step] = earlier.then(step) if earlier else step
        elif earlier:  # to redo is to undo the undoing
            step = self._stored(lambda: earlier.subject, lambda _, now: earlier.undone(now))
            page.steps[action.step] = step
            if step.before == step.after and earlier.before != earlier.after:
                raise _RefusedError("That step has been changed again elsewhere, so it stays.")

    def _stored(
        self, find: Callable[[], Subject], decide: Callable[[Subject, Choices], Choices]
    ) -> Step:
        found: list[tuple[Subject, Snapshot]] = []

        def on_newest(choices: Choices) -> Choices:
            try:
                subject = find()
                found.append((subject, Snapshot.of(subject, choices)))
                return decide(subject, choices)
            except SamelightError as error:
                raise _RefusedError(f"That change was not saved: {error}") from error

        try:
            self._store.change(on_newest)
        except SamelightError as error:
            raise NotStoredError(*error.args) from error
        ((subject, before),) = found
        return Step(subject, before, Snapshot.of(subject, self._store.choices))


def _changed(change: Change, subject: Subject, choices: Choices) -> Choices:
    if change.reset and change.photo is not None:
        choices = choices.with_edit(change.photo, None)
    return subject.write(choices, change.values)
